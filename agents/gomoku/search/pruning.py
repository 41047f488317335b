"""The full search's pruning and reductions, and their settings, tuned together by self-play."""

from dataclasses import astuple, dataclass, fields

import numpy as np

from jiumoku.agents.gomoku.evaluation.patterns import (
    FOUR,
    LINKED_FOUR,
    THREE,
)
from jiumoku.envs.compiled.kernels import inline_kernel
from jiumoku.envs.compiled.structs import Array

# The search counts depth in quarters of a turn, so that a move can cost less than one.
TURN = 4

# A leaf this far below the window would fail low even after answering a threat.
_PAST_HELP = 50
_SIXTEENTHS_OF_LOG = np.round(16 * np.log(np.arange(1, 129))).astype(np.int64)


@dataclass(frozen=True)
class Settings:
    """Margins and ranks are in the weights' unit. A slope is for each turn of depth left.

    The defaults are those of the classical engine and the first generation, and never change.
    """

    # How many fours in a row are followed from a leaf.
    leaf_fours: int = 12
    # The percentage of the nodes that may go on looking for a win by fours from the root.
    root_fours: int = 15
    # Whether a side under threat tries only the moves that could answer it.
    forced_defences: int = 1
    # Whether the table keeps a win or a loss for any depth and at leaves, and a node that it has
    # no move for first tries its fours.
    keeps_results: int = 0
    # Whether a score in the table takes the evaluation's place, where it is the better guess.
    trusts_table: int = 0
    # Whether a score above the window is drawn towards it, the more the shallower its search.
    softens_cuts: int = 0
    # In quarter turns, the depth that goes on blocking five, on making a four, on answering an open
    # three, on making one, and on any other move.
    block_cost: int = 0
    four_cost: int = TURN
    defence_cost: int = 2
    three_cost: int = TURN
    quiet_cost: int = TURN
    # For a leaf that has only just run out of depth: whether it must answer an open three before
    # it may stand, and how far below the window it may be and still try making one.
    answers_threes: int = 0
    three_margin: int = 0
    # The aspiration window: the root's first, round the last depth's score.
    aspiration: int = 41

    # Reverse futility pruning skips a node this far above the window, or further if under threat.
    futility_margin: int = 26
    futility_slope: int = 122
    threat_margin: int = 167
    # Razoring: a node this far below the window tries only fours.
    razor_margin: int = 167
    razor_slope: int = 286

    # Late move pruning: a node tries so many tenths of moves, ranked within a gap of the best.
    width: int = 28
    width_slope: int = 15
    gap: int = 758
    gap_slope: int = 204
    # In quarter turns, how much deeper the root counts itself for these.
    root_width: int = 17
    # The percentage of a node's distance below the window that counts as more gap.
    deficit_gap: int = 0
    # A node whose moves all lose gives up after so many, and two more for each turn of depth.
    loss_width: int = 10_000

    # Late move reductions, in hundredths of a turn: always; by the logarithms of the lateness and
    # the depth; for each 200 of gap; for each 200 below the window; for a lone four; and for
    # an open three.
    side_reduction: int = 61
    late_reduction: int = 41
    gap_reduction: int = 77
    deficit_reduction: int = 22
    four_reduction: int = 49
    three_reduction: int = 0
    # In quarter turns: how much less on the principal line, and the internal iterative reduction
    # of a node that the table has no move for.
    principal_relief: int = 3
    unknown_reduction: int = 2

    # A point's history rises with a cut-off, and falls by a percentage of that without one.
    history_bonus: int = 8
    history_slope: int = 23
    history_malus: int = 36
    history_limit: int = 572
    # Added to a rank: 128ths of the opponent's history; for the last cut-off at this ply; and for
    # the last cut-off in answer to the same move.
    shared_history: int = 43
    killer_bonus: int = 32
    counter_bonus: int = 163

    # Correction history: how fast the evaluation learns its error after each last move.
    correction_rate: int = 0

    def as_struct(self) -> Array:
        """Kernels read its fields by the same names."""
        return np.array(astuple(self), SETTINGS_DTYPE)


SECOND_GENERATION = Settings(
    keeps_results=1,
    trusts_table=1,
    softens_cuts=1,
    four_cost=2,
    three_cost=2,
    quiet_cost=8,
    answers_threes=1,
    three_margin=160,
    aspiration=34,
    futility_margin=0,
    futility_slope=100,
    threat_margin=250,
    razor_margin=150,
    razor_slope=320,
    width=29,
    width_slope=14,
    gap=580,
    gap_slope=140,
    root_width=32,
    deficit_gap=140,
    loss_width=5,
    side_reduction=105,
    late_reduction=37,
    gap_reduction=84,
    four_reduction=80,
    three_reduction=-110,
    principal_relief=5,
    unknown_reduction=4,
    shared_history=25,
    killer_bonus=40,
    counter_bonus=130,
    correction_rate=10,
)
SETTINGS_DTYPE = np.dtype([(field.name, np.int64) for field in fields(Settings)])


@inline_kernel
def reverse_futility_prunes(settings: Settings, lead: int, depth: int, is_threatened: bool) -> bool:
    """For a node whose static evaluation is `lead` above beta."""
    margin = settings.threat_margin if is_threatened else settings.futility_margin
    return lead >= margin + settings.futility_slope * depth // TURN


@inline_kernel
def razors(settings: Settings, deficit: int, depth: int) -> bool:
    """For a node whose static evaluation is `deficit` below alpha."""
    return deficit >= settings.razor_margin + settings.razor_slope * depth // TURN


@inline_kernel
def extends_leaf(
    settings: Settings, depth: int, lead: int, is_threatened: bool, threats: int
) -> bool:
    """Whether open threes earn one more move for a leaf that evaluates to `lead` above beta."""
    if settings.answers_threes and is_threatened and depth >= -1 and lead >= -_PAST_HELP:
        return True
    return depth == 0 and -settings.three_margin < lead < 0 and (threats & THREE) != 0


@inline_kernel
def softened(score: int, beta: int, depth: int) -> int:
    """For a search that failed high."""
    return (score * depth + beta * TURN) // (depth + TURN)


@inline_kernel
def prunes_late_move(settings: Settings, depth: int, tried: int, gap: int, deficit: int) -> bool:
    """For a move that is ranked `gap` below the best, at a node `deficit` below its window."""
    gap += (tried > 0) * max(-300, min(deficit, 600)) * settings.deficit_gap // 100
    too_many = 10 * (tried + 1) > settings.width + settings.width_slope * depth // TURN
    return too_many or gap > settings.gap + settings.gap_slope * depth // TURN


@inline_kernel
def late_move_reduction(
    settings: Settings, depth: int, tried: int, gap: int, deficit: int, threats: int
) -> int:
    """The depth that a later move loses at its first search."""
    lateness = _SIXTEENTHS_OF_LOG[(depth // TURN) & 127] * _SIXTEENTHS_OF_LOG[min(tried, 127)]
    hundredths = settings.side_reduction + (settings.late_reduction * lateness >> 8)
    hundredths += settings.gap_reduction * gap // 200
    hundredths += settings.deficit_reduction * max(-300, min(300, deficit)) // 200
    hundredths += settings.four_reduction * ((threats & (FOUR | LINKED_FOUR)) == FOUR)
    hundredths += settings.three_reduction * ((threats & (FOUR | THREE)) == THREE)
    return int(max(hundredths, 0) * TURN // 100)


@inline_kernel
def reduced_depth(settings: Settings, left: int, reduction: int, is_principal: bool) -> int:
    """A reduction is milder on the principal line, and never turns a node into a leaf."""
    return max(left - max(reduction - settings.principal_relief * is_principal, 0), min(left, 1))


@inline_kernel
def internal_iterative_reduction(settings: Settings, depth: int) -> int:
    """A deep node that the table has no move for is unlikely to matter."""
    return depth - settings.unknown_reduction * (depth >= 3 * TURN)


@inline_kernel
def move_cost(settings: Settings, is_threatened: bool, threats: int) -> int:
    """The depth that a move takes. An answer to an open three is all but forced, so takes less."""
    cost = settings.three_cost if threats & THREE else settings.quiet_cost
    cost = settings.defence_cost if is_threatened else cost
    return settings.four_cost if threats & FOUR else cost


@inline_kernel
def correction_step(settings: Settings, depth: int, error: int) -> int:
    """For a node whose search came out `error` above its corrected evaluation."""
    return max(-300, min(error, 300)) * min(depth + TURN, 6 * TURN) * settings.correction_rate >> 4
