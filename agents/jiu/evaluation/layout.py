"""The counts of one side's shapes in the layout, seen as the battle will find them.

The two centre points are *holes*: their stones come off, and the battle opens there.
"""

from typing import NamedTuple

from jiumoku.agents.jiu.evaluation.geometry import (
    around,
    between,
    beyond,
    boxes,
    boxes_with,
    corners_of,
    edge_of,
    entries,
    exists,
    next_to,
    only,
    shared_corners,
)
from jiumoku.agents.jiu.evaluation.points import Points, above, below, count, left_of, right_of
from jiumoku.agents.jiu.evaluation.sides import Side, see, side_of
from jiumoku.envs.compiled.kernels import inline_kernel, kernel
from jiumoku.envs.jiu.position import Position, centre_cells


class LayoutShapes(NamedTuple):
    side: int  # always 1, so that a situation can have a worth of its own
    # The paper's five.
    triangles: int
    squares: int
    mountains: int
    crosses: int
    rings: int

    triangle: int  # 1 or 0: the next stone can close a square
    second_gate: int  # 1 or 0: one stone cannot stop that
    forks: int  # points that would make two triangles
    singles: int  # boxes with one stone and three empty points
    pairs: int
    half_pairs: int
    plugs: int
    fed_plugs: int
    plugged_dalian: int
    open_dalian: int  # gates and plugs whose closing stone leaves three in a box
    links: int
    lines: int
    edge_stones: int
    edge_plugs: int

    # Within four points of a hole, and within two.
    middle_stones: int
    middle_pairs: int  # half pairs too
    middle_plugs: int  # triangles too
    inner_stones: int
    inner_links: int
    inner_pairs: int
    inner_half_pairs: int
    inner_triangles: int
    inner_plugs: int
    inner_squares: int
    inner_fed_plugs: int
    inner_lines: int
    inner_hidden_jumps: int  # that taking one enemy stone would open

    # At the holes.
    centre_neighbours: int
    centre_hinges: int  # stones next to both
    centre_singles: int
    centre_pairs: int
    centre_plugs: int  # boxes with a hole, two own stones and an enemy stone
    centre_gates: int
    centre_both_gates: int  # 1 or 0: a gate at each hole
    centre_ready_gate: int  # 1 or 0
    centre_steps: int  # holes that it can step into
    centre_walls: int  # holes that the enemy cannot
    centre_links: int  # stones next to its neighbours of the holes
    centre_baits: int  # those neighbours with an empty point behind them
    centre_hidden_jumps: int
    centre_jumps: int
    centre_half_jumps: int  # a stone two points from a hole, with nothing yet to jump
    centre_jump_gate: int  # 1 or 0: a jump into a hole closes a square


@inline_kernel
def centre_holes(position: Position) -> Points:
    first, second = centre_cells(position)
    return only(first) | only(second)


@inline_kernel
def see_layout(position: Position, seat: int) -> Side:
    """The holes are neither side's, nor free to be filled."""
    side, lasting = see(position, seat), ~centre_holes(position)
    return side_of(side.own & lasting, side.enemy & lasting, side.empty & lasting)


@inline_kernel
def _mountains_crosses_rings(side: Side) -> tuple[int, int, int]:
    own, triangles = side.own, side.triangles
    across, along = own & left_of(own) & right_of(own), own & above(own) & below(own)
    # A line of three with a stone on one side of its middle: both boxes on that side are triangles.
    peak_down = across & above(own) & triangles & right_of(triangles)
    peak_up = across & below(own & triangles & right_of(triangles))
    peak_right = along & left_of(own) & triangles & below(triangles)
    peak_left = along & right_of(own & triangles & below(triangles))
    mountains = count(peak_down) + count(peak_up) + count(peak_right) + count(peak_left)
    rings = side.empty & above(across) & below(across) & left_of(own) & right_of(own)
    return mountains, count(peak_up & peak_down), count(rings)


@kernel
def layout_shapes(position: Position, seat: int) -> LayoutShapes:
    side, holes = see_layout(position, seat), centre_holes(position)
    own, enemy, empty = side.own, side.enemy, side.empty
    edge = edge_of(own | enemy | empty | holes)
    inner = around(around(holes))
    middle = around(around(inner))
    middle_boxes, inner_boxes, at_holes = boxes(middle).four, boxes(inner).four, boxes(holes).one
    lines, hidden_jumps = own & between(own, own), beyond(own, enemy) & enemy
    mine, gaps, threes = boxes(own), boxes(empty), side.triangles | side.plugged
    gates = count(corners_of(side.triangles) & empty)
    upright, level = own & above(own), own & left_of(own)
    mountains, crosses, rings = _mountains_crosses_rings(side)
    centre_gates, centre_landings = mine.three & at_holes, beyond(own, enemy) & holes
    return LayoutShapes(
        side=1,
        triangles=count(side.triangles),
        squares=count(side.squares),
        mountains=mountains,
        crosses=crosses,
        rings=rings,
        triangle=min(gates, 1),
        second_gate=min(gates >> 1, 1),
        forks=count(shared_corners(side.pairs) & empty),
        singles=count(mine.one & gaps.three),
        pairs=count(side.pairs),
        half_pairs=count(side.half_pairs),
        plugs=count(side.plugged),
        fed_plugs=count(side.fed & ~holes),
        plugged_dalian=count(side.shuttled),
        open_dalian=count(entries(threes, corners_of(threes) & own) & ~own),
        links=count(upright) + count(level),
        lines=count(lines),
        edge_stones=count(own & edge),
        edge_plugs=count(side.plugged & boxes_with(edge)),
        middle_stones=count(own & middle),
        middle_pairs=count((side.pairs | side.half_pairs) & middle_boxes),
        middle_plugs=count(threes & middle_boxes),
        inner_stones=count(own & inner),
        inner_links=count(upright & inner & above(inner)) + count(level & inner & left_of(inner)),
        inner_pairs=count(side.pairs & inner_boxes),
        inner_half_pairs=count(side.half_pairs & inner_boxes),
        inner_triangles=count(side.triangles & inner_boxes),
        inner_plugs=count(side.plugged & inner_boxes),
        inner_squares=count(side.squares & inner_boxes),
        inner_fed_plugs=count(side.fed & inner & ~holes),
        inner_lines=count(lines & inner),
        inner_hidden_jumps=count(hidden_jumps & inner),
        centre_neighbours=count(own & next_to(holes)),
        centre_hinges=count(own & corners_of(boxes(holes).two)),
        centre_singles=count(mine.one & gaps.two & at_holes),
        centre_pairs=count(mine.two & gaps.one & at_holes),
        centre_plugs=count(mine.two & boxes_with(enemy) & at_holes),
        centre_gates=count(centre_gates),
        centre_both_gates=count(corners_of(centre_gates) & holes) >> 1,
        centre_ready_gate=exists(side.fed & holes),
        centre_steps=count(holes & next_to(own)),
        centre_walls=count(holes & ~next_to(enemy)),
        centre_links=count(own & next_to(own & next_to(holes))),
        centre_baits=count(own & between(empty, holes)),
        centre_hidden_jumps=count(hidden_jumps & around(holes)),
        centre_jumps=count(enemy & between(own, holes)),
        centre_half_jumps=count(empty & between(own, holes)),
        centre_jump_gate=exists(centre_landings & corners_of(centre_gates)),
    )
