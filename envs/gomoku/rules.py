"""Gomoku's turns and endings."""

from jiumoku.envs.board import (
    BOARD_FULL,
    EMPTY,
    FIVE,
    NO_LEGAL_MOVE,
    NOBODY,
    cell_at,
    count_legal,
    finish,
    has_cell,
)
from jiumoku.envs.compiled.kernels import inline_kernel, kernel
from jiumoku.envs.compiled.structs import Array
from jiumoku.envs.gomoku.position import (
    BLACK,
    FREESTYLE,
    RENJU,
    WHITE,
    Position,
    lay_out,
    place,
    run_length,
    window,
)
from jiumoku.envs.gomoku.renju import mask_forbidden


@inline_kernel
def overline_wins(rule: int, seat: int) -> bool:
    return rule == FREESTYLE or (rule == RENJU and seat == WHITE)


@inline_kernel
def has_fouls(rule: int, seat: int) -> bool:
    return rule == RENJU and seat == BLACK


@inline_kernel
def is_winning_run(length: int, overlines_win: bool) -> bool:
    return length == 5 or (length > 5 and overlines_win)


@inline_kernel
def makes_five(position: Position, seat: int, cell: int) -> bool:
    """Whether a stone of `seat` on the cell wins, placed already or not."""
    overlines_win = overline_wins(position.rule, seat)
    wins = False
    for direction in range(4):
        wins |= is_winning_run(run_length(window(position, seat, cell, direction)), overlines_win)
    return wins


@inline_kernel
def _begin_turn(position: Position) -> None:
    for row in range(position.rows):
        position.legal[row] = position.lines[row, EMPTY]
    if position.empty_count == 0:
        finish(position, NOBODY, BOARD_FULL)
    elif has_fouls(position.rule, position.to_play):
        mask_forbidden(position)
        if count_legal(position) == 0:
            finish(position, NOBODY, NO_LEGAL_MOVE)


@kernel
def play(position: Position, cell: int) -> None:
    """Make a legal move."""
    mover = position.to_play
    wins = makes_five(position, mover, cell)
    place(position, mover, cell)
    position.to_play = 1 - mover
    position.turns += 1
    if wins:
        finish(position, mover, FIVE)
    else:
        _begin_turn(position)


@kernel
def set_up(positions: Array, contents: Array) -> None:
    """Start `positions[0]`, blank but for its rule and side to play, from the given stones."""
    position = positions[0]
    lay_out(position, contents)
    # If both sides show a five, the one that moved last has won.
    last_mover = 1 - position.to_play
    for seat in (last_mover, 1 - last_mover):
        for row in range(position.rows):
            for column in range(position.columns):
                cell = cell_at(row, column)
                if has_cell(position.lines[:, seat], cell) and makes_five(position, seat, cell):
                    finish(position, seat, FIVE)
                    return
    _begin_turn(position)
