"""What the search and the evaluator make of a position."""

from dataclasses import dataclass
from typing import NamedTuple

from jiumoku.agents.search.proofs import Proof
from jiumoku.envs.core.turns import Match


class Term(NamedTuple):
    """One part of the evaluation: how often each side has it, and what that adds for the mover."""

    name: str
    own: int
    opposing: int
    score: float


@dataclass(frozen=True)
class Analysis:
    """Every score is from the side to play."""

    line: list[list[int]]
    """The turns expected, each as its actions. The first is the best turn."""
    score: float
    """The search's score."""
    ends_in: int | None
    """Turns of both sides until a win, or their negative until a loss. Without a `proof` it is only
    what a selective search expects."""
    depth: int
    nodes: int
    terms: list[Term]
    """Their scores add up to the evaluation of the position as it stands."""
    heat: dict[int, float]
    """For the legal actions that are points, how promising each looks, from 0 to 1."""
    shapes: list[Match]
    proof: Proof | None = None
    """If there is one, `line`, `score` and `ends_in` are its, and not the search's."""
    own_scale: bool = False
    """The scores are a user's heuristic's, apart from those with an `ends_in`."""
    remarks: tuple[str, ...] = ()
    """Sentences on what an optional rule makes of the position."""
