"""What an analysis says of the traditional victory, in words and as points to mark.

Its gates and captures are found by playing the moves, so they are the rules' own.
"""

from collections import deque
from collections.abc import Iterator
from itertools import combinations
from typing import NamedTuple

import numpy as np

from jiumoku.agents.jiu.evaluation.geometry import placed
from jiumoku.agents.jiu.evaluation.tradition import LONGEST_PLAN, cheapest_placement, moves_to_build
from jiumoku.envs.compiled.kernels import kernel
from jiumoku.envs.compiled.structs import Array, copy_structs
from jiumoku.envs.core.outcomes import SURVIVED
from jiumoku.envs.core.turns import Match
from jiumoku.envs.core.verbs import try_action
from jiumoku.envs.jiu.game import Jiu
from jiumoku.envs.jiu.matching import NO_PLACEMENT, describe
from jiumoku.envs.jiu.movement import offer_movable_stones
from jiumoku.envs.jiu.notation import write_point
from jiumoku.envs.jiu.position import BY_CAPTURE, BY_TRADITION, REMOVE, SELECT

_MOST_POSITIONS = 20_000  # a board can hold more chains than could ever be listed
_MOST_NAMED = 8

Remark = tuple[str, list[Match]]
"""A sentence, and the shapes to draw for it."""


class Move(NamedTuple):
    start: int
    end: int
    after: Array  # before any removal


@kernel
def _survey(positions: Array, stronger: int) -> tuple[int, int]:
    """Its cheapest placement and the moves to it. The other side gets the turn, by plain rules."""
    position = positions[0]
    placement, moves = cheapest_placement(position, stronger, LONGEST_PLAN), 0
    if placement != NO_PLACEMENT:
        stones, gaps = placed(position, placement)
        moves = moves_to_build(position, stronger, stones, gaps, LONGEST_PLAN)
    position.to_play, position.victory, position.line_captures = 1 - stronger, BY_CAPTURE, 0
    offer_movable_stones(position)
    return placement, moves


def _points(positions: Array, bitboard: Array) -> list[int]:
    return np.flatnonzero(bitboard[:, None] >> np.arange(positions["columns"][0]) & 1).tolist()


def _stones(positions: Array, seat: int) -> list[int]:
    return _points(positions, positions["points"][0, seat])


def _after(positions: Array, *actions: int) -> Array:
    after = copy_structs(positions)
    for action in actions:
        try_action(after, action)
    return after


def _moves(root: Array) -> Iterator[Move]:
    """The shortest first."""
    seat, turn = int(root["to_play"][0]), root["turns"][0]
    own = set(_stones(root, seat))
    waiting = deque((stone, _after(root, stone)) for stone in _points(root, root["legal"][0]))
    for _ in range(_MOST_POSITIONS):
        if not waiting:
            return
        start, now = waiting.popleft()
        if now["turns"][0] != turn or now["phase"][0] == REMOVE:
            yield Move(start, min(set(_stones(now, seat)) - own, default=start), now)
        else:
            waiting += ((start, _after(now, action)) for action in _points(now, now["legal"][0]))


def _loses(move: Move, other: int) -> bool:
    """Whichever stones it removes."""
    removals = combinations(_stones(move.after, other), int(move.after["owed"][0]))
    return all(_after(move.after, *stones)["reason"][0] == SURVIVED for stones in removals)


def _name(positions: Array, point: int) -> str:
    return write_point(point, (int(positions["rows"][0]), int(positions["columns"][0])))


def _first_few(names: list[str]) -> str:
    more = len(names) - _MOST_NAMED
    return ", ".join(names[:_MOST_NAMED]) + f" and {more} more" * (more > 0)


def _colour(seat: int) -> str:
    return Jiu.colours[seat].capitalize()


def _on_threshold(positions: Array, weaker: int) -> Remark:
    strong, weak = _colour(1 - weaker), _colour(weaker)
    threshold = max(positions[["rows", "columns"]].item())
    spare = positions["counts"][0, weaker] - threshold - 1
    if spare < 0:
        return f"{weak} is down to {threshold} stones or fewer, so no formation can win.", []
    if spare == 0:
        return f"{strong}'s next capture cuts {weak} to the threshold of {threshold}.", []
    can_take = f"{strong} can take {spare} more stone{'s' * int(spare > 1)}"
    return f"{can_take} and leave {weak} above the threshold of {threshold}.", []


def _on_gates(passed: Array, weaker: int) -> Remark:
    gates = sorted({move.end for move in _moves(passed) if move.after["owed"][0]})
    names = _first_few([_name(passed, gate) for gate in gates])
    has = f"a gate at {names}" if gates else "no gate"
    return f"{_colour(weaker)} has {has}.", [Match("gate", weaker, (gate,), ()) for gate in gates]


def _on_formation(positions: Array, seat: int, placement: int, moves: int, builds: bool) -> Remark:
    if placement == NO_PLACEMENT:
        return f"{_colour(seat)} is not within reach of any agreed formation.", []
    shape = describe(placement, seat, int(positions["columns"][0]))
    box = shape.points + shape.gaps
    name = f"{shape.name} from {_name(positions, min(box))} to {_name(positions, max(box))}"
    if not moves:
        return f"{_colour(seat)}'s {name} stands.", []
    is_doing = "is building" if builds else "is nearest to"
    said = f"{_colour(seat)} {is_doing} the {name}, about {moves} move{'s' * (moves > 1)} away."
    return said, [shape._replace(name=f"unfinished_{shape.name}")]


def _on_captures(positions: Array, best_turn: list[int], builds: bool) -> Iterator[Remark]:
    mover = int(positions["to_play"][0])
    other, losing, held = 1 - mover, set(), set()
    stones = positions["counts"][0, other]
    holds_back = builds and _after(positions, *best_turn)["counts"][0, other] == stones
    for move in _moves(positions):
        if move.after["counts"][0, other] - move.after["owed"][0] < stones:
            if _loses(move, other):
                losing.add(move[:2])
            elif holds_back:
                held.add(move[:2])
    for paths, name, words in (
        (losing, "losing_capture", f"would lose, by cutting {_colour(other)} while it has a gate"),
        (held, "capture_held_back", f"{_colour(mover)} holds back"),
    ):
        if paths:
            names = [" to ".join(_name(positions, end) for end in path) for path in sorted(paths)]
            shapes = [Match(name, mover, tuple(sorted({*path})), ()) for path in sorted(paths)]
            yield f"Captures that {words}: {_first_few(names)}.", shapes


def remarks(positions: Array, best_turn: list[int], builds: bool) -> Iterator[Remark]:
    """Under another victory, or within a turn, there are none.

    `builds` says whether the search took the stronger side for a builder.
    """
    root, passed = positions[0], copy_structs(positions)
    if root["victory"] != BY_TRADITION or root["phase"] != SELECT:
        return
    mover, counts = int(root["to_play"]), root["counts"]
    stronger = mover if counts[mover] >= counts[1 - mover] else 1 - mover
    yield _on_threshold(positions, 1 - stronger)
    if not root["flies"][1 - stronger]:
        placement, moves = _survey(passed, stronger)
        yield _on_gates(passed, 1 - stronger)
        yield _on_formation(positions, stronger, placement, moves, builds)
    yield from _on_captures(positions, best_turn, builds and mover == stronger)


def remarked_boards() -> list[Jiu]:
    """For compiling: the empty board has no remarks."""
    return [Jiu.from_diagram("/".join(["OOOXXX"] * 5 + ["......"]), 0, victory="traditional")]
