"""The games of a run, and the counting of them."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from jiumoku.arena.rating import statistics
from jiumoku.arena.rating.field import STARTS, Field
from jiumoku.envs.compiled.structs import Array
from jiumoku.envs.core.game import Game, replay
from jiumoku.envs.records.record import GameRecord, begin
from jiumoku.envs.text.dialogue import Exchange

# Why a player lost a game other than by the rules.
FORFEITS = ("illegal_action", "crash", "timeout")
UNFINISHED = "unfinished"  # the reason of a record that has no result
REPLY_COUNTS = ("replies", "illegal_replies")


@dataclass(frozen=True, slots=True)
class PlayedGame:
    """One game. Games `2 * n` and `2 * n + 1` are a pair: one opening, with the seats swapped.

    Attributes:
        number: its place in the run, from 0.
        players: by seat, the places in `Results.names`.
        start: the diagram and side to play, if the opening is a set-up position.
        opening_length: how many of the actions were given rather than chosen.
        actions: all of them, with the opening's.
        winner: the seat, or None for a draw.
        reason: the outcome's, or a forfeit's: "illegal_action", "crash" or "timeout".
        detail: what the loser did, if it forfeited.
        turns: by seat, how many were chosen.
        seconds: by seat, the time that they took, by the run's `clock`.
        transcript: each `Exchange` with a language model, in order.
    """

    number: int
    players: tuple[int, int]
    start: tuple[str, int] | None
    opening_length: int
    actions: tuple[int, ...]
    winner: int | None
    reason: str
    detail: str
    turns: tuple[int, int]
    seconds: tuple[float, float]
    transcript: tuple[Exchange, ...] = ()

    @classmethod
    def _from_record(cls, record: GameRecord, number: int, players: tuple[int, int]) -> Self:
        winner, reason = record.result or (None, UNFINISHED)
        start, actions = record.start, record.actions
        return cls(number, players, start, 0, actions, winner, reason, "", (0, 0), (0, 0))

    def board(self, empty: Game) -> Game:
        """The game replayed, under the size and rules of an empty board."""
        return replay(begin(type(empty), empty.options, self.start), self.actions)

    def points(self, player: int) -> float:
        """1, ½ or 0 for the player at this place in `Results.names`."""
        return 0.5 if self.winner is None else float(self.players[self.winner] == player)


class Tally(NamedTuple):
    wins: int
    draws: int
    losses: int


class PairCount:
    """How many pairs gave a player 0, ½, 1, 1½ and 2 points."""

    def __init__(self) -> None:
        self.pairs = [0] * len(statistics.PAIR_SCORES)
        self._distinct: set[object] = set()

    def add(self, first: PlayedGame, second: PlayedGame, player: int) -> None:
        self.pairs[int(2 * (first.points(player) + second.points(player)))] += 1
        self._distinct.add((first.start, first.actions, second.actions))

    @property
    def sample(self) -> tuple[float, ...]:
        """The same, scaled down to the distinct pairs: a repeated one is no new evidence."""
        return tuple(count * len(self._distinct) / sum(self.pairs) for count in self.pairs)


def meeting_of(game: PlayedGame) -> tuple[int, int]:
    """In a run of `rate`, the opponent's place in the field and the start's in `STARTS`."""
    return max(game.players) - 1, STARTS.index("opening" if game.opening_length else "empty")


def tally_field(
    field: Field, games: Sequence[PlayedGame], *, repeats: bool = False
) -> tuple[Array, Array]:
    """Player 0's games and points, by opponent and start. `games` is of whole pairs, in order."""
    counts: dict[tuple[int, int], PairCount] = defaultdict(PairCount)
    for first, second in zip(games[::2], games[1::2], strict=True):
        counts[meeting_of(first)].add(first, second, 0)
    pairs = np.zeros((len(field.opponents), len(STARTS), len(statistics.PAIR_SCORES)))
    for meeting, count in counts.items():
        pairs[meeting] = count.pairs if repeats else count.sample
    return 2 * pairs.sum(axis=2), 2 * pairs @ statistics.PAIR_SCORES


def tally_of(games: list[PlayedGame], player: int) -> Tally:
    counts = Counter(game.points(player) for game in games)
    return Tally(counts[1], counts[0.5], counts[0])


def forfeits_of(games: list[PlayedGame], player: int) -> int:
    return sum(game.reason in FORFEITS and game.points(player) == 0 for game in games)


def replies_of(games: list[PlayedGame], player: int) -> dict[str, int]:
    own = [each for game in games for each in game.transcript if game.players[each.seat] == player]
    return {"replies": len(own), "illegal_replies": sum(bool(each.refusal) for each in own)}


def seconds_per_turn_of(games: list[PlayedGame], player: int) -> float | None:
    turns = sum(game.turns[game.players.index(player)] for game in games)
    seconds = sum(game.seconds[game.players.index(player)] for game in games)
    return seconds / turns if turns else None
