import numpy as np
import pytest

from jiumoku import agents
from jiumoku.agents.gomoku import evaluator
from jiumoku.envs import Gomoku, Outcome
from jiumoku.envs.board import cell_at
from jiumoku.envs.compiled.structs import copy_structs
from tests.support import padded, play_out, random_play

SEEING = ["tactical", "greedy", "alphabeta:nodes=1", "alphabeta:nodes=2000"]
RULES = ["freestyle", "standard", "renju"]


def five_points(game, seat):
    """By trial: the mover's legal points on which `seat` would win."""
    trial = Gomoku.from_diagram(game.diagram(), seat, **game.options)
    points = set()
    for action in set(trial.legal_actions()) & set(game.legal_actions()):
        trial.push(action)
        if trial.outcome() == Outcome(seat, "five"):
            points.add(action)
        trial.pop()
    return points


@pytest.mark.parametrize("rule", RULES)
def test_it_makes_five_or_else_blocks_five(rule):
    players, cases = [agents.make(spec, seed=0) for spec in SEEING], 0
    for seed in range(15):
        for game in random_play(Gomoku((8, 10), rule), seed):
            if wanted := five_points(game, game.to_play) or five_points(game, 1 - game.to_play):
                cases += 1
                assert {player.act(game) for player in players} <= wanted, game
    assert cases > 50


@pytest.mark.parametrize("spec", [*SEEING, "random", "alphabeta:depth=4"])
def test_it_plays_on_legally_when_the_only_block_is_forbidden(spec):
    game = Gomoku.from_diagram(padded("...O/...O/...O/...O/XXX.XX", 9), rule="renju")
    assert 39 not in game.legal_actions()
    players = [agents.make(spec, seed=0), agents.make("tactical", seed=0)]
    assert play_out(game, players).outcome() == Outcome(1, "five")


def test_the_search_wins_by_forcing_black_onto_a_forbidden_point():
    game = Gomoku.from_diagram(padded("/...O/...O/...O/XXX.XX/...X", 9), 1, rule="renju")
    assert agents.make("alphabeta:depth=2").act(game) == 3


@pytest.mark.parametrize("spec", ["greedy", "alphabeta:nodes=500"])
def test_it_opens_in_the_centre_and_stops_an_open_three(spec):
    assert agents.make(spec).act(Gomoku()) == 112
    game = Gomoku.from_diagram(padded("////...OOO/.X", 11))
    assert agents.make(spec, seed=0).act(game) in (46, 50)


def test_the_search_converts_a_win_by_continuous_fours():
    game = Gomoku.from_diagram(padded("/OXXX/....X/....X/.....XO/..OO.O.X/...O", 11))
    agent = agents.make("alphabeta:nodes=2000", seed=0)
    assert play_out(game, [agent, agent]).outcome() == Outcome(0, "five")


@pytest.mark.parametrize("rule", RULES)
def test_the_incremental_evaluation_equals_one_from_scratch(rule):
    knowledge = evaluator.knowledge_for(evaluator.Weights())[0]

    def from_scratch(positions):
        evaluation = evaluator.Evaluation.zeros()[0]
        evaluator.start_evaluation(evaluation, knowledge, positions[0])
        return evaluation

    def check(positions):
        expected = from_scratch(positions)
        assert np.array_equal(running["totals"], expected["totals"])
        assert np.array_equal(running["threats"], expected["threats"])

    game = Gomoku((9, 12), rule)
    positions = copy_structs(game._positions)
    running = from_scratch(positions)
    list(random_play(game, seed=0))
    moves = [(ply % 2, cell_at(*divmod(action, 12))) for ply, action in enumerate(game.history)]
    for change, order in ((evaluator.make_move, moves), (evaluator.unmake_move, moves[::-1])):
        for seat, cell in order:
            change(running, knowledge, positions[0], seat, cell)
            check(positions)
    assert running["totals"].tolist() == [0, 0]
