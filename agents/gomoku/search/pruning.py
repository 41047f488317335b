"""Where the full search saves effort: nodes it skips, moves it drops and moves it shortens."""

import numpy as np

from jiumoku.agents.gomoku.evaluation.patterns import FOUR, LINKED_FOUR
from jiumoku.agents.gomoku.search.settings import TURN, Settings
from jiumoku.envs.compiled.kernels import inline_kernel

_SIXTEENTHS_OF_LOG = np.round(16 * np.log(np.arange(1, 129))).astype(np.int64)


@inline_kernel
def is_far_above(settings: Settings, lead: int, depth: int, is_threatened: bool) -> bool:
    margin = settings.threat_margin if is_threatened else settings.futility_margin
    return lead >= margin + settings.futility_slope * depth // TURN


@inline_kernel
def is_far_below(settings: Settings, deficit: int, depth: int) -> bool:
    return deficit >= settings.razor_margin + settings.razor_slope * depth // TURN


@inline_kernel
def is_too_late(settings: Settings, depth: int, tried: int, gap: int) -> bool:
    """For a move that is ranked `gap` below the best."""
    too_many = 10 * (tried + 1) > settings.width + settings.width_slope * depth // TURN
    return too_many or gap > settings.gap + settings.gap_slope * depth // TURN


@inline_kernel
def reduction(
    settings: Settings, depth: int, tried: int, gap: int, deficit: int, threats: int
) -> int:
    """The depth that a later move loses at its first search."""
    lateness = _SIXTEENTHS_OF_LOG[(depth // TURN) & 127] * _SIXTEENTHS_OF_LOG[min(tried, 127)]
    hundredths = settings.side_reduction + (settings.late_reduction * lateness >> 8)
    hundredths += settings.gap_reduction * gap // 200
    hundredths += settings.deficit_reduction * max(-300, min(300, deficit)) // 200
    hundredths += settings.four_reduction * ((threats & (FOUR | LINKED_FOUR)) == FOUR)
    return int(max(hundredths, 0) * TURN // 100)


@inline_kernel
def reduced_depth(settings: Settings, left: int, reduction: int, is_principal: bool) -> int:
    """A reduction is milder on the principal line, and never turns a node into a leaf."""
    return max(left - max(reduction - settings.principal_relief * is_principal, 0), min(left, 1))


@inline_kernel
def depth_without_hint(settings: Settings, depth: int) -> int:
    """A deep node that the table has no move for is unlikely to matter."""
    return depth - settings.unknown_reduction * (depth >= 3 * TURN)


@inline_kernel
def move_cost(settings: Settings, is_threatened: bool, threats: int) -> int:
    """The depth that a move takes. An answer to an open three is all but forced, so takes less."""
    return settings.defence_cost if is_threatened and not threats & FOUR else TURN
