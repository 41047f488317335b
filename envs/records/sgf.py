"""Gomoku in SGF: the main line of each game, with its size, rule, players and set-up stones."""

import re
from collections.abc import Iterator
from itertools import product
from string import ascii_lowercase

import numpy as np
from sgfmill import sgf_grammar

from jiumoku.envs.core.board import EMPTY
from jiumoku.envs.core.diagrams import empty_board, read_diagram, write_diagram
from jiumoku.envs.gomoku.game import Gomoku
from jiumoku.envs.records.gomoku_moves import action_at, play, rule_named
from jiumoku.envs.records.reading import Reading
from jiumoku.envs.records.record import GameRecord, Start
from jiumoku.envs.records.sgf_syntax import Node, main_lines, text_of
from jiumoku.envs.records.tags import Facts, read_tag, write_tag
from jiumoku.envs.records.text import plain, shown

_COLOURS = "BW"  # by seat
_SET_UP = {"AB": 0, "AW": 1, "AE": EMPTY}
_RULE_CODES = {"0": "freestyle", "1": "standard", "4": "renju"}
# Go editors fill these in by themselves, so they say nothing about the game.
_GO_RULES = ("", "japanese", "chinese", "korean", "aga", "goe", "nz")
_TAG_PROPERTY = "JIUMOKU"
_POINT = re.compile("[a-z]{2}")


def read(text: str, reading: Reading) -> Iterator[GameRecord]:
    for nodes in main_lines(text, reading):
        facts = _read_root(nodes[0], reading)
        game = reading.new_game(Gomoku, facts)
        first_move = next((i for i, n in enumerate(nodes) if "B" in n or "W" in n), len(nodes))
        if start := _read_set_up(nodes[: first_move + 1], game.size):
            game = Gomoku.from_diagram(*start, **game.options)
        turn = 1
        for index, node in enumerate(nodes[first_move:]):
            reading.turn = f"turn {turn}"
            if index and not _SET_UP.keys().isdisjoint(node):
                raise ValueError("stones are set up in mid-game, which a record cannot hold")
            turn += _play_node(game, node)
        yield GameRecord.from_game(game, facts.players)


def _read_root(root: Node, reading: Reading) -> Facts:
    kind, size, rule = (plain(text_of(root, name)).strip() for name in ("GM", "SZ", "RU"))
    if kind not in ("", "1", "4"):  # 1 is Go, but Gomoku programs write it too
        raise ValueError(f"GM is {shown(kind)}, so the game is not Gomoku, GM[4]")
    options: dict[str, object] = {}
    if size:
        sides = re.fullmatch(r"([0-9]{1,4})(?:\s*:\s*([0-9]{1,4}))?", size)
        if not sides:
            raise ValueError(f"SZ is {shown(size)}, not a size such as 15 or columns:rows")
        options["size"] = (int(sides[2] or sides[1]), int(sides[1]))
    if known := _RULE_CODES.get(rule) or rule_named(rule):
        options["rule"] = known
    elif rule.lower() not in _GO_RULES and "rule" not in reading.options:
        raise ValueError(f"RU is {shown(rule)}, an unknown rule: give the one to use as rule=")
    tag = read_tag(text_of(root, _TAG_PROPERTY), Gomoku)
    return Facts(options, tag.players if tag else (text_of(root, "PB"), text_of(root, "PW")))


def _read_set_up(nodes: list[Node], size: tuple[int, int]) -> Start | None:
    """The position that `nodes` set up. They end with the first move, if there is one."""
    if not any(name in node for node in nodes for name in (*_SET_UP, "PL")):
        return None
    contents, to_play = empty_board(size), int("W" in nodes[-1])
    for node in nodes:
        for name, content in _SET_UP.items():
            for value in node.get(name, ()):
                first, _, last = value.partition(b":")  # two corners give a rectangle
                corners = [divmod(_read_point(p, size), size[1]) for p in (first, last or first)]
                (top, bottom), (left, right) = map(sorted, zip(*corners, strict=True))
                contents[top : bottom + 1, left : right + 1] = content
        if "PL" in node:
            colour = text_of(node, "PL").strip().upper()
            if colour not in ("B", "W", "1", "2"):
                raise ValueError(f"PL is {shown(colour)}, not B or W")
            to_play = int(colour in ("W", "2"))
    return write_diagram(contents, Gomoku.symbols()), to_play


def _play_node(game: Gomoku, node: Node) -> bool:
    """Play a node's move, and say whether it had one."""
    moves = [(seat, value) for seat in (0, 1) for value in node.get(_COLOURS[seat], ())]
    if len(moves) > 1:
        raise ValueError("a node has several moves: a ';' is missing")
    for seat, value in moves:
        if not value or (value == b"tt" and max(game.size) < 20):
            raise ValueError(f"{game.colour_name(seat)} passes, which these rules do not allow")
        action = _read_point(value, game.size)
        if seat != game.to_play and not game.outcome():
            raise ValueError(
                f"{game.colour_name(seat)} moves on {game.colour_name(game.to_play)}'s turn"
            )
        play(game, action)
    return bool(moves)


def _read_point(value: bytes, size: tuple[int, int]) -> int:
    point = plain(value.decode()).strip()
    if not _POINT.fullmatch(point):
        raise ValueError(f"{shown(point)} is not a point: two lower-case letters, such as hh")
    column, row = map(ascii_lowercase.index, point)
    return action_at(size, row, column, f"[{point}]")


def write(records: list[GameRecord]) -> str:
    return "".join(map(_write_game, records))


def _write_game(record: GameRecord) -> str:
    rows, columns = record.options["size"]
    points = [c + r for r, c in product(ascii_lowercase[:rows], ascii_lowercase[:columns])]
    rule = next(code for code, name in _RULE_CODES.items() if name == record.options["rule"])
    size = str(rows) if rows == columns else f"{columns}:{rows}"
    root = {"FF": ["4"], "GM": ["4"], "CA": ["UTF-8"], "SZ": [size], "RU": [rule]}
    for colour, name in zip(_COLOURS, record.players, strict=True):
        if name:
            root[f"P{colour}"] = ["".join(c if c.isprintable() else " " for c in name)]
        if not name.isprintable():  # SGF turns tabs and line breaks into spaces
            root[_TAG_PROPERTY] = [write_tag(record)]
    if record.outcome:
        winner = record.outcome.winner
        root["RE"] = ["0" if winner is None else f"{_COLOURS[winner]}+"]
    first = 0
    if record.start:
        diagram, first = record.start
        contents = read_diagram(diagram, Gomoku.symbols())
        for seat, colour in enumerate(_COLOURS):
            root[f"A{colour}"] = [points[action] for action in np.flatnonzero(contents == seat)]
        root["PL"] = [_COLOURS[first]]
    tree = sgf_grammar.Coarse_game_tree()
    tree.sequence = [
        {name: [sgf_grammar.escape_text(v.encode()) for v in vs] for name, vs in root.items() if vs}
    ]
    for turn, action in enumerate(record.actions, start=first):
        tree.sequence.append({_COLOURS[turn % 2]: [points[action].encode()]})
    data: bytes = sgf_grammar.serialise_game_tree(tree)
    return data.decode()
