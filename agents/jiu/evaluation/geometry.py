"""Neighbours, boxes and jumps, for all the points of a board at once.

A *box* is four points round one cell of the grid, and is named by its top left point. A `step` is
one of `STEPS`.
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
    from_word,
    left_of,
    rank_word,
    right_of,
    used_words,
    word_of,
)
from jiumoku.envs.compiled.intrinsics import trailing_zeros
from jiumoku.envs.compiled.kernels import inline_kernel
from jiumoku.envs.compiled.structs import Array
from jiumoku.envs.compiled.vectors import WORD_BITS
from jiumoku.envs.core.board import COLUMN_MASK, ROW_SHIFT, ROW_STEP
from jiumoku.envs.jiu.position import STEPS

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
