"""What the engine and its worker say to each other, each as one line of JSON."""

import re
from typing import NamedTuple

# The worker says COMPILING if it must, then READY. It answers each request with MOVE or REFUSAL,
# and may send an OFFER before that. FAILURE is its last word.
COMPILING, READY, OFFER, MOVE = "compiling", "ready", "offer", "move"
REFUSAL, FAILURE = "refusal", "failure"


class Request(NamedTuple):
    game_number: int
    """The search's table is kept while this stays the same."""
    rows: list[str]
    to_play: int
    rule: str
    deadline: float
    """By `time.perf_counter`, which all processes share."""
    nodes: int | None
    depth: int | None


class Reply(NamedTuple):
    kind: str
    text: str = ""
    action: int | None = None

    @property
    def score(self) -> int | None:
        """For the side to move. The text of an OFFER or a MOVE gives it."""
        found = re.search(r"\bscore (-?\d+)", self.text)
        return int(found[1]) if found else None
