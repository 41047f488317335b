"""The stand-in cannot call the rules, so it is held to them here."""

import numpy as np
import pytest

from jiumoku.arena.gomocup import stand_in
from jiumoku.arena.gomocup.board import Board
from jiumoku.envs import Gomoku


def stand_in_move(game):
    rows, columns = game.size
    board = Board(columns, rows)
    for turn, action in enumerate(game.history):
        board.add(action % columns, action // columns, is_own=turn % 2 == game.to_play)
    x, y = stand_in.choose(board, game.options["rule"])
    return y * columns + x


def fives(game, seat):
    game = Gomoku.from_diagram(game.diagram(), seat, **game.options)
    points = set()
    for action in game.legal_actions():
        game.push(action)
        if game.outcome() == (seat, "five"):
            points.add(action)
        game.pop()
    return points


@pytest.mark.sweep("renju")
@pytest.mark.parametrize("rule", ["freestyle", "standard", "renju"])
def test_it_plays_legally_makes_five_and_else_blocks_five(rule):
    rng, wins, blocks, fouls = np.random.default_rng(0), 0, 0, 0
    for _ in range(7):
        game = Gomoku((8, 10), rule)
        while not game.outcome() and len(game.history) < 56:
            move, legal = stand_in_move(game), game.legal_actions()
            threats = fives(game, 1 - game.to_play)
            assert move in legal or move in threats
            fouls += len(legal) < game.diagram().count(".")
            if own := fives(game, game.to_play):
                assert move in own
                wins += 1
            elif threats:
                assert move in threats
                blocks += 1
            game.push(rng.choice(legal))
    assert min(wins, blocks) > 10
    assert (fouls > 10) == (rule == "renju")


def test_black_blocks_on_a_point_that_only_looks_like_a_foul():
    game = Gomoku(rule="renju")
    for turn in ("f8", "g7", "g8", "f6", "h9", "e5", "h10", "e8", "c3", "d4"):
        game.push_turn(turn)
    game.push(stand_in_move(game))
    assert game.turns()[-1] == "h8"
