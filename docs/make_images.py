"""Draws the pictures in docs/images. The report and the notebook's board need Chromium."""

import io
import shutil
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from PIL import Image, ImageDraw

from jiumoku import agents, arena
from jiumoku.arena.cli.main import main
from jiumoku.envs import Game, Gomoku, Jiu
from jiumoku.envs.drawing.marks import MARGIN, SPACING
from jiumoku.envs.drawing.picture import draw, font
from jiumoku.envs.drawing.scene import Guides
from jiumoku.envs.jiu.shapes import SHAPES
from jiumoku.envs.records import write_records

DOCS = Path(__file__).parent


def save(name: str, *games: Game) -> None:
    pictures = [draw(game.scene()) for game in games]
    width = sum(picture.width + 12 for picture in pictures) - 12
    sheet = Image.new("RGBA", (width, max(picture.height for picture in pictures)))
    left = 0
    for picture in pictures:
        sheet.paste(picture, (left, (sheet.height - picture.height) // 2))
        left += picture.width + 12
    sheet.save(DOCS / "images" / f"{name}.png", optimize=True)


def after(game: Game, *turns: str) -> Game:
    game = game.copy()
    for turn in turns:
        game.push_turn(turn)
    return game


def renju(picture: str) -> Game:
    return Gomoku.from_diagram(picture, rule="renju")


def boards() -> None:
    gomoku, jiu, agent = Gomoku(), Jiu(), agents.make("alphabeta:nodes=3000,generation=1", seed=5)
    while not gomoku.outcome():
        gomoku.push(agent.act(gomoku))
    while len(jiu.history) < 330 or jiu.turns()[-1].count(",") < 3 or jiu.phase != "select":
        jiu.push(agent.act(jiu))
    save("games", gomoku, jiu)
    save(
        "renju",
        renju("......./......./.XX..../...X.../...X.../......./......."),
        renju("......./......./OXXX.../....X../....X../....X../....O.."),
        renju("......./......./......./XXX.XX./......./......./......."),
    )

    layout, full, agent = after(Jiu(6), "C3", "D4"), Jiu(6), agents.make("random", seed=3)
    while full.phase == "place":
        full.push(agent.act(full))
    save("jiu-layout", layout, full)
    start = Jiu.from_diagram("XO.O.X/....XX/X....O/OOO.../OOOXXX/.XX...", to_play=1)
    save("jiu-turn", start, after(start, "A1,A3,A5 TC-A2,A4 FC-D1"))


def primer_game() -> Game:
    """A level's moves never change, so the primer's words keep fitting its pictures."""
    game, players = Jiu(8), [agents.make(spec, seed=1) for spec in ("level-24", "level-22")]
    while not game.outcome():
        game.push(players[game.to_play].act(game))
    return game


def primer() -> None:
    turns = primer_game().turns()
    scenes = {
        "layout": (12, 64),
        "jumps": (65, 68),
        "square": (69, 70),
        "flight": (100, 101),
        "end": (108, 110),
    }
    for name, counts in scenes.items():
        save(f"primer-{name}", *(after(Jiu(8), *turns[:count]) for count in counts))


def shape_tile(name: str, pattern: str) -> Image.Image:
    """A pattern and its gaps, cut from the middle of a board."""
    rows = pattern.split("/")
    lines = [f".{row}".ljust(8, ".") for row in ["", *rows, *[""] * (7 - len(rows))]]
    game = Jiu.from_diagram("/".join(lines))
    gaps = next(shape.gaps for shape in game.shapes() if shape.name == name)
    edge = MARGIN + SPACING // 3
    right, bottom = (edge + count * SPACING + SPACING // 3 for count in (len(rows[0]), len(rows)))
    return draw(replace(game.scene(), centre_diagonal=()), Guides(dots=gaps)).crop(
        (edge, edge, right, bottom)
    )


def shapes(width: int = 950, gap: int = 16, caption: int = 30) -> None:
    sheet = Image.new("RGB", (width, 2 * width), "white")
    left = top = bottom = gap
    for shape in SHAPES:
        for pattern in shape.patterns:
            tile = shape_tile(shape.name, pattern)
            if left + tile.width + gap > width:
                left, top = gap, bottom + gap
            pen = ImageDraw.Draw(sheet)
            pen.text((left + tile.width // 2, top + 12), shape.name, "black", font(16), anchor="mm")
            sheet.paste(tile, (left, top + caption))
            left, bottom = left + tile.width + gap, max(bottom, top + caption + tile.height)
    sheet.crop((0, 0, width, bottom + gap)).save(DOCS / "images" / "jiu-shapes.png", optimize=True)


def analyses() -> None:
    for game, turns in ((Gomoku(), 16), (Jiu(), 236)):
        agent, name = agents.make("alphabeta:nodes=3000", seed=5), type(game).__name__.lower()
        while len(game.turns()) < turns and not game.outcome():
            game.push(agent.act(game))
        with TemporaryDirectory() as folder:
            record, image = Path(folder, "game.txt"), DOCS / "images" / f"analyse-{name}.png"
            write_records(record, game)
            main(["analyse", str(record), "--image", str(image)])


def report() -> None:
    from playwright.sync_api import sync_playwright

    with TemporaryDirectory() as folder, sync_playwright() as playwright:
        arena.match("jiu", "level-19", "level-14", games=2, out=folder)
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1100, "height": 1200})
        page.goto(f"{Path(folder, 'report.html').as_uri()}#game=1&turn=214")
        page.wait_for_selector("#viewer[aria-busy=false]")
        picture = Image.open(io.BytesIO(page.locator(".browser").screenshot()))
    picture.convert("RGB").quantize().save(DOCS / "images" / "report.png", optimize=True)


def notebook() -> None:
    from playwright.sync_api import sync_playwright

    game = primer_game()
    while game.turn_count >= 70 or game.phase != "remove":
        game.pop()
    actions = []
    while game.is_mid_turn():
        actions.insert(0, game.pop())
    board = arena.play_in_notebook(game, "level-12")
    for action in actions:
        board._receive(board, {"point": action}, [])
    show = """async ([source, shown]) => {
        const url = URL.createObjectURL(new Blob([source], { type: "text/javascript" }));
        const model = { get: () => shown, on() {} };
        (await import(url)).default.render({ el: document.body, model });
    }"""
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 820, "height": 600})
        page.evaluate(show, [board._esm, board._shown])
        picture = Image.open(io.BytesIO(page.locator(".game").screenshot()))
    picture.convert("RGB").quantize().save(DOCS / "images" / "notebook.png", optimize=True)


if __name__ == "__main__":
    boards()
    primer()
    shapes()
    analyses()
    report()
    notebook()
