"""The results of a run: the figures that follow from its games."""

from collections import defaultdict
from copy import copy
from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any, Literal, Self

import numpy as np

from jiumoku.agents.levels.ratings import caveat
from jiumoku.agents.levels.rungs import LADDER_VERSION
from jiumoku.arena.rating import beliefs, statistics
from jiumoku.arena.rating.field import Field
from jiumoku.arena.rating.games import (
    FORFEITS,
    REPLY_COUNTS,
    PairCount,
    PlayedGame,
    Tally,
    forfeits_of,
    replies_of,
    seconds_per_turn_of,
    tally_field,
    tally_of,
)
from jiumoku.arena.rating.statistics import Sprt
from jiumoku.arena.support.games import game_spec, make_game
from jiumoku.envs.compiled.structs import Array
from jiumoku.envs.core.game import Game
from jiumoku.envs.core.outcomes import Outcome
from jiumoku.envs.records import GameRecord
from jiumoku.envs.records.record import notebook_pages
from jiumoku.envs.support.checks import whole_number

Clock = Literal["wall", "cpu"]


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
        replies: how many it gave, if it is a language model, of which `illegal_replies` were sent
            back or lost the game.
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
    replies: int = 0
    illegal_replies: int = 0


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
        replies: how many it gave, if it is a language model, of which `illegal_replies` were sent
            back or lost the game.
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
    replies: int = 0
    illegal_replies: int = 0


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
        replies: how many it gave, if it is a language model, of which `illegal_replies` were sent
            back or lost the game.
    """

    # The games that it draws stay out of its fields, its `vars` and its pickles.
    __slots__ = ("__dict__", "__weakref__", "_results")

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
    replies: int = 0
    illegal_replies: int = 0

    def _with_games(self, results: "Results") -> Self:
        object.__setattr__(rating := copy(self), "_results", results)
        return rating

    def _repr_html_(self) -> str | None:
        results: Results | None = getattr(self, "_results", None)
        return results._repr_html_() if results else None

    def __getstate__(self) -> dict[str, Any]:
        return vars(self)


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
            *tally_of(games, own),
            by_seat=(tally_of(first, own), tally_of(second, own)),
            pairs=pairs,
            sample=sample,
            score=score,
            score_low=low,
            score_high=high,
            elo=statistics.elo_of(score),
            elo_low=statistics.elo_of(low),
            elo_high=statistics.elo_of(high),
            distinct_games=len({(game.start, game.actions) for game in games}),
            forfeits=forfeits_of(games, own),
            opponent_forfeits=forfeits_of(games, other),
            seconds_per_turn=seconds_per_turn_of(games, own),
            opponent_seconds_per_turn=seconds_per_turn_of(games, other),
            **replies_of(games, own),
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
            tally = tally_of(games, player)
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
                    forfeits=forfeits_of(games, player),
                    seconds_per_turn=seconds_per_turn_of(games, player),
                    **replies_of(games, player),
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
            placed = beliefs.place(field, *tally_field(field, self.games), self.ladder_version)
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
            forfeits=forfeits_of(games, 0),
            seconds_per_turn=seconds_per_turn_of(games, 0),
            ladder_version=self.ladder_version,
            caveat=caveat(self.game, make_game(field.rated_on) if field else type(self.game)()),
            consistent=consistent,
            remarks=tuple(remarks),
            **replies_of(games, 0),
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
        scores = [score_as_json(score) for score in self.scores()]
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
        return str(notebook_pages().in_brief(self))

    def _repr_html_(self) -> str:
        return str(notebook_pages().draw_run(self))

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
    def _counts(self) -> dict[tuple[int, int], PairCount]:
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


def as_json(rating: LadderRating, **more: object) -> dict[str, Any]:
    """The counts of replies come last, so that a table's released columns keep their places."""
    fields = asdict(rating) | {"remarks": list(rating.remarks)} | more
    return dict(sorted(fields.items(), key=lambda field: field[0] in REPLY_COUNTS))


def score_as_json(score: Score) -> dict[str, Any]:
    by_seat = [tally._asdict() for tally in score.by_seat]
    return asdict(score) | {
        "by_seat": by_seat,
        "pairs": list(score.pairs),
        "sample": list(score.sample),
    }
