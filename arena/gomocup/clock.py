"""How long to think. All times are in seconds."""

import math
from dataclasses import dataclass
from typing import NamedTuple

DEFAULT_TURN = 5.0
LONGEST_TURN = 86_400.0

# Kept back from a turn, for the answer to pass through two pipes on a busy machine.
_RESERVE, _RESERVE_SHARE = 0.018, 0.01
_STAND_IN_NEEDS = 0.012
# "At once" is no limit that could be broken, so it may wait this long for the quickest search.
_AT_ONCE = 0.1
# A move gets this share of the match's remaining time, and may overrun to the larger share.
_MOVES_TO_PLAN_FOR, _LARGEST_SHARE = 18, 0.25
_COST_OF_A_MOVE = 0.004


class Allowance(NamedTuple):
    """Times from the manager's command."""

    search: float
    """The search stops."""
    first_answer: float
    """If the search has offered nothing yet, the stand-in moves."""
    last_answer: float
    """If the search is still not done, its first offer is played."""


@dataclass
class Clock:
    turn_limit: float | None = None
    match_limit: float | None = None
    """0 is no limit."""
    _reported_left: float | None = None
    _spent: float = 0
    """On turns, since the report, or without one since the game began."""
    _spent_on_start: float = 0

    def report_left(self, seconds: float) -> None:
        self._reported_left, self._spent, self._spent_on_start = seconds, 0, 0

    def spend(self, seconds: float) -> None:
        self._spent += seconds

    def spend_on_start(self, seconds: float) -> None:
        self._spent_on_start = seconds

    def most_to_spend(self) -> float:
        """What the match can spare for any one command."""
        left = self._left()
        return math.inf if left is None else left * _LARGEST_SHARE

    def new_game(self) -> None:
        self._spent_on_start = 0
        if self._spent:  # a report that came just before START is for this game
            self._reported_left, self._spent = None, 0

    def allowance(self, empty_points: int, has_other_limit: bool) -> Allowance:
        turn, left = self.turn_limit, self._left()
        if turn == 0:
            return Allowance(0, _AT_ONCE, _AT_ONCE)
        if turn is None:
            turn = LONGEST_TURN if has_other_limit or self.match_limit else DEFAULT_TURN
        limit = share = min(turn, LONGEST_TURN)
        if left is not None:
            limit = min(limit, self.most_to_spend())
            most_moves = (empty_points + 1) // 2
            spare = max(0, left - most_moves * _COST_OF_A_MOVE)
            share = spare / min(most_moves, _MOVES_TO_PLAN_FOR)
        reserve = min(_RESERVE + limit * _RESERVE_SHARE, limit / 2)
        search, last_answer = min(share, limit - reserve), limit - reserve / 2
        return Allowance(search, max(search, last_answer - _STAND_IN_NEEDS), last_answer)

    def _left(self) -> float | None:
        whole = self.match_limit if self._reported_left is None else self._reported_left
        if whole is None or self.match_limit == 0:
            return None
        return max(0, whole - self._spent - self._spent_on_start)
