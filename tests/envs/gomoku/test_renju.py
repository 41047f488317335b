import numpy as np
import pytest
from renju.check_forbid import get_foul_type

from jiumoku.envs import Gomoku, IllegalActionError, Outcome
from tests.reference.gomoku import PlainGomoku
from tests.support import outside_cases, padded, plane, slow


def forbidden_points(game):
    empty = (plane(game, "own") + plane(game, "opponent")).ravel() == 0
    return np.flatnonzero(empty & (game.action_mask() == 0)).tolist()


def marked(picture, rule="renju", to_play=0):
    """A game, and the action of the point that its picture marks with a question mark."""
    diagram = padded(picture, 11)
    game = Gomoku.from_diagram(diagram.replace("?", "."), to_play, rule=rule)
    return game, diagram.replace("/", "").index("?")


FOULS = {
    "XXX?XX": "overline",
    "XXX?/...X/...X/...X": "double four",
    "X.X?X.X": "double four",
    "XX.?X.XX": "double four",
    "XXX.?.XXX": "double four",
    "//..XX?/....X/....X": "double three",
    "//.XX.?//....X/....X": "double three",
}
ALLOWED = {
    "a five beats every foul": "....X/....X/XXXX?/...XX/..X.X/.X..X",
    "four-three": "//.XXX?/....X/....X",
    "an open four is one four": "//.XX?X",
    "a blocked three": "//.OXX?/....X/....X",
    "a three against the edge": "XX?/..X/..X",
    "a three that could only become an overline": "//X..XX?..X/.....X/.....X",
}


@pytest.mark.parametrize(("picture", "foul"), FOULS.items())
def test_fouls_are_masked_and_named(picture, foul):
    game, action = marked(picture)
    assert action in forbidden_points(game)
    with pytest.raises(IllegalActionError, match=foul):
        game.push(action)


@pytest.mark.parametrize("picture", FOULS)
@pytest.mark.parametrize("rule", ["freestyle", "standard"])
def test_fouls_are_not_applied_under_other_rules(picture, rule):
    assert forbidden_points(marked(picture, rule)[0]) == []


@pytest.mark.parametrize("picture", FOULS)
def test_white_has_no_fouls(picture):
    assert forbidden_points(marked(picture.replace("X", "O"), to_play=1)[0]) == []


@pytest.mark.parametrize("picture", ALLOWED.values(), ids=ALLOWED)
def test_near_misses_are_allowed(picture):
    game, action = marked(picture)
    assert action in game.legal_actions()


def test_a_three_is_not_real_if_its_only_open_four_is_forbidden():
    game, action = marked("//.X.X?/....X/....X")
    assert action not in game.legal_actions()
    # Now the gap in the row would also make a four down its column: a double four.
    game, action = marked("//.X.X?/..X.X/..X.X/..X/..O")
    assert action in game.legal_actions()


def test_black_draws_when_only_forbidden_points_are_left():
    game = Gomoku.from_diagram("XXX.XX/OOXOOX/XOOXXO/OXXOOX/XOOXO.", to_play=1, rule="renju")
    game.push(29)
    assert game.outcome() == Outcome(None, "no_legal_move")


def crowded_positions(count, size):
    """Mostly black stones, so that fouls and recursive cases are common."""
    rng = np.random.default_rng(0)
    while count:
        black = rng.uniform(0.15, 0.4)
        board = rng.choice(list("XO."), (size, size), p=[black, 0.04, 0.96 - black])
        game = Gomoku.from_diagram("/".join(map("".join, board)), rule="renju")
        if not game.outcome():
            count -= 1
            yield game, board


@pytest.mark.parametrize(("first", "end"), [(0, 25), slow(25, 100)])
def test_crowded_positions_match_the_plain_rules(first, end):
    for game, _ in list(crowded_positions(end, 9))[first:]:
        assert game.legal_actions() == PlainGomoku(game.diagram(), 0, "renju").legal_actions()


@pytest.mark.slow
def test_crowded_positions_match_the_renju_package():
    for game, board in crowded_positions(100, 15):
        grid = ((board == "X") + 2 * (board == "O")).tolist()
        empty = np.argwhere(board == ".").tolist()
        assert forbidden_points(game) == [15 * r + c for r, c in empty if get_foul_type(grid, r, c)]


def test_published_hard_cases():
    cases = outside_cases("gomoku/renju-forbidden.jsonl")
    assert len(cases) == 84
    for case in cases:
        game = Gomoku.from_diagram(case["diagram"], rule="renju")
        assert (case["action"] in forbidden_points(game)) == case["forbidden"], case


def test_tournament_positions():
    cases = outside_cases("gomoku/renju-positions.jsonl")
    assert len(cases) == 133
    for case in cases:
        game = Gomoku.from_diagram(case["diagram"], rule="renju")
        assert forbidden_points(game) == case["forbidden"], case
