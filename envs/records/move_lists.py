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
from jiumoku.envs.records.text import NUMBER, cells, plain, shown, whole

NO_MOVES = "(no moves)"

# A point, a move number such as "12.", or anything else that is no separator.
_TOKEN = re.compile(r"([a-z])([0-9]{1,3})(?![0-9])|[0-9]{1,3}\.|([^\s,;_>\"-]+)")
_OFFSETS = re.compile(rf"\(?\s*{NUMBER}\)?\s*,")
_SPREADSHEET_ERROR = re.compile(r"#(?:N/A\b|NAME\?|(?:DIV/0|NULL|NUM|REF|VALUE)!)")
_LAST_SCORE = re.compile(rf"[\s,;]({SCORE})[,;]?$")


def read(text: str, reading: Reading) -> Iterator[GameRecord]:
    for facts, line in lines_with_facts(text, reading, Gomoku):
        with reading.one_game():
            game = reading.new_game(Gomoku, facts)
            if _OFFSETS.match(cells(line)):
                actions = _read_offsets(cells(line), game.size, reading)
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
        content, mark, comment = plain(line).partition("#")
        if error := _SPREADSHEET_ERROR.match(mark + comment):
            reading.warn(f"{error[0]} is a spreadsheet's error: the line is read only up to it")
        if (content := content.strip()).strip(',;-_"\t '):
            reading.next_game()
            yield facts, content
            facts = replace(facts, result=None) if facts.result else facts


def read_points(line: str, size: tuple[int, int]) -> Iterator[int]:
    for match in _TOKEN.finditer(line):
        letter, number, stray = match.groups()
        if stray:
            hint = " (a title or a note must start with #)" * (match.start() == 0)
            raise ValueError(f"{shown(stray)} is not a move, such as h8{hint}")
        if letter:
            yield action_at(size, size[0] - int(number), ascii_lowercase.index(letter), match[0])


def _read_offsets(line: str, size: tuple[int, int], reading: Reading) -> Iterator[int]:
    if bracketed := re.search(r"\([0-9]+\)", line):
        reading.warn(f"{bracketed[0]} is read as positive: write a negative number with a minus")
    words = re.findall(r"[^\s,()]+", line)
    for index in range(0, len(words), 2):
        pair = ",".join(words[index : index + 2])
        across, down = (whole(word) for word in pair.partition(",")[::2])
        if across is None or down is None:
            raise ValueError(f"{shown(pair)} is not a pair dx,dy from the centre, such as 2,-1")
        yield action_at(size, size[0] // 2 + down, size[1] // 2 + across, pair)


def write(records: list[GameRecord]) -> str:
    return tagged(records, [_write_game(record) or NO_MOVES for record in records])


def _write_game(record: GameRecord) -> str:
    size = record.options["size"]
    return "".join(notation.write_point(action, size) for action in record.actions)
