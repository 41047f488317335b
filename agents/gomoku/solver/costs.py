"""Guesses at the size of a proof. They steer the search, and no value can make a proof wrong.

They were tuned for the fewest nodes on wins from the engine's own games.
"""

from jiumoku.agents.gomoku.evaluation.frames import Frame, pattern_at
from jiumoku.agents.gomoku.evaluation.knowledge import Knowledge
from jiumoku.agents.gomoku.evaluation.patterns import FOUR, THREE
from jiumoku.agents.gomoku.solver.state import FOURS
from jiumoku.envs.compiled.kernels import inline_kernel

# The search stays with a move, or with a seat, until it costs so many times the next best.
PATIENCE, PATIENCE_WITH_A_SEAT = 1.11, 1.5
# A move's promise is what it makes, and this share of what it denies the other side.
ATTACKER_DENIAL, DEFENDER_DENIAL = 0.43, 0.8
# Taken off the promise of an attack that shares no line with the last one.
STRAY_FOUR, STRAY_MOVE = 0.79, 0.28
# For a move that has won in a neighbouring position.
PROVEN_SCALE, PROVEN_COST = 0.12, 0.61
FORCED_TOLL, ATTACK_TOLL = 0.08, 0.3

_FOUR_COST, _THREE_COST, _BLOCK_COST, _QUIET_COST = 26.0, 66.0, 10.0, 930.0
_ONLY_FOURS_FACTOR, _FEW_THREATS_FACTOR, _PROMISE_FACTOR = 4.0, 1.3, 3.0
_DEFENCE_COST, _COST_OF_PROMISE, _COUNTER_FOUR_FACTOR = 0.33, 0.25, 0.57
_FOURS_PASS, _THREATS_PASS = (1.04, 16.0), (1.11, 74.0)  # scale and toll
_UNIT_OF_PROMISE = 1000


@inline_kernel
def promise(knowledge: Knowledge, frame: Frame, seat: int, cell: int, denial: float) -> float:
    """About 0.7 for an open two, 1.3 for a three or a four, and 2.2 for both."""
    made = knowledge.attack[knowledge.row[seat], pattern_at(frame, seat, cell)]
    denied = knowledge.defence[knowledge.row[1 - seat], pattern_at(frame, 1 - seat, cell)]
    return max(float(made + denial * denied) / _UNIT_OF_PROMISE, 0.0)


@inline_kernel
def attack_scale(shortfall: float) -> float:
    """For a move whose promise is so far below the best. Scales multiply along a line."""
    return 1.09 + shortfall * (0.94 + shortfall * 1.08)


@inline_kernel
def attack_cost(threats: int, is_block: bool, promised: float, forcing: int, order: int) -> float:
    """After a move that makes these threats, in a position with so many forcing moves."""
    cost = _BLOCK_COST if is_block else _QUIET_COST
    if threats & (FOUR | THREE):
        cost = _FOUR_COST if threats & FOUR else _THREE_COST
    cost *= 1 + _FEW_THREATS_FACTOR / ((forcing + 1) * (forcing + 1))
    cost /= 1 + _PROMISE_FACTOR * promised * promised
    return cost * _ONLY_FOURS_FACTOR if order == FOURS else cost


@inline_kernel
def defence_cost(threats: int, promised: float) -> float:
    cost = _DEFENCE_COST + _COST_OF_PROMISE * promised
    return cost * _COUNTER_FOUR_FACTOR if threats & FOUR else cost


@inline_kernel
def pass_price(order: int, faces_open_three: bool) -> tuple[float, float]:
    """The scale and toll of a pass, after which the attack must be of this order."""
    scale, toll = _FOURS_PASS if order == FOURS else _THREATS_PASS
    return scale, 0.0 if order == FOURS and faces_open_three else toll
