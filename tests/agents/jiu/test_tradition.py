"""Playing for the traditional victory. The rules judge each turn, and never the engine's scores."""

import zlib

import numpy as np
import pytest

from jiumoku import agents
from jiumoku.envs import Jiu
from jiumoku.envs.core.game import after
from jiumoku.envs.jiu.shapes import FORMATIONS, SHAPES
from tests.reference.jiu import PlainJiu
from tests.support import padded, play_out

WHITE, BLACK = 0, 1
# White is one stone above the threshold, and no one removal takes both its gates.
TWO_GATES = "OO....OO/O.O..O.O/......../......../XX....../X.X.XO../......../X.X.X.XX"
# The lotus stands. White's one gate is at H2, which Black can take or break.
LAST_GATE = ".XXX..../XX.XX..O/X.X.X.../XX.XX..O/.XXX..../.......O/OO..XX.O/O.O.X.XO"
# C6 to C5 would finish the lotus, and White has no gate yet.
NO_GATE = ".XXX...X/XX.XX.../X.X..X../XX.XX.../.XXX...O/......../OO..O.O./..O.O.OO"
SEARCH = "alphabeta:nodes=2000,solver=false"


def board(diagram, to_play=BLACK, **options):
    return Jiu.from_diagram(diagram, to_play, victory="traditional", **options)


def after_turn(game, spec):
    agent, game, seat = agents.make(spec, seed=0), game.copy(), game.to_play
    while game.to_play == seat:
        game.push(agent.act(game))
    return game


def turn_ends(game):
    for action in game.legal_actions():
        later = after(game, [action])
        yield from turn_ends(later) if later.to_play == game.to_play else [later]


def can_win_at_once(game):
    return any(end.outcome() and end.outcome().winner == game.to_play for end in turn_ends(game))


def has_gate(game, seat):
    plain = PlainJiu(**game.options)
    plain.load(game.diagram(), seat)
    return plain.can_close_square(by_flight=False)


def unfinished(name, size=14):
    """Its top row is missing, and White's scattered stones leave nine spare captures."""
    rows = next(shape for shape in SHAPES if shape.name == name).patterns[0].split("/")
    points = np.array(
        [[*row] for row in padded("/".join(["", *rows[1:]]), size).split("/")], dtype="U1"
    )
    points[:8:2, 7::2] = points[1:8:2, 8::2] = "X"
    points.flat[np.flatnonzero(np.indices((size, size)).sum(0) % 2)[-size - 10 :]] = "O"
    return "/".join(map("".join, points))


@pytest.mark.parametrize("nodes", [1, 3, 10, 2000])
def test_it_declines_the_captures_that_would_lose(nodes):
    game = board(TWO_GATES)
    assert after_turn(game, "tactical").outcome() == (WHITE, "survived")
    assert after_turn(game, f"alphabeta:nodes={nodes}").outcome() is None


def test_it_removes_the_stone_that_leaves_no_gate():
    game = board(TWO_GATES.replace("O.O..O.O", "O.O....O").replace("X.X.X.XX", "X.X.X.XO"))
    game = after(game, [42, 41])
    assert sum(end.outcome() is None for end in turn_ends(game)) == 4
    assert after_turn(game, "alphabeta:nodes=1").outcome() is None


def test_scores_tell_the_losing_capture_from_the_stones_other_moves():
    game = board(TWO_GATES)
    assert np.nanmin(agents.score_actions(game, nodes=1)) > -0.9
    for stone, losing in ((42, 41), (44, 45)):
        scores = agents.score_actions(after(game, [stone]))[0]
        assert np.flatnonzero(scores < -0.98).tolist() == [losing]


def test_it_breaks_the_last_gate():
    game = board(LAST_GATE)
    assert has_gate(game, WHITE)
    assert after_turn(game, SEARCH).outcome() == (BLACK, "formation")


def test_the_weaker_side_makes_a_gate_and_keeps_one():
    game = board(NO_GATE, WHITE)
    assert np.mean([can_win_at_once(end) for end in turn_ends(game)]) > 0.7
    game = after_turn(game, SEARCH)
    assert has_gate(game, WHITE)
    game.push_turn("C6,C5")
    assert any(map(can_win_at_once, turn_ends(game)))
    assert not can_win_at_once(after_turn(game, SEARCH))


@pytest.mark.sweep("banner")
@pytest.mark.parametrize("name", FORMATIONS)
def test_it_holds_back_its_captures_and_completes_each_formation(name):
    players = agents.make("random", seed=0), agents.make("alphabeta:nodes=2000", seed=0)
    game = play_out(board(unfinished(name), formations=name), players)
    assert game.outcome() == (BLACK, "formation")


@pytest.mark.parametrize("options", [{"formations": "wheel"}, {"quiet_limit": 8}])
def test_without_the_stones_or_the_time_to_build_it_wins_by_captures(options):
    diagram = "X.XX..../XXXX..../......X./X.X.X.X./.X.X.X../......../O.O.O.O./.O.O.O.O"
    players = agents.make("random", seed=0), agents.make("alphabeta:nodes=500", seed=0)
    game = play_out(board(diagram.replace("......X.", "X.X...XO"), **options), players)
    assert game.outcome() == (BLACK, "too_few_stones")


def test_level_28_plays_as_the_classical_engine_does():
    game = board(unfinished("lotus"))
    for _ in range(4):
        classical = after_turn(game, "alphabeta:nodes=8000,weights=fitted")
        game = after_turn(game, "level-28")
        assert game.history == classical.history


def test_level_29_builds_and_keeps_its_moves():
    """The levels' signatures are of the default rule, which does not reach the builder."""
    players = agents.make("random", seed=0), agents.make("level-29", seed=0)
    game = play_out(board(unfinished("lotus")), players)
    assert game.outcome() == (BLACK, "formation")
    assert zlib.crc32(" ".join(game.turns()).encode()) == 189855186


def test_an_analysis_names_the_gates_and_the_captures_that_lose():
    analysis = agents.make(SEARCH).analyse(board(TWO_GATES))
    assert analysis.remarks == (
        "Black's next capture cuts White to the threshold of 8.",
        "White has a gate at B2, B7.",
        "Black is not within reach of any agreed formation.",
        "Captures that would lose, by cutting White while it has a gate: F3 to F2, F5 to F7.",
    )
    assert [shape.points for shape in analysis.shapes if shape.name == "gate"] == [(9,), (14,)]


def test_an_analysis_names_the_formation_and_the_captures_held_back():
    diagram = ".XXX..../XX.XX.../X.X...X./XX.XX.../.XXX..../.....XO./O.O.O..O/.O.O.OO."
    analysis = agents.make(SEARCH).analyse(board(diagram, formations="lotus"))
    assert analysis.remarks[1:] == (
        "White has no gate.",
        "Black is building the lotus from A1 to E5, about 2 moves away.",
        "Captures that Black holds back: B2 to B3, B2 to C2, B4 to B3, C3 to B3, C3 to C2, "
        "C3 to D3, D2 to C2, D2 to D3 and 3 more.",
    )
    assert {term.name: term.own for term in analysis.terms}["traditional.moves"] == 2
    assert agents.make(SEARCH).analyse(Jiu.from_diagram(diagram, BLACK)).remarks == ()
