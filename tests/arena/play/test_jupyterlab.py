"""The notebook's board in a real JupyterLab, with real clicks and keys."""

import pytest

from jiumoku.envs.records import read_records
from tests.arena.lab import PATIENCE

pytest.importorskip("anywidget")
api = pytest.importorskip("playwright.sync_api")

NAME = "<img src=x onerror=fail()><b>mine</b>"
GOMOKU = f"""
import os, time
from jiumoku import agents, arena
def first_free(observation, mask):
    while not os.path.exists("answer"):
        time.sleep(0.1)
    return mask.argmax()
gomoku = arena.play_in_notebook("gomoku:size=9", agents.from_policy(first_free, name={NAME!r}))
gomoku
"""
# A1 jumps to A3 and on to A5, where it closes a square.
JIU = """
from jiumoku.envs import Jiu
position = Jiu.from_diagram("XO.O.X/....XX/X...../OOX.XO/OOXX.O/O.XX.O", to_play=1)
arena.play_in_notebook(position, "random", seed=0)
"""


class Board:
    def __init__(self, output):
        self.output = output

    def click(self, *names):
        for name in names:
            self.output.locator(f'[data-point="{name}"], button:text-is("{name}")').click()

    def says(self, part, text):
        api.expect(self.output.locator(part)).to_contain_text(text, timeout=1000 * PATIENCE)

    def has(self, count, mark):
        api.expect(self.output.locator(mark)).to_have_count(count, timeout=1000 * PATIENCE)

    def style(self, part, name):
        return self.output.locator(part).evaluate(f"node => getComputedStyle(node).{name}")


def test_both_games_are_played_on_one_page(notebook):
    page = notebook.page
    gomoku = Board(notebook.run(GOMOKU))
    gomoku.says("#players", NAME)
    gomoku.click("a1")
    gomoku.says("#heading", "Thinking")
    gomoku.click("e5")
    gomoku.says("#message", "it is not your turn")

    notebook.reload()  # while the opponent thinks
    gomoku.says("#heading", "Thinking")
    gomoku.output.locator('[data-point="e5"]').hover()
    page.mouse.down()  # a click that begins before the reply, and ends after it
    (notebook.folder / "answer").touch()
    gomoku.has(2, ".stone")
    page.mouse.up()
    gomoku.says("#message", "was not played")
    twin = Board(notebook.run("gomoku"))
    twin.has(2, ".stone")
    twin.click("a9")
    twin.says("#message", "a9 is occupied")
    twin.click("b1")
    gomoku.has(4, ".stone")

    cells = page.locator(".jp-Cell").count()
    for keys, stones in [("x d d ArrowRight Enter", 6), ("u", 4), ("Enter", 6)]:
        for key in keys.split():
            page.keyboard.press(key)
        twin.has(stones, ".stone")
    assert page.locator(".jp-Cell").count() == cells  # X and D D are the notebook's cut and delete
    # A screen reader clicks without pressing a button.
    twin.output.locator('[data-point="d1"]').dispatch_event("click")
    twin.has(8, ".stone")
    twin.click("Hint")
    twin.says("#message", "Hint: e1")
    twin.output.locator("select").select_option("heat")
    twin.has(1, ".heat:not(:has(~ .heat)) ~ circle.better")  # the ring is above every disc
    twin.click("e1")
    twin.says("#heading", "You win")
    notebook.run("assert gomoku.record.game().turns()[::2] == ['a1', 'b1', 'c1', 'd1', 'e1']")

    jiu = Board(notebook.run(JIU))
    jiu.click("A1", "C3")
    jiu.says("#message", "the stone on A1 cannot reach C3")
    jiu.click("A3")
    jiu.says("#heading", "Jump again?")
    jiu.says("#story", "Black jumps from A1 to A3, and captures what it jumps over: A2.")
    jiu.click("A5")
    jiu.says("#heading", "Remove 1 stone")
    jiu.says("#story", "A2 and A4. That closes a square")
    jiu.has(1, ".square")
    jiu.has(8, ".target")
    jiu.click("F1")
    jiu.says("#story", "and takes F1.\nWhite")
    jiu.click("Save")
    jiu.says("#message", "Saved in jiu-1.txt")
    (saved,) = read_records(notebook.folder / "jiu-1.txt")
    assert saved.game().turns()[0] == "A1,A3,A5 TC-A2,A4 FC-F1"

    outside = notebook.run("from IPython.display import HTML; HTML('<p class=player>text</p>')")
    assert Board(outside).style(".player", "display") == "block"
    assert jiu.style("#story", "color").startswith("rgba(0, 0, 0")
    notebook.set_theme("Dark")
    assert jiu.style("#story", "color") == "rgb(255, 255, 255)"
    page.set_viewport_size({"width": 420, "height": 1000})
    page.wait_for_function(
        """(game) => game.clientWidth < 420 && game.scrollWidth <= game.clientWidth""",
        arg=jiu.output.locator(".game").element_handle(),
    )
