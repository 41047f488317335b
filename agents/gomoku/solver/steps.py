"""Writing down a proved position: its move, its length and its zones."""

from jiumoku.agents.gomoku.evaluation.knowledge import Knowledge
from jiumoku.agents.gomoku.evaluation.patterns import FIVE
from jiumoku.agents.gomoku.search.threats import find_point, is_foul
from jiumoku.agents.gomoku.solver.state import MOST_STEPS, UNPROVED, Node, Prover, Step
from jiumoku.agents.gomoku.solver.zones import (
    EVERYWHERE,
    add_foul_changes,
    add_point,
    add_races,
    add_zones,
    black_has_room,
    fill_zone,
    list_zone,
    start_after_pass,
)
from jiumoku.envs.compiled.kernels import kernel, separate_kernel
from jiumoku.envs.gomoku.renju import FALSE_THREES, judge
from jiumoku.envs.gomoku.rules import has_fouls

_OBVIOUS_TURNS = 3  # an open four, which needs no hint


@kernel
def _add_move(prover: Prover, step: Step, cell: int, following: int) -> None:
    add_point(step, cell)
    turns = length = 0
    if following != UNPROVED:
        after = prover.steps[following]
        add_zones(step, after)
        turns, length = after.turns, after.length
    step.turns = max(step.turns, turns + 1)
    if length >= step.length:
        step.cell, step.length, step.following = cell, length + 1, following


@kernel
def _add_fouls(prover: Prover, knowledge: Knowledge, node: Node, step: Step) -> None:
    """Black's defences that were left out for being forbidden."""
    evaluator, cells = prover.evaluator, prover.cells
    frame, position = evaluator.frames[node.frame], evaluator.position
    if node.threat == UNPROVED:
        cells[0], count = find_point(evaluator, frame, prover.attacker, FIVE), 1
    else:
        count = list_zone(prover.steps[node.threat], position, cells)
    for index in range(count):
        if is_foul(evaluator, knowledge, frame, node.seat, cells[index]):
            add_foul_changes(step, position, node.seat, cells[index])


@kernel
def _write_defence(prover: Prover, knowledge: Knowledge, node: Node, step: Step) -> None:
    position = prover.evaluator.position
    if node.threat == UNPROVED:
        add_races(step, position, node.seat)
    else:
        start_after_pass(step, prover.steps[node.threat])
        step.turns = prover.steps[node.threat].turns + 1  # for the moves outside its zone
    for index in range(node.count):
        _add_move(prover, step, node.edges[index].cell, node.edges[index].step)
    if has_fouls(position.rule, node.seat):
        _add_fouls(prover, knowledge, node, step)
        if node.threat == UNPROVED and not black_has_room(position):
            fill_zone(step, 0, EVERYWHERE)
            fill_zone(step, 1, EVERYWHERE)


@separate_kernel
def write_step(prover: Prover, knowledge: Knowledge, ply: int) -> int:
    """For a node whose chosen edge makes five or is proved, or whose defences all are."""
    node, position = prover.path[ply], prover.evaluator.position
    edge = node.edges[node.chosen]
    makes_five = not node.needs_all and edge.step == UNPROVED
    index = edge.cell if makes_five else prover.step_count
    step = prover.steps[index]  # the first steps are the fives, one for each cell
    prover.step_count += not makes_five
    prover.stopped |= prover.step_count >= MOST_STEPS - len(prover.path)  # room to wind up
    step.turns = step.length = 0
    fill_zone(step, 0, 0)
    fill_zone(step, 1, 0)
    if node.needs_all:
        _write_defence(prover, knowledge, node, step)
        return index
    _add_move(prover, step, edge.cell, edge.step)
    # White's stones never make a three or a four, but they can make a false three real.
    if has_fouls(position.rule, node.seat) and judge(position, edge.cell) == FALSE_THREES:
        add_foul_changes(step, position, 1 - node.seat, edge.cell)
    if step.turns > _OBVIOUS_TURNS:
        prover.replies[node.last] = prover.killers[ply] = edge.cell
    return index
