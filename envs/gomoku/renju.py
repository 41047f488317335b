"""Renju's forbidden points: Black may not make an overline, two fours or two threes."""

from jiumoku.envs.compiled.intrinsics import count_bits, trailing_zeros
from jiumoku.envs.compiled.kernels import inline_kernel, kernel, separate_kernel
from jiumoku.envs.core.board import COLUMN_MASK, EMPTY, ROW_SHIFT, cell_at, lift, place
from jiumoku.envs.gomoku.position import (
    BLACK,
    CENTRE,
    REACH,
    Position,
    bit_in_line,
    has_five,
    line,
    step_along,
    window,
    window_at,
)

# What a black stone on a point would do. Everything above MAKES_FIVE is forbidden. FALSE_THREES is
# allowed for now, but a move anywhere on the board could make them real.
ORDINARY, FALSE_THREES, MAKES_FIVE, OVERLINE, DOUBLE_FOUR, DOUBLE_THREE = range(6)
FOULS = {OVERLINE: "an overline", DOUBLE_FOUR: "a double four", DOUBLE_THREE: "a double three"}

_WITHIN_FOUR = 0b01111011110
# A tally counts what a stone makes on its lines, four bits for each. Its threes may prove false.
_A_THREE, _A_FOUR, _AN_OVERLINE, _A_FIVE = (1 << 4 * place for place in range(4))


@inline_kernel
def _count_fours(own: int, empty: int) -> int:
    """The sets of four stones in a window that one more would make exactly five."""
    count = previous = 0
    for start in range(1, REACH + 1):
        span, ends = 0b11111 << start, 0b1000001 << (start - 1)
        stones = own & span
        is_four = count_bits(stones) == 4 and (empty & span) != 0 and (own & ends) == 0
        # An open four fills two spans with the same stones, and counts once.
        if is_four and stones != previous:
            count += 1
            previous = stones
    return count


@inline_kernel
def _open_four_points(own: int, empty: int) -> int:
    """The points of a window that would make an open four through its centre."""
    points = 0
    for start in range(2, REACH + 1):
        span = 0b1111 << start
        ends, beyond = 0b100001 << (start - 1), 0b10000001 << (start - 2)
        if count_bits(own & span) == 3 and (empty & ends) == ends and (own & beyond) == 0:
            points |= empty & span
    return points


@inline_kernel
def _windows_with_stone(position: Position, cell: int, direction: int) -> tuple[int, int]:
    own = window(position, BLACK, cell, direction) | CENTRE
    return own, window(position, EMPTY, cell, direction) & ~CENTRE


@inline_kernel
def _tally_line(position: Position, cell: int, direction: int) -> int:
    own, empty = _windows_with_stone(position, cell, direction)
    if count_bits(own) < 3:
        return 0
    if has_five(own, True):
        return _A_FIVE if has_five(own, False) else _AN_OVERLINE
    return _A_FOUR * _count_fours(own, empty) + _A_THREE * (_open_four_points(own, empty) != 0)


@separate_kernel
def judge(position: Position, cell: int) -> int:
    """What a black stone on an empty point would do. The position is left as it was."""
    # Written out, so that every shift and step is a constant.
    tally = _tally_line(position, cell, 0) + _tally_line(position, cell, 1)
    tally += _tally_line(position, cell, 2) + _tally_line(position, cell, 3)
    if tally >= _AN_OVERLINE:
        return MAKES_FIVE if tally >= _A_FIVE else OVERLINE
    if tally >= 2 * _A_FOUR:
        return DOUBLE_FOUR
    if tally % _A_FOUR < 2 * _A_THREE:
        return ORDINARY

    # A three is real only if an ordinary move can turn it into an open four.
    threes = 0
    place(position, BLACK, cell)
    for direction in range(4):
        own, empty = _windows_with_stone(position, cell, direction)
        points = _open_four_points(own, empty)
        while points:
            extension = cell + (trailing_zeros(points) - REACH) * step_along(direction)
            if judge(position, extension) < MAKES_FIVE:
                threes += 1
                break
            points &= points - 1
    lift(position, BLACK, cell)
    return DOUBLE_THREE if threes >= 2 else FALSE_THREES


@inline_kernel
def _pairs_near(black_window: int) -> int:
    return count_bits(black_window & _WITHIN_FOUR) >> 1


@inline_kernel
def _could_be_foul(position: Position, cell: int) -> bool:
    """Every foul needs two more stones on each of two lines, or four on one."""
    pairs = 0
    for direction in range(4):
        pairs += _pairs_near(window(position, BLACK, cell, direction))
    return pairs >= 2


@inline_kernel
def is_forbidden(position: Position, cell: int) -> bool:
    return _could_be_foul(position, cell) and judge(position, cell) > MAKES_FIVE


@inline_kernel
def _suspect_line(position: Position, stone: int, direction: int) -> None:
    points = window(position, EMPTY, stone, direction)
    black, bit = line(position, BLACK, stone, direction), bit_in_line(stone, direction)
    while points:
        offset = trailing_zeros(points) - REACH
        points &= points - 1
        cell = stone + offset * step_along(direction)
        is_strong = _pairs_near(window_at(black, bit + offset)) > 0
        position.suspects[cell >> ROW_SHIFT] |= is_strong << (cell & COLUMN_MASK)


@kernel
def suspect_points_near(position: Position, stone: int) -> None:
    """Note the points whose lines a new black stone has strengthened. White's only weaken them."""
    _suspect_line(position, stone, 0)
    _suspect_line(position, stone, 1)
    _suspect_line(position, stone, 2)
    _suspect_line(position, stone, 3)


@kernel
def mask_forbidden(position: Position) -> None:
    """Take Black's forbidden points out of the legal actions, and clear the other suspects."""
    for row in range(position.rows):
        points = position.suspects[row] & position.legal[row]
        position.suspects[row] = 0
        while points:
            column = trailing_zeros(points)
            points &= points - 1
            cell = cell_at(row, column)
            verdict = judge(position, cell) if _could_be_foul(position, cell) else ORDINARY
            position.suspects[row] |= (verdict != ORDINARY) << column
            position.legal[row] ^= (verdict > MAKES_FIVE) << column
