"""The learned patterns, as the search keeps and uses them."""

import pickle
import pickletools
import zlib

import numpy as np
import pytest

from jiumoku import agents, arena
from jiumoku.agents.gomoku.engine import GENERATIONS, GomokuEngine
from jiumoku.agents.gomoku.evaluation.evaluator import make_move, start_evaluation
from jiumoku.agents.gomoku.evaluation.frames import MAX_PLY, Evaluator
from jiumoku.agents.gomoku.evaluation.knowledge import knowledge_for
from jiumoku.agents.gomoku.evaluation.nnue import (
    SECOND_PATTERNS,
    AccumulatorStack,
    refresh_accumulators,
    update_accumulators,
)
from jiumoku.agents.gomoku.explanation import Explanation
from jiumoku.envs import Gomoku
from jiumoku.envs.core.board import cell_at
from tests.agents.gomoku.helpers import RULES, lively_positions
from tests.support import random_play

FITTED = agents.Weights.shipped("gomoku", "fitted")


def evaluation(game):
    return sum(term.score for term in Explanation(game._structs, FITTED, SECOND_PATTERNS).terms())


@pytest.mark.parametrize("rule", RULES)
@pytest.mark.parametrize("size", [(9, 12), 22])
def test_accumulators_kept_move_by_move_equal_those_from_scratch(rule, size):
    knowledge = knowledge_for(FITTED, RULES.index(rule), SECOND_PATTERNS)[0]
    running, fresh = ((AccumulatorStack.zeros(), Evaluator.zeros()) for _ in range(2))

    def start(stack, evaluators, game):
        evaluators["position"] = game._structs
        start_evaluation(evaluators[0], knowledge)
        refresh_accumulators(stack[0], evaluators[0], knowledge["network"])

    def at(stack, ply):
        state = stack["plies"][0, ply]
        return state["pooled"], stack["accumulators"][0, state["rows"]]

    start(*running, Gomoku(size, rule))
    for ply, game in zip(range(MAX_PLY), random_play(Gomoku(size, rule), 0), strict=False):
        if ply:
            move = 1 - game.to_play, cell_at(*divmod(game.history[-1], game.size[1]))
            make_move(running[1][0], knowledge, ply - 1, *move)
            update_accumulators(running[0][0], running[1][0], knowledge["network"], ply, *move)
        start(*fresh, game)
        np.testing.assert_equal(at(running[0], ply), at(fresh[0], 0))
    assert ply > 20
    assert at(fresh[0], 0)[0].any()


@pytest.mark.parametrize("rule", RULES)
def test_the_evaluation_is_the_same_in_a_mirror(rule):
    scores = set()
    for game in lively_positions((9, 11), rule, range(3)):
        rows = game.diagram().split()
        for turned in (rows[::-1], map("".join, zip(*rows, strict=True))):
            twin = Gomoku.from_diagram("/".join(turned), game.to_play, rule=rule)
            assert evaluation(twin) == evaluation(game)
        scores.add(evaluation(game))
    assert len(scores) > 20


def test_a_search_does_not_depend_on_the_one_before():
    def search(game):
        agent = agents.make("alphabeta:nodes=500", seed=0)
        return agent.act(game), agent.last_search

    games = [game for size in (22, 7, (6, 19)) for game in lively_positions(size, "renju", [0])]
    order = np.random.default_rng(0).permutation(len(games))
    first = [search(game) for game in games]
    assert [search(games[index]) for index in order] == [first[index] for index in order]


@pytest.mark.parametrize(
    ("options", "is_learned"),
    [
        ("", True),
        (",weights=fitted", False),
        (",weights=designed", False),
        (",method=plain", False),
    ],
)
def test_only_the_default_engine_has_them(options, is_learned):
    game = Gomoku()
    for turn in ("h8", "i9", "k6", "i7"):
        game.push_turn(turn)
    terms = agents.make(f"alphabeta:nodes=100{options}").analyse(game).terms
    assert ("patterns" in [term.name for term in terms]) == is_learned


@pytest.mark.slow
@pytest.mark.parametrize("game", ["gomoku", "gomoku:size=19,rule=renju"])
def test_they_beat_the_classical_engine_with_half_the_nodes(game):
    players = "alphabeta:nodes=300", "alphabeta:nodes=600,weights=fitted"
    assert arena.match(game, *players, games=120, jobs=1).score().score > 0.55


@pytest.mark.slow
@pytest.mark.parametrize("rule", ["standard", "renju"])
def test_the_second_generation_beats_the_first(rule):
    """At 1,000 nodes they are level, and most generated openings decide their games."""
    players = "alphabeta:nodes=10000", "alphabeta:nodes=10000,generation=1"
    results = arena.match(f"gomoku:rule={rule}", *players, games=200, starts="balanced", jobs=1)
    assert results.score().score > 0.53


@pytest.mark.parametrize("generation", GENERATIONS)
def test_a_glance_at_an_open_three_is_no_proof(generation):
    game, scores = Gomoku(), np.zeros((1, 225), np.float32)
    for turn in ("h8", "h9", "i8", "j9"):
        game.push_turn(turn)
    GomokuEngine(None, **generation).score_actions(np.arange(1), game._structs, 10, scores)
    assert 0 < scores[0, game.legal_actions()].max() < 0.98


def test_each_generation_keeps_its_moves():
    def signature(generation):
        agent, seen = agents.make(f"alphabeta:nodes=3000,generation={generation}", seed=0), []
        for rule in RULES:
            game = Gomoku(rule=rule)
            for turn in ("f10", "c10", "a10", "d10"):
                game.push_turn(turn)
            while len(game.history) < 30 and not game.outcome():
                game.push(agent.act(game))
                seen.append((int(game.history[-1]), *agent.last_search))
        return zlib.crc32(repr(seen).encode())

    assert [signature(1), signature(2)] == [933894468, 3217598434]  # the first is 0.2.0's


@pytest.mark.parametrize("spec", ["alphabeta", "level-20", "level-28"])
def test_a_pickled_player_does_not_name_this_installation(spec):
    words = [word for _, word, _ in pickletools.genops(pickle.dumps(agents.make(spec)))]
    assert not [word for word in words if isinstance(word, str) and word.startswith("/")]
