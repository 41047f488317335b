import copy
import multiprocessing
import pickle
import signal
import tracemalloc

import gymnasium
import numpy as np
import pytest
from gymnasium.error import ResetNeeded
from gymnasium.utils.env_checker import data_equivalence
from gymnasium.vector import AutoresetMode, SyncVectorEnv
from gymnasium.vector.utils import batch_space
from gymnasium.wrappers.vector import RecordEpisodeStatistics

from jiumoku import agents
from jiumoku.envs import Gomoku, IllegalActionError, Jiu, Outcome, sample_actions
from tests.snort import Snort
from tests.support import both_games, ctrl_c_after, env_id, every_game, padded

every_mode = pytest.mark.parametrize("mode", AutoresetMode, ids=lambda mode: mode.name)
allow_forfeits = pytest.mark.filterwarnings("ignore:seat . forfeits")


def make(kind, num_envs=4, **options):
    return gymnasium.make_vec(env_id(kind), num_envs, **options)


def last_legal(observations, masks):
    return masks.shape[-1] - 1 - masks[..., ::-1].argmax(axis=-1)


class FirstLegal:
    def reset(self, seed=None):
        pass

    def act(self, game):
        return game.legal_actions()[0]


def play(envs, steps, seed=0):
    rng = np.random.default_rng(seed)
    return [envs.step(sample_actions(envs.action_masks(), rng)) for _ in range(steps)]


def assert_same_as_singles(kind, mode, steps, **options):
    """Play a batch beside Gymnasium's own loop over single environments."""
    count, rng, endings = 5, np.random.default_rng(0), 0
    batch = make(kind, count, autoreset_mode=mode, **options)
    singles = SyncVectorEnv(
        [lambda: gymnasium.make(env_id(kind), **options)] * count, autoreset_mode=mode
    )
    np.testing.assert_equal(batch.reset(seed=7), singles.reset(seed=7))
    for _ in range(steps):
        actions = sample_actions(batch.action_masks(), rng)
        actions[rng.random(count) < 0.003] = rng.integers(-2, 200)
        *ours, info = batch.step(actions)
        *theirs, their_info = singles.step(actions)
        np.testing.assert_equal(ours, theirs)
        assert [np.asarray(x).dtype for x in ours] == [np.asarray(x).dtype for x in theirs]
        assert_same_info(info, their_info)
        ended = ours[2] | ours[3]
        endings += ended.sum()
        if mode is AutoresetMode.DISABLED and ended.any():
            seen, info = batch.reset(options={"reset_mask": ended})
            their_seen, their_info = singles.reset(options={"reset_mask": ended})
            np.testing.assert_equal(seen, their_seen)
            assert (info["action_mask"][ended] == their_info["action_mask"][ended]).all()
    assert endings >= 3


def assert_same_info(ours, theirs):
    assert ours.keys() == theirs.keys()
    for key in (key for key in ours if not key.startswith("_")):
        present = ours[f"_{key}"]
        assert (present == theirs[f"_{key}"]).all()
        if key == "final_info":
            assert_same_info(ours[key], theirs[key])
        elif ours[key].dtype != object:
            assert np.array_equal(ours[key][present], theirs[key][present]), key
        else:
            np.testing.assert_equal(list(ours[key][present]), list(theirs[key][present]))


@pytest.mark.sweep("renju", "both", "formation")
@every_mode
@every_game
@allow_forfeits
@pytest.mark.parametrize(
    "opponent",
    [None, ["random", "tactical", "greedy:epsilon=0.2", "alphabeta:nodes=40"]],
    ids=["self-play", "pool"],
)
def test_a_batch_plays_as_single_environments_do(kind, options, mode, opponent):
    if kind is Snort and opponent:  # it has no evaluator
        opponent = ["random", "mcts:simulations=5"]
    assert_same_as_singles(kind, mode, 250, opponent=opponent, **options)


@pytest.mark.slow
@every_mode
@allow_forfeits
@pytest.mark.parametrize(
    ("kind", "options"),
    [
        (Gomoku, {"opponent": None}),
        (Gomoku, {"size": 6, "max_episode_steps": 9, "mask_in_observation": True}),
        (Gomoku, {"opponent": None, "max_episode_steps": 1}),
        (Jiu, {"size": 6, "max_episode_steps": 45, "shaping": 0.05, "opponent": last_legal}),
        (Jiu, {"opponent": None, "skip_layout": True, "quiet_limit": 3}),
        (Gomoku, {"size": 6, "opening_turns": 25, "seat": 1, "mask_in_observation": True}),
        (Jiu, {"size": 6, "skip_layout": True, "shaping": 0.05, "shaping_gamma": 0.9}),
        (Jiu, {"size": 6, "opponent": None, "shaping": 0.05}),
        (Jiu, {"size": 6, "opponent": [last_legal, FirstLegal(), "random"]}),
        (Gomoku, {"size": 6, "opponent": [lambda observation, mask: 7, FirstLegal()]}),
    ],
)
def test_the_options_work_alike(kind, options, mode):
    assert_same_as_singles(kind, mode, 250, **options)


@pytest.mark.sweep
@both_games
@pytest.mark.parametrize(
    ("opponent", "count"),
    [
        (None, 3500),
        (["greedy", "alphabeta:nodes=30", "tactical"], 200),
        ({"level-2": 3, "greedy": 1}, 200),
    ],
)
def test_results_do_not_depend_on_the_thread_count(kind, opponent, count):
    results = []
    for threads in (1, 3):
        envs = make(kind, count, size=6, opponent=opponent, num_threads=threads)
        envs.reset(seed=0)
        results.append(play(envs, 45)[-5:])
        envs.close()
    assert data_equivalence(*results, exact=True)


@pytest.mark.sweep
@every_mode
@pytest.mark.parametrize("count", [8, 6000], ids=["small", "recycled"])
def test_returned_arrays_are_never_overwritten(mode, count):
    envs = make(Gomoku, count, opponent="greedy", autoreset_mode=mode)
    envs.reset(seed=0)
    kept = []
    for step in range(12):
        observations, *rest = play(envs, 1, step)[0]
        # Only a slice is kept of every other step, and nothing of the rest.
        if step % 2:
            kept.append((part := (observations[3:5, 0], *rest), copy.deepcopy(part)))
        if mode is AutoresetMode.DISABLED:
            envs.reset(options={"reset_mask": rest[1]})
    for part, as_it_was in kept:
        assert data_equivalence(part, as_it_was, exact=True)


def test_an_illegal_action_forfeits_only_its_own_game():
    envs = make(Gomoku, opponent=None)
    envs.reset()
    envs.step([0, 0, 0, 0])
    with pytest.warns(UserWarning, match="seat 1 forfeits: in game 1, action 0 is illegal"):
        _, rewards, ended, _, info = envs.step([1, 0, 2**40, 3])
    assert rewards.tolist() == [0, -1, -1, 0]
    assert ended.tolist() == info["illegal_action"].tolist() == [False, True, True, False]
    assert info["outcome"][1] == Outcome(0, "illegal_action")


@pytest.mark.parametrize(
    ("options", "actions", "error", "cause"),
    [
        ({"on_illegal": "raise"}, [1, 2, 225, 3], IllegalActionError, "in game 2, action 225"),
        ({}, [1, 2, 3], IllegalActionError, "must be 4 integers"),
        ({}, [1.0, 2, 3, 4], IllegalActionError, "float64"),
        ({"opponent": lambda o, m: 1 / 0}, [1, 2, 3, 4], ZeroDivisionError, "zero"),
        ({"opponent": lambda o, m: 4, "on_illegal": "raise"}, [1, 2, 3, 4], ValueError, "game 3"),
    ],
)
def test_a_step_that_raises_changes_nothing(options, actions, error, cause):
    envs = make(Gomoku, seat=0, **options)
    envs.reset()
    with pytest.raises(error, match=cause):
        envs.step(actions)
    assert envs.action_masks().all()


def test_a_batched_policy_is_called_once_a_round():
    sizes = []

    def policy(observations, masks):
        sizes.append(len(masks))
        assert observations.shape == (len(masks), 4, 15, 15)
        return last_legal(observations, masks)

    mine = agents.from_policy(policy, batched=True)
    envs = make(Gomoku, 50, opponent=[mine, mine], seat=1)
    envs.reset()
    envs.step(np.zeros(50, int))
    assert sizes == [50, 50]


def test_a_new_pool_takes_over_as_episodes_end():
    envs = make(Gomoku, 2, size=5, opponent=last_legal, seat=1, autoreset_mode="SameStep")
    envs.reset()
    envs.set_opponent("random")
    envs.set_opponent([FirstLegal()])
    with pytest.warns(UserWarning, match="forfeits"):
        envs.step([24, 12])
    assert envs.copy_game(0).diagram().replace("\n", "") == "X" + "." * 24
    assert envs.copy_game(1).diagram().endswith("...XX")
    with pytest.raises(ValueError, match="self-play"):
        envs.set_opponent(None)


def test_a_truncated_game_ignores_its_next_action_and_waits_for_its_own_reset():
    options = {"opponent": None, "max_episode_steps": 1, "on_illegal": "raise"}
    envs = make(Gomoku, 2, **options)
    envs.reset()
    assert [envs.step([0, 0])[3].all() for _ in range(3)] == [True, False, True]
    envs = make(Gomoku, 2, autoreset_mode=AutoresetMode.DISABLED, **options)
    envs.reset()
    envs.step([0, 0])
    envs.reset(options={"reset_mask": np.array([True, False])})
    with pytest.raises(ResetNeeded, match="game 1 has ended"):
        envs.step([1, 1])


def test_a_step_that_raises_does_not_count_towards_the_limit():
    answers = iter([None, 1, 3])
    envs = make(Gomoku, 1, seat=0, max_episode_steps=2, opponent=lambda o, m: next(answers))
    envs.reset()
    with pytest.raises(IllegalActionError):
        envs.step([0])
    assert [envs.step([action])[3][0] for action in (0, 2)] == [False, True]


def test_starts_from_a_position_and_from_a_list_of_seeds():
    envs = make(Gomoku, 3, opponent=None, opening_turns=6)
    observations, _ = envs.reset(seed=[5, 6, 5])
    assert (observations[0] == observations[2]).all()
    assert (observations[0] != observations[1]).any()
    puzzle = Gomoku.from_diagram(padded("XXXX", 15))
    envs.reset(options={"game": puzzle, "reset_mask": np.array([False, True, False])})
    assert envs.copy_game(1).diagram() == puzzle.diagram()
    assert (envs.copy_game(0).observation() == observations[0]).all()
    with pytest.raises(ValueError, match="choose another seat or position"):
        make(Gomoku, seat=1, opponent="tactical").reset(options={"game": puzzle})
    with pytest.raises(ValueError, match="lower opening_turns"):
        make(Gomoku, size=5, opening_turns=25).reset()


@pytest.mark.parametrize("clone", [copy.deepcopy, lambda envs: pickle.loads(pickle.dumps(envs))])
def test_copies_play_on_identically(clone):
    envs = make(Jiu, 70, size=6, opponent=["greedy", "random"], num_threads=2, opening_turns=1)
    envs.reset(seed=0)
    play(envs, 30)
    twin, game = clone(envs), envs.copy_game(0)
    assert data_equivalence(play(envs, 60), play(twin, 60), exact=True)
    assert (clone(game).observation() == game.observation()).all()


@pytest.mark.process
@pytest.mark.skipif("fork" not in multiprocessing.get_all_start_methods(), reason="needs fork")
@pytest.mark.filterwarnings("ignore:.*multi-threaded")
def test_threads_survive_a_fork():
    envs = make(Gomoku, 2048, opponent=None, num_threads=2)
    envs.reset()
    child = multiprocessing.get_context("fork").Process(target=play, args=(envs, 3), daemon=True)
    play(envs, 1)
    child.start()
    child.join(60)
    assert child.exitcode == 0


@pytest.mark.slow
@pytest.mark.skipif(not hasattr(signal, "setitimer"), reason="needs a POSIX timer")
@pytest.mark.parametrize(("opponent", "count"), [("alphabeta:depth=64", 2), ("mcts", 200_000)])
def test_ctrl_c_stops_a_step_on_every_thread(opponent, count):
    make(Gomoku, 1, opponent=opponent.replace("64", "1"), seat=1).reset()
    envs = make(Gomoku, count, opponent=opponent, seat=0, num_threads=2)
    envs.reset()
    with ctrl_c_after(0.5), pytest.raises(KeyboardInterrupt):
        envs.step(np.full(count, 112))
    with pytest.raises(ResetNeeded):
        envs.step(np.full(count, 0))


def test_games_copied_in_mid_turn_or_after_a_forfeit_show_truly():
    envs = make(Jiu, 1, size=6, opponent=None, skip_layout=True)
    envs.reset(seed=0)
    play(envs, 1)
    assert (envs.copy_game(0).phase, envs.copy_game(0).turns()) == ("move", [])
    envs = make(Gomoku, 1, size=5, opponent=None, render_mode="ansi")
    envs.reset()
    with pytest.warns(UserWarning, match="forfeits"):
        envs.step([-1])
    assert "#" not in envs.render()[0]


def test_call_order():
    envs = make(Gomoku, opponent=None, autoreset_mode=AutoresetMode.DISABLED)
    for call in (lambda: envs.step([0] * 4), envs.action_masks, lambda: envs.copy_game(0)):
        with pytest.raises(ResetNeeded, match="before"):
            call()
    envs.reset(options={"game": Gomoku.from_diagram(padded("XXXX", 15))})
    envs.step([9, 9, 4, 9])
    with pytest.raises(ResetNeeded, match="game 2 has ended"):
        envs.step([10] * 4)


@pytest.mark.parametrize(
    "options",
    [
        {"num_envs": 10**9},
        {"num_envs": 0},
        {"num_threads": 0},
        {"autoreset_mode": "never"},
        {"max_episode_steps": 0},
    ],
)
def test_bad_keywords_are_refused_before_anything_is_allocated(options):
    make(Jiu)
    tracemalloc.start()
    with pytest.raises(ValueError, match=f"{next(iter(options))} must be"):
        make(Jiu, **options)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 100_000


@both_games
def test_a_searching_opponent_needs_little_memory_for_each_game(kind):
    make(kind, 1, opponent="alphabeta:nodes=20", seat=1).reset()  # this thread's one table
    tracemalloc.start()
    make(kind, 2000, opponent="alphabeta:nodes=20", seat=1).reset()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak / 2000 < 5000


@pytest.mark.parametrize("with_mask", [False, True])
def test_spaces_wrappers_and_frames(with_mask):
    envs = make(
        Gomoku, size=6, opponent="greedy", mask_in_observation=with_mask, render_mode="ansi"
    )
    assert envs.observation_space == batch_space(envs.single_observation_space, 4)
    assert envs.action_space == batch_space(envs.single_action_space, 4)
    assert envs.observation_space.sample() in envs.observation_space
    wrapped, rng = RecordEpisodeStatistics(envs), np.random.default_rng(0)
    observations, info = wrapped.reset(seed=0)
    for _ in range(30):
        assert observations in envs.observation_space
        observations, *_, info = wrapped.step(sample_actions(info["action_mask"], rng))
    assert set(wrapped.return_queue) == {-1}
    assert envs.render() == tuple(str(envs.copy_game(game)) for game in range(4))
