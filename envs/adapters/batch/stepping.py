"""The batch's kernels. Each works on the games that its first argument lists, and on no others."""

from typing import Any, NamedTuple

import numpy as np

from jiumoku.envs.adapters.episodes import MAX_STARTS
from jiumoku.envs.adapters.opponents import RANDOM_SEAT, draw_sides
from jiumoku.envs.adapters.rewards import step_reward
from jiumoku.envs.adapters.starts import draw_start
from jiumoku.envs.compiled.intrinsics import copy_struct, prefetch
from jiumoku.envs.compiled.kernels import inline_kernel, kernel
from jiumoku.envs.compiled.structs import Array, Struct, field
from jiumoku.envs.core.board import Board, cell_of, finish, is_legal, random_legal_cell
from jiumoku.envs.core.outcomes import ILLEGAL_ACTION, NOBODY, PLAYING
from jiumoku.envs.core.verbs import play, stone_lead, write_view

_BYTES_IN_CACHE = 8 << 20
_GAMES_AHEAD = 3
_NON_NEGATIVE = 2**31 - 1  # masking an index with it spares each array the check for wrapping

# STARTING: not shown to the learner yet. ENDED: its end has been shown.
STARTING, LIVE, ENDED = range(3)
ENDINGS_PER_REASON = 3  # a draw, or a win for either seat


class Episode(Struct):
    stage: int = field(np.int8)
    seat: int = field(np.int8)  # the learner's; in self-play, the one that acted last
    pool: int = field(np.int32)  # which of the pools that have been set
    opponent: int = field(np.int32)
    opponent_seed: int = field(np.int32)
    potential: float = field(np.float64)  # the seat's, before it acted


class Settings(Struct):
    seat: int = field(np.int64)
    pool: int = field(np.int64)
    pool_size: int = field(np.int64)  # zero in self-play
    per_stone: float = field(np.float64)
    gamma: float = field(np.float64)


class State(NamedTuple):
    """One struct a game in the first three, and a single one in `settings`."""

    positions: Array
    streams: Array
    episodes: Array
    settings: Array


class Start(NamedTuple):
    """The first position is the usual one, and only it is followed by random turns."""

    positions: Array
    random_turns: int
    share: float = 0.0  # of episodes that begin from one of the others
    has_puzzles: bool = False  # in those, a learner with no set seat takes the side to play


class Output(NamedTuple):
    """One row a game. An ending is zero, or indexes `ENDINGS_PER_REASON` outcomes a reason."""

    planes: Array
    masks: Array
    rewards: Array
    endings: Array
    to_play: Array


@kernel
def _begin(state: State, game: int, start: Start) -> bool:
    """Draw an episode's sides and opening, again if need be until the game is live."""
    position, episode, settings = state.positions[game], state.episodes[game], state.settings[0]
    episode.stage, episode.pool = STARTING, settings.pool
    for _ in range(MAX_STARTS):
        sides = draw_sides(state.streams, game, settings.seat, settings.pool_size)
        episode.seat, episode.opponent, episode.opponent_seed = sides
        drawn = draw_start(state.streams, game, len(start.positions) - 1, start.share)
        copy_struct(position, start.positions[drawn])
        if drawn and start.has_puzzles and settings.seat == RANDOM_SEAT:
            episode.seat = position.to_play
        last_turn = position.turns + (0 if drawn else start.random_turns)
        while position.turns < last_turn and position.reason == PLAYING:
            play(position, random_legal_cell(position, state.streams[game]))
        if position.reason == PLAYING:
            return True
    return False


@inline_kernel
def _play_or_forfeit(position: Board, action: int) -> None:
    if is_legal(position, action):
        play(position, cell_of(position, action))
    else:
        finish(position, 1 - position.to_play, ILLEGAL_ACTION)


@inline_kernel
def _fetch_ahead(rows: Array, game: int) -> None:
    """Ask early for a row that a batch too large for the caches will soon need."""
    row_bytes = rows.strides[0]
    start = (game + _GAMES_AHEAD) * row_bytes
    for line in range((row_bytes + 63) >> 6):
        prefetch(rows, start + 64 * line)


@inline_kernel
def _show(state: State, game: int, out: Output) -> bool:
    """Write what the learner sees of a game. False for a start that has ended already."""
    position, episode, settings = state.positions[game], state.episodes[game], state.settings[0]
    is_over, was_live = position.reason != PLAYING, episode.stage == LIVE
    failed = is_over and episode.stage == STARTING
    if out.planes.size > _BYTES_IN_CACHE:
        _fetch_ahead(state.positions, game)
        _fetch_ahead(out.planes, game)
        _fetch_ahead(out.masks, game)
    side = episode.seat if settings.pool_size else position.to_play
    write_view(position, side, out.planes[game], out.masks[game])
    out.to_play[game] = position.to_play
    out.rewards[game] = out.endings[game] = 0
    if was_live and (is_over or settings.per_stone):
        winner = position.winner if is_over else NOBODY
        after = 0.0 if is_over else settings.per_stone * stone_lead(position, episode.seat)
        before = episode.potential
        out.rewards[game] = step_reward(episode.seat, winner, settings.gamma, before, after)
        out.endings[game] = position.reason * ENDINGS_PER_REASON + winner - NOBODY
    episode.stage = ENDED if is_over else LIVE
    return not failed


@kernel
def begin(games: Array, state: State, start: Start) -> bool:
    """Returns False as soon as no live opening can be found for one of them."""
    for game in games:  # noqa: SIM110  (Numba has no generators)
        if not _begin(state, game, start):
            return False
    return True


@kernel
def show(games: Array, state: State, out: Output) -> bool:
    """Returns whether every new episode among them is live."""
    all_live = True
    for game in games:
        all_live &= _show(state, game & _NON_NEGATIVE, out)
    return all_live


@kernel
def step(games: Array, actions: Array, plain_state: Any, plain_start: Any, plain_out: Any) -> bool:
    """Take the learner's actions, and restart the games that had ended.

    In self-play there is nobody to wait for, so this also does the work of `show`.
    It takes plain tuples, since Numba needs a microsecond to recognise each named one.
    """
    state, start, out = State(*plain_state), Start(*plain_start), Output(*plain_out)
    settings, all_live = state.settings[0], True
    for listed in games:
        game = listed & _NON_NEGATIVE
        position, episode = state.positions[game], state.episodes[game]
        if episode.stage == ENDED:
            _begin(state, game, start)
        else:
            episode.seat = position.to_play
            if settings.per_stone:
                episode.potential = settings.per_stone * stone_lead(position, episode.seat)
            _play_or_forfeit(position, actions[game])
        if settings.pool_size == 0:
            all_live &= _show(state, game, out)
    return all_live


@kernel
def first_illegal(games: Array, positions: Array, actions: Array) -> int:
    """The place in `games` of the first live one whose action is illegal, or -1."""
    for index, game in enumerate(games):
        if positions[game].reason == PLAYING and not is_legal(positions[game], actions[index]):
            return index
    return -1


@kernel
def list_waiting(games: Array, state: State, waiting: Array) -> int:
    """Write those in which the opponent is to play, and return their number."""
    count = 0
    for game in games:
        position = state.positions[game]
        waiting[count] = game
        count += (position.reason == PLAYING) & (position.to_play != state.episodes[game].seat)
    return count


@kernel
def write_masks(positions: Array, spare_planes: Array, masks: Array) -> None:
    for game in range(len(positions)):
        write_view(positions[game], 0, spare_planes, masks[game])


@kernel
def play_actions(games: Array, positions: Array, actions: Array) -> None:
    """Take actions that follow `games`."""
    for index, game in enumerate(games):
        _play_or_forfeit(positions[game], actions[index])
