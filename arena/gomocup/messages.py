"""What the engine and its worker say to each other, each as one line of JSON."""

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
