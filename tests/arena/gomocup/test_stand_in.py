"""The stand-in knows the rules only roughly, so it is held to the real ones."""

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


@pytest.mark.parametrize("rule", ["freestyle", "standard", "renju"])
def test_it_plays_legally_makes_five_and_else_blocks_five(rule):
    rng, wins, blocks, fouls = np.random.default_rng(0), 0, 0, 0
    for _ in range(12):
        game = Gomoku((8, 10), rule)
        while not game.outcome() and len(game.history) < 56:
            move, legal = stand_in_move(game), game.legal_actions()
            assert move in legal
            fouls += len(legal) < game.diagram().count(".")
            if own := fives(game, game.to_play):
                assert move in own
                wins += 1
            elif (threats := fives(game, 1 - game.to_play)) and (rule != "renju" or game.to_play):
                assert move in threats
                blocks += 1
            game.push(rng.choice(legal))
    assert min(wins, blocks) > 10
    assert (fouls > 10) == (rule == "renju")


@pytest.mark.parametrize(("rule", "blocks"), [("freestyle", True), ("renju", False)])
def test_black_does_not_block_with_a_foul(rule, blocks):
    game = Gomoku(rule=rule)
    for turn in ("f8", "g7", "g8", "f6", "h9", "e5", "h10", "a15", "c3", "d4"):
        game.push_turn(turn)
    game.push(stand_in_move(game))
    assert (game.turns()[-1] == "h8") == blocks
