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
from jiumoku.envs.jiu.matching import NO_PLACEMENT, describe
from jiumoku.envs.jiu.movement import offer_movable_stones
from jiumoku.envs.jiu.notation import write_point
from jiumoku.envs.jiu.position import BY_CAPTURE, BY_TRADITION, REMOVE, SELECT

_COLOURS = ("White", "Black")
_MOST_POSITIONS = 20_000  # a board can hold more chains than could ever be listed
_MOST_NAMED = 8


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


def remarks(positions: Array, best_turn: list[int], builds: bool) -> tuple[list[str], list[Match]]:
    """Sentences, and shapes to draw. Under another victory, or within a turn, there are none.

    `builds` says whether the search took the stronger side for a builder.
    """
    root, passed = positions[0], copy_structs(positions)
    mover, counts = int(root["to_play"]), root["counts"].tolist()
    stronger = mover if counts[mover] >= counts[1 - mover] else 1 - mover
    placement, distance = _survey(passed, stronger)  # always, so that any analysis compiles it
    if root["victory"] != BY_TRADITION or root["phase"] != SELECT:
        return [], []
    weaker, size = 1 - stronger, (int(root["rows"]), int(root["columns"]))
    strong, weak, threshold = _COLOURS[stronger], _COLOURS[weaker], max(size)
    said, shapes = [], []

    def listed(names: list[str]) -> str:
        more = len(names) - _MOST_NAMED
        return ", ".join(names[:_MOST_NAMED]) + f" and {more} more" * (more > 0)

    if root["flies"][weaker]:
        said.append(f"{weak} is down to {threshold} stones or fewer, so no formation can win.")
    else:
        spare = counts[weaker] - threshold - 1
        said.append(
            f"{strong} can take {spare} more stone{'s' * (spare > 1)} "
            f"and leave {weak} above the threshold of {threshold}."
            if spare
            else f"{strong}'s next capture cuts {weak} to the threshold of {threshold}."
        )
        gates = sorted({move.end for move in _moves(passed) if move.after["owed"][0]})
        names = listed([write_point(gate, size) for gate in gates])
        said.append(f"{weak} has a gate at {names}." if gates else f"{weak} has no gate.")
        shapes += [Match("gate", weaker, (gate,), ()) for gate in gates]
        if placement == NO_PLACEMENT:
            said.append(f"{strong} is not within reach of any agreed formation.")
        else:
            shape = describe(placement, stronger, size[1])
            box = shape.points + shape.gaps
            name = (
                f"{shape.name} from {write_point(min(box), size)} to {write_point(max(box), size)}"
            )
            if distance:
                is_doing = "is building" if builds else "is nearest to"
                away = f"about {distance} move{'s' * (distance > 1)} away"
                said.append(f"{strong} {is_doing} the {name}, {away}.")
                shapes.append(shape._replace(name=f"unfinished_{shape.name}"))
            else:
                said.append(f"{strong}'s {name} stands.")

    other = 1 - mover
    takes = _after(positions, *best_turn)["counts"][0, other] < counts[other]
    losing, held = [], []
    for move in _moves(positions):
        if move.after["counts"][0, other] - move.after["owed"][0] < counts[other]:
            if _loses(move, other):
                losing.append(move[:2])
            elif builds and mover == stronger and not takes:
                held.append(move[:2])
    for moves, name, words in (
        (losing, "losing_capture", f"would lose, by cutting {_COLOURS[other]} while it has a gate"),
        (held, "capture_held_back", f"{strong} holds back"),
    ):
        if paths := sorted(set(moves)):
            names = listed([" to ".join(write_point(end, size) for end in path) for path in paths])
            said.append(f"Captures that {words}: {names}.")
            shapes += [Match(name, mover, tuple(sorted({*path})), ()) for path in paths]
    return said, shapes
