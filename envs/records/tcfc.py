"""Jiu in the 2019 rulebook's notation: "layout: H8 G7 ...", then "B9: C6,E6 TC-D6 FC-L1"."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby
from typing import NamedTuple

from jiumoku.envs.jiu import notation
from jiumoku.envs.jiu.game import Jiu
from jiumoku.envs.records.jiu_turns import Replay, layout_and_turns
from jiumoku.envs.records.move_lists import lines_with_facts
from jiumoku.envs.records.reading import Reading
from jiumoku.envs.records.record import GameRecord
from jiumoku.envs.records.tags import Facts, tagged
from jiumoku.envs.records.text import plain, shown

LABEL = re.compile(r"\b(?:layout|([BW]) ?([0-9]{1,9}))\s*+:", re.IGNORECASE)

_COLOURS = "WB"  # by seat
_LAYOUT_TOKEN = re.compile(r"([A-Z][0-9]{1,3})(?![0-9])|[^\s,;_>\"-]+")


class _Part(NamedTuple):
    """A label with the text after it, or text that has no label."""

    game: int
    """The number of layouts so far."""
    facts: Facts
    colour: str | None
    """None for a layout, and "" with no label."""
    number: str
    body: str


def read(text: str, reading: Reading) -> Iterator[GameRecord]:
    for _, parts in groupby(_parts(text, reading), lambda part: part.game):
        reading.next_game()
        with reading.one_game():
            yield _read_game(parts, reading)


def _parts(text: str, reading: Reading) -> Iterator[_Part]:
    game, facts = 0, Facts()
    for line in reading.lines(text):
        facts = reading.tag_in(line, Jiu) or facts
        unlabelled, *parts = LABEL.split(plain(line).partition("#")[0])
        if unlabelled.strip():
            yield _Part(game, facts, "", "", unlabelled)
        for colour, number, body in zip(parts[::3], parts[1::3], parts[2::3], strict=True):
            game += colour is None
            yield _Part(game, facts, colour, number, body)
            if colour is None:
                facts = replace(facts, result=None)


def _read_game(parts: Iterator[_Part], reading: Reading) -> GameRecord:
    layout = next(parts)
    if layout.colour:
        raise ValueError("a game starts with 'layout:' and the stones placed")
    if layout.colour is not None:
        raise ValueError(f"a game starts with 'layout:', not {shown(layout.body)}")
    replay = Replay(reading.new_game(Jiu, layout.facts), layout.facts, reading)
    _place(replay, layout.body)
    for part in parts:
        if part.colour:
            replay.begin_turn(int(part.number))
            _play(replay, _COLOURS.index(part.colour.upper()), part.body.strip(" \t;."))
        elif replay.number:
            reading.turn = f"turn {replay.number + 1}"
            raise ValueError(f"{shown(part.body)} needs its colour and number, such as B3:")
        else:
            _place(replay, part.body)  # a long layout may be wrapped
    return replay.record()


def read_layouts(text: str, reading: Reading) -> Iterator[GameRecord]:
    """Openings, one a line, as the points of a layout with no label."""
    for facts, line in lines_with_facts(text, reading, Jiu):
        with reading.one_game():
            replay = Replay(reading.new_game(Jiu, facts), facts, reading)
            _place(replay, line)
            yield replay.record()


def _place(replay: Replay, points: str) -> None:
    first = len(replay.game.history) + 1
    for number, match in enumerate(_LAYOUT_TOKEN.finditer(points.upper()), start=first):
        replay.reading.turn = f"layout turn {number}"
        if not match[1]:
            raise ValueError(f"{shown(match[0])} is not a point, such as G7")
        point = notation.read_point(match[1], replay.game.size)
        try:
            replay.place(point)
        except ValueError as error:
            raise ValueError(f"cannot place {match[1]}: {error}") from None


def _play(replay: Replay, seat: int, body: str) -> None:
    is_point = re.fullmatch(r"[A-Za-z][0-9]{1,3}", body)
    if not (is_point and replay.take_centre(notation.read_turn(body, replay.game.size))):
        replay.begin_move(seat)
        replay.game.push_turn(body)


def write(records: list[GameRecord]) -> str:
    return tagged(records, [_write_game(record) for record in records])


def _write_game(record: GameRecord) -> str:
    size = record.options["size"]
    layout, turns = layout_and_turns(record)
    lines = [" ".join(["layout:", *(notation.write_point(point, size) for point in layout)])]
    for number, seat, turn in turns:
        lines.append(f"{_COLOURS[seat]}{number}: {notation.write_turn(turn, size)}")
    return "\n".join(lines)
