"""A player in plain Python, for the moves that fall due while there is no search.

It cannot call the rules, which are compiled too. So it only counts stones in rows of five points,
and as Black in renju it keeps off every point that has the makings of a foul. It blocks a five even
there: if that point is really forbidden, the game is lost whatever it does.
"""

from collections import Counter
from collections.abc import Iterator

from jiumoku.arena.gomocup.board import Board, Point

# What a row of five is worth to its empty points, by the stones in it. Each five outweighs any sum
# of what follows it: making one, blocking one, and the rest.
_OWN_WORTH = (0, 12, 130, 1500, 10**9)
_OPPOSING_WORTH = (0, 10, 100, 1000, 10**6)
_EDGE = "#"


def choose(board: Board, rule: str) -> Point:
    """A point of a board that is not full."""
    # One string with an edge all round, so that any line is a slice.
    stride = board.width + 1
    margin = 5 * (stride + 1)
    cells = _EDGE * margin + _EDGE.join(board.rows()) + _EDGE * margin
    steps = (1, stride - 1, stride, stride + 1)
    own, opposing = "XO" if board.plays_black() else "OX"

    worth = Counter[int]()
    for symbol, values in ((own, _OWN_WORTH), (opposing, _OPPOSING_WORTH)):
        is_exact = rule == "standard" or (rule == "renju" and symbol == "X")
        for row, stones in _open_rows(cells, steps, symbol, is_exact):
            for cell in row:
                worth[cell] += values[stones]

    def point_of(cell: int) -> Point:
        y, x = divmod(cell - margin, stride)
        return x, y

    def rank(cell: int) -> tuple[int, int]:
        x, y = point_of(cell)
        return -worth[cell], (x - board.width // 2) ** 2 + (y - board.height // 2) ** 2

    ranked = sorted((cell for cell, symbol in enumerate(cells) if symbol == "."), key=rank)
    best = ranked[0]
    if rule == "renju" and own == "X" and worth[best] < _OPPOSING_WORTH[4]:
        best = next((cell for cell in ranked if not _may_be_foul(cells, steps, cell)), best)
    return point_of(best)


def _open_rows(
    cells: str, steps: tuple[int, ...], symbol: str, is_exact: bool
) -> Iterator[tuple[range, int]]:
    """The rows of five that a colour has begun and could fill to win, and its stones in each."""
    stones = [cell for cell, content in enumerate(cells) if content == symbol]
    for step in steps:
        for start in {stone - back * step for stone in stones for back in range(5)}:
            end = start + 5 * step
            row = cells[start:end:step]
            is_open = "." in row and not row.strip("." + symbol)
            if is_open and not (is_exact and symbol in (cells[start - step], cells[end])):
                yield range(start, end, step), row.count(symbol)


def _may_be_foul(cells: str, steps: tuple[int, ...], cell: int) -> bool:
    """Every foul needs two more black stones on each of two lines, or four on one."""
    pairs = 0
    for step in steps:
        line = cells[cell - 4 * step : cell + 5 * step : step].replace(_EDGE, "O")
        unblocked = line[:4].rpartition("O")[2] + line[5:].partition("O")[0]
        pairs += unblocked.count("X") // 2
    return pairs >= 2
