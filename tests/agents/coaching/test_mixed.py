import json
import pickle
from collections import Counter
from pathlib import Path

import gymnasium
import numpy as np
import pytest

from jiumoku import agents
from jiumoku.agents import Curriculum, MixedCurriculum
from jiumoku.agents.puzzles import practice_puzzles
from jiumoku.envs import Gomoku, Jiu, sample_actions
from tests.agents.levels.test_curriculum import play_episodes
from tests.snort import Snort
from tests.support import both_games, env_id

GOMOKU, JIU = "jiumoku/GomokuCurriculum-v0", "jiumoku/JiuCurriculum-v0"
VERSION_1 = Path(__file__).with_name("version-1.json")


def tell(curriculum, game, points, count=50, **exceptions):
    for lesson in curriculum.lessons(game):
        curriculum.record(lesson.opponent, [exceptions.get(lesson.name, points)] * count, 1)


def level_reached(curriculum, spec, episodes):
    play_episodes(gymnasium.make(GOMOKU, opponent=curriculum), agents.make(spec), episodes)
    return curriculum.level


@pytest.mark.slow
def test_a_racer_climbs_the_ladder_alone_but_not_the_mixed_curriculum_which_greedy_does():
    racer, settings = "scripted:trick=racer", {"promote_at": 0.6, "window": 10}
    assert level_reached(Curriculum(**settings), racer, 150) >= 8
    assert level_reached(mixed := MixedCurriculum(**settings), racer, 1500) == 0
    assert (mixed.scores["level-0"], mixed.scores["block"]) == (1, 0)
    assert level_reached(MixedCurriculum(**settings), "greedy", 1500) >= 8


def test_every_lesson_must_be_passed_and_the_lost_one_comes_up_most():
    curriculum = MixedCurriculum()
    envs = gymnasium.make_vec(GOMOKU, 2000, opponent=curriculum)
    tell(curriculum, Gomoku(), 1, defender=0.5)
    met = Counter(envs.reset(seed=0)[1]["opponent_name"])
    assert (curriculum.level, set(met)) == (0, {"level-0", "attacker", "defender", "block"})
    assert met["defender"] / 2000 == pytest.approx(0.8, abs=0.03)
    tell(curriculum, Gomoku(), 1, count=10)
    assert (curriculum.level, curriculum.scores) == (1, {})


def test_a_wide_batch_widens_the_windows():
    curriculum = MixedCurriculum(window=1)
    for level, count in ((0, 199), (1, 1)):
        for lesson in curriculum.lessons(Gomoku()):
            curriculum.record(lesson.opponent, [1] * count, 400)
        assert curriculum.level == level


@both_games
def test_it_stops_at_the_top_of_the_ladder(kind):
    curriculum = MixedCurriculum(window=1)
    for _ in range(40):
        tell(curriculum, kind(), 1, count=1)
    assert curriculum.level == len(agents.ladder(kind())) - 1


@pytest.mark.parametrize("seat", ["random", 0])
@pytest.mark.parametrize("task", [GOMOKU, JIU])
def test_a_batch_plays_the_lessons_as_single_environments_do(task, seat):
    def options():  # with a window so wide that the weights stay as they are
        return {"opponent": {"random": 1, MixedCurriculum(window=9999): 3}, "seat": seat}

    batch = gymnasium.make_vec(task, 12, autoreset_mode="SameStep", **options())
    singles, rng = [gymnasium.make(task, **options()) for _ in range(12)], np.random.default_rng(0)
    planes, info = batch.reset(seed=0)
    views, endings = [env.reset(seed=seed) for seed, env in enumerate(singles)], 0
    for _ in range(60):
        assert np.array_equal(planes, [seen for seen, _ in views])
        for key in ("seat", "opponent", "opponent_name"):
            assert info[key].tolist() == [its[key] for _, its in views]
        assert ((info["opponent"] == 0) == (info["opponent_name"] == "random")).all()
        assert seat == "random" or not info["seat"].any()
        actions = sample_actions(info["action_mask"], rng)
        planes, _, ended, _, info = batch.step(actions)
        steps = [env.step(action) for env, action in zip(singles, actions, strict=True)]
        views = [env.reset() if it[2] else it[::4] for env, it in zip(singles, steps, strict=True)]
        endings += ended.sum()
    assert endings > 5


def test_the_learner_is_set_the_puzzle_unless_it_gave_a_position():
    envs = gymnasium.make_vec(GOMOKU, 200)
    is_puzzle = envs.reset(seed=0)[1]["opponent_name"] == "block"
    keys = practice_puzzles("block", Gomoku(size=9)).keys()
    assert is_puzzle.sum() > 30
    assert (np.isin(envs.positions().keys(), keys) == is_puzzle).all()
    options = {"game": Gomoku(size=9)}
    assert envs.reset(seed=0, options=options)[0][:, :2].sum(axis=(1, 2, 3)).max() == 1
    env = gymnasium.make(GOMOKU)
    assert max(env.reset(seed=seed, options=options)[0][:2].sum() for seed in range(20)) == 1


def test_jius_starts_move_back_to_the_empty_board():
    stones = []
    for level in range(6):
        envs = gymnasium.make_vec(JIU, 100, opponent=MixedCurriculum(level))
        planes = envs.reset(seed=0)[0]
        assert (planes[:, Jiu.planes.index("layout")] == (level > 3)).all()
        stones.append(planes[:, :2].sum() / 100)
    assert stones[0] < stones[1] < stones[2] < stones[3] <= 34
    assert (round(stones[4] / 2), stones[5] < 1) == (9, True)


@pytest.mark.slow
def test_a_board_with_no_shipped_puzzles_gets_its_own():
    envs = gymnasium.make_vec(GOMOKU, 50, size=(7, 8))
    planes, info = envs.reset(seed=0)
    assert planes[info["opponent_name"] == "block", 1].sum(axis=(1, 2)).min() >= 4


def test_a_pickled_batch_plays_on_alike_and_leaves_the_puzzles_behind():
    envs, rng = gymnasium.make_vec(GOMOKU, 16), np.random.default_rng(0)
    envs.set_opponent(MixedCurriculum(window=2, promote_at=0))
    envs.reset(seed=0)
    twin = pickle.loads(stored := pickle.dumps(envs))
    for _ in range(100):
        actions = sample_actions(envs.action_masks(), rng)
        assert np.array_equal(envs.step(actions)[0], twin.step(actions)[0])
    assert twin.get_opponent().level == envs.get_opponent().level > 0
    assert len(stored) < 100_000


def test_each_environment_of_a_new_id_has_its_own_and_the_old_ids_have_none():
    first, second = (gymnasium.make(JIU).get_opponent() for _ in range(2))
    assert (type(first), first is second) == (MixedCurriculum, False)
    assert gymnasium.make(env_id(Jiu)).get_opponent() == "level-2"


def test_a_saved_one_goes_on_with_the_same_weights(tmp_path):
    curriculum = MixedCurriculum("level-3", window=4)
    tell(curriculum, Gomoku(), 1, block=0, attacker=0.5)
    curriculum.save(tmp_path / "c.json")
    loaded = MixedCurriculum.load(tmp_path / "c.json", window=4)
    weights = [[(it.name, it.weight) for it in c.lessons(Gomoku())] for c in (curriculum, loaded)]
    assert weights[0] == weights[1]
    assert loaded.state_dict() == curriculum.state_dict()


def test_version_1_loads_and_serves_only_its_own_game():
    curriculum = MixedCurriculum.load(VERSION_1)
    assert (curriculum.level, curriculum.scores) == (4, {"level-4": 0.875, "block": 0.5})
    with pytest.raises(ValueError, match="progress is in gomoku, not jiu"):
        gymnasium.make(JIU, opponent=curriculum)
    with pytest.raises(ValueError, match="progress is in gomoku, not jiu"):
        gymnasium.make(JIU).get_opponent().load_state_dict(curriculum.state_dict())


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"format": "jiumoku-weights"}, "this is not a curriculum's progress"),
        ({"version": 2}, "only version 1"),
        ({"game": "go"}, "game must be one of"),
        ({"level": 25}, "level must be a whole number from 0 to"),
        ({"points": {"block": [2]}}, '"points" must hold'),
        ({"points": [1]}, '"points" must hold'),
    ],
)
def test_a_bad_file_is_refused(change, cause, tmp_path):
    (file := tmp_path / "c.json").write_text(json.dumps(json.loads(VERSION_1.read_text()) | change))
    with pytest.raises(ValueError, match=f"c.json: {cause}"):
        MixedCurriculum.load(file)


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: MixedCurriculum(-1), "start must be"),
        (lambda: MixedCurriculum(promote_at=60), "promote_at must be"),
        (lambda: MixedCurriculum(window=0), "window must be"),
        (lambda: gymnasium.make(GOMOKU, opponent=MixedCurriculum(25)), "ends at"),
        (lambda: gymnasium.make(GOMOKU, opponent=["curriculum", "random"]), "have a weight"),
        (lambda: gymnasium.make(env_id(Snort), opponent="curriculum"), "no evaluator or ladder"),
    ],
)
def test_bad_input(make, cause):
    with pytest.raises(ValueError, match=cause):
        make()
