"""The Gomoku players that look no further than their own move."""

import numpy as np

from jiumoku.agents.gomoku.evaluation.knowledge import Knowledge
from jiumoku.agents.gomoku.evaluation.scan import scan
from jiumoku.envs.compiled.intrinsics import trailing_zeros
from jiumoku.envs.compiled.kernels import inline_kernel, kernel
from jiumoku.envs.compiled.streams import Stream, draw_below, draw_chance
from jiumoku.envs.compiled.structs import Array, Struct, field
from jiumoku.envs.core.board import (
    CELLS,
    EMPTY,
    MAX_SIDE,
    NO_CELL,
    cell_at,
    has_cell,
    random_legal_cell,
)
from jiumoku.envs.core.verbs import play_logged
from jiumoku.envs.gomoku.position import REACH, Position, step_along, window
from jiumoku.envs.gomoku.rules import has_fouls, makes_five

_AROUND_RUN = 0b1111111 << (REACH - 2)
_NO_GAIN = -(2**20)


class Scan(Struct):
    """By seat each point's pattern; the points that have any, and what each gains."""

    patterns: Array = field(np.uint16, 2, CELLS)
    points: Array = field(np.uint16, CELLS)
    gains: Array = field(np.int32, CELLS)


@inline_kernel
def _ahead(own: Array, row: int, direction: int, points: int) -> int:
    """The columns of a row that have an own stone so many points further along a line."""
    down, across = (1, direction - 2) if direction else (0, 1)
    return int((own[row + down * points] << 4) >> (4 + across * points))


@inline_kernel
def _run_starts(own: Array, row: int, direction: int) -> int:
    """The stones of a row that begin XXX or XX.XX, one of which is part of any four."""
    pairs = _ahead(own, row, direction, 0) & _ahead(own, row, direction, 1)
    far_pairs = _ahead(own, row, direction, 3) & _ahead(own, row, direction, 4)
    return pairs & (_ahead(own, row, direction, 2) | far_pairs)


@kernel
def _five_point(position: Position, seat: int, stream: Stream) -> int:
    """One of the mover's legal points on which `seat` would make five, or NO_CELL."""
    chosen, found = NO_CELL, 0
    for direction in range(4):
        for row in range(position.rows - 2 if direction else position.rows):
            starts = _run_starts(position.points[seat], row, direction)
            while starts:
                start = cell_at(row, trailing_zeros(starts))
                starts &= starts - 1
                gaps = window(position, EMPTY, start, direction) & _AROUND_RUN
                while gaps:
                    cell = start + (trailing_zeros(gaps) - REACH) * step_along(direction)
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


@kernel
def central_point(position: Position, points: Array, stream: Stream) -> int:
    """Any of the legal points that are nearest the centre. `points` is scratch space."""
    count, nearest = 0, 4 * MAX_SIDE
    for turn in range(position.rows):
        # From the middle, so that most rows are skipped.
        row = (turn + position.rows // 2) % position.rows
        down = abs(2 * row + 1 - position.rows)
        for column in range(position.columns if down <= nearest else 0):
            distance = down + abs(2 * column + 1 - position.columns)
            if distance <= nearest and has_cell(position.legal, cell_at(row, column)):
                count, nearest = count if distance == nearest else 0, distance
                points[count] = cell_at(row, column)
                count += 1
    return int(points[draw_below(stream, count)])


@inline_kernel
def _list_gains(position: Position, knowledge: Knowledge, found: Scan) -> int:
    """List and count the points where either side makes a two, with what each makes and denies."""
    points, gains, patterns = found.points, found.gains, found.patterns
    seat, count = position.to_play & 1, scan(position, knowledge.strong_shapes, patterns, points)
    attack = knowledge.attack[knowledge.row[seat]]
    defence = knowledge.defence[knowledge.row[seat ^ 1]]
    for index in range(count):
        cell = points[index]
        gains[index] = attack[patterns[seat, cell]] + defence[patterns[seat ^ 1, cell]]
    if has_fouls(position.rule, seat):
        for index in range(count):
            gains[index] = gains[index] if has_cell(position.legal, points[index]) else _NO_GAIN
    return count


@kernel
def _best_point(position: Position, knowledge: Knowledge, found: Scan, stream: Stream) -> int:
    """Any legal point that gains the most, or a central one if none makes a two."""
    points, gains, count = found.points, found.gains, _list_gains(position, knowledge, found)
    best, ties = _NO_GAIN, 0
    for index in range(count):
        best = max(best, gains[index])
    if best == _NO_GAIN:
        return central_point(position, points, stream)
    for index in range(count):
        points[np.uint16(ties)] = points[index]
        ties += gains[index] == best
    return int(points[draw_below(stream, ties)])


@kernel
def play_greedy(
    positions: Array,
    streams: Array,
    games: Array,
    logs: Array,
    epsilon: float,
    knowledge: Array,
    scans: Array,
) -> None:
    for game in games:
        position, stream = positions[game], streams[game]
        if draw_chance(stream, epsilon):
            cell = random_legal_cell(position, stream)
        else:
            cell = _best_point(position, knowledge[0], scans[0], stream)
        logs[0].length = 0
        play_logged(position, cell, logs[0])


@kernel
def _glimpsed_point(
    position: Position, knowledge: Knowledge, found: Scan, stream: Stream, sight: float
) -> int:
    """The best of the points that it notices, by gains misjudged by up to a third; else any."""
    chosen, best = NO_CELL, _NO_GAIN
    for index in range(_list_gains(position, knowledge, found)):
        if found.gains[index] != _NO_GAIN and draw_chance(stream, sight):
            seeming = found.gains[index] * (256 + draw_below(stream, 256))
            if seeming > best:
                chosen, best = found.points[index], seeming
    return random_legal_cell(position, stream) if chosen == NO_CELL else chosen


@kernel
def play_glimpse(
    positions: Array,
    streams: Array,
    games: Array,
    logs: Array,
    sight: float,
    knowledge: Array,
    scans: Array,
) -> None:
    """As greedy, but it notices each point only with the probability `sight`."""
    for game in games:
        position = positions[game]
        cell = _glimpsed_point(position, knowledge[0], scans[0], streams[game], sight)
        logs[0].length = 0
        play_logged(position, cell, logs[0])
