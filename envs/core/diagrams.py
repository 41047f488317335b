"""Boards as text: one line a row, top row first, X for Black, O for White and . for empty."""

import re

import numpy as np

from jiumoku.envs.compiled.structs import Array
from jiumoku.envs.core.board import EMPTY

MAX_DIAGRAM_LENGTH = 100_000


def read_diagram(text: str, symbols: str) -> Array:
    """A (rows, columns) array of seats and EMPTY; `symbols` has the letter of each, in order.

    Rows are split by line breaks or "/". Spaces, blank lines and letter case are ignored.
    """
    if not isinstance(text, str):
        raise ValueError(f"a diagram must be a string, not {type(text).__name__}")
    if len(text) > MAX_DIAGRAM_LENGTH:
        raise ValueError(f"the diagram is longer than {MAX_DIAGRAM_LENGTH:,} characters")
    lines = re.split(r"[/\r\n]", text.removeprefix("\ufeff"))
    rows = [row for line in lines if (row := "".join(line.split()))]
    if not rows:
        raise ValueError("the diagram is empty")
    for number, row in enumerate(rows, start=1):
        if stray := re.search(r"[^XOxo.]", row):
            raise ValueError(
                f"row {number} of the diagram has {stray.group()!r}; "
                "use X for Black, O for White and . for empty"
            )
        if len(row) != len(rows[0]):
            raise ValueError(
                f"row {number} of the diagram has {len(row)} points, but row 1 has {len(rows[0])}"
            )
    return np.array([[symbols.index(point) for point in row.upper()] for row in rows], np.int8)


def write_diagram(contents: Array, symbols: str) -> str:
    return "\n".join("".join(symbols[point] for point in row) for row in contents.tolist())


def empty_board(size: tuple[int, int]) -> Array:
    return np.full(size, EMPTY, np.int8)
