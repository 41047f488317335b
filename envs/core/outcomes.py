"""How games end, as kernels store it and as users see it."""

from typing import NamedTuple

NOBODY = -1

# Why a game ended; the index into REASONS. Pickled positions hold these numbers.
PLAYING, FIVE, BOARD_FULL, NO_LEGAL_MOVE, TOO_FEW_STONES, QUIET_LIMIT = range(6)
DOUBLE_DALIAN, FORMATION, NO_FORMATION_POSSIBLE, ILLEGAL_ACTION, SURVIVED = range(6, 11)
REASONS = (
    "",
    "five",
    "board_full",
    "no_legal_move",
    "too_few_stones",
    "quiet_limit",
    "double_dalian",
    "formation",
    "no_formation_possible",
    "illegal_action",
    "survived",
)


class IllegalActionError(ValueError):
    """An action or a turn that the rules do not allow. The game is left as it was."""


class Outcome(NamedTuple):
    """How a game ended."""

    winner: int | None
    """The winning seat, or None for a draw."""
    reason: str
    """Such as "five" or "too_few_stones"."""


def outcome_of(winner: int, reason: int) -> Outcome:
    """From the codes that a position holds."""
    return Outcome(None if winner == NOBODY else winner, REASONS[reason])
