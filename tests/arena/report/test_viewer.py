"""The viewer, in a real browser, against the Python games."""

from dataclasses import replace

import pytest

from jiumoku.arena.report.replays import GAMES_PER_BLOCK
from jiumoku.envs import Gomoku, Jiu
from tests.arena.report.samples import (
    MARKUP,
    forfeited,
    mid_turn_length,
    played,
    results_of,
    round_robin,
    with_winners,
)
from tests.envs.jiu.test_traditional import BROKEN, GATE, GOLDFISH, JUMP, NO_GATE, position

# What is drawn, read back from the shapes.
READ_VIEW = """([rows, columns]) => {
  const all = (selector) => [...document.querySelectorAll(selector)];
  const pointOf = (disc) => disc.cy.baseVal.value * columns + disc.cx.baseVal.value;
  const pointsOf = (selector) => [...all(selector)[0].points].map(({ x, y }) => y * columns + x);
  const points = Array(rows * columns).fill(".");
  for (const stone of all(".stone")) points[pointOf(stone)] = stone.matches(".black") ? "X" : "O";
  return {
    points: points.join(""),
    path: pointsOf("#board .path"),
    last: all("#board .last").map(pointOf),
    captured: all(".ghost").map((ghost) => [pointOf(ghost), ghost.matches(".black") ? "X" : "O"]),
    winning_line: pointsOf(".winning"),
    winning_stones: all(".winning-stone").map(pointOf),
    diagonal: pointsOf(".diagonal"),
    counts: all(".count").map((count) => parseInt(count.textContent)),
    turn: all("#turn strong").map((turn) => turn.textContent),
  };
}"""


def seen(page, game):
    return page.evaluate(READ_VIEW, list(game.size))


def expected(game):
    scene = game.scene()
    return {
        "points": "".join(game.diagram().split()),
        "path": list(scene.path),
        "last": list(scene.path[-1:]),
        "captured": [[point, scene.captured_symbol] for point in scene.captured],
        "winning_line": list(scene.winning_line),
        "winning_stones": list(scene.winning_stones),
        "diagonal": list(scene.centre_diagonal),
        "counts": list(game.stone_counts()) if isinstance(game, Jiu) else [],
        "turn": game.turns()[-1:],
    }


def after(game, actions):
    game = game.copy()
    for action in actions:
        game.push(action)
    return game


def pair_of(game):
    return [game, replace(game, number=1, players=game.players[::-1])]


def listed(page):
    return [int(number) for number in page.locator("#list .number").all_inner_texts()]


@pytest.mark.parametrize(
    ("empty", "start"),
    [
        (Gomoku((7, 9)), None),
        (Gomoku(6, "renju"), ("....../.XO.../..X.../...O../....../......", 1)),
        (Jiu((6, 8), quiet_limit=10), None),
        (Jiu(6, quiet_limit=10), ("XXO.../XO.O../..XO../.OX.X./O..XO./XO.OXX", 1)),
        (Jiu(6, victory="double_dalian"), ("X.XX.O/XXXX../X.XX.O/XXXX../....../O.O.O.", 1)),
    ],
    ids=["gomoku", "gomoku-set-up", "jiu", "jiu-set-up", "jiu-two-dalian"],
)
def test_stepping_shows_what_the_python_game_shows(open_report, empty, start):
    game = type(empty).from_diagram(*start, **empty.options) if start else empty.copy()
    record = played(game, start=start)
    page = open_report(results_of(empty, pair_of(record)))
    page.click("#first")
    assert seen(page, game) == expected(game)
    for number, turn in enumerate(after(game, record.actions).turns(), start=1):
        colour = game.colours[game.to_play].capitalize()
        game.push_turn(turn)
        page.keyboard.press("ArrowRight")
        assert seen(page, game) == expected(game)
        if number % 12 == 1:
            assert f", {colour}: " in page.inner_text("#turn")
    assert page.is_disabled("#forward")


def test_every_control_reaches_its_turn_and_the_opening_is_marked(open_report):
    empty = Jiu(6)
    whole = after(empty, played(empty).actions)
    opening = empty.copy()
    for turn in whole.turns()[:38]:
        opening.push_turn(turn)
    record = replace(played(empty), opening_length=len(opening.history))
    page, last = open_report(results_of(empty, pair_of(record))), len(whole.turns())
    for act, turn in [
        (lambda: page.click("#back"), last - 1),
        (lambda: page.click("#layout-end"), 36),
        (lambda: page.click("#forward"), 37),
        (lambda: page.fill("#slider", "38"), 38),
        (lambda: page.press("#slider", "ArrowRight"), 39),
        (lambda: page.keyboard.press("End"), last),
        (lambda: page.click("#moves [data-turn='5']"), 5),
        (lambda: page.keyboard.press("ArrowLeft"), 4),
        (lambda: page.click("#last"), last),
    ]:
        act()
        caption = page.inner_text("#turn")
        assert caption.startswith(f"Turn {turn} of {last},")
        assert ("opening" in caption) == (turn <= 38)
    assert page.locator("#moves .opening").count() == 38


def test_the_layout_and_the_centre_stones_removal_are_explained(open_report):
    page = open_report(results_of(Jiu(6), pair_of(played(Jiu(6)))))
    for turn, words, rings in [
        (1, "must go on the centre points, C3 and D4", 0),
        (35, "White places a stone. Nothing moves", 0),
        (36, "the two centre stones, C3 and D4, come off", 2),
    ]:
        page.fill("#slider", str(turn))
        assert words in page.inner_text("#narration")
        assert page.locator("#board .lifted").count() == rings
    assert "6 stones or fewer may fly" in page.inner_text("#rules")


CHAIN = "XO.O.X/....XX/X....O/OOO.../OOOXXX/.XX..."
FEW = "XX..../X...../....../XO..../OO...O/O.O..X"
NEARLY_A_ROW = "XXXXX./.....X/X...../OOO.../OOO.../OO...."


@pytest.mark.parametrize(
    ("diagram", "turn", "words", "squares"),
    [
        (CHAIN, "C1,B1", ["Black steps from C1 to B1."], 0),
        (CHAIN, "A1,A3,A5 TC-A2,A4 FC-D1", ["over: A2 and A4.", "closes a square", "takes D1"], 1),
        (FEW, "F6,B2 FC-E6", ["flies from F6 to B2: with only 5 stones", "closes a square"], 1),
        (FEW, "D1,D3", ["flies from D1 to D3"], 0),
        (NEARLY_A_ROW, "B6,A6 FC-D1,D2", ["That fills a whole line", "takes D1 and D2"], 0),
    ],
)
def test_a_battle_turn_is_explained(open_report, diagram, turn, words, squares):
    game = Jiu.from_diagram(diagram, 1, line_captures=True)
    game.push_turn(turn)
    record = played(game, start=(diagram, 1))
    page = open_report(results_of(Jiu(6, line_captures=True), pair_of(record)), "#game=1&turn=1")
    assert [phrase for phrase in words if phrase not in page.inner_text("#narration")] == []
    assert page.locator("#board .square").count() == squares


@pytest.mark.parametrize(
    ("black", "white", "ending", "words"),
    [
        (BROKEN, GATE, "White wins (survived)", "That cuts White to 8 stones with no formation"),
        (GOLDFISH, NO_GATE, "Black wins (formation)", "Black's formation stands, and wins."),
    ],
)
def test_a_traditional_ending_is_explained(open_report, black, white, ending, words):
    game = position(black, white)
    start, empty = (game.diagram(), 1), Jiu(**game.options)
    game.push_turn(JUMP)
    page = open_report(results_of(empty, pair_of(played(game, start=start))))
    assert page.inner_text("#ending") == f"Game 1: {ending}"
    assert words in page.inner_text("#narration")
    assert "8 stones with no formation built wins if it has a gate" in page.inner_text("#rules")
    page.click("#first")
    assert not page.inner_text("#narration")


def test_a_forfeit_shows_the_board_as_it_was_left(open_report):
    empty = Jiu(8)
    first, second = pair_of(played(empty))
    games = [forfeited(first, mid_turn_length(empty, first)), forfeited(second, 0, loser=1)]
    page = open_report(results_of(empty, games))
    left = after(empty, games[0].actions)
    assert seen(page, left) | {"turn": None} == expected(left) | {"turn": None}
    assert page.inner_text("#turn").endswith("unfinished")
    assert page.inner_text("#ending") == "Game 1: White forfeits (crash)"
    assert page.inner_text("#detail") == MARKUP
    page.click("#layout-end")
    assert page.inner_text("#turn").startswith("Turn 64 of")

    page.click("#list button:nth-child(2)")
    page.wait_for_selector("#viewer[aria-busy=false]")
    assert seen(page, empty) == expected(empty)
    assert page.is_hidden("#layout-end")


def test_any_game_of_a_long_run_can_be_reached(open_report):
    results = round_robin(Gomoku(7), ("a", "b"), pairs=GAMES_PER_BLOCK + 1)
    page = open_report(results)
    page.click("#next-page")
    assert listed(page) == list(range(11, 21))
    for number in (GAMES_PER_BLOCK, GAMES_PER_BLOCK + 1, len(results.games)):
        page.fill("#game-number", str(number))
        page.press("#game-number", "Enter")
        page.wait_for_selector("#viewer[aria-busy=false]")
        game = after(results.game, results.games[number - 1].actions)
        assert seen(page, game) == expected(game)
        assert number in listed(page)
    assert page.is_disabled("#next-page")


def test_the_filters_combine(open_report):
    results = with_winners(round_robin(Gomoku(7), ("a", "b", "c")), [0, None, 0, 2, 1, 1])
    games = list(results.games)
    games[3] = forfeited(games[3], 4, loser=1, reason="timeout", detail="no move in 5 s")
    games[5] = forfeited(games[5], 3)
    page = open_report(replace(results, games=tuple(games)))

    def choose(menu, label):
        page.select_option(menu, label=label)
        return listed(page)

    assert choose("#reason", "Any forfeit") == [4, 6]
    assert choose("#pairing", "a vs c") == [4]
    assert "no move in 5 s" in page.inner_text("#list")
    assert choose("#reason", "crash") == []
    assert choose("#reason", "Any ending") == [3, 4]
    assert choose("#result", "Won by a") == [3]
    assert choose("#result", "Lost by a") == [4]
    assert choose("#pairing", "All pairings") == [4]
    assert choose("#result", "Drawn") == [2]
    assert choose("#result", "White won") == [6]
    page.click("#cross-table a[data-player='2'][data-opponent='1']")
    assert listed(page) == [5, 6]
