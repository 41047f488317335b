"""The Gomoku players that look no further than their own move."""

from jiumoku.agents.gomoku.evaluator import (
    Evaluation,
    Knowledge,
    Weights,
    knowledge_for,
    move_gain,
)
from jiumoku.agents.gomoku.patterns import scan
from jiumoku.agents.searching import workspace
from jiumoku.envs.board import EMPTY, NO_CELL, cell_at, has_cell, random_legal_cell
from jiumoku.envs.compiled.intrinsics import count_bits, trailing_zeros
from jiumoku.envs.compiled.kernels import inline_kernel, kernel
from jiumoku.envs.compiled.streams import Stream, draw_below, draw_chance
from jiumoku.envs.compiled.structs import Array
from jiumoku.envs.gomoku.position import REACH, STEPS, Position, window
from jiumoku.envs.gomoku.rules import makes_five
from jiumoku.envs.verbs import play_logged

_AHEAD = 0b1111 << (REACH + 1)
_NEXT_TO_RUN = _AHEAD | (1 << (REACH - 1))


@kernel
def _five_point(position: Position, seat: int, stream: Stream) -> int:
    """One of the mover's legal points on which `seat` would make five, or NO_CELL."""
    chosen, found = NO_CELL, 0
    for row in range(position.rows):
        stones = int(position.lines[row, seat])
        while stones:
            stone = cell_at(row, trailing_zeros(stones))
            stones &= stones - 1
            for direction in range(4):
                # The first stone of any four has the other three within four points of it.
                if count_bits(window(position, seat, stone, direction) & _AHEAD) < 3:
                    continue
                gaps = window(position, EMPTY, stone, direction) & _NEXT_TO_RUN
                while gaps:
                    cell = stone + (trailing_zeros(gaps) - REACH) * STEPS[direction]
                    gaps &= gaps - 1
                    if has_cell(position.legal, cell) and makes_five(position, seat, cell):
                        found += 1
                        chosen = cell if draw_below(stream, found) == 0 else chosen
    return chosen


@kernel
def play_tactical(positions: Array, streams: Array, games: Array, logs: Array) -> None:
    for game in games:
        position, stream = positions[game], streams[game]
        cell = _five_point(position, position.to_play, stream)
        if cell == NO_CELL:
            cell = _five_point(position, 1 - position.to_play, stream)
        if cell == NO_CELL:
            cell = random_legal_cell(position, stream)
        logs[0].length = 0
        play_logged(position, cell, logs[0])


@inline_kernel
def _distance_from_centre(position: Position, cell: int) -> int:
    row, column = divmod(cell, cell_at(1, 0))
    return abs(2 * row + 1 - position.rows) + abs(2 * column + 1 - position.columns)


@kernel
def best_point(position: Position, knowledge: Knowledge, patterns: Array, stream: Stream) -> int:
    """The legal point that gains the most: any of them, or the most central if none gains."""
    chosen, best, ties = NO_CELL, -(2**31), 0
    for row in range(position.rows):
        points = int(position.legal[row])
        while points:
            cell = cell_at(row, trailing_zeros(points))
            points &= points - 1
            gain = move_gain(knowledge, patterns, position.to_play, cell)
            if gain == 0 and best <= 0:
                gain = -_distance_from_centre(position, cell)
            if gain >= best:
                ties = ties + 1 if gain == best else 1
                best = gain
                chosen = cell if ties == 1 or draw_below(stream, ties) == 0 else chosen
    return chosen


@kernel
def _play_greedy(
    positions: Array,
    streams: Array,
    games: Array,
    logs: Array,
    epsilon: float,
    knowledge: Array,
    evaluations: Array,
) -> None:
    patterns = evaluations[0].patterns
    for game in games:
        position, stream = positions[game], streams[game]
        if draw_chance(stream, epsilon):
            cell = random_legal_cell(position, stream)
        else:
            scan(position, knowledge[0].shapes, patterns)
            cell = best_point(position, knowledge[0], patterns, stream)
        logs[0].length = 0
        play_logged(position, cell, logs[0])


def play_greedy(
    positions: Array, streams: Array, games: Array, logs: Array, epsilon: float
) -> None:
    knowledge = knowledge_for(Weights())
    _play_greedy(positions, streams, games, logs, epsilon, knowledge, workspace(Evaluation))
