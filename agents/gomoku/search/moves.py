"""A node's moves: only the defences while a threat stands, else the candidates."""

from jiumoku.agents.gomoku.evaluation.frames import Frame, shape_at, threats_at
from jiumoku.agents.gomoku.evaluation.knowledge import Knowledge
from jiumoku.agents.gomoku.evaluation.patterns import FOUR, FOUR_THREE, UNSTOPPABLE
from jiumoku.agents.gomoku.evaluation.shapes import BROKEN_FOUR, CLOSED_THREE
from jiumoku.agents.gomoku.search.candidates import list_candidates
from jiumoku.agents.gomoku.search.ordering import rank_moves
from jiumoku.agents.gomoku.search.state import GomokuSearch
from jiumoku.agents.gomoku.search.threats import (
    WITHIN_FOUR,
    find_point,
    four_direction,
    list_points,
    may_run_out,
    sure_four_three,
)
from jiumoku.envs.compiled.kernels import inline_kernel, kernel, separate_kernel
from jiumoku.envs.compiled.structs import Array
from jiumoku.envs.core.board import NO_CELL
from jiumoku.envs.gomoku.position import step_along


@inline_kernel
def _list_on_lines(
    frame: Frame, owner: int, centre: int, shape: int, mover: int, cells: Array, count: int
) -> int:
    """Add the points where `owner` has a shape or better on their line through `centre`."""
    for direction in range(4):
        if shape_at(frame, owner, centre, direction) >= shape:
            for offset in WITHIN_FOUR:
                cell = centre + offset * step_along(direction)
                cells[count] = cell
                is_listed = (threats_at(frame, mover, cell) & FOUR) != 0
                count += (shape_at(frame, owner, cell, direction) >= shape) & (not is_listed)
    return count


@kernel
def _list_defences(search: GomokuSearch, ply: int, seat: int, threat: int, shape: int) -> int:
    """The mover's fours, and the points that the opponent needs for a win from `threat`."""
    frame, cells = search.evaluator.frames[ply], search.moves[ply]
    count = list_points(search.evaluator, frame, seat, FOUR, cells)
    cells[count] = threat
    count += not threats_at(frame, seat, threat) & FOUR
    count = _list_on_lines(frame, 1 - seat, threat, shape, seat, cells, count)
    if shape == CLOSED_THREE:  # a four-three also fails if the block of its four makes a four
        direction = four_direction(frame, 1 - seat, threat)
        for offset in WITHIN_FOUR:
            block = threat + offset * step_along(direction)
            if shape_at(frame, 1 - seat, block, direction) >= BROKEN_FOUR:
                count = _list_on_lines(frame, seat, block, CLOSED_THREE, seat, cells, count)
    return count


@separate_kernel
def list_moves(search: GomokuSearch, knowledge: Knowledge, ply: int, seat: int) -> tuple[int, bool]:
    """List and rank the moves of a side that need not block five. A move may come twice.

    Returns their count, and whether they are defences, which means that all others lose.
    """
    evaluator = search.evaluator
    frame = evaluator.frames[ply]
    must_defend = search.settings.forced_defences and not may_run_out(evaluator, knowledge)
    opposing = frame.present[1 - seat] if must_defend else 0
    threat, shape = NO_CELL, BROKEN_FOUR
    if opposing & UNSTOPPABLE:
        threat = find_point(evaluator, frame, 1 - seat, UNSTOPPABLE)
    elif opposing & FOUR_THREE and not knowledge.row[1 - seat]:
        threat, shape = sure_four_three(evaluator, frame, 1 - seat), CLOSED_THREE
    if threat == NO_CELL:
        count = list_candidates(evaluator, frame, search.candidates, search.moves[ply])
    else:
        count = _list_defences(search, ply, seat, threat, shape)
    rank_moves(search, knowledge, ply, seat, count)
    return count, threat != NO_CELL
