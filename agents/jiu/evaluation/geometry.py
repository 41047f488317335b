"""Neighbours, boxes, gates and jumps, for all the points of a board at once.

A *box* is four points round one cell of the grid, and is named by its top left point. A `step` is
one of `STEPS`.

A *gate* is an empty point that would close a square. It is *ready* if a step closes it, and it is a
dalian's if that step leaves another square. A *plug* is an enemy stone where a gate would be.
"""

from typing import NamedTuple

import numpy as np

from jiumoku.agents.jiu.evaluation.points import (
    ROW_BITS,
    SPOTS,
    WORDS,
    Points,
    above,
    below,
    from_bitboard,
    from_word,
    left_of,
    rank_word,
    right_of,
    used_words,
    word_of,
)
from jiumoku.envs.compiled.intrinsics import count_bits, trailing_zeros
from jiumoku.envs.compiled.kernels import inline_kernel, kernel
from jiumoku.envs.compiled.structs import Array
from jiumoku.envs.compiled.vectors import WORD_BITS
from jiumoku.envs.core.board import COLUMN_MASK, EMPTY, ROW_SHIFT, ROW_STEP
from jiumoku.envs.jiu.matching import gaps_in_row, stones_in_row
from jiumoku.envs.jiu.position import STEPS, Position

UP, LEFT, _, DOWN = STEPS

_WORD, _BIT = np.divmod(np.arange(SPOTS), WORD_BITS)
CELL_OF_SPOT = ((_WORD + WORDS * (_BIT // ROW_BITS)) * ROW_STEP + _BIT % ROW_BITS).astype(np.int16)


class Boxes(NamedTuple):
    """The boxes that hold exactly so many points of a set. Some of the first two overhang."""

    one: Points
    two: Points
    three: Points
    four: Points


@inline_kernel
def nowhere() -> Points:
    return from_word(0, 0)


@inline_kernel
def in_row(row: int, columns: int) -> Points:
    """The points of a row whose columns are the given bits."""
    return from_word(row % WORDS, columns << (ROW_BITS * (row // WORDS)))


@inline_kernel
def only(cell: int) -> Points:
    return in_row(cell >> ROW_SHIFT, 1 << (cell & COLUMN_MASK))


@inline_kernel
def first_of(points: Points) -> Points:
    """One point of a set, if it has any."""
    word = trailing_zeros(used_words(points) | 1 << WORDS - 1)
    bits = word_of(points, word)
    return from_word(word, bits & -bits)


@kernel
def placed(position: Position, placement: int) -> tuple[Points, Points]:
    """A placement's stones and its gaps."""
    stones = gaps = nowhere()
    for row in range(position.rows):
        stones |= in_row(row, stones_in_row(placement, row))
        gaps |= in_row(row, gaps_in_row(placement, row))
    return stones, gaps


@inline_kernel
def exists(points: Points) -> int:
    """1 or 0, so that it can be weighed."""
    return min(used_words(points), 1)


@inline_kernel
def list_spots(points: Points, spots: Array) -> int:
    """Write the spots of a set, and return their number."""
    length, words = 0, used_words(points)
    while words:
        word = trailing_zeros(words)
        words &= words - 1  # drops the lowest bit
        bits = word_of(points, word)
        while bits:
            spots[length] = word * WORD_BITS + trailing_zeros(bits)
            bits &= bits - 1
            length += 1
    return length


@inline_kernel
def rank_spots(ranks: Array, points: Points, motifs: tuple[Points, ...], hints: Array) -> None:
    """Give each of the points, by its spot, the sum of the hints for the motifs that hold it."""
    words = used_words(points)
    while words:
        rank_word(ranks, trailing_zeros(words), motifs, hints)
        words &= words - 1


@inline_kernel
def has_spot(points: Points, spot: int) -> bool:
    return bool((word_of(points, spot >> 6) >> (spot & (WORD_BITS - 1))) & 1)


@inline_kernel
def moved(points: Points, step: int) -> Points:
    if step == UP:
        return above(points)
    if step == DOWN:
        return below(points)
    return left_of(points) if step == LEFT else right_of(points)


@inline_kernel
def next_to(points: Points) -> Points:
    return above(points) | below(points) | left_of(points) | right_of(points)


@inline_kernel
def edge_of(board: Points) -> Points:
    return board & ~(above(board) & below(board) & left_of(board) & right_of(board))


@inline_kernel
def around(points: Points) -> Points:
    """The points themselves, and all eight neighbours of each."""
    wide = points | left_of(points) | right_of(points)
    return wide | above(wide) | below(wide)


@inline_kernel
def between(first: Points, second: Points) -> Points:
    """The points with one of `first` on one side and one of `second` on the other."""
    along = (above(first) & below(second)) | (below(first) & above(second))
    return along | (left_of(first) & right_of(second)) | (right_of(first) & left_of(second))


@inline_kernel
def beyond(first: Points, second: Points) -> Points:
    """The third points of the lines that start with one of `first`, then one of `second`."""
    along = above(above(first) & second) | below(below(first) & second)
    return along | left_of(left_of(first) & second) | right_of(right_of(first) & second)


@inline_kernel
def boxes(points: Points) -> Boxes:
    """Add the four corners of all the boxes at once: none, one or both of each row's two."""
    both, one = points & left_of(points), points ^ left_of(points)
    both_below, one_below = above(both), above(one)
    return Boxes(
        one=(one ^ one_below) & ~(both | both_below),
        two=(one & one_below) | ((both ^ both_below) & ~(one | one_below)),
        three=(both & one_below) | (one & both_below),
        four=both & both_below,
    )


@inline_kernel
def corners_of(chosen: Points) -> Points:
    top = chosen | right_of(chosen)
    return top | below(top)


@inline_kernel
def shared_corners(chosen: Points) -> Points:
    """The points that lie in two or more of the boxes."""
    both, either = chosen & right_of(chosen), chosen | right_of(chosen)
    return both | below(both) | (either & below(either))


@inline_kernel
def boxes_with(points: Points) -> Points:
    left = points | left_of(points)
    return left | above(left)


@inline_kernel
def facing(chosen: Points, step: int) -> Points:
    """The points that are a corner of one of the boxes, and have it on the side of `step`."""
    if step in (UP, DOWN):
        top = chosen | right_of(chosen)
        return below(top) if step == UP else top
    left = chosen | below(chosen)
    return right_of(left) if step == LEFT else left


@inline_kernel
def entries(chosen: Points, stones: Points) -> Points:
    """The corners of the boxes that one of the stones reaches by a step from outside the box."""
    top, left = chosen | right_of(chosen), chosen | below(chosen)
    along = (top & below(stones)) | (below(top) & above(stones))
    return along | (left & right_of(stones)) | (right_of(left) & left_of(stones))


class Side(NamedTuple):
    """Kernels inline it, so each computes only the fields that it reads."""

    own: Points
    enemy: Points
    empty: Points
    # Boxes, by what the points that are not the side's hold.
    squares: Points
    triangles: Points  # an empty point
    plugged: Points  # an enemy stone
    pairs: Points  # two empty points
    half_pairs: Points  # one of each
    # Points.
    squared: Points  # stones in squares
    fed: Points  # gates and plugs that a step would close
    shuttled: Points  # those where the step would leave a square
    victims: Points  # enemy stones that can be jumped


class Landings(NamedTuple):
    """Where the side's chains of jumps can stand, by the direction of the last jump."""

    up: Points
    left: Points
    right: Points
    down: Points


@inline_kernel
def side_of(own: Points, enemy: Points, empty: Points) -> Side:
    mine, gaps, contested = boxes(own), boxes(empty), boxes_with(enemy)
    squared = corners_of(mine.four)
    return Side(
        own=own,
        enemy=enemy,
        empty=empty,
        squares=mine.four,
        triangles=mine.three & gaps.one,
        plugged=mine.three & contested,
        pairs=mine.two & gaps.two,
        half_pairs=mine.two & gaps.one & contested,
        squared=squared,
        fed=entries(mine.three, own) & ~own,
        shuttled=entries(mine.three, squared) & ~own,
        victims=enemy & between(own, empty),
    )


@inline_kernel
def see(position: Position, seat: int) -> Side:
    own, enemy = from_bitboard(position.points[seat]), from_bitboard(position.points[1 - seat])
    return side_of(own, enemy, from_bitboard(position.points[EMPTY]))


@inline_kernel
def opposite(side: Side) -> Side:
    return side_of(side.enemy, side.own, side.empty)


@inline_kernel
def jump_on(last: Landings, enemy: Points, empty: Points) -> Landings:
    """One more jump, in any direction but straight back over the stone just taken."""
    across, along = last.left | last.right, last.up | last.down
    return Landings(
        up=above(above(last.up | across) & enemy) & empty,
        left=left_of(left_of(last.left | along) & enemy) & empty,
        right=right_of(right_of(last.right | along) & enemy) & empty,
        down=below(below(last.down | across) & enemy) & empty,
    )


@inline_kernel
def first_jumps(own: Points, enemy: Points, empty: Points) -> Landings:
    return jump_on(Landings(own, own, own, own), enemy, empty)


@inline_kernel
def anywhere(landings: Landings) -> Points:
    return landings.up | landings.left | landings.right | landings.down


@kernel
def line_gaps(position: Position, seat: int) -> Points:
    """The empty points that alone keep a row or a column from being all one side's."""
    gaps, full = nowhere(), (1 << position.columns) - 1
    lacking = lacking_more = 0
    for row in range(position.rows):
        missing = full & ~position.points[seat, row]
        lacking_more |= lacking & missing
        lacking |= missing
    for row in range(position.rows):
        missing = full & ~position.points[seat, row]
        gaps |= in_row(row, missing if count_bits(missing) == 1 else missing & ~lacking_more)
    return gaps & from_bitboard(position.points[EMPTY])
