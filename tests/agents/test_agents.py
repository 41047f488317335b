"""Checks that hold for every built-in agent."""

import inspect
import pickle
import signal
from collections import Counter

import numpy as np
import pytest

from jiumoku import agents
from jiumoku.envs import Gomoku, IllegalActionError, Jiu
from tests.support import both_games, ctrl_c_after, every_rule_set, play_out, random_play, snapshot

SPECS = [
    "random",
    "tactical",
    "greedy:epsilon=0.1",
    "alphabeta:nodes=300",
    "alphabeta:depth=2",
    "mcts:simulations=8",
    "scripted:trick=mirror",
]


@pytest.mark.sweep
@every_rule_set
@pytest.mark.parametrize("spec", [*SPECS, "alphabeta:nodes=1"])
def test_it_acts_legally_anywhere_in_a_turn_and_leaves_the_game_alone(kind, options, spec):
    agent = agents.make(spec, seed=0)
    for game in random_play(kind(**options), seed=0):
        before = snapshot(game)
        action = agent.act(game)
        assert type(action) is int
        assert action in game.legal_actions()
        assert snapshot(game) == before


@pytest.mark.parametrize("spec", [*SPECS, "level-3"])
def test_no_public_method_takes_raw_memory(spec):
    """Kernels check no bounds, so such a method could crash Python."""
    methods = inspect.getmembers(agents.make(spec), inspect.ismethod)
    public = {name: inspect.signature(method) for name, method in methods if name[0] != "_"}
    assert "act" in public
    assert [name for name in public if "positions" in public[name].parameters] == []


@pytest.mark.parametrize(("kind", "size"), [(Gomoku, 22), (Gomoku, 5), (Jiu, 18), (Jiu, (6, 18))])
def test_the_extreme_boards(kind, size):
    for pair in [("alphabeta:nodes=200", "tactical"), ("greedy", "alphabeta:depth=1")]:
        assert play_out(kind(size), [agents.make(spec, seed=0) for spec in pair]).outcome()


@pytest.mark.sweep
@both_games
@pytest.mark.parametrize("spec", SPECS)
def test_the_same_seed_gives_the_same_moves(kind, spec):
    agent = agents.make(spec, seed=1)
    first = play_out(kind(8), [agent, agent]).history
    games = set()
    for seed in (2, 3, 1):
        agent.reset(seed=seed)
        again = play_out(kind(8), [agent, agent]).history
        games.add(tuple(again))
    assert again == first
    assert len(games) > 1


@pytest.mark.parametrize("spec", SPECS)
def test_an_agent_pickled_in_mid_turn_plays_on_identically(spec):
    agent, game = agents.make(spec, seed=0), Jiu(8)
    while game.phase != "move":
        game.push(agent.act(game))
    stored = pickle.dumps((agent, game))
    twin, twin_game = pickle.loads(stored)
    assert play_out(game, [agent] * 2).history == play_out(twin_game, [twin] * 2).history
    assert len(stored) < 100_000  # only the table's used entries


def test_random_is_uniform():
    agent, game = agents.make("random", seed=0), Gomoku(5)
    counts = Counter(agent.act(game) for _ in range(10_000))
    assert len(counts) == 25
    assert 320 < min(counts.values()) <= max(counts.values()) < 480


@both_games
@pytest.mark.slow
def test_alphabeta_wins_against_random_at_full_size(kind):
    wins = 0
    for seed in range(100):
        players = [agents.make("alphabeta:nodes=500", seed=seed), agents.make("random", seed=seed)]
        seat = seed % 2
        wins += play_out(kind(), players[:: -1 if seat else 1]).outcome().winner == seat
    assert wins >= 95


@both_games
def test_limits(kind):
    game = kind()
    for _ in range(2):
        game.push(agents.make("greedy", seed=0).act(game))
    reports = {}
    for limit in ("nodes=777", "depth=3", "seconds=0.01"):
        agent = agents.make(f"alphabeta:{limit}")
        agent.act(game)
        reports[limit] = agent.last_search
    assert (reports["nodes=777"].nodes, reports["depth=3"].depth) == (777, 3)
    assert reports["seconds=0.01"].nodes > 0


@both_games
@pytest.mark.skipif(not hasattr(signal, "setitimer"), reason="needs a POSIX timer")
def test_ctrl_c_stops_a_search_that_would_never_end(kind):
    game, agent = kind(), agents.make("alphabeta:depth=64", seed=0)
    for _ in range(2):
        game.push(agents.make("alphabeta:nodes=10", seed=0).act(game))
    with ctrl_c_after(0.2), pytest.raises(KeyboardInterrupt):
        agent.act(game)
    assert agents.make("alphabeta:nodes=100").act(game) in game.legal_actions()


@pytest.mark.parametrize("agent", [agents.make("greedy"), agents.from_policy(lambda o, m: 0)])
def test_only_a_live_game_can_be_played(agent):
    with pytest.raises(ValueError, match="the game is over"):
        agent.act(Gomoku.from_diagram("XXXXX/" + "...../" * 4))
    with pytest.raises(TypeError, match="expected a Gomoku or Jiu game"):
        agent.act(Gomoku().observation())


@pytest.mark.parametrize("batched", [False, True])
def test_a_policy_gets_the_movers_view(batched):
    game, seen = Gomoku(5), []
    game.push(0)

    def policy(observation, mask):
        seen.append((observation, mask))
        return mask.argmax(axis=-1)

    assert agents.from_policy(policy, batched=batched).act(game) == 1
    ((observation, mask),) = seen
    lead = (1,) * batched
    assert np.array_equal(observation, game.observation(1).reshape(*lead, 4, 5, 5))
    assert np.array_equal(mask, game.action_mask().reshape(*lead, 25))


@pytest.mark.parametrize("batched", [False, True])
@pytest.mark.parametrize("answer", [None, 1.5, [1.0], [1, 2], (np.array([1]), None)])
def test_a_policy_must_return_integers(answer, batched):
    with pytest.raises(IllegalActionError, match="policy must return"):
        agents.from_policy(lambda o, m: answer, batched=batched).act(Gomoku())
