import numpy as np
import pytest

from jiumoku.envs import Gomoku, IllegalActionError, Outcome
from tests.reference.gomoku import PlainGomoku
from tests.support import padded, plane, random_play

RULES = ["freestyle", "standard", "renju"]


@pytest.mark.sweep
@pytest.mark.parametrize("rule", RULES)
@pytest.mark.parametrize("size", [5, (6, 13), (11, 7), (5, 22), (22, 5)])
@pytest.mark.parametrize("seed", range(4))
def test_random_games_match_the_plain_rules(rule, size, seed):
    game = Gomoku(size, rule)
    plain = PlainGomoku(game.diagram(), 0, rule)
    rng = np.random.default_rng(seed)
    while actions := plain.legal_actions():
        assert (game.legal_actions(), game.outcome()) == (actions, None)
        action = rng.choice(actions)
        game.push(action)
        plain.push(int(action))
    assert (game.outcome().winner, game.to_play) == (plain.winner, plain.to_play)
    assert game.diagram().replace("\n", "") == "".join(plain.board.values())
    assert game.legal_actions() == []


@pytest.mark.parametrize("rule", RULES)
@pytest.mark.parametrize("size", [(5, 5), (7, 10), (22, 22)])
def test_a_five_wins_along_every_edge_and_into_every_corner(rule, size):
    rows, columns = size
    lines = 0
    for row, column in np.ndindex(size):
        for down, across in [(0, 1), (1, 0), (1, 1), (1, -1)]:
            points = [(row + n * down, column + n * across) for n in range(5)]
            if not all(0 <= r < rows and 0 <= c < columns for r, c in points):
                continue
            if not any(r in (0, rows - 1) or c in (0, columns - 1) for r, c in points):
                continue
            lines += 1
            seat, last = lines % 2, points.pop(lines % 5)
            board = np.full(size, ".")
            board[tuple(zip(*points, strict=True))] = "XO"[seat]
            game = Gomoku.from_diagram("/".join(map("".join, board)), to_play=seat, rule=rule)
            game.push(last[0] * columns + last[1])
            assert game.outcome() == Outcome(seat, "five")
    assert lines >= 12


@pytest.mark.parametrize("size", [5, 22])
def test_a_run_does_not_wrap_round_an_edge(size):
    game = Gomoku.from_diagram(padded("." * (size - 3) + "XXX/X", size))
    game.push(size + 1)
    assert game.outcome() is None


@pytest.mark.parametrize(
    ("rule", "seat", "wins"),
    [
        ("freestyle", 0, True),
        ("freestyle", 1, True),
        ("standard", 0, False),
        ("standard", 1, False),
        ("renju", 1, True),
    ],
)
def test_a_six_made_by_joining_two_runs(rule, seat, wins):
    row = "XXX.XX".replace("X", "XO"[seat])
    game = Gomoku.from_diagram(padded(row, 9), to_play=seat, rule=rule)
    game.push(3)
    assert game.outcome() == (Outcome(seat, "five") if wins else None)


def test_rows_and_columns_keep_their_places_on_a_rectangle():
    game = Gomoku((5, 8))
    game.push_turn("h1")
    game.push_turn("b5")
    assert game.history == [39, 1]
    assert game.diagram() == ".O......\n........\n........\n........\n.......X"
    assert game.observation().shape == (4, 5, 8)
    assert plane(game, "own")[4, 7] == plane(game, "opponent")[0, 1] == 1
    with pytest.raises(IllegalActionError, match="off the board, a1 to h5"):
        game.push_turn("a8")


def test_a_full_board_is_a_draw():
    game = Gomoku.from_diagram("XXOOX/OOXXO/XXOOX/OOXXO/XXOO.")
    game.push(24)
    assert game.outcome() == Outcome(None, "board_full")


def test_a_five_on_the_last_point_wins():
    game = Gomoku.from_diagram("XXOOX/OOXXO/XOOOX/OOXOO/XXXX.")
    game.push(24)
    assert game.outcome() == Outcome(0, "five")


def test_a_diagram_with_a_five_is_a_finished_game():
    assert Gomoku.from_diagram(padded("OOOOO", 7)).outcome() == Outcome(1, "five")
    assert Gomoku.from_diagram(padded("OOOOOO", 7), rule="standard").outcome() is None


def test_notation_uses_i_and_counts_rows_from_the_bottom():
    game = Gomoku()
    for text in ["h8", " I9 ", "\uff41\uff11", "o15"]:
        game.push_turn(text)
    assert game.history == [112, 98, 210, 14]
    assert game.turns() == ["h8", "i9", "a1", "o15"]


@pytest.mark.parametrize("size", [(16, 16), (17, 17), (22, 22), (5, 19)])
def test_planes_show_the_diagram_on_wide_boards(size):
    for game in random_play(Gomoku(size), seed=0):
        board = np.array([list(row) for row in game.diagram().split()])
        assert (game.action_mask() == (board == ".").ravel()).all()
        assert sorted(np.flatnonzero(plane(game, "own", 0))) == sorted(game.history[::2])
        assert sorted(np.flatnonzero(plane(game, "own", 1))) == sorted(game.history[1::2])
        assert plane(game, "board").all()
        assert (plane(game, "plays_black") == (game.to_play == 0)).all()
