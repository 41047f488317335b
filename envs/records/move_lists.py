"""Gomoku games one a line: "h8i9g7", or "0,0, 1,-1" as offsets from the centre."""

import re
from collections.abc import Iterator
from dataclasses import replace
from string import ascii_lowercase

from jiumoku.envs.core.game import Game
from jiumoku.envs.gomoku import notation
from jiumoku.envs.gomoku.game import Gomoku
from jiumoku.envs.records.gomoku_moves import action_at, play_all
from jiumoku.envs.records.reading import Reading
from jiumoku.envs.records.record import GameRecord
from jiumoku.envs.records.results import SCORE
from jiumoku.envs.records.tags import Facts, tagged
from jiumoku.envs.records.text import plain, shown

NO_MOVES = "(no moves)"

# A point, a move number such as "12.", or anything else that is no separator.
_TOKEN = re.compile(r"([a-z])([0-9]{1,3})(?![0-9])|[0-9]{1,3}\.|([^\s,;_>-]+)")
_OFFSETS = re.compile(r"\(?\s*[-+]?[0-9]+\s*,")
_LAST_SCORE = re.compile(rf"[\s,;]({SCORE})[,;]?$")


def read(text: str, reading: Reading) -> Iterator[GameRecord]:
    for facts, line in lines_with_facts(text, reading, Gomoku):
        with reading.one_game():
            game = reading.new_game(Gomoku, facts)
            if _OFFSETS.match(line):
                actions = _read_offsets(line, game.size)
            else:
                if score := _LAST_SCORE.search(line):
                    line = line[: score.start()].rstrip()
                    facts = replace(facts, result=reading.result_in(score[1], Gomoku))
                actions = read_points(line.lower().removeprefix(NO_MOVES), game.size)
            yield reading.record(game, facts, play_all(game, actions, reading))


def lines_with_facts(text: str, reading: Reading, kind: type[Game]) -> Iterator[tuple[Facts, str]]:
    """Start a game for each line, and give the line, made plain, with the tag in force."""
    facts = Facts()
    for line in reading.lines(text):
        facts = reading.tag_in(line, kind) or facts
        if (content := plain(line).partition("#")[0].strip()).strip(",;-_"):
            reading.next_game()
            yield facts, content
            facts = replace(facts, result=None) if facts.result else facts


def read_points(line: str, size: tuple[int, int]) -> Iterator[int]:
    for match in _TOKEN.finditer(line):
        letter, number, stray = match.groups()
        if stray:
            raise ValueError(f"{shown(stray)} is not a move, such as h8")
        if letter:
            yield action_at(size, size[0] - int(number), ascii_lowercase.index(letter), match[0])


def _read_offsets(line: str, size: tuple[int, int]) -> Iterator[int]:
    words = re.findall(r"[^\s,;()]+", line)
    for index in range(0, len(words), 2):
        pair = ",".join(words[index : index + 2])
        if not re.fullmatch(r"[-+]?[0-9]{1,3},[-+]?[0-9]{1,3}", pair):
            raise ValueError(f"{shown(pair)} is not a pair dx,dy from the centre")
        across, down = map(int, pair.split(","))
        yield action_at(size, size[0] // 2 + down, size[1] // 2 + across, pair)


def write(records: list[GameRecord]) -> str:
    return tagged(records, [_write_game(record) or NO_MOVES for record in records])


def _write_game(record: GameRecord) -> str:
    size = record.options["size"]
    return "".join(notation.write_point(action, size) for action in record.actions)
