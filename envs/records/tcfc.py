"""Jiu in the 2019 rulebook's notation: "layout: H8 G7 ...", then "B9: C6,E6 TC-D6 FC-L1"."""

import re
from collections.abc import Iterator

from jiumoku.envs.jiu import notation
from jiumoku.envs.jiu.game import Jiu
from jiumoku.envs.records.jiu_turns import Replay, layout_and_turns
from jiumoku.envs.records.move_lists import lines_with_facts
from jiumoku.envs.records.reading import Reading
from jiumoku.envs.records.record import GameRecord
from jiumoku.envs.records.tags import Facts, read_tag, tagged
from jiumoku.envs.records.text import plain, shown

LABEL = re.compile(r"\b(?:layout|([BW]) ?([0-9]{1,9}))\s*+:", re.IGNORECASE)

_COLOURS = "WB"  # by seat
_LAYOUT_TOKEN = re.compile(r"([A-Z][0-9]{1,3})(?![0-9])|[^\s,;_>-]+")


def read(text: str, reading: Reading) -> Iterator[GameRecord]:
    facts, replay = Facts(), None
    for line in reading.lines(text):
        facts = read_tag(line, Jiu) or facts
        unlabelled, *parts = LABEL.split(plain(line).partition("#")[0])
        if unlabelled.strip():
            if replay is None:
                raise ValueError(f"a game starts with 'layout:', not {shown(unlabelled)}")
            if replay.number:
                reading.turn = f"turn {replay.number + 1}"
                raise ValueError(f"{shown(unlabelled)} needs its colour and number, such as B3:")
            _place(replay, unlabelled)  # a long layout may be wrapped
        for colour, number, body in zip(parts[::3], parts[1::3], parts[2::3], strict=True):
            if colour is None:
                if replay:
                    yield replay.record()
                reading.next_game()
                replay = Replay(reading.new_game(Jiu, facts), facts.players, reading)
                _place(replay, body)
            elif replay is None:
                raise ValueError("a game starts with 'layout:' and the stones placed")
            else:
                replay.begin_turn(int(number))
                _play(replay, _COLOURS.index(colour.upper()), body.strip(" \t;."))
    if replay:
        yield replay.record()


def read_layouts(text: str, reading: Reading) -> Iterator[GameRecord]:
    """Openings, one a line, as the points of a layout with no label."""
    for facts, line in lines_with_facts(text, reading, Jiu):
        replay = Replay(reading.new_game(Jiu, facts), facts.players, reading)
        _place(replay, line)
        reading.turn = ""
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
