"""`jiumoku replay`."""

import argparse
import io
import json
from dataclasses import replace
from pathlib import Path
from typing import Any

from PIL import Image

from jiumoku.arena.cli.arguments import add_json, add_record_flags, input_files, output_file
from jiumoku.arena.support.games import game_spec, games_in, only_game, positions
from jiumoku.envs.drawing.picture import as_png, draw
from jiumoku.envs.drawing.scene import Scene
from jiumoku.envs.records import GameRecord, write_records
from jiumoku.envs.records.formats import read_source
from jiumoku.envs.support.checks import whole_number
from jiumoku.envs.support.files import write_atomically

MAX_FRAMES = 3000
_TURN_MILLISECONDS, _LAYOUT_MILLISECONDS, _END_MILLISECONDS = 500, 60, 3000


def add_replay(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("file", metavar="FILE", help=".psq, SGF, .rif, PlayOK, C5 or move lists; TC/FC or .jiu")
    add_record_flags(parser, "only the file's Nth game, from 1 (default: every game)")
    turns = "stop after T turns, Jiu's layout included (default: all)"
    add("--turns", type=int, metavar="T", help=turns)
    add("--image", metavar="FILE", help="a .png of the last position, or a .gif of the whole game")
    add("--save", metavar="FILE", help="write the games in the format of this extension")
    add_json(parser, "a list, with an entry for each game,")
    parser.epilog = (
        "The JSON has each game's `number`, `game`, `players`, `turns`, `diagram`, `winner` and "
        "`reason`."
    )


def replay(arguments: argparse.Namespace) -> None:
    inputs = input_files(arguments.file)
    image = output_file("--image", arguments.image, inputs)
    save = output_file("--save", arguments.save, inputs)
    if image and image.suffix.lower() not in (".png", ".gif"):
        raise ValueError(f"--image must end in .png or .gif, not {arguments.image!r}")
    path, text = arguments.file, read_source(arguments.file, arguments.encoding)
    records = games_in(path, text, arguments.game, arguments.number, arguments.skip_bad)
    if arguments.turns is not None:
        turns = whole_number("--turns", arguments.turns, 0)
        records = {number: _shortened(record, turns) for number, record in records.items()}
    if image:
        _write_image(image, only_game(path, records))
    if save:
        write_records(save, list(records.values()))
    if arguments.json:
        print(json.dumps([_facts(*numbered) for numbered in records.items()], indent=2))
        return
    for number, record in records.items():
        seats = zip(record.kind.colours, record.players, strict=True)
        names = "".join(f", {colour} {name!r}" for colour, name in seats if name)
        game = record.game()
        print(f"Game {number}: {len(game.turns())} turns{names}\n{_last_scene(record).as_text()}\n")
    others = "* a stone just captured" if game.traits.has_captures else "# a forbidden point"
    print(f"X is Black and O White. ( ) marks the stone just played, and {others}.")


def _last_scene(record: GameRecord) -> Scene:
    game = record.game()
    scene = game.scene()
    if record.result == record.outcome:
        return scene
    return replace(scene, status=game.status(record.result))


def _shortened(record: GameRecord, turns: int) -> GameRecord:
    for turn, game in enumerate(positions(record)):
        if turn == turns and len(game.history) < len(record.actions):
            return GameRecord.from_game(game, record.players)
    return record


def _facts(number: int, record: GameRecord) -> dict[str, Any]:
    game = record.game()
    winner, reason = record.result or (None, None)
    return {
        "number": number,
        "game": game_spec(game),
        "players": dict(zip(game.colours, record.players, strict=True)),
        "turns": game.turns(),
        "diagram": game.diagram(),
        "winner": None if winner is None else game.colours[winner],
        "reason": reason,
    }


def _write_image(path: Path, record: GameRecord) -> None:
    if path.suffix.lower() == ".png":
        write_atomically(path, as_png(_last_scene(record)))
        return
    durations = [
        _LAYOUT_MILLISECONDS if getattr(game, "phase", "") == "place" else _TURN_MILLISECONDS
        for game in positions(record)
    ]
    if len(durations) > MAX_FRAMES:
        raise ValueError(f"a GIF has at most {MAX_FRAMES:,} turns: give --turns")
    # One palette for all frames, so that only what changes is stored and nothing flickers.
    palette = _palette(record)
    frames = (
        draw(game.scene()).quantize(palette=palette, dither=Image.Dither.NONE)
        for game in positions(record)
    )
    file = io.BytesIO()
    durations[-1] = _END_MILLISECONDS
    next(frames).save(
        file, "GIF", save_all=True, append_images=frames, duration=durations, loop=0, optimize=False
    )
    write_atomically(path, file.getvalue())


def _palette(record: GameRecord) -> Image.Image:
    turns = len(record.game().turns())
    samples = [draw(_shortened(record, turns * part // 4).game().scene()) for part in range(1, 5)]
    width, height = samples[0].size
    sheet = Image.new("RGB", (width, height * len(samples)))
    for index, sample in enumerate(samples):
        sheet.paste(sample, (0, index * height))
    return sheet.quantize(256, Image.Quantize.MAXCOVERAGE)
