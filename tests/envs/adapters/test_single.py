import copy
import pickle
from collections import Counter

import gymnasium
import numpy as np
import pytest
from gymnasium.error import ResetNeeded
from gymnasium.utils.env_checker import check_env, data_equivalence

from jiumoku import agents
from jiumoku.envs import Gomoku, IllegalActionError, Jiu, Outcome
from tests.snort import Snort
from tests.support import both_games, choose, env_id, every_game, padded, snapshot


def make(kind, **options):
    return gymnasium.make(env_id(kind), **options)


def play_on(env, seed):
    rng, steps = np.random.default_rng(seed), []
    while not (steps and steps[-1][2]):
        steps.append(env.step(choose(env.action_masks(), rng)))
    return steps


def first_legal(observation, mask):
    return mask.argmax()


@every_game
@pytest.mark.filterwarnings("ignore:seat . forfeits")  # the checker plays unmasked actions
@pytest.mark.parametrize(
    "extra",
    [{}, {"opponent": None}, {"opponent": "alphabeta:nodes=50", "mask_in_observation": True}],
)
def test_gymnasium_conformance(kind, options, extra):
    if kind is Snort and extra != {"opponent": None}:  # it has no evaluator
        extra = {**extra, "opponent": "mcts:simulations=5"}
    env = make(kind, **options, **extra)
    assert env is env.unwrapped
    check_env(env)


@every_game
@pytest.mark.parametrize("seat", [0, 1])
def test_the_learner_always_sees_its_own_side(kind, options, seat):
    env, rng = make(kind, opponent="random", seat=seat, **options), np.random.default_rng(0)
    observation, info = env.reset(seed=0)
    reward, over = 0, False
    while not over:
        assert (env.game.to_play, info["seat"], reward) == (seat, seat, 0)
        assert (info["action_mask"] == env.game.action_mask()).all()
        observation, reward, over, truncated, info = env.step(choose(env.action_masks(), rng))
        assert (observation == env.game.observation(seat)).all()
        assert truncated is False
    winner = info["outcome"].winner
    assert info["outcome"] == env.game.outcome()
    assert reward == (0 if winner is None else 1 if winner == seat else -1)


@every_game
def test_self_play_shows_the_mover_and_rewards_the_seat_that_acted(kind, options):
    env, rng = make(kind, opponent=None, **options), np.random.default_rng(0)
    _, info = env.reset()
    while "outcome" not in info:
        actor = info["to_play"]
        observation, reward, _, _, info = env.step(choose(info["action_mask"], rng))
        assert info["to_play"] == env.game.to_play
        assert (observation == env.game.observation()).all()
    assert reward == {None: 0, actor: 1, 1 - actor: -1}[info["outcome"].winner]


@both_games
def test_the_seed_fixes_everything(kind):
    def episodes(seed):
        pool = ["random", "greedy:epsilon=0.5", "alphabeta:nodes=200"]
        env = make(kind, size=8, opponent=pool, opening_turns=2)
        return [(env.reset(seed=seed if n == 0 else None), play_on(env, 0)) for n in range(4)]

    assert data_equivalence(episodes(1), episodes(1), exact=True)
    assert not data_equivalence(episodes(1), episodes(2))


def test_seats_and_opponents_are_drawn_for_each_episode():
    env = make(Gomoku, opponent=["random", first_legal])
    env.reset(seed=0)
    draws = Counter()
    for _ in range(400):
        _, info = env.reset()
        draws[info["seat"], info["opponent"]] += 1
        if (info["seat"], info["opponent"]) == (1, 1):
            assert env.game.history == [0]
    assert len(draws) == 4
    assert min(draws.values()) > 70


def test_a_new_opponent_starts_with_the_next_episode():
    env = make(Gomoku, opponent=first_legal, seat=1)
    env.reset()
    env.set_opponent("greedy")
    env.step(200)
    assert env.game.history == [0, 200, 1]
    env.reset()
    assert env.game.history == [112]


def test_an_agent_of_ones_own_is_reset_for_each_episode():
    class Scripted:
        def reset(self, seed=None):
            self.seed, self.moves = seed, iter(range(5))

        def act(self, game):
            return next(self.moves)

    opponent = Scripted()
    env = make(Gomoku, opponent=opponent, seat=1)
    seeds = []
    for seed in (1, 2, 1):
        env.reset(seed=seed)
        seeds.append(opponent.seed)
        assert [env.step(action)[1] for action in (100, 120, 140, 150)] == [0, 0, 0, -1]
    assert seeds[0] == seeds[2] != seeds[1]


@pytest.mark.parametrize("clone", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))])
def test_a_copy_taken_in_mid_turn_plays_on_identically(clone):
    opponents = [agents.make("alphabeta:nodes=200"), "random"]
    env = make(Jiu, size=8, opponent=opponents, skip_layout=True)
    _, info = env.reset(seed=0)
    rng = np.random.default_rng(0)
    while env.game.phase != "move":
        info = env.step(choose(info["action_mask"], rng))[4]
    twin = clone(env)
    for _ in range(2):
        assert data_equivalence(play_on(env, 1), play_on(twin, 1), exact=True)
        assert data_equivalence(env.reset(), twin.reset(), exact=True)


def test_random_openings():
    env = make(Gomoku, opponent=None, opening_turns=4)
    openings = set()
    for seed in range(20):
        env.reset(seed=seed)
        openings.add(tuple(env.game.history))
    assert (len(openings), {len(opening) for opening in openings}) == (20, {4})


def test_a_start_after_the_layout_is_always_live():
    env = make(Jiu, size=6, opponent=None, skip_layout=True)
    for seed in range(200):
        _, info = env.reset(seed=seed)
        assert (env.game.phase, env.game.stone_counts(), info["to_play"]) == ("select", (17, 17), 1)
        assert info["action_mask"].any()


def test_a_start_that_the_opponent_finishes_is_drawn_again_or_refused():
    puzzle = Gomoku.from_diagram(padded("XXXX", 15))
    env = make(Gomoku, opponent="tactical")
    assert {env.reset(seed=n, options={"game": puzzle})[1]["seat"] for n in range(10)} == {0}
    with pytest.raises(ValueError, match="choose another seat or position"):
        make(Gomoku, seat=1, opponent="tactical").reset(options={"game": puzzle})
    with pytest.raises(ValueError, match="lower opening_turns"):
        make(Gomoku, size=5, opening_turns=25).reset()


@pytest.mark.parametrize(
    ("game", "cause"),
    [
        (lambda: Jiu(), "must be a Gomoku"),
        (lambda: Gomoku(9), r"size=\(9, 9\)"),
        (lambda: Gomoku(rule="renju"), "rule='renju'"),
        (lambda: Gomoku.from_diagram(padded("XXXXX", 15)), "already over"),
    ],
)
def test_an_unsuitable_position_is_refused(game, cause):
    with pytest.raises(ValueError, match=cause):
        make(Gomoku).reset(options={"game": game()})


def test_an_illegal_action_forfeits_for_either_side():
    env = make(Jiu, seat=0)
    env.reset()
    with pytest.warns(UserWarning, match="seat 0 forfeits.*first two stones"):
        _, reward, over, truncated, info = env.step(0)
    assert (reward, over, truncated, info["illegal_action"]) == (-1, True, False, True)
    assert not info["action_mask"].any()
    with pytest.raises(ResetNeeded, match="after the game has ended"):
        env.step(90)

    env = make(Gomoku, seat=0, opponent=lambda observation, mask: 0)
    env.reset()
    with pytest.warns(UserWarning, match="seat 1 forfeits"):
        _, reward, _, _, info = env.step(0)
    assert (reward, info["outcome"]) == (1, Outcome(0, "illegal_action"))


@pytest.mark.parametrize(
    ("options", "action", "error"),
    [
        ({"on_illegal": "raise"}, 225, IllegalActionError),
        ({}, 3.0, IllegalActionError),
        ({"on_illegal": "raise", "opponent": lambda observation, mask: 0}, 0, IllegalActionError),
        ({"opponent": lambda observation, mask: "h8"}, 0, IllegalActionError),
        ({"opponent": lambda observation, mask: 1 / 0}, 0, ZeroDivisionError),
    ],
)
def test_a_step_that_raises_changes_nothing(options, action, error):
    env = make(Gomoku, seat=0, **options)
    env.reset()
    with pytest.raises(error):
        env.step(action)
    assert snapshot(env.game) == snapshot(Gomoku())


def test_call_order():
    env = make(Gomoku)
    for call in (lambda: env.step(0), env.action_masks):
        with pytest.raises(ResetNeeded, match="before"):
            call()


@pytest.mark.parametrize(
    ("options", "error", "cause"),
    [
        ({"seat": 2}, ValueError, "seat must be 0, 1 or 'random'"),
        ({"opponent": "minimax"}, ValueError, "unknown agent 'minimax'"),
        ({"opponent": []}, ValueError, "empty"),
        ({"opponent": ["random", None]}, TypeError, "a player must be"),
        ({"on_illegal": "ignore"}, ValueError, "on_illegal must be"),
        ({"opening_turns": -1}, ValueError, "opening_turns must be"),
        ({"mask_in_observation": "no"}, ValueError, "True or False"),
        ({"skip_layout": True}, TypeError, "skip_layout"),
        ({"board_size": 9}, TypeError, "board_size"),
    ],
)
def test_bad_keywords_are_named(options, error, cause):
    with pytest.raises(error, match=cause):
        make(Gomoku, **options)
