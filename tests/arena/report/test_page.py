"""The report's figures, and its handling of users' text, in a real browser."""

import re
from dataclasses import replace

import pytest

from jiumoku.arena.rating.statistics import Sprt
from jiumoku.arena.report import figures
from jiumoku.arena.report.page import write_report
from jiumoku.arena.runs.runs import climb
from jiumoku.envs import Gomoku
from tests.arena.report.samples import MARKUP, forfeited, results_of, round_robin, with_winners
from tests.support import both_games


def match(winners, sprt=None):
    results = round_robin(Gomoku(7), ("new", "old"), pairs=len(winners) // 2)
    return replace(with_winners(results, winners), sprt=sprt)


def numbers(text):
    return [float(n) for n in re.findall(r"[+-][\d.]+", text.replace("\N{MINUS SIGN}", "-"))]


@both_games
def test_users_text_stays_text(open_report, kind):
    names = ("<script>", MARKUP, "久棋 {{ 1 + 1 }} &amp;")
    results = round_robin(kind(6), names)
    games = (forfeited(results.games[0], 3, detail=MARKUP + "\udcff"), *results.games[1:])
    page = open_report(replace(results, games=games, specs=names))
    assert page.evaluate("window.attacked") is None
    assert page.locator("img").count() == 0
    assert page.locator("script").count() == 2
    assert page.locator("#players td").all_inner_texts() == list(names)
    assert set(page.locator("#cross-table tbody th").all_inner_texts()) == set(names)
    assert page.locator("#seats .player").all_inner_texts() == list(names[:2])
    assert page.inner_text("#detail").startswith(MARKUP)


def test_the_policy_stops_a_script_that_got_in(browser, tmp_path):
    path = tmp_path / "report.html"
    write_report(path, match([0, 1]))
    intruder = b"<main><script>window.attacked = true</script>"
    path.write_bytes(path.read_bytes().replace(b"<main>", intruder))
    with browser.new_page() as page:
        page.goto(path.as_uri())
        assert page.locator("main script").count() == 1
        assert page.evaluate("window.attacked") is None


def test_the_plot_puts_the_strong_high_and_the_slow_right(open_report):
    results = with_winners(round_robin(Gomoku(7), ("a", "b", "c")), [1, 1, 2, 2, 1, 1])
    seconds = (0.0, 10.0, 0.1)
    games = [
        replace(game, turns=(10, 10), seconds=tuple(seconds[player] for player in game.players))
        for game in results.games
    ]
    page = open_report(replace(results, games=tuple(games)))
    assert page.locator("#plot li").all_inner_texts() == ["b", "c", "a"]
    b, c, a = (dot.bounding_box() for dot in page.locator("#plot circle").all())
    assert b["y"] < c["y"] < a["y"]
    assert c["x"] - a["x"] == pytest.approx(
        2 * (b["x"] - c["x"]), abs=1
    )  # four powers of ten, and two
    assert page.locator("#plot .open").count() == page.locator("#ratings .open").count() == 2
    assert results.prior in page.inner_text("#ratings")
    assert open_report(match([0, 1])).locator("#plot").count() == 0


def test_a_rating_shows_only_the_opponents_met(open_report):
    results = climb("gomoku:size=9", "level-6", games=10, seed=1)
    page, met = open_report(results), [score.opponent for score in results.scores()]
    links = page.locator("#opponents a")
    specs = [results.specs[results.names.index(name)] for name in met]
    assert sorted(links.all_inner_texts()) == sorted(specs)
    assert page.locator("#players td").all_inner_texts() == ["level-6", *specs]
    assert page.locator("#pairing option").count() == 1 + len(met)
    links.first.click()
    first = met[specs.index(links.first.inner_text())]
    assert page.locator("#list > *").count() == results.score(0, first).games


def test_a_levels_name_stays_on_one_line(open_report):
    page = open_report(round_robin(Gomoku(7), ("level-1", "level-10", "b")))
    page.set_viewport_size({"width": 380, "height": 800})
    count_lines = """cells => cells.map(cell => {
        const text = document.createRange();
        text.selectNodeContents(cell);
        return text.getClientRects().length;
    })"""
    assert set(page.locator("#pairings tbody .name").evaluate_all(count_lines)) == {1}


def test_a_match_leads_with_its_own_figures(open_report):
    results = match([0, 0, 0, 1, None, 0, 1, 1, 0, 0], Sprt(0, 20))
    page, score = open_report(results), results.score()
    assert page.locator("section").nth(1).get_attribute("id") == "match"
    elos = [score.elo, score.elo_low, score.elo_high]
    assert numbers(page.inner_text("#match-elo")) == [round(elo) for elo in elos]
    assert "65.0%" in page.inner_text("#match")
    assert "Undecided" in page.inner_text("#sprt")
    by_seat = page.locator("#pairings td").all_inner_texts()[2:4]
    assert [re.findall(r"\d", text) for text in by_seat] == [list("311"), list("302")]
    for fact in ("gomoku:size=7,rule=freestyle", "10 games", "seed 7", "version 1.2.3"):
        assert fact in page.inner_text("header")


@pytest.mark.parametrize(("winner", "words", "verdict"), [(0, "least", "H1"), (1, "most", "H0")])
def test_a_clean_sweep_is_a_bound(open_report, winner, words, verdict):
    results = match([winner] * 40, Sprt(0, 100))
    page, score = open_report(results), results.score()
    bound = score.elo_high if winner else score.elo_low
    assert f"at {words}" in page.inner_text("#match-elo")
    assert numbers(page.inner_text("#match-elo")) == [round(bound)]
    assert f"{verdict} accepted" in page.inner_text("#sprt")
    assert not re.search(r"\b(inf|nan|None)\b", page.inner_text("body"))


def test_error_bars_span_the_intervals(open_report):
    results = round_robin(Gomoku(7), ("a", "b", "c"), pairs=2)
    results = with_winners(results, [0, 0, 0, 1, 0, 0, None, 2, 1, 2, 1, None])
    page = open_report(results)
    assert page.locator("#match").count() == 0
    ticks = page.locator("#ratings text").all()
    zero, top = (
        float(tick.get_attribute("x")[:-1])
        for tick in (page.locator("#ratings text", has_text=re.compile("^0$")), ticks[-1])
    )
    scale = numbers(ticks[-1].text_content())[0] / (top - zero)
    bars = page.locator("#ratings line.bar").all()
    for bar, rating in zip(bars, results.ratings(), strict=True):
        ends = [(float(bar.get_attribute(end)[:-1]) - zero) * scale for end in ("x1", "x2")]
        assert ends == pytest.approx([rating.elo_low, rating.elo_high], abs=1)
    for player, opponent, share in ((0, 1, "75.0%"), (1, 0, "25.0%"), (2, 1, "37.5%")):
        cell = f"[data-player='{player}'][data-opponent='{opponent}'] strong"
        assert page.inner_text(cell) == share


@pytest.mark.parametrize("games", [0, 2])
def test_a_run_that_has_hardly_begun(open_report, games):
    results = round_robin(Gomoku(7), ("a", "b", "c"))
    page = open_report(results_of(results.game, results.games[:games], results.names))
    assert page.locator("#players tbody tr").count() == 3
    assert page.locator("#ratings tbody tr").count() == games
    assert ("No pair of games" in page.inner_text("main")) == (games == 0)


def test_long_names_do_not_widen_a_narrow_page(open_report):
    page = open_report(round_robin(Gomoku(7), ("x" * 200, "y" * 200)))
    page.set_viewport_size({"width": 360, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_rounding_does_not_mislead():
    assert figures.signed(-0.2) == "0"
    shares = [figures.percent(share) for share in (0, 0.0001, 0.9999, 1)]
    assert shares == ["0.0%", "0.1%", "99.9%", "100.0%"]
    times = [figures.duration(seconds) for seconds in (2e-5, 0.0123, 0.9999, 75)]
    assert times == ["20 µs", "12.3 ms", "1.00 s", "75.00 s"]
