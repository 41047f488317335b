"""A proof's zones: the points on which more of the defender's stones could upset it.

The proof still holds with one more stone outside its first zone. It also holds with two more, if
one is outside the first zone and the other outside the second. So when the defender loses by
passing, every move outside the first zone of that proof loses in the same way, and only those
inside need a search. A zone may always be too large, and is the whole board where in doubt.
"""

from jiumoku.agents.gomoku.search.threats import list_bits
from jiumoku.agents.gomoku.solver.state import Step
from jiumoku.envs.compiled.intrinsics import count_bits, trailing_zeros
from jiumoku.envs.compiled.kernels import inline_kernel, kernel, separate_kernel
from jiumoku.envs.compiled.structs import Array
from jiumoku.envs.compiled.vectors import BITBOARD_ROWS
from jiumoku.envs.core.board import COLUMN_MASK, EMPTY, ROW_SHIFT, cell_at, lift, place
from jiumoku.envs.gomoku.position import BLACK, Position
from jiumoku.envs.gomoku.renju import is_forbidden
from jiumoku.envs.gomoku.rules import overline_wins

EVERYWHERE = -1
_DIRECTIONS = ((0, 1), (1, -1), (1, 0), (1, 1))
_PADDING = 5  # bits, so that a row can be shifted either way


@inline_kernel
def add_point(step: Step, cell: int) -> None:
    for zone in range(2):
        step.zones[zone, cell >> ROW_SHIFT] |= 1 << (cell & COLUMN_MASK)


@kernel
def add_zones(step: Step, other: Step) -> None:
    for zone in range(2):
        for row in range(BITBOARD_ROWS):
            step.zones[zone, row] |= other.zones[zone, row]


@kernel
def fill_zone(step: Step, zone: int, bits: int) -> None:
    for row in range(BITBOARD_ROWS):
        step.zones[zone, row] = bits


@kernel
def list_zone(step: Step, position: Position, cells: Array) -> int:
    """Write the empty points of the first zone, and return their number."""
    count = 0
    for row in range(position.rows):
        points = step.zones[0, row] & position.points[EMPTY, row]
        count = list_bits(points, cell_at(row, 0), cells, count)
    return count


@kernel
def start_after_pass(step: Step, threat: Step) -> None:
    """The move that the pass stands for is one of the two stones that the threat can bear."""
    for row in range(BITBOARD_ROWS):
        step.zones[0, row], step.zones[1, row] = threat.zones[1, row], EVERYWHERE


@inline_kernel
def _shifted(position: Position, content: int, row: int, columns: int) -> int:
    """A row's points, moved so many columns to the left. The rows round the board are blank."""
    return int(position.points[content, row] << _PADDING >> (_PADDING + columns))


@separate_kernel
def add_races(step: Step, position: Position, defender: int) -> None:
    """Facing a four, the defender could win first wherever the extra stones would give it one."""
    is_exact = not overline_wins(position.rule, defender)
    for down, across in _DIRECTIONS:
        for row in range(position.rows - 4 * down):
            # A bit for each five that starts in this row: whether it is still possible, and
            # whether it holds at least one, two or three stones.
            possible, one, two, three = -1, 0, 0, 0
            for point in range(5):
                stones = _shifted(position, defender, row + point * down, point * across)
                possible &= stones | _shifted(position, EMPTY, row + point * down, point * across)
                one, two, three = one | stones, two | one & stones, three | two & stones
            if is_exact:
                possible &= ~_shifted(position, defender, row - down, -across)
                possible &= ~_shifted(position, defender, row + 5 * down, 5 * across)
            for point in range(5 if possible & two else 0):
                there, shift = row + point * down, _PADDING - point * across
                step.zones[0, there] |= (possible & three) << _PADDING >> shift
                step.zones[1, there] |= (possible & two) << _PADDING >> shift


@separate_kernel
def add_foul_changes(step: Step, position: Position, defender: int, cell: int) -> None:
    """The proof relies on whether the cell is forbidden, which even a distant stone can change."""
    was_forbidden = is_forbidden(position, cell)
    for row in range(position.rows):
        points = position.points[EMPTY, row]
        while points:
            column = trailing_zeros(points)
            points &= points - 1
            other = cell_at(row, column)
            place(position, defender, other)
            if other == cell or is_forbidden(position, cell) != was_forbidden:
                step.zones[0, row] |= 1 << column
            lift(position, defender, other)
    fill_zone(step, 1, EVERYWHERE)


@separate_kernel
def black_has_room(position: Position) -> bool:
    """Whether Black would have a legal move after any two more stones. With none it would draw.

    A foul needs four stones near the point, so three points with at most one each will do.
    """
    spare = 0
    for row in range(position.rows):
        one = two = 0
        for down, across in _DIRECTIONS:
            for distance in range(-4, 5):
                if 0 <= row + distance * down < position.rows:
                    stones = _shifted(position, BLACK, row + distance * down, distance * across)
                    one, two = one | stones, two | one & stones
        spare += count_bits(position.points[EMPTY, row] & ~two)
        if spare >= 3:
            return True
    return False
