"""The games of a run, and the figures that follow from them."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any, Literal, NamedTuple

import numpy as np

from jiumoku.agents.levels.ratings import caveat
from jiumoku.agents.levels.rungs import LADDER_VERSION
from jiumoku.arena.rating import beliefs, statistics
from jiumoku.arena.rating.field import STARTS, Field
from jiumoku.arena.rating.statistics import Sprt
from jiumoku.arena.support.games import game_spec, make_game
from jiumoku.envs.compiled.structs import Array
from jiumoku.envs.core.game import Game
from jiumoku.envs.core.outcomes import Outcome
from jiumoku.envs.records import GameRecord
from jiumoku.envs.records.record import begin
from jiumoku.envs.support.checks import whole_number

# Why a player lost a game other than by the rules.
FORFEITS = ("illegal_action", "crash", "timeout")

Clock = Literal["wall", "cpu"]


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

    def board(self, empty: Game) -> Game:
        """The game replayed, under the size and rules of an empty board."""
        board = begin(type(empty), empty.options, self.start)
        for action in self.actions:
            board.push(action)
        return board

    def points(self, player: int) -> float:
        """1, ½ or 0 for the player at this place in `Results.names`."""
        return 0.5 if self.winner is None else float(self.players[self.winner] == player)


class Tally(NamedTuple):
    wins: int
    draws: int
    losses: int


@dataclass(frozen=True)
class Score:
    """One player's result against another, from the side of `player`.

    Attributes:
        player: its name. The other's is `opponent`.
        games: as many as `wins`, `draws` and `losses` together.
        by_seat: those three counts with the player in seat 0, and in seat 1.
        pairs: how many pairs of games gave the player 0, ½, 1, 1½ and 2 points.
        sample: `pairs` scaled down to the number of distinct ones, which the statistics use.
        score: its share of the points, with the 95% limits `score_low` and `score_high`.
        elo: its lead, with the 95% limits `elo_low` and `elo_high`. Each is None if unbounded.
        distinct_games: how many are left without those that repeat another move for move.
        forfeits: games that it lost so. `opponent_forfeits` are those that it won so.
        seconds_per_turn: its mean, or None if it chose no turn. The other side's is
            `opponent_seconds_per_turn`.
    """

    player: str
    opponent: str
    games: int
    wins: int
    draws: int
    losses: int
    by_seat: tuple[Tally, Tally]
    pairs: tuple[int, ...]
    sample: tuple[float, ...]
    score: float
    score_low: float
    score_high: float
    elo: float | None
    elo_low: float | None
    elo_high: float | None
    distinct_games: int
    forfeits: int
    opponent_forfeits: int
    seconds_per_turn: float | None
    opponent_seconds_per_turn: float | None


@dataclass(frozen=True)
class Rating:
    """A player among all the others of a run, whose mean Elo is 0.

    Attributes:
        name: the player's.
        elo: with the 95% limits `elo_low` and `elo_high`. A player that won, or lost, every game
            has None for one of them.
        games: as many as `wins`, `draws` and `losses` together.
        score: its share of the points.
        forfeits: games that it lost so.
        seconds_per_turn: its mean, or None if it chose no turn.
    """

    name: str
    elo: float
    elo_low: float | None
    elo_high: float | None
    games: int
    wins: int
    draws: int
    losses: int
    score: float
    forfeits: int
    seconds_per_turn: float | None


@dataclass(frozen=True)
class LadderRating:
    """A player on the ladder, where level-0 is 0.

    Attributes:
        name: the player's.
        elo: with the 95% limits `elo_low` and `elo_high`. A sweep, or nearly one, leaves one of
            them None.
        level: the nearest, such as "level-7".
        games: how many it played, of which it lost `forfeits` by forfeit.
        seconds_per_turn: its mean, or None if it chose no turn.
        ladder_version: of the opponents and their ratings.
        caveat: why the figure is only a guide, if the levels were rated on another game.
        consistent: whether one Elo explains the results. None on version 1 of the ladder.
        remarks: sentences on the results that it does not explain, and on draws that flatten the
            ladder.
    """

    name: str
    elo: float
    elo_low: float | None
    elo_high: float | None
    level: str
    games: int
    forfeits: int
    seconds_per_turn: float | None
    ladder_version: int
    caveat: str | None
    consistent: bool | None = None
    remarks: tuple[str, ...] = ()


@dataclass(frozen=True, repr=False)
class Results:
    """A match, a tournament or a rating.

    Attributes:
        game: an empty board of the size and rules played.
        names: the players', in the order given.
        specs: by player, as they were given.
        seed: of the openings and the players.
        package_version: of the jiumoku that began the run.
        games: in order, and of whole pairs only.
        sprt: the match's sequential test, if it had one.
        ladder_version: that the run began under.
        clock: of its times: "wall", or "cpu" in a run that `compare` began.
    """

    game: Game
    names: tuple[str, ...]
    specs: tuple[str, ...]
    seed: int
    package_version: str
    games: tuple[PlayedGame, ...]
    sprt: Sprt | None = None
    ladder_version: int = LADDER_VERSION
    clock: Clock = "wall"
    _ladder: list[list[float]] | None = None
    _field: Field | None = None

    def score(self, player: int | str = 0, opponent: int | str = 1) -> Score:
        """One pairing, from the side of `player`. Players are given by name or by place."""
        own, other = self._place(player), self._place(opponent)
        games = self._pairings.get(frozenset((own, other)))
        if not games:
            raise ValueError(f"{self.names[own]} and {self.names[other]} played no pair of games")
        pairs, sample = tuple(self._counts[own, other].pairs), self._counts[own, other].sample
        score, (low, high) = statistics.mean_score(pairs), statistics.score_interval(sample)
        first, second = ([game for game in games if game.players[seat] == own] for seat in (0, 1))
        return Score(
            self.names[own],
            self.names[other],
            len(games),
            *_tally(games, own),
            by_seat=(_tally(first, own), _tally(second, own)),
            pairs=pairs,
            sample=sample,
            score=score,
            score_low=low,
            score_high=high,
            elo=statistics.elo_of(score),
            elo_low=statistics.elo_of(low),
            elo_high=statistics.elo_of(high),
            distinct_games=len({(game.start, game.actions) for game in games}),
            forfeits=_forfeits(games, own),
            opponent_forfeits=_forfeits(games, other),
            seconds_per_turn=_seconds_per_turn(games, own),
            opponent_seconds_per_turn=_seconds_per_turn(games, other),
        )

    def scores(self) -> list[Score]:
        """Every pairing that was played, once, from the side of the player named first."""
        return [self.score(*places) for places in sorted(map(sorted, self._pairings))]

    def ratings(self) -> list[Rating]:
        """Joint ratings of the players who have played, strongest first."""
        players = np.flatnonzero(self._samples.any(axis=(1, 2))).tolist()
        if not players:
            return []
        elos, margins = statistics.joint_ratings(self._samples[np.ix_(players, players)])
        table = []
        for player, elo, margin in zip(players, elos.tolist(), margins.tolist(), strict=True):
            games = [game for game in self.games if player in game.players]
            tally = _tally(games, player)
            score = (tally.wins + tally.draws / 2) / len(games)
            table.append(
                Rating(
                    self.names[player],
                    elo,
                    elo - margin if score > 0 else None,
                    elo + margin if score < 1 else None,
                    len(games),
                    *tally,
                    score=score,
                    forfeits=_forfeits(games, player),
                    seconds_per_turn=_seconds_per_turn(games, player),
                )
            )
        return sorted(table, key=lambda rating: -rating.elo)

    def ladder_rating(self) -> LadderRating | None:
        """The figure of a run of `rate`; None for any other, or before the first pair."""
        return self._ladder_rating

    @cached_property
    def _ladder_rating(self) -> LadderRating | None:
        if self._ladder is None or not self._samples[0].any():
            return None
        elos, margins = np.transpose(self._ladder)
        field, consistent, remarks = self._field, None, []
        if field is None:  # version 1, which had levels only, rated on the default game
            pairs = self._samples[0, 1:]
            points = 2 * pairs @ statistics.PAIR_SCORES
            elo, low, high = statistics.rate_by_levels(elos, margins, 2 * pairs.sum(axis=1), points)
        else:
            placed = beliefs.place(field, *tally_field(field, self.games))
            elo, low, high, consistent = placed.elo, placed.low, placed.high, placed.is_consistent
            if not consistent:
                remarks = beliefs.surprises(field, *tally_field(field, self.games), elo)
            if field.draws_remark and (high is None or high > elos[field.drawn_from]):
                remarks.append(field.draws_remark)
        games = [game for game in self.games if 0 in game.players]
        return LadderRating(
            self.names[0],
            elo,
            low,
            high,
            level=self.specs[1 + abs(elos - elo).argmin()],
            games=len(games),
            forfeits=_forfeits(games, 0),
            seconds_per_turn=_seconds_per_turn(games, 0),
            ladder_version=self.ladder_version,
            caveat=caveat(self.game, make_game(field.rated_on) if field else type(self.game)()),
            consistent=consistent,
            remarks=tuple(remarks),
        )

    @property
    def level_elos(self) -> dict[str, float]:
        """In a run of `rate`, the Elo that each level had, by its spec. Empty for any other."""
        return {
            spec: elo for spec, (elo, _) in zip(self.specs[1:], self._ladder or (), strict=False)
        }

    @property
    def prior(self) -> str:
        """What the ratings assume, in words."""
        if statistics.rests_on_prior(self._samples):
            return (
                f"{statistics.PRIOR}. Some players took every point from all those below them, "
                "so the prior alone sets that gap, and the true one may be far wider"
            )
        return statistics.PRIOR

    def record(self, game: PlayedGame) -> GameRecord:
        """A game's whole turns, for `write_records` and `to_arrays`."""
        board = game.board(self.game)
        board._undo_unfinished_turn()  # after a forfeit
        names = [self.names[player] for player in game.players]
        is_forfeit = game.reason in FORFEITS and not board.outcome()
        forfeit = Outcome(game.winner, game.reason) if is_forfeit else None
        return GameRecord.from_game(board, names, forfeit)

    def summary(self) -> dict[str, Any]:
        """The figures as plain data, which is what `--json` prints."""
        summary: dict[str, Any] = {"game": game_spec(self.game), "seed": self.seed}
        summary["ladder_version"] = self.ladder_version
        scores = [_plain(score) for score in self.scores()]
        if rating := self.ladder_rating():
            return summary | as_json(rating) | {"pairings": scores}
        if len(self.names) == 2 and scores:
            summary |= scores[0]
        if self.sprt and scores:
            sample = scores[0]["sample"]
            summary["sprt"] = asdict(self.sprt) | {
                "llr": self.sprt.log_likelihood_ratio(sample),
                "verdict": self.sprt.verdict(sample),
            }
        table = [asdict(rating) for rating in self.ratings()]
        return summary | {"ratings": table, "prior": self.prior, "pairings": scores}

    def __repr__(self) -> str:
        return f"<Results of {len(self.games)} games of {game_spec(self.game)}: {self.names}>"

    def _place(self, player: int | str) -> int:
        if not isinstance(player, str):
            return whole_number("player", player, 0, len(self.names) - 1)
        if player not in self.names:
            raise ValueError(f"no player is named {player!r}: there are {', '.join(self.names)}")
        return self.names.index(player)

    @cached_property
    def _pairings(self) -> dict[frozenset[int], list[PlayedGame]]:
        pairings = defaultdict(list)
        for game in self.games:
            pairings[frozenset(game.players)].append(game)
        return dict(pairings)

    @cached_property
    def _counts(self) -> dict[tuple[int, int], "PairCount"]:
        counts: dict[tuple[int, int], PairCount] = defaultdict(PairCount)
        for first, second in zip(self.games[::2], self.games[1::2], strict=True):
            for own, other in (first.players, second.players):
                counts[own, other].add(first, second, own)
        return dict(counts)

    @cached_property
    def _samples(self) -> Array:
        samples = np.zeros((len(self.names), len(self.names), len(statistics.PAIR_SCORES)))
        for pairing, count in self._counts.items():
            samples[pairing] = count.sample
        return samples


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


def _tally(games: list[PlayedGame], player: int) -> Tally:
    counts = Counter(game.points(player) for game in games)
    return Tally(counts[1], counts[0.5], counts[0])


def _forfeits(games: list[PlayedGame], player: int) -> int:
    return sum(game.reason in FORFEITS and game.points(player) == 0 for game in games)


def _seconds_per_turn(games: list[PlayedGame], player: int) -> float | None:
    turns = sum(game.turns[game.players.index(player)] for game in games)
    seconds = sum(game.seconds[game.players.index(player)] for game in games)
    return seconds / turns if turns else None


def as_json(rating: LadderRating) -> dict[str, Any]:
    return asdict(rating) | {"remarks": list(rating.remarks)}


def _plain(score: Score) -> dict[str, Any]:
    by_seat = [tally._asdict() for tally in score.by_seat]
    return asdict(score) | {
        "by_seat": by_seat,
        "pairs": list(score.pairs),
        "sample": list(score.sample),
    }
