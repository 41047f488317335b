"""What a point's four shapes amount to together: its terms, and its threats."""

import functools
import itertools
from typing import NamedTuple

import numpy as np

from jiumoku.agents.gomoku.evaluation.shapes import PATTERNS, SHAPE_BITS, SHAPE_MASK, SHAPES
from jiumoku.agents.gomoku.weights import POINT_TERMS
from jiumoku.envs.compiled.structs import Array

# A point's threats, as flags. A stone on a LIVE point would make a two or better. A LINKED_FOUR
# makes a closed three or better on another line. UNSTOPPABLE is an open four or a double four.
LIVE, THREE, DOUBLE_THREE, FOUR, LINKED_FOUR, FOUR_THREE, UNSTOPPABLE, FIVE = (
    1 << bit for bit in range(8)
)
# It may be forbidden to Black: only the rules can tell whether two threes are real.
SUSPECT = 1 << 8

_FAMILIES = {
    "four": ("broken_four", "closed_four", "open_four"),
    "three": ("broken_three", "open_three"),
    "closed_three": ("closed_three",),
    "two": ("narrow_two", "open_two", "wide_two"),
    "closed_two": ("closed_two",),
}
_PAIR_NAMES = {
    "four+four": "double_four",
    "four+three": "four_three",
    "three+three": "double_three",
}


class Kinds(NamedTuple):
    """Patterns that differ only in the order of their shapes are of one kind."""

    of_pattern: Array
    terms: Array
    """How often each kind has each of the POINT_TERMS."""
    threats: Array


@functools.cache
def _count_shapes() -> tuple[Array, dict[str, Array]]:
    """The kind of each pattern, and how often each kind has each shape."""
    shifts = SHAPE_BITS * np.arange(4)
    in_order = np.sort((np.arange(PATTERNS)[:, None] >> shifts) & SHAPE_MASK) @ (1 << shifts)
    kinds, of_pattern = np.unique(in_order, return_inverse=True)
    shapes = (kinds[:, None] >> shifts) & SHAPE_MASK
    return of_pattern, {name: (shapes == code).sum(axis=1) for code, name in enumerate(SHAPES)}


@functools.cache
def pattern_kinds(has_fouls: bool) -> Kinds:
    """For a side that has no fouls, or for Black in renju."""
    of_pattern, shapes = _count_shapes()
    lines = {
        family: np.sum([shapes[name] for name in names], axis=0)
        for family, names in _FAMILIES.items()
    }
    terms = dict(shapes)
    for one, other in itertools.combinations_with_replacement(lines, 2):
        name, both = f"{one}+{other}", lines[one] * lines[other]
        terms[_PAIR_NAMES.get(name, name)] = (both - lines[one]) // 2 if one == other else both
    terms["double_four"] += shapes["split_fours"]

    five, four = shapes["five"] > 0, lines["four"] + shapes["split_fours"] > 0
    foul = (
        ~five & has_fouls & (shapes["overline"] + terms["double_four"] + terms["double_three"] > 0)
    )
    terms = {name: count * ~foul for name, count in terms.items()} | {"foul": foul}
    threats = {
        LIVE: five | four | (sum(lines.values()) > 0),
        THREE: ~foul & (lines["three"] > 0),
        DOUBLE_THREE: terms["double_three"] > 0,
        FOUR: four,  # a foul too, since the opponent's next stone may make it legal
        LINKED_FOUR: terms["four+closed_three"] + terms["four_three"] > 0,
        FOUR_THREE: terms["four_three"] > 0,
        UNSTOPPABLE: terms["open_four"] + terms["double_four"] > 0,
        FIVE: five,
        SUSPECT: foul,
    }
    flags = np.sum([flag * holds for flag, holds in threats.items()], axis=0)
    return Kinds(of_pattern, np.column_stack([terms[name] for name in POINT_TERMS]), flags)
