"""A review's graph and marks in the viewer."""

from jiumoku import arena
from jiumoku.envs import Gomoku
from jiumoku.envs.records import GameRecord
from tests.arena.report.samples import MARKUP
from tests.support import padded


def test_the_mistake_is_linked_marked_and_explained_on_a_phone(browser, tmp_path):
    game = Gomoku.from_diagram(padded("XXXX/////O/..O//O.......O", 9), 1)
    game.push_turn("i5")
    records, path = [Gomoku(9), GameRecord.from_game(game, ("a", MARKUP))], tmp_path / "page.html"
    arena.review(records, nodes=400, report=path)
    page, problems = browser.new_page(viewport={"width": 390, "height": 800}), []
    page.on("console", lambda message: problems.append(message.text))
    page.on("pageerror", problems.append)
    page.goto(path.as_uri())
    page.wait_for_selector("#viewer[aria-busy=false]")
    assert page.inner_text("#ending") == "Game 1: unfinished"
    page.click("text=Game 2, turn 1")
    page.wait_for_selector("#graph circle.partly_proved")
    assert "i5 is proved to lose" in page.inner_text("#comment")
    assert page.get_attribute("#board circle.better", "cx") == "4"
    page.click("#first")
    assert page.locator("#board .better").count() == 0
    page.click("#next-mistake")
    assert "threw the game away" in page.inner_text("#comment")
    assert MARKUP in page.inner_text("#mistake-counts")
    assert page.locator("img").count() == 0
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
    page.close()
    assert problems == []
