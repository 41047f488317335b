"""Jiu's skills. Each task decides the game, so that the rules alone prove its answers.

In mid-battle they would be opinions: the strongest search often passes a capture by.
"""

from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

import numpy as np

from jiumoku.agents.evaluating import GreedyAgent
from jiumoku.agents.kits import Pose, Puzzle, Skill
from jiumoku.agents.puzzles import OneTurn, PlayOut, has_won, take_turn
from jiumoku.agents.simple import TacticalAgent
from jiumoku.agents.solving import solve
from jiumoku.envs.compiled.structs import Array
from jiumoku.envs.core.board import EMPTY, write_diagram
from jiumoku.envs.core.game import Game, after, game_at
from jiumoku.envs.core.positions import Positions
from jiumoku.envs.core.turns import Turn
from jiumoku.envs.jiu.game import Jiu
from jiumoku.envs.jiu.position import FULL_SIZE
from jiumoku.envs.jiu.rules import FEWEST_STONES

_LONG_CHAIN = 3
_MOST_WINS = 60  # a position with more is too easy
_WIN_NODES, _LAST_TURNS = 3000, 12
_PATIENCE = 30
# In endings for self-play.
_SPARE_STONES, _SHARE_OF_FLYING, _SHARE_OF_DEFENCES, _SHARE_AT_THE_THRESHOLD = 0.4, 0.3, 0.2, 0.6


class _Win(NamedTuple):
    actions: list[int]
    turn: Turn


def _winning_lines(game: Game) -> Iterator[list[int]]:
    """Every way to win in this turn. There are few, as the opponent has few stones to take."""
    seat, live, lines = game.to_play, Positions([game]), np.zeros((1, 0), np.int64)
    while len(live):
        parents, actions = live.action_masks().nonzero()
        live, lines = live[parents], np.column_stack([lines[parents], actions])
        live.push(actions)
        yield from lines[live.winners == seat].tolist()
        goes_on = live.to_play == seat
        live, lines = live[goes_on], lines[goes_on]


def _wins(game: Game) -> list[_Win]:
    lines = list(_winning_lines(game))
    return [
        _Win(line, next(after(game, line)._turns_backwards()))
        for line in (lines if len(lines) <= _MOST_WINS else [])
    ]


def _is_safe(game: Game, seat: int) -> bool:
    """After a seat's turn: it has not lost, and the opponent cannot win at once."""
    return not (has_won(game, 1 - seat) if game.outcome() else any(_winning_lines(game)))


def _is_capture(turn: Turn) -> bool:
    return 0 < len(turn.jumped) < _LONG_CHAIN and not turn.removed


def _is_square(turn: Turn) -> bool:
    return bool(turn.removed) and not turn.jumped


def _is_long_chain(turn: Turn) -> bool:
    return len(turn.jumped) >= _LONG_CHAIN


def _pose_win(is_wanted: Callable[[Turn], bool], game: Game) -> Puzzle | None:
    wins = _wins(game)
    if not wins or not all(is_wanted(win.turn) for win in wins):
        return None
    by_path = {tuple(win.turn.path): win.actions for win in wins}
    return OneTurn(game, list(by_path.values()))


def _pose_stop(game: Game) -> Puzzle | None:
    """The side to play has no stone to spare, so it flies, and can land in the square."""
    seat = game.to_play
    threats = _wins(drawn(game._contents(), 1 - seat, game))
    if not threats or not all(_is_square(win.turn) for win in threats):
        return None
    for stone in game.legal_actions():
        block = [stone, threats[0].turn.path[-1]]
        blocked = after(game, block)
        if not blocked.is_mid_turn() and _is_safe(blocked, seat):
            return OneTurn(game, [block], _is_safe)
    return None


def _pose_endgame(game: Game) -> Puzzle | None:
    own, other = (int((game._contents() == game.to_play ^ side).sum()) for side in (0, 1))
    if other > max(own, 2 * FEWEST_STONES):  # the slowest to search, and hardly ever won
        return None
    # A flying defender has more moves on a larger board, and so does the attacker.
    proof = solve(game, int(_WIN_NODES * max(max(game.size) / FULL_SIZE, 1) ** 5))
    is_won = proof is not None and proof.winner == game.to_play and proof.turns > 1
    return PlayOut(game, proof) if proof and is_won else None


def drawn(contents: Array, to_play: int, rules: Game) -> Game:
    return rules.from_diagram(write_diagram(contents, rules._symbols()), to_play, **rules.options)


def _battle(empty: Game, rng: np.random.Generator) -> list[tuple[Game, Turn]]:
    """A game between careless players: each position after the layout, and the turn played."""
    game = Jiu(empty.size)  # other rules may end it before the board has opened up
    positions: list[tuple[Game, Turn]] = []
    players = [GreedyAgent(epsilon=rng.uniform(0.05, 0.5)), TacticalAgent()]
    for player in players:
        player.reset(seed=int(rng.integers(2**63)))
    share_of_greedy = rng.uniform(0.2, 0.8, size=2)
    while not game.outcome():
        before = game_at(game, game._structs.tobytes())
        game = before.copy()  # with no history to copy at every turn
        take_turn(players[int(rng.random() > share_of_greedy[game.to_play])], game)
        if before.phase != "place":
            positions.append((before, next(game._turns_backwards())))
    return positions


def _last_positions(empty: Game, rng: np.random.Generator) -> Iterator[Game]:
    last = _battle(empty, rng)[-_LAST_TURNS:]
    for index in rng.permutation(len(last)):
        game, _ = last[index]
        yield drawn(game._contents(), game.to_play, empty)


def _final_blows(
    is_wanted: Callable[[Turn], bool], victim_plays: bool, empty: Game, rng: np.random.Generator
) -> Iterator[Game]:
    """A game's turns of one kind, with so few of the victim's stones left that they would win."""
    blows = [(game, turn) for game, turn in _battle(empty, rng) if is_wanted(turn)]
    for index in rng.permutation(len(blows)):
        game, turn = blows[index]
        contents, seat = game._contents(), game.to_play
        thin(contents, 1 - seat, turn.jumped + turn.removed, FEWEST_STONES - 1, rng)
        if len(turn.jumped) == 1:  # which may be banned unless both sides fly
            thin(contents, seat, turn.path[:1], max(empty.size) - 1, rng)
        if not victim_plays or len(turn.removed) == 1:
            yield drawn(contents, seat ^ victim_plays, empty)


def ending(game: Game, emptied: Array, rng: np.random.Generator) -> Game:
    """With so few of the victim's stones left that the turn would end the game, or nearly."""
    contents, seat, kept = game._contents(), game.to_play, emptied.tolist()
    if game.options["victory"] == "traditional" and rng.random() < _SHARE_AT_THE_THRESHOLD:
        _thin_around(contents, 1 - seat, kept, max(game.size) + rng.poisson(1), rng)
    else:
        thin(contents, 1 - seat, kept, FEWEST_STONES - 1 + rng.poisson(_SPARE_STONES), rng)
        if rng.random() < _SHARE_OF_FLYING:
            thin(contents, seat, kept, int(rng.integers(FEWEST_STONES, max(game.size))), rng)
    return drawn(contents, seat ^ (rng.random() < _SHARE_OF_DEFENCES), game)


def thin(
    contents: Array, seat: int, kept: list[int], others: int, rng: np.random.Generator
) -> None:
    """Take off a seat's stones at random, until it has those `kept` and so many `others`."""
    spare = np.setdiff1d(np.flatnonzero(contents == seat), kept)
    contents.flat[rng.permutation(spare)[others:]] = EMPTY


def _thin_around(
    contents: Array, seat: int, kept: list[int], others: int, rng: np.random.Generator
) -> None:
    """Most of those that stay lie together, or they would hardly ever have a gate."""
    stones = np.setdiff1d(np.flatnonzero(contents == seat), kept)
    places = np.column_stack(np.divmod(stones, contents.shape[1]))
    distances = ((places - rng.permutation(places)[:1]) ** 2).sum(axis=1)
    together = stones[distances.argsort(kind="stable")][: others * 2 // 3].tolist()
    thin(contents, seat, kept + together, others - len(together), rng)


def _of_blows(
    name: str,
    task: str,
    meaning: str,
    is_wanted: Callable[[Turn], bool],
    defence: Pose | None = None,
) -> Skill:
    source = partial(_final_blows, is_wanted, defence is not None)
    pose = defence or partial(_pose_win, is_wanted)
    return Skill(name, task, source, pose, _PATIENCE, most_from_a_draw=3, meaning=meaning)


SKILLS = (
    _of_blows(
        "capture", "take a winning jump", "it captures the stone that it passes", _is_capture
    ),
    _of_blows(
        "square", "close a winning square", "four stones in a square capture one", _is_square
    ),
    _of_blows(
        "stop_square",
        "stop a square that would end the game",
        "a side with three stones loses",
        _is_square,
        _pose_stop,
    ),
    _of_blows(
        "longest_chain",
        "follow a chain of jumps to its winning end",
        "three jumps or more",
        _is_long_chain,
    ),
    Skill(
        "won_endgame",
        "win a won endgame",
        _last_positions,
        _pose_endgame,
        _PATIENCE,
        most_from_a_draw=2,
        meaning="no defence can stop it",
    ),
)
