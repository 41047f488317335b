"""Jiu's turns, action by action, and its endings. Rule numbers are those of docs/jiu.md."""

from jiumoku.envs.compiled.kernels import inline_kernel, kernel, separate_kernel
from jiumoku.envs.compiled.structs import Array
from jiumoku.envs.core.board import (
    EMPTY,
    NO_CELL,
    clear,
    count_legal,
    finish,
    flip_cell,
    flip_cell_if,
    holds,
    lay_out,
    lift,
    offer_all,
    place,
)
from jiumoku.envs.core.outcomes import (
    DOUBLE_DALIAN,
    FORMATION,
    NO_FORMATION_POSSIBLE,
    NO_LEGAL_MOVE,
    NOBODY,
    PLAYING,
    QUIET_LIMIT,
    TOO_FEW_STONES,
)
from jiumoku.envs.jiu.matching import NO_PLACEMENT, standing_formation
from jiumoku.envs.jiu.movement import (
    flying_count,
    has_jump,
    may_jump,
    offer_movable_stones,
    removals_earned,
    single_jump_banned,
)
from jiumoku.envs.jiu.position import (
    BLACK,
    BY_DOUBLE_DALIAN,
    BY_FORMATION,
    BY_TRADITION,
    CHAIN,
    MOVE,
    PLACE,
    QUIET_COUNT,
    REMOVE,
    SELECT,
    STEPS,
    WHITE,
    Position,
    centre_cells,
    stop_cell,
)
from jiumoku.envs.jiu.victories import is_big_enough, traditional_ending, wins_by_dalian

FEWEST_STONES = 4


@separate_kernel
def play(position: Position, cell: int) -> None:
    """Take a legal action."""
    clear(position.legal)
    if position.phase == PLACE:
        _place_stone(position, cell)
    elif position.phase == SELECT:
        position.selected = cell
        position.phase = MOVE
        _offer_moves(position)
    elif position.phase == REMOVE:
        lift(position, 1 - position.to_play, cell)
        position.owed -= 1
        _offer_removals(position)
    elif cell == stop_cell(position):
        _stop_stone(position)
    elif holds(position, EMPTY, cell):
        _shift_stone(position, cell)
        _stop_stone(position)
    else:
        _jump_stone(position, cell)


@kernel
def set_up(positions: Array, contents: Array, in_layout: bool) -> None:
    """Start `positions[0]`, blank but for its options and side to play, from the given stones."""
    position = positions[0]
    lay_out(position, contents)
    position.selected = NO_CELL
    if in_layout:
        _offer_placements(position)
    else:
        # A diagram does not tell of the last turn, so that is taken to have cut nobody.
        mover = position.to_play
        position.flies[mover] = position.counts[mover] <= flying_count(position)
        _begin_battle_turn(position, True)


@inline_kernel
def stone_lead(position: Position, seat: int) -> int:
    """A seat's stones less its opponent's, once the battle has begun."""
    return 0 if position.phase == PLACE else int(position.counts[seat] - position.counts[1 - seat])


@inline_kernel
def may_win_at_once(position: Position) -> bool:
    """Whether the opponent has no stone to spare. Other wins are too dear to look for."""
    return position.phase > SELECT and position.counts[1 - position.to_play] <= FEWEST_STONES


@inline_kernel
def _offer_placements(position: Position) -> None:
    if position.turns >= 2:
        offer_all(position, EMPTY)
        return
    for cell in centre_cells(position):  # rule 1
        if holds(position, EMPTY, cell):
            flip_cell(position.legal, cell)


@inline_kernel
def _place_stone(position: Position, cell: int) -> None:
    place(position, position.to_play, cell)
    position.turns += 1
    if position.turns < position.rows * position.columns:
        position.to_play = 1 - position.to_play
        _offer_placements(position)
        return
    for centre in centre_cells(position):  # rule 3
        lift(position, WHITE if holds(position, WHITE, centre) else BLACK, centre)
    position.to_play = BLACK
    _begin_battle_turn(position, False)


@separate_kernel
def _begin_battle_turn(position: Position, follows_a_move: bool) -> None:
    """Judge who flies (rule 7) and whether the game is over (rules 9 to 13)."""
    mover, other = position.to_play, 1 - position.to_play
    counts = position.counts
    is_at_stake = position.victory == BY_TRADITION and follows_a_move and not position.flies[mover]
    position.phase = SELECT
    for seat in range(2):
        position.flies[seat] = counts[seat] <= flying_count(position)
    offer_movable_stones(position)

    ending = traditional_ending(position) if is_at_stake else PLAYING
    if ending != PLAYING:
        finish(position, other if ending == FORMATION else mover, ending)
    elif counts[mover] < FEWEST_STONES:
        finish(position, other, TOO_FEW_STONES)
    elif counts[other] < FEWEST_STONES:
        finish(position, mover, TOO_FEW_STONES)
    elif count_legal(position) == 0:
        finish(position, other, NO_LEGAL_MOVE)
    elif position.victory == BY_DOUBLE_DALIAN and follows_a_move and wins_by_dalian(position):
        finish(position, other, DOUBLE_DALIAN)
    elif position.victory == BY_FORMATION and not (
        is_big_enough(position, WHITE) or is_big_enough(position, BLACK)
    ):
        finish(position, NOBODY, NO_FORMATION_POSSIBLE)
    elif position.quiet >= position.quiet_limit:
        winner = NOBODY
        if position.quiet_result == QUIET_COUNT and counts[WHITE] != counts[BLACK]:
            winner = WHITE if counts[WHITE] > counts[BLACK] else BLACK
        finish(position, winner, QUIET_LIMIT)


@inline_kernel
def _offer_jumps(position: Position) -> None:
    for step in STEPS:
        flip_cell_if(
            position.legal, position.selected + step, may_jump(position, position.selected, step)
        )


@inline_kernel
def _offer_moves(position: Position) -> None:
    if position.flies[position.to_play]:
        offer_all(position, EMPTY)
    else:
        for step in STEPS:
            target = position.selected + step
            flip_cell_if(position.legal, target, holds(position, EMPTY, target))
    _offer_jumps(position)


@inline_kernel
def _shift_stone(position: Position, target: int) -> None:
    lift(position, position.to_play, position.selected)
    place(position, position.to_play, target)
    position.selected = target


@inline_kernel
def _jump_stone(position: Position, enemy: int) -> None:
    lift(position, 1 - position.to_play, enemy)
    flip_cell(position.jumped, enemy)
    _shift_stone(position, 2 * enemy - position.selected)
    position.jumps += 1
    position.quiet = 0
    if not has_jump(position, position.selected):
        _stop_stone(position)
        return
    position.phase = CHAIN
    _offer_jumps(position)
    if position.jumps > 1 or not single_jump_banned(position):
        flip_cell(position.legal, stop_cell(position))


@inline_kernel
def _stop_stone(position: Position) -> None:
    mover, stone = position.to_play, position.selected
    is_sought = position.victory == BY_FORMATION
    if is_sought and standing_formation(position, mover, stone) != NO_PLACEMENT:
        position.quiet = 0
        _end_turn(position)
        finish(position, mover, FORMATION)  # it came first, so it overrules any other ending
        return
    position.owed = removals_earned(position, stone, NO_CELL)
    captures = position.owed + position.jumps
    position.quiet = 0 if captures else position.quiet + 1
    _offer_removals(position)


@inline_kernel
def _offer_removals(position: Position) -> None:
    """Ask for the next removal, or end the turn if none is owed."""
    if position.owed:
        position.phase = REMOVE
        offer_all(position, 1 - position.to_play)
    else:
        _end_turn(position)


@inline_kernel
def _end_turn(position: Position) -> None:
    position.selected = NO_CELL
    position.jumps = 0
    clear(position.jumped)
    position.turns += 1
    position.to_play = 1 - position.to_play
    _begin_battle_turn(position, True)
