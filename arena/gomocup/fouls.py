"""Renju's forbidden points, for the stand-in.

The game's own rule, in `envs/gomoku/renju.py`, runs only once compiled, and the stand-in is for the
time before that. So this states it again, by its definitions, and the tests hold the two together.

`cells` is a board as one string with an edge all round, and `steps` are its four directions.
"""

_ORDINARY, _FIVE, _FOUL = range(3)


def is_forbidden(cells: str, steps: tuple[int, ...], cell: int) -> bool:
    """Whether Black may not play on an empty point."""
    return _judge(cells, steps, cell) == _FOUL


def _judge(cells: str, steps: tuple[int, ...], cell: int) -> int:
    cells = _with_stone(cells, cell)
    lengths = [_run_length(cells, cell, step) for step in steps]
    if max(lengths) >= 5:
        return _FIVE if 5 in lengths else _FOUL
    if sum(_count_fours(cells, cell, step) for step in steps) >= 2:
        return _FOUL
    threes = [points for step in steps if (points := _open_four_points(cells, cell, step))]
    if len(threes) < 2:
        return _ORDINARY
    # A three is real only if an ordinary move can turn it into an open four.
    real = sum(any(_judge(cells, steps, it) == _ORDINARY for it in points) for points in threes)
    return _FOUL if real >= 2 else _ORDINARY


def _count_fours(cells: str, stone: int, step: int) -> int:
    if _is_open_four(cells, stone, step):
        return 1
    return len(_five_points(cells, stone, step))


def _open_four_points(cells: str, stone: int, step: int) -> list[int]:
    ends = _open_ends(cells, stone, step)
    return [end for end in ends if _is_open_four(_with_stone(cells, end), stone, step)]


def _is_open_four(cells: str, stone: int, step: int) -> bool:
    return _run_length(cells, stone, step) == 4 and len(_five_points(cells, stone, step)) == 2


def _five_points(cells: str, stone: int, step: int) -> list[int]:
    return [end for end in _open_ends(cells, stone, step) if _run_length(cells, end, step) == 5]


def _open_ends(cells: str, stone: int, step: int) -> list[int]:
    ends = _past_run(cells, stone, -step), _past_run(cells, stone, step)
    return [end for end in ends if cells[end] == "."]


def _run_length(cells: str, cell: int, step: int) -> int:
    """Of Black's run through a cell, which counts as black."""
    return (_past_run(cells, cell, step) - _past_run(cells, cell, -step)) // step - 1


def _past_run(cells: str, cell: int, step: int) -> int:
    cell += step
    while cells[cell] == "X":
        cell += step
    return cell


def _with_stone(cells: str, cell: int) -> str:
    return f"{cells[:cell]}X{cells[cell + 1 :]}"
