"""The stand-in cannot call the rules, so it is held to them here."""

import numpy as np
import pytest

from jiumoku.arena.gomocup import stand_in
from jiumoku.arena.gomocup.board import Board
from jiumoku.arena.gomocup.fouls import is_forbidden
from jiumoku.envs import Gomoku
from tests.envs.gomoku.test_renju import crowded_positions, forbidden_points
from tests.support import outside_cases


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
    for _ in range(7):
        game = Gomoku((8, 10), rule)
        while not game.outcome() and len(game.history) < 56:
            move, legal = stand_in_move(game), game.legal_actions()
            assert move in legal
            fouls += len(legal) < game.diagram().count(".")
            if own := fives(game, game.to_play):
                assert move in own
                wins += 1
            elif threats := fives(game, 1 - game.to_play) & set(legal):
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


def test_black_blocks_on_a_point_that_only_looks_like_a_foul():
    game = Gomoku(rule="renju")
    for turn in ("f8", "g7", "g8", "f6", "h9", "e5", "h10", "e8", "c3", "d4"):
        game.push_turn(turn)
    game.push(stand_in_move(game))
    assert game.turns()[-1] == "h8"


def test_black_has_no_move_when_only_fouls_are_left():
    board = Board(6, 5)
    for index, symbol in enumerate("XXX.XX" "OOXOOX" "XOOXXO" "OXXOOX" "XOOXOO"):  # fmt: skip
        if symbol != ".":
            board.add(index % 6, index // 6, is_own=symbol == "X")
    with pytest.raises(ValueError, match="every empty point is forbidden"):
        stand_in.choose(board, "renju")


def its_fouls(game):
    rows = game.diagram().split()
    stride = len(rows[0]) + 1
    cells, steps = (
        "#".join(["#" * stride, *rows, "#" * stride]),
        (1, stride - 1, stride, stride + 1),
    )
    points = [cell for cell, symbol in enumerate(cells) if symbol != "#"]
    empty = [(action, cell) for action, cell in enumerate(points) if cells[cell] == "."]
    return [action for action, cell in empty if is_forbidden(cells, steps, cell)]


def test_its_fouls_are_the_games_in_crowded_positions():
    for game, _ in crowded_positions(80, 11):
        assert its_fouls(game) == forbidden_points(game), game.diagram()


def test_its_fouls_are_the_games_in_published_hard_cases():
    for case in outside_cases("gomoku/renju-forbidden.jsonl"):
        game = Gomoku.from_diagram(case["diagram"], rule="renju")
        assert (case["action"] in its_fouls(game)) == case["forbidden"], case
