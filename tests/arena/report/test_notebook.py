"""Results as the last value of a notebook's cell."""

import html
import json
import pickle
import re
from dataclasses import asdict, fields, replace

import pytest

from jiumoku import arena
from jiumoku.arena.report.notebook import MOST_ACTIONS, MOST_GAMES
from jiumoku.arena.series.checkpoints import RatedCheckpoint
from jiumoku.arena.series.comparison import ComparedPlayer
from jiumoku.envs import Gomoku, Jiu
from jiumoku.envs.records import GameRecord
from tests.arena.report.samples import MARKUP, forfeited, played, rated, results_of, round_robin

RATING = arena.LadderRating(MARKUP, 900, 800, 1000, "level-7", 100, 0, 0.1, 3, None, True)


def parts_of(result):
    """The framed page, and the text that stands in for it."""
    cell = result._repr_html_()
    assert "<img" not in cell
    page, text = re.search(r'srcdoc="([^"]*)".*<pre[^>]*>([^<]*)</pre>', cell, re.DOTALL).groups()
    assert "<img" not in html.unescape(page)
    return html.unescape(page), html.unescape(text)


def data_in(page):
    return json.loads(re.search(r'type="application/json">(.*?)</script>', page)[1])


def match():
    games = [played(Gomoku(7), n, ((0, 1), (1, 0))[n], ("greedy", "random")) for n in (0, 1)]
    return results_of(Gomoku(7), games, (MARKUP, "b"))


def tournament():
    return round_robin(Gomoku(7), ("a", MARKUP, "c"), specs=("random", "greedy", "random"))


def record():
    return match().record(match().games[0])


def review():
    return arena.review(record(), nodes=100, jobs=1)


def examination():
    return replace(arena.examine("gomoku:size=9", "random", puzzles=1, games=2), player=MARKUP)


def curve():
    rated = RatedCheckpoint(MARKUP, 1, RATING, None)
    return arena.LearningCurve(Gomoku(9), "models", 0, (rated, rated._replace(steps=2)), ())


def comparison():
    player = ComparedPlayer(MARKUP, 0, RATING, "random", False, "cpu", "run")
    return arena.Comparison(Gomoku(9), None, 0, (player, player._replace(kind="designed")))


@pytest.mark.parametrize(
    ("make", "figure", "section"),
    [
        (match, "100.0%", "viewer"),
        (tournament, "Elo", "cross-table"),
        (lambda: rated({4: [0, 5]}, name=MARKUP), "level-4", "viewer"),
        (record, "five", "viewer"),
        (curve, "+900", "plot"),
        (comparison, "+900", "plot"),
        pytest.param(review, "Review of 1 game: 1 mistake", "graph", marks=pytest.mark.slow),
        pytest.param(examination, "fails to complete five", "failures", marks=pytest.mark.slow),
    ],
)
def test_a_result_has_its_page_and_says_its_figure(make, figure, section, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    page, text = parts_of(result := make())
    assert f'id="{section}"' in page
    assert figure in text
    assert figure in repr(result)
    assert list(tmp_path.iterdir()) == []


def test_a_run_with_no_games_draws_itself():
    results = results_of(Gomoku(7), [])
    assert "No pair of games has been finished" in parts_of(results)[0]
    assert repr(results).endswith(": a, b>")


@pytest.mark.slow
def test_a_rating_draws_games_that_are_no_part_of_its_data():
    rating = arena.rate("gomoku:size=9", "random", games=10, jobs=1)
    page, text = parts_of(rating)
    assert len(data_in(page)["games"]) == 10
    assert f"Nearest level   {rating.level}" in text
    assert list(vars(rating)) == list(asdict(rating)) == [each.name for each in fields(rating)]
    assert len(stored := pickle.dumps(rating)) < 1000
    assert pickle.loads(stored) == rating
    assert pickle.loads(stored)._repr_html_() is None


@pytest.mark.parametrize("empty", [Gomoku(7), pytest.param(Jiu(), marks=pytest.mark.slow)])
def test_a_long_run_holds_some_games_of_each_pairing_and_the_figures_of_all(empty):
    results = round_robin(empty, ("a", "b", "c"))
    games = [game for first in (0, 2, 4) for game in results.games[first : first + 2] * 500]
    games[2500] = forfeited(games[2500], 3)
    results = replace(results, games=tuple(games))
    page, _ = parts_of(results)
    held = [games[number - 1] for number in data_in(page)["numbers"]]
    assert games[2500] in held
    assert len({game.players for game in held}) == 6
    assert len(held) <= MOST_GAMES
    assert sum(len(game.actions) for game in held[1:]) < MOST_ACTIONS + len(games[0].actions)
    assert f"Only {len(held)} of the 3,000 games" in page
    assert "1 of 3,000 games ended in a forfeit" in page
    assert len(results._repr_html_()) < 500_000


@pytest.mark.slow
def test_a_review_of_two_boards_holds_the_games_of_the_first():
    found = arena.review([record(), GameRecord.from_game(Gomoku(9)), record()], nodes=100, jobs=1)
    page, _ = parts_of(pickle.loads(pickle.dumps(found)))
    assert data_in(page)["numbers"] == [1, 3]
    assert re.findall(r'href="#game=(\d)', page) == ["1", "3"]


def test_in_jupyterlab(notebook):
    page = notebook.page
    expect = pytest.importorskip("playwright.sync_api").expect
    expect.set_options(timeout=60_000)
    results = tournament()
    results = replace(results, games=(*results.games[:5], forfeited(results.games[5], 3)))
    (notebook.folder / "results").write_bytes(pickle.dumps([results, record()]))
    notebook.run("import pickle; run, record = pickle.load(open('results', 'rb'))")
    outputs = [notebook.run(name) for name in ("run", "record")]
    run, game = (output.frame_locator("iframe") for output in outputs)
    turns = len(record().actions)

    game.locator("#first").click()
    page.keyboard.press("ArrowRight")
    expect(game.locator("#turn")).to_contain_text(f"Turn 1 of {turns}")
    expect(run.locator("#ending")).to_contain_text("Game 1:")
    run.get_by_text("See the first forfeit").click()
    expect(run.locator("#detail")).to_have_text(MARKUP)
    run.locator("#cross-table td a").first.click()
    expect(run.locator("#page")).to_contain_text("2 of 2")
    expect(game.locator("#turn")).to_contain_text(f"Turn 1 of {turns}")

    run.locator("main > details > summary").click()
    expect(run.locator("#players")).to_be_visible()
    frame = outputs[0].locator("iframe").element_handle().content_frame()
    frame.wait_for_function("() => Math.abs(innerHeight - document.body.offsetHeight) < 3")
    expect(outputs[0].locator("pre")).to_be_hidden()
    expect(run.locator("html")).to_have_css("background-color", "rgb(247, 244, 238)")
    notebook.set_theme("Dark")
    expect(run.locator("html")).to_have_css("background-color", "rgb(23, 21, 18)")

    # JupyterLab trusts only what it has signed.
    saved = page.evaluate("jupyterapp.shell.currentWidget.model.toJSON()")
    (notebook.folder / "received.ipynb").write_text(json.dumps(saved))
    notebook._command("docmanager:open", path="received.ipynb")
    expect(page.locator("pre:visible", has_text="The ratings assume")).to_contain_text(MARKUP)
    assert page.locator("iframe:visible, .jp-OutputArea img").count() == 0
