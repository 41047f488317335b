"""The counts of one side's shapes once the battle has begun. `sides` defines the words."""

from typing import NamedTuple

from jiumoku.agents.jiu.perception.geometry import (
    between,
    beyond,
    boxes_with,
    corners_of,
    entries,
    exists,
    next_to,
    shared_corners,
)
from jiumoku.agents.jiu.perception.points import Points, above, below, count, left_of, right_of
from jiumoku.agents.jiu.perception.sides import anywhere, first_jumps, jump_on, line_gaps, see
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
    near_gates: int  # two steps from being closed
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
    line_gaps: int  # one stone short of a full line, under that rule

    dalian: int
    second_dalian: int
    safe_dalian: int
    plugged_dalian: int
    second_plugged_dalian: int
    half_dalian: int  # points where one more stone in a pair would make one
    open_dalian: int  # gates whose closing stone leaves a triangle
    full_dalian: int  # with a stone too many
    third_dalian: int
    # Boxes where a square's other half would be, if it were part of a dalian.
    backed_squares: int
    backed_triangles: int
    backed_plugs: int
    backed_pairs: int

    loose_plugs: int  # that can be jumped
    hidden_chain: int
    victims: int
    jump: int
    second_jump: int  # in one chain
    third_jump: int
    fourth_jump: int
    hidden_jumps: int  # that a removal would open

    flying_cross: int
    flying_nine: int


@inline_kernel
def _beside(chosen: Points) -> Points:
    """The boxes that touch one of these along at least half a side, and share no point with it."""
    tall = chosen | above(chosen) | below(chosen)
    wide = chosen | left_of(chosen) | right_of(chosen)
    across = left_of(left_of(tall)) | right_of(right_of(tall))
    return across | above(above(wide)) | below(below(wide))


@kernel
def battle_shapes(position: Position, seat: int) -> BattleShapes:
    side = see(position, seat)
    own, enemy, empty = side.own, side.enemy, side.empty
    board = own | enemy | empty
    inland = above(board) & below(board) & left_of(board) & right_of(board)
    free, guarded = own & next_to(empty), next_to(enemy)

    loose = side.squared & free
    safe_squares = count(side.squares & boxes_with(loose & ~guarded))
    gate_corners = corners_of(side.triangles)
    gates, ready, dalian = gate_corners & empty, side.fed & empty, side.shuttled & empty
    ready_gates, plugged_dalian = count(ready), count(side.shuttled & enemy)
    approaches = empty & next_to(own & ~gate_corners)

    backed = _beside(side.squares)

    first = first_jumps(own, enemy, empty)
    second = jump_on(first, enemy, empty)
    third = jump_on(second, enemy, empty)
    landings = anywhere(first) | anywhere(second) | anywhere(third)

    flying_cross = flying_nine = lines_short = 0
    if position.flies[seat]:
        triangles = count(side.triangles)
        if triangles >= _CROSS_TRIANGLES:
            flying_cross = min(count_placements(position, seat, _FLYING_CROSS), 1)
        if triangles >= _NINE_TRIANGLES:
            flying_nine = min(count_placements(position, seat, _FLYING_NINE), 1)
    if position.line_captures:
        lines_short = count(line_gaps(position, seat) & empty)

    return BattleShapes(
        side=1,
        stones=count(own),
        stones_short=max(0, flying_count(position) - position.counts[seat]),
        edge_stones=count(own & ~inland),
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
        near_gates=count(entries(side.triangles, approaches) & empty & ~ready),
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
        line_gaps=lines_short,
        dalian=exists(dalian),
        second_dalian=min(count(dalian) >> 1, 1),
        safe_dalian=exists(dalian & ~guarded),
        plugged_dalian=min(plugged_dalian, 1),
        second_plugged_dalian=min(plugged_dalian >> 1, 1),
        half_dalian=count(entries(side.pairs, side.squared) & empty),
        open_dalian=count(entries(side.triangles, gate_corners & own) & empty),
        full_dalian=exists(entries(side.squares, side.squared) & free),
        third_dalian=min(count(dalian) // 3, 1),
        backed_squares=min(count(side.squares & backed), 4),
        backed_triangles=count(side.triangles & backed),
        backed_plugs=count(side.plugged & backed),
        backed_pairs=count(side.pairs & backed),
        loose_plugs=count(side.victims & corners_of(side.plugged)),
        hidden_chain=exists(beyond(own | landings, enemy) & enemy & beyond(empty, enemy)),
        victims=count(side.victims),
        jump=exists(side.victims),
        second_jump=exists(anywhere(second)),
        third_jump=exists(anywhere(third)),
        fourth_jump=exists(anywhere(jump_on(third, enemy, empty))),
        hidden_jumps=count(beyond(own, enemy) & enemy),
        flying_cross=flying_cross,
        flying_nine=flying_nine,
    )
