import copy
import pickle
from pathlib import Path

import gymnasium
import numpy as np
import pytest
from gymnasium.vector import AutoresetMode

from jiumoku import agents
from jiumoku.agents import Curriculum
from jiumoku.envs import Gomoku, Jiu, sample_actions
from tests.support import both_games, env_id

GOMOKU = env_id(Gomoku)


def play_episodes(env, learner, count):
    rewards = []
    for seed in range(count):
        env.reset(seed=seed)
        learner.reset(seed=seed)
        ended = False
        while not ended:
            _, reward, ended, _, _ = env.step(learner.act(env.unwrapped.game))
        rewards.append(reward)
    return rewards


def opponent_of(curriculum, game):
    (lesson,) = curriculum.lessons(game)
    return lesson.opponent


def run_batch(envs, learner, steps):
    masks = envs.reset(seed=0)[1]["action_mask"]
    for _ in range(steps):
        games = (envs.copy_game(index) for index in range(envs.num_envs))
        actions = [0 if game.outcome() else learner.act(game) for game in games]
        masks = envs.step(np.array(actions))[4]["action_mask"]
    return masks


@both_games
def test_a_winner_climbs_a_level_for_each_window(kind):
    curriculum = Curriculum(window=3, promote_at=1)
    env = gymnasium.make(env_id(kind), opponent=curriculum, size=10)
    assert play_episodes(env, agents.make("alphabeta:nodes=100"), 10) == [1] * 10
    assert curriculum.level == 3


def test_the_new_level_really_plays():
    climbing = gymnasium.make(GOMOKU, opponent=Curriculum(8, window=1, promote_at=0))
    fixed = gymnasium.make(GOMOKU, opponent="level-10")
    for env in (climbing, fixed):
        play_episodes(env, agents.make("greedy"), 3)
    assert climbing.unwrapped.game.history == fixed.unwrapped.game.history


@pytest.mark.sweep("NEXT_STEP")
@pytest.mark.parametrize("mode", [AutoresetMode.NEXT_STEP, AutoresetMode.SAME_STEP])
def test_a_batch_climbs_to_about_the_learners_own_level(mode):
    curriculum = Curriculum(window=60, promote_at=0.7)
    envs = gymnasium.make_vec(GOMOKU, 16, opponent=curriculum, autoreset_mode=mode)
    run_batch(envs, agents.make("level-5", seed=0), 1200)
    assert curriculum.level in (5, 6)


def test_a_loser_stays_and_forfeits_count_as_losses():
    curriculum = Curriculum("level-9", window=4, promote_at=0.3)
    envs = gymnasium.make_vec(GOMOKU, 4, opponent=curriculum)
    masks, rng = envs.reset(seed=0)[1]["action_mask"], np.random.default_rng(0)
    for _ in range(100):
        masks = envs.step(sample_actions(masks, rng))[4]["action_mask"]
    with pytest.warns(UserWarning, match="forfeits"):
        [envs.step(np.full(4, 999)) for _ in range(20)]
    assert curriculum.level == 9


def test_games_against_an_earlier_level_do_not_count():
    curriculum, game = Curriculum(window=2), Gomoku()
    first = opponent_of(curriculum, game)
    for _ in range(5):
        curriculum.record(first, [1, 1], 1)
    assert curriculum.level == 1


def test_a_wide_batch_widens_the_window():
    curriculum, game = Curriculum(window=2), Gomoku()
    curriculum.record(opponent_of(curriculum, game), [1] * 199, 100)
    assert curriculum.level == 0
    curriculum.record(opponent_of(curriculum, game), [0.5], 100)
    assert curriculum.level == 1


@both_games
def test_it_stops_at_the_top_of_the_games_ladder(kind):
    curriculum = Curriculum(window=2)
    for _ in range(50):
        curriculum.record(opponent_of(curriculum, kind()), [1, 1], 1)
    assert curriculum.level == len(agents.ladder(kind())) - 1


def test_one_that_serves_both_games_stops_at_the_top_of_the_shorter_ladder():
    curriculum = Curriculum(window=1)
    for game in [Gomoku(), Jiu()] * 30:
        curriculum.record(opponent_of(curriculum, game), [1], 1)
    assert curriculum.level == min(len(agents.ladder(kind())) for kind in (Gomoku, Jiu)) - 1


def test_a_saved_one_goes_on_in_the_middle_of_its_window(tmp_path):
    curriculum, game = Curriculum(3, window=4), Gomoku()
    curriculum.record(opponent_of(curriculum, game), [1, 0.5, 1], 1)
    curriculum.save(tmp_path / "c.json")
    loaded = Curriculum.load(tmp_path / "c.json", window=4)
    assert (type(loaded), loaded.level, loaded.scores) == (Curriculum, 3, {"level-3": 2.5 / 3})
    loaded.record(opponent_of(loaded, game), [0.5], 1)
    assert loaded.level == 4


def test_one_that_release_0_2_pickled_goes_on_in_the_middle_of_its_window():
    curriculum, opponent = pickle.loads(Path(__file__).with_name("release-0.2.pickle").read_bytes())
    assert (curriculum.level, curriculum.scores) == (3, {"level-3": 2.5 / 3})
    assert opponent_of(curriculum, Gomoku()) is opponent
    curriculum.record(opponent, [0.5], 1)
    assert curriculum.level == 4


def test_environments_share_one_and_a_copy_takes_its_own():
    curriculum, learner = Curriculum(window=2), agents.make("greedy")
    first, second = (gymnasium.make(GOMOKU, opponent=curriculum) for _ in range(2))
    play_episodes(first, learner, 1)
    twin = copy.deepcopy(first)
    play_episodes(second, learner, 1)
    play_episodes(twin, learner, 3)
    assert (curriculum.level, twin.get_opponent().level) == (1, 2)


def test_a_batch_is_reset_at_the_level_that_a_shared_curriculum_has_reached():
    curriculum = Curriculum(window=1)
    shared, fixed = (
        gymnasium.make_vec(GOMOKU, 8, opponent=opponent, seat=1, opening_turns=6)
        for opponent in (curriculum, "level-9")
    )
    while curriculum.level < 9:
        curriculum.record(opponent_of(curriculum, Gomoku()), [1], 1)
    assert np.array_equal(shared.reset(seed=0)[0], fixed.reset(seed=0)[0])


def test_set_opponent_starts_and_ends_a_curriculum():
    curriculum, learner = Curriculum(window=2), agents.make("greedy", seed=0)
    envs = gymnasium.make_vec(GOMOKU, 1)
    envs.set_opponent(curriculum)
    run_batch(envs, learner, 30)
    reached = curriculum.level
    envs.set_opponent("random")
    run_batch(envs, learner, 30)
    assert curriculum.level == reached > 0


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: Curriculum(-1), "start must be"),
        (lambda: Curriculum(promote_at=70), "promote_at must be a number from 0 to 1"),
        (lambda: Curriculum(window=0), "window must be"),
        (lambda: gymnasium.make(GOMOKU, opponent=[Curriculum(), "random"]), "the only opponent"),
        (
            lambda: gymnasium.make(GOMOKU, opponent=Curriculum(len(agents.ladder(Jiu())) - 1)),
            "ends at",
        ),
    ],
)
def test_bad_input(make, cause):
    with pytest.raises(ValueError, match=cause):
        make()
