import functools
import hashlib
import itertools
import os
import pickle

import gymnasium
import numpy as np
import pytest

from jiumoku import agents
from jiumoku.agents.kits import KITS
from jiumoku.agents.levels.agent import top_level
from jiumoku.agents.levels.rungs import LADDER_VERSION
from jiumoku.envs import Gomoku, Jiu, sample_actions
from jiumoku.envs.compiled.streams import new_streams
from jiumoku.envs.core.game import game_at
from jiumoku.envs.core.verbs import TurnLog, plan_turn
from tests.support import both_games, env_id, every_rule_set, play_out, slow

# The levels that each ladder version added.
# If a level's moves change, follow "Changing an engine" in docs/development/shipped.md.
SIGNATURES = {
    1: {
        "gomoku": """
            4afdd1 edfcc2 ab9a4e 370cce 48c973 f0e7e9 fa1820 4e6f55 75137a f59962
            f5a65c 2b5980 d4a269 2f556d 03e3ed 1ee02e 9d0fa5 ab0edd d662a7 75e902
        """,
        "jiu": """
            8da23d 8dbda3 b3aeff a1fa06 f53b7a 1d90b1 85b26d a436c8 f91e69 de341e
            523902 c296e9 b75c0e 91546a 0d3246 fab29b 5884d8 89219b c416f4 64f97f
            3e9c52 f2f43b 22b204 1c0a58 d3287a 997da1 f9bdff e99095
        """,
    },
    2: {"gomoku": "268a05", "jiu": "737f21"},
    3: {"jiu": "31973b"},
}
NODES_FOR_A_SIGNATURE = 1_500_000


def rungs(kind):
    return KITS[kind.__name__.lower()].rungs


def nodes_of(rung):
    return getattr(rung, "nodes", 1)


@functools.cache
def sample_positions(kind):
    """The start of each turn of some games of level-11, in a fixed, shuffled order."""
    found = []
    for seed in range(40 if kind is Gomoku else 3):
        game, agent = kind(), agents.make("level-11", seed=seed)
        while not game.outcome():
            if not game.is_mid_turn():
                found.append(game._structs.tobytes())
            game.push(agent.act(game))
    return sorted(found, key=lambda position: hashlib.sha256(position).digest())


def signature(kind, number):
    chosen = sample_positions(kind)[
        : max(8, NODES_FOR_A_SIGNATURE // (4 * nodes_of(rungs(kind)[number])))
    ]
    agent, digest = agents.make(f"level-{number}"), hashlib.sha256()
    for seed, position in enumerate(chosen):
        positions = game_at(kind(), position)._structs
        digest.update(repr(plan_turn(agent._play_turns, positions, new_streams(seed))).encode())
    return digest.hexdigest()[:6]


@both_games
@pytest.mark.parametrize("first", [0, *map(slow, range(1, 6))])
def test_no_levels_moves_have_changed(kind, first):
    found = [signature(kind, number) for number in range(first, len(rungs(kind)), 6)]
    assert max(SIGNATURES) == LADDER_VERSION
    added = (it.get(kind.__name__.lower(), "") for it in SIGNATURES.values())
    assert found == " ".join(added).split()[first::6]


@pytest.mark.parametrize(("kind", "fewest"), [(Gomoku, 12), (Jiu, 8)])
def test_the_shipped_ratings_are_of_these_levels_and_rise_in_even_steps(kind, fewest):
    levels = agents.ladder(kind())
    assert len(levels) >= fewest
    costliest = levels[-3 - sum("learned" in level.plays for level in levels) :]
    assert [level.plays for level in levels] == list(map(str, rungs(kind)))
    assert (levels[0].name, levels[0].elo) == ("level-0", 0)
    for number, (below, level) in enumerate(itertools.pairwise(levels), 1):
        assert level.name == f"level-{number}"
        assert 0.6 <= level.score <= 0.9
        assert level.games >= (100 if level in costliest else 200)
        # tools/ladder/fit.py, which rated Jiu's level-29, adds a quarter of a drawn game.
        added = (number == 29) / 8 / level.games
        step = 400 * np.log10((level.score + added) / (1 - level.score + added))
        assert level.elo - below.elo == pytest.approx(step, abs=1)


@pytest.mark.sweep("renju", "formation")
@every_rule_set
def test_every_level_plays_every_size_and_rule(kind, options):
    for number, rung in enumerate(rungs(kind)):
        game, agent = kind(**options), agents.make(f"level-{number}", seed=number)
        while not game.outcome() and (nodes_of(rung) <= 1000 or not game.history):
            action = agent.act(game)
            assert game.action_mask()[action]
            game.push(action)


@pytest.mark.parametrize(
    ("kind", "number"), [(Gomoku, 4), (Gomoku, 14), (Jiu, 3), (Jiu, 15), (Jiu, 21)]
)
def test_a_level_plays_through_act_as_it_does_in_a_batch(kind, number):
    agent = agents.make(f"level-{number}")
    games = []
    for seed in range(3):
        agent.reset(seed=seed)
        games.append(play_out(kind(size=8), [agent, agent])._structs.tobytes())
    positions, streams = kind.struct.zeros(3), new_streams(0, 3)
    positions.view(np.uint8)[:] = np.tile(kind(size=8)._structs.view(np.uint8), 3)
    while len(live := np.flatnonzero(positions["reason"] == 0)):
        agent._play_turns(positions, streams, live, TurnLog.zeros())
    assert positions.tobytes() == b"".join(games)


@pytest.mark.sweep("Gomoku")
@pytest.mark.parametrize(("kind", "highest"), [(Gomoku, 14), (Jiu, 20)])
def test_weak_levels_do_not_repeat_a_line_against_a_fixed_player(kind, highest):
    for number in range(0, highest + 1, 2):
        games = {
            tuple(
                play_out(
                    kind(size=10),
                    [agents.make("greedy", seed=0), agents.make(f"level-{number}", seed=seed)],
                ).history
            )
            for seed in range(10)
        }
        assert len(games) >= 8, number


@both_games
def test_the_default_opponent_is_level_2(kind):
    diagrams = []
    for options in ({}, {"opponent": "level-2"}, {"opponent": "level-9"}):
        env, rng = gymnasium.make(env_id(kind), **options), np.random.default_rng(0)
        env.reset(seed=0)
        while not env.unwrapped.game.outcome():
            env.step(sample_actions(env.action_masks(), rng))
        diagrams.append(env.unwrapped.game.diagram())
    assert diagrams[0] == diagrams[1] != diagrams[2]


def test_a_pickled_level_plays_on_alike():
    agent, game = agents.make("level-14", seed=1), Gomoku()
    game.push(agent.act(game))
    twin = pickle.loads(pickle.dumps(agent))
    assert play_out(game.copy(), [agent] * 2).history == play_out(game, [twin] * 2).history


def test_a_level_that_does_not_exist_is_refused_before_any_move():
    above = f"level-{len(rungs(Gomoku))}"
    for make in (gymnasium.make, gymnasium.make_vec):
        with pytest.raises(ValueError, match=f"ladder of gomoku ends at level-.*below {above}"):
            make(env_id(Gomoku), opponent=above)
    for spec in (f"level-{top_level() + 1}", "level--1", "level", "level-1.5"):
        with pytest.raises(ValueError, match=f"level-0 to level-{top_level()}"):
            agents.make(spec)
    with pytest.raises(ValueError, match="it takes none"):
        agents.make("level-3:nodes=5")
    with pytest.raises(ValueError, match="game must be one of"):
        agents.ladder("chess")


@both_games
def test_no_level_looks_at_the_disk_after_its_first_turn(kind, monkeypatch):
    levels = [agents.make(level.name) for level in agents.ladder(kind())[:15]]
    game = kind()
    for level in levels:
        level.compile_for(game)
    for name in ("scandir", "stat"):
        monkeypatch.setattr(os, name, None)
    actions = [level.act(game) for level in levels]
    monkeypatch.undo()
    assert game.action_mask()[actions].all()
