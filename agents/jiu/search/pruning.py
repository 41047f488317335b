"""What the search leaves out, and what it looks at less deeply. Matches chose the numbers."""

import numpy as np

from jiumoku.agents.search.limits import MAX_DEPTH
from jiumoku.envs.compiled.kernels import inline_kernel
from jiumoku.envs.compiled.structs import Array, Struct, field
from jiumoku.envs.jiu.position import PHASES, PLACE, REMOVE

PRUNED = 1 << 20

# The turns of captures that quiescence search follows: a dalian would never run out of them.
QUIESCENCE_DEPTH = 2
# Delta pruning: no capture is tried if the evaluation, which expects it, is this far too low.
DELTA_MARGIN = 420

# A board can hold more chains than could ever be searched. After this many forks in one turn, each
# remaining chain is followed in one direction only.
ROOT_FORKS, INNER_FORKS = 200, 20
GREEDY_REMOVALS = 12
TRADITIONAL_REMOVALS = 3  # or a builder's nodes would all go on captures that it then holds back

_ROUNDING = 25  # of a reduction, in hundredths of a turn


class Pruning(Struct):
    """For one phase of a turn."""

    # Late move reductions, in hundredths of a turn.
    lmr_a_place: int = field(np.int64)  # for each move before it
    lmr_percent: int = field(np.int64)  # of how far its rank is behind the best
    root_percent: int = field(np.int64)  # of that, in the root's turn
    capture_relief: int = field(np.int64)  # whole turns given back to a capture
    # Late move pruning begins at this reduction, plus so much for each turn of depth.
    lmp_base: int = field(np.int64)
    lmp_a_turn: int = field(np.int64)
    # Reverse futility pruning: this near the depth, an evaluation far above the window is trusted.
    futile_depth: int = field(np.int64)
    futility_a_turn: int = field(np.int64)
    # Internal iterative reduction: from this depth, a turn off a node with no move in the table.
    iir_depth: int = field(np.int64)
    aspiration: int = field(np.int64)  # half the root's first window, or 0 for none
    history_shift: int = field(np.int64)  # from a history to a rank


def _by_phase(**numbers: tuple[int, int, int]) -> Array:
    """From each field's values for a placement, a stone's move and a removal."""
    table = Pruning.zeros(len(PHASES))
    for name, (placing, moving, removing) in numbers.items():
        table[name] = moving
        table[name][[PLACE, REMOVE]] = placing, removing
    return table


_NEVER = MAX_DEPTH + 1
FIRST_PRUNING = _by_phase(
    lmr_a_place=(22, 19, 40),
    lmr_percent=(70, 22, 50),
    root_percent=(50, 50, 50),
    lmp_base=(65, 65, 65),
    lmp_a_turn=(130, 130, 130),
    futile_depth=(4, 4, 0),
    futility_a_turn=(60, 185, 0),
    iir_depth=(_NEVER, _NEVER, _NEVER),
    history_shift=(2, 2, 2),
)
# The network tells a placement's worth only roughly, so a wide layout search finds its errors.
SECOND_PRUNING = _by_phase(
    lmr_a_place=(40, 31, 50),
    lmr_percent=(75, 24, 50),
    root_percent=(100, 75, 75),
    capture_relief=(0, 1, 0),
    lmp_base=(35, 65, 65),
    lmp_a_turn=(40, 120, 120),
    futile_depth=(4, 9, 0),
    futility_a_turn=(30, 150, 0),
    iir_depth=(_NEVER, 4, _NEVER),
    aspiration=(30, 160, 160),
    history_shift=(3, 2, 2),
)
PRUNINGS = {1: FIRST_PRUNING, 2: SECOND_PRUNING}
"""By generation. The classical evaluator has the first."""


@inline_kernel
def late_move_reduction(pruning: Pruning, turn: int, depth: int, place: int, behind: int) -> int:
    """The turns to take off the move at `place` in the order, or PRUNED."""
    hundredths = place * pruning.lmr_a_place + behind * pruning.lmr_percent // 100
    if turn == 0:
        hundredths = hundredths * pruning.root_percent // 100
    if depth <= 0 or hundredths >= pruning.lmp_base + pruning.lmp_a_turn * depth:
        return PRUNED
    return (hundredths + _ROUNDING) // 100
