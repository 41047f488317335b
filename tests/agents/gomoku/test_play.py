import pytest

from jiumoku import agents
from jiumoku.envs import Gomoku, Outcome
from tests.agents.gomoku.helpers import RULES, five_points
from tests.support import padded, play_out, random_play

SEEING = [
    "tactical",
    "greedy",
    "alphabeta:nodes=1",
    "alphabeta:nodes=2000",
    "alphabeta:seconds=0.001",
    "alphabeta:depth=1,method=minimax,candidates=spiral",
]


@pytest.mark.sweep("renju")
@pytest.mark.parametrize("rule", RULES)
def test_it_makes_five_or_else_blocks_five(rule):
    players, cases = [agents.make(spec, seed=0) for spec in SEEING], 0
    for seed in range(15):
        for game in random_play(Gomoku((8, 10), rule), seed):
            blocks = five_points(game, 1 - game.to_play) & set(game.legal_actions())
            if wanted := five_points(game, game.to_play) or blocks:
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
