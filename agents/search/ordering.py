"""Lists of moves, taken best first."""

from jiumoku.envs.compiled.kernels import inline_kernel
from jiumoku.envs.compiled.structs import Array

# A listed move is one integer, its rank above the move itself, so that integers order moves.
MOVE_BITS = 20
MOVE_MASK = (1 << MOVE_BITS) - 1
NO_MOVE = MOVE_MASK


@inline_kernel
def ranked(move: int, rank: int) -> int:
    return (rank << MOVE_BITS) | move


@inline_kernel
def take_best(moves: Array, start: int, end: int) -> int:
    """Swap the best of `moves[start:end]` to the front and return it. Most nodes need only one."""
    rest = moves[start:end]
    best = rest[0]
    for index in range(len(rest)):  # two plain passes beat one that branches
        best = max(best, rest[index])
    index = 0
    while rest[index] != best:
        index += 1
    rest[0], rest[index] = best, rest[0]
    return int(best & MOVE_MASK)
