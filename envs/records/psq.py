"""Piskvork's .psq files: a header, then "x,y,milliseconds" counted from 1. One game a file."""

import re
from collections.abc import Iterator

from jiumoku.envs.gomoku.game import Gomoku
from jiumoku.envs.records.gomoku_moves import action_at, play, rule_named
from jiumoku.envs.records.reading import Reading
from jiumoku.envs.records.record import GameRecord
from jiumoku.envs.records.tags import Facts, read_tag, write_tag
from jiumoku.envs.records.text import plain, shown

MAX_LINES = 10_000

_HEADER = re.compile(r"piskvorky\s*([0-9]{1,4})\s*x\s*([0-9]{1,4})\b", re.IGNORECASE)
_MOVE = re.compile(r"(-?[0-9]{1,4})\s*,\s*(-?[0-9]{1,4})(?:\s*,\s*(?:-?[0-9]+)?)?")
_CODE = re.compile(r"-?[0-9]+")
_EVENT = re.compile(r"-?[0-9]+\s*,\s*([^\W\d].*)")
_BROKEN_MOVE = re.compile(r"[-0-9]*\s*,|[-0-9\s.;]+$|[^,]*,\s*[0-9]+\s*(?:,|$)")


def read(text: str, reading: Reading) -> Iterator[GameRecord]:
    # The rule comes last, so the moves wait until the whole file is read.
    moves: list[tuple[int, re.Match[str]]] = []
    trailer: list[tuple[int, str]] = []
    lines, tag = reading.lines(text), None
    reading.next_game()
    header = _HEADER.match(plain(next(lines, "")))
    if not header:
        raise ValueError("a .psq file starts with its size, such as 'Piskvorky 15x15, 11:11, 0'")
    for line in lines:
        if len(moves) + len(trailer) >= MAX_LINES:
            raise ValueError(f"a .psq file may have at most {MAX_LINES:,} lines")
        if not trailer and (move := _MOVE.fullmatch(plain(line).strip())):
            moves.append((reading.line, move))
        elif facts := read_tag(line, Gomoku):
            tag = facts
        elif not line.startswith("#"):
            trailer.append((reading.line, line))

    reading.turn = f"turn {len(moves) + 1}"
    names, event = _read_trailer(trailer, reading)
    reading.line, reading.turn = 0, ""
    size = {"size": (int(header[2]), int(header[1]))}
    facts = Facts(tag.options | size, tag.players, tag.start) if tag else Facts(size, names)
    if "caro" in event.lower() and "rule" not in reading.options:
        raise ValueError(f"the rule of {shown(event)} is not supported: give another as rule=")
    game = reading.new_game(Gomoku, facts, rule=rule_named(event) or "freestyle")
    for turn, (line_number, move) in enumerate(moves, start=1):
        reading.line, reading.turn = line_number, f"turn {turn}"
        column, row = int(move[1]), int(move[2])
        play(game, action_at(game.size, row - 1, column - 1, f"{column},{row}"))
    yield GameRecord.from_game(game, facts.players)


def _read_trailer(trailer: list[tuple[int, str]], reading: Reading) -> tuple[tuple[str, str], str]:
    """The players and the event. Strict, so that a damaged move does not pass for the end."""
    lines = [plain(line).strip() for _, line in trailer]
    has_names = len(lines) >= 2 and not any(map(_BROKEN_MOVE.match, lines[:2]))
    position, event = 2 * has_names, ""
    if position < len(lines) and _CODE.fullmatch(lines[position]):
        position += has_names or lines[position] == "-1"
    if 0 < position < len(lines) and (match := _EVENT.fullmatch(lines[position])):
        position, event = position + 1, match[1]
    if position < len(lines):
        reading.line, line = trailer[position]
        if _HEADER.match(lines[position]):
            raise ValueError("a second game starts here, but a .psq file holds one")
        raise ValueError(f"{shown(line)} is neither a move (x,y,time) nor the ending of the file")
    return (trailer[0][1], trailer[1][1]) if has_names else ("", ""), event


def write(records: list[GameRecord]) -> str:
    if len(records) > 1:
        raise ValueError(f"a .psq file holds one game, not {len(records):,}: use .sgf or .txt")
    (record,) = records
    if record.start:
        raise ValueError("a .psq file cannot hold a set-up position: use .sgf or .txt")
    rows, columns = record.options["size"]
    lines = [f"Piskvorky {columns}x{rows}, 11:11, 0"]
    lines += [f"{action % columns + 1},{action // columns + 1},0" for action in record.actions]
    # The tag holds any name. Other programs get those that they cannot mistake for a move.
    if all(re.fullmatch(r"[^\W\d][\w.:=+-]*", name) for name in record.players):
        lines += record.players
    return "\r\n".join([*lines, "-1", f"# {write_tag(record)}", ""])
