"""The Swap2 opening: one side sets out three stones, and the other chooses a colour."""

import random
from collections.abc import Iterator, Sequence

from jiumoku.arena.gomocup.board import Board, Point

CHOICES_AFTER = (3, 5)
"""The numbers of stones after which a side chooses its colour."""
_PROPOSALS = 12
_SPREAD = 5


def laid_out(empty: Board, points: Sequence[Sequence[int]], *, plays_black: bool) -> Board:
    """The stones alternate in colour, from Black's."""
    board = empty.cleared()
    for turn, (x, y) in enumerate(points):
        board.add(x, y, is_own=(turn % 2 == 0) == plays_black)
    return board


def proposals(board: Board) -> Iterator[list[Point]]:
    """Openings from which to pick the most even: three stones near each other, anywhere."""
    rng = random.Random(0)
    for _ in range(_PROPOSALS):
        left, top = (rng.randint(0, side - _SPREAD) for side in (board.width, board.height))
        square = [(left + x, top + y) for x in range(_SPREAD) for y in range(_SPREAD)]
        yield rng.sample(square, 3)
