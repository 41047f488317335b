"""What the search leaves out, and what it looks at less deeply. Matches chose the numbers."""

import numpy as np

from jiumoku.envs.compiled.kernels import inline_kernel
from jiumoku.envs.jiu.position import PLACE, Position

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

# Reverse futility pruning: this near the depth, an evaluation far above the window is trusted.
FUTILE_DEPTH = 4
_LAYOUT_MARGIN, _BATTLE_MARGIN = 60, 185

# Late move reductions are in hundredths of a turn. By phase: place, select, move, chain, remove.
_LMR_A_PLACE = np.array([22, 19, 19, 19, 40])  # for each move before it
_LMR_PERCENT = np.array([70, 22, 22, 22, 50])  # of how far its rank is behind the best
# Late move pruning begins at this reduction, plus so much for each turn of depth.
_LMP_BASE, _LMP_A_TURN = 65, 130
_ROUNDING = 25


@inline_kernel
def reverse_futility_margin(position: Position, depth: int) -> int:
    return depth * (_LAYOUT_MARGIN if position.phase == PLACE else _BATTLE_MARGIN)


@inline_kernel
def late_move_reduction(position: Position, turn: int, depth: int, place: int, behind: int) -> int:
    """The turns to take off the move at `place` in the order, or PRUNED."""
    phase = position.phase
    hundredths = place * _LMR_A_PLACE[phase] + behind * _LMR_PERCENT[phase] // 100
    if turn == 0:
        hundredths //= 2
    if depth <= 0 or hundredths >= _LMP_BASE + _LMP_A_TURN * depth:
        return PRUNED
    return int(hundredths + _ROUNDING) // 100
