"""The counts of one side's shapes once the battle has begun. `sides` defines the words."""

from typing import NamedTuple

from jiumoku.agents.jiu.evaluation.geometry import (
    between,
    beyond,
    boxes_with,
    corners_of,
    edge_of,
    entries,
    exists,
    next_to,
    shared_corners,
)
from jiumoku.agents.jiu.evaluation.points import Points, above, below, count, left_of, right_of
from jiumoku.agents.jiu.evaluation.sides import anywhere, first_jumps, jump_on, line_gaps, see
from jiumoku.envs.compiled.kernels import inline_kernel, kernel
from jiumoku.envs.jiu.matching import count_placements
from jiumoku.envs.jiu.movement import flying_count
from jiumoku.envs.jiu.position import Position
from jiumoku.envs.jiu.shapes import shape_set

_FLYING_CROSS, _FLYING_NINE = shape_set(["flying_cross"]), shape_set(["flying_nine"])
# The triangles in each. With fewer, the slower general matcher need not be asked.
_CROSS_TRIANGLES, _NINE_TRIANGLES = 3, 7


class BattleShapes(NamedTuple):
    """A name in the singular is 1 or 0."""

    side: int  # always 1, so that a situation can have a worth of its own
    stones: int
    stones_short: int  # of the number at which it began to fly
    edge_stones: int
    lone_stones: int
    free_stones: int  # that can step
    links: int  # pairs of neighbours
    lines: int  # of three
    pairs: int
    half_pairs: int
    growing_pairs: int  # points where a step makes a gate of one

    square: int
    squares: int
    loose_square: int  # a stone can step out, to close it again a turn later
    safe_square: int  # and no enemy stone is near to take its place
    second_safe_square: int
    gate: int
    gates: int
    ready_gate: int
    second_ready_gate: int
    ready_gates: int
    safe_gate: int  # ready, and no step can block it
    double_gate: int
    jump_gate: int  # that a jump closes
    weak_gates: int  # with a stone that can be jumped
    plugs: int
    fed_plugs: int
    double_plugs: int
    loose_plugs: int  # that can be jumped
    line_gaps: int  # one stone short of a full line, under that rule

    dalian: int
    second_dalian: int
    safe_dalian: int
    plugged_dalian: int
    second_plugged_dalian: int
    full_dalian: int  # with a stone too many
    # Boxes where a square's other half would be, if it were part of a dalian.
    backed_squares: int
    backed_triangles: int
    backed_plugs: int
    backed_pairs: int

    hidden_chain: int  # of two jumps or more, that taking one enemy stone would open
    victims: int
    jump: int
    second_jump: int  # in one chain
    third_jump: int
    fourth_jump: int

    # The paper's two flying shapes, while it flies.
    cross: int
    nine: int


@inline_kernel
def _beside(chosen: Points) -> Points:
    """The boxes that touch one of these along at least half a side, and share no point with it."""
    tall = chosen | above(chosen) | below(chosen)
    wide = chosen | left_of(chosen) | right_of(chosen)
    across = left_of(left_of(tall)) | right_of(right_of(tall))
    return across | above(above(wide)) | below(below(wide))


@kernel
def _flying_shapes(position: Position, seat: int) -> tuple[int, int]:
    triangles = count(see(position, seat).triangles)
    cross = triangles >= _CROSS_TRIANGLES and count_placements(position, seat, _FLYING_CROSS) > 0
    nine = triangles >= _NINE_TRIANGLES and count_placements(position, seat, _FLYING_NINE) > 0
    return int(cross), int(nine)


@kernel
def battle_shapes(position: Position, seat: int) -> BattleShapes:
    # Before the vectors are loaded, since a call would put them all back in memory.
    cross, nine = _flying_shapes(position, seat) if position.flies[seat] else (0, 0)
    lines_short = count(line_gaps(position, seat)) if position.line_captures else 0

    side = see(position, seat)
    own, enemy, empty = side.own, side.enemy, side.empty
    free, guarded = own & next_to(empty), next_to(enemy)

    loose = side.squared & free
    safe_squares = count(side.squares & boxes_with(loose & ~guarded))
    gate_corners = corners_of(side.triangles)
    gates, ready, dalian = gate_corners & empty, side.fed & empty, side.shuttled & empty
    ready_gates, plugged_dalian = count(ready), count(side.shuttled & enemy)

    backed = _beside(side.squares)

    first = first_jumps(own, enemy, empty)
    second = jump_on(first, enemy, empty)
    third = jump_on(second, enemy, empty)
    landings = anywhere(first) | anywhere(second) | anywhere(third)

    return BattleShapes(
        side=1,
        stones=count(own),
        stones_short=max(0, flying_count(position) - position.counts[seat]),
        edge_stones=count(own & edge_of(own | enemy | empty)),
        lone_stones=count(own & ~next_to(own)),
        free_stones=count(free),
        links=count(own & above(own)) + count(own & left_of(own)),
        lines=count(own & between(own, own)),
        pairs=count(side.pairs),
        half_pairs=count(side.half_pairs),
        growing_pairs=count(entries(side.pairs, own) & empty),
        square=exists(side.squares),
        squares=count(side.squares),
        loose_square=exists(loose),
        safe_square=min(safe_squares, 1),
        second_safe_square=min(safe_squares >> 1, 1),
        gate=exists(gates),
        gates=count(gates),
        ready_gate=min(ready_gates, 1),
        second_ready_gate=min(ready_gates >> 1, 1),
        ready_gates=ready_gates,
        safe_gate=exists(ready & ~guarded),
        double_gate=exists(ready & shared_corners(side.triangles)),
        jump_gate=exists(gates & landings),
        weak_gates=count(gate_corners & own & between(enemy, empty)),
        plugs=count(side.plugged),
        fed_plugs=count(side.fed & enemy),
        double_plugs=count(shared_corners(side.plugged) & enemy),
        loose_plugs=count(side.victims & corners_of(side.plugged)),
        line_gaps=lines_short,
        dalian=exists(dalian),
        second_dalian=min(count(dalian) >> 1, 1),
        safe_dalian=exists(dalian & ~guarded),
        plugged_dalian=min(plugged_dalian, 1),
        second_plugged_dalian=min(plugged_dalian >> 1, 1),
        full_dalian=exists(entries(side.squares, side.squared) & free),
        backed_squares=min(count(side.squares & backed), 4),
        backed_triangles=count(side.triangles & backed),
        backed_plugs=count(side.plugged & backed),
        backed_pairs=count(side.pairs & backed),
        hidden_chain=exists(beyond(own | landings, enemy) & enemy & beyond(empty, enemy)),
        victims=count(side.victims),
        jump=exists(side.victims),
        second_jump=exists(anywhere(second)),
        third_jump=exists(anywhere(third)),
        fourth_jump=exists(anywhere(jump_on(third, enemy, empty))),
        cross=cross,
        nine=nine,
    )
