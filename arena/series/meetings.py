"""The matches between compared players: who meets, and which differences their games establish."""

import itertools
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from jiumoku.agents.levels.rungs import LADDER_VERSION
from jiumoku.arena.rating.field import Field
from jiumoku.arena.rating.results import LadderRating, Results, Score, score_as_json
from jiumoku.arena.rating.statistics import games_within
from jiumoku.arena.report.figures import by_forfeit, counted, percent, tally
from jiumoku.arena.report.series import Row
from jiumoku.arena.runs.openings import leaning_openings
from jiumoku.arena.series.contenders import Contender
from jiumoku.envs import Game

FOLDER = "meetings"
_KINDS_THAT_MEET = 5
_FEWEST_GAMES = 20
_MARGINS_IN_A_GAP = 2.5  # so that a match seldom fails to show a gap that the ratings found


class Meeting(NamedTuple):
    """A match between two players of a `Comparison`."""

    players: tuple[int, int]
    """Their places in `Comparison.players`, the higher rated first."""
    score: Score
    """From the side of the first."""
    is_leaning: bool
    """Whether its openings favour one side, so that fewer games are drawn."""
    run: str
    """The folder, inside any `out`, that has its games."""

    @property
    def stronger(self) -> int | None:
        """The place of the one that these games show to be stronger, at 95% confidence."""
        if self.score.score_low <= 0.5 <= self.score.score_high:
            return None
        return self.players[self.score.score < 0.5]

    @property
    def is_drawish(self) -> bool:
        """Whether it shows no difference, and half or more of its games were drawn."""
        return self.stronger is None and 2 * self.score.draws >= self.score.games


def champions(kinds: Sequence[str], ratings: Sequence[LadderRating]) -> list[int]:
    """The place of each kind's best player, the highest rated first."""
    best: dict[str, int] = {}
    for place in _ranked(ratings):
        best.setdefault(kinds[place], place)
    return list(best.values())


def _ranked(ratings: Sequence[LadderRating]) -> list[int]:
    return sorted(range(len(ratings)), key=lambda place: -ratings[place].elo)


def plan_meetings(
    contenders: Sequence[Contender], ratings: Sequence[LadderRating], most: int
) -> dict[tuple[int, int], int]:
    """The games of each: the best of the kinds all meet, and every player meets the next."""
    best = champions([each.kind for each in contenders], ratings)[:_KINDS_THAT_MEET]
    plan = {}
    for pair in [*itertools.combinations(best, 2), *itertools.pairwise(_ranked(ratings))]:
        first, second = (ratings[place] for place in pair)
        # A rating of an earlier release may be of another player than the spec names today.
        is_current = first.ladder_version == second.ladder_version == LADDER_VERSION
        if is_current and len({contenders[place].entrant.identity.digest for place in pair}) == 2:
            needed = games_within(max(1, first.elo - second.elo) / _MARGINS_IN_A_GAP)
            plan[pair] = min(most, max(_FEWEST_GAMES, needed))
    return plan


class Host:
    """Plays the meetings. `match` is the arena's, with the options that they all share."""

    def __init__(
        self, match: Callable[..., Results], empty: Game, seed: int, out: Path | None, most: int
    ) -> None:
        self._match, self._empty, self._out = match, empty, out
        self._leaning = cache(lambda: leaning_openings(empty, seed, most // 2))
        field = Field.for_game(empty)
        self._drawn_from = None if field.drawn_from is None else field.levels[field.drawn_from].elo

    def meet(
        self, pair: tuple[int, int], sides: list[Contender], lower: LadderRating, games: int
    ) -> Meeting:
        is_flat = self._drawn_from is not None and lower.elo >= self._drawn_from
        starts = (is_flat and self._leaning()) or None
        # The same folder serves whichever of them is rated higher.
        seated = sorted(sides, key=lambda side: side.run)
        run = f"{FOLDER}/{'+'.join(side.run for side in seated)}"
        run += f"-leaning-{len(starts)}" if starts else ""  # a run cannot be given more starts
        entrants, out = (side.entrant for side in seated), self._out and self._out / run
        results = self._match(self._empty, *entrants, games=games, starts=starts, out=out)
        score = results.score(0, 1) if seated[0] is sides[0] else results.score(1, 0)
        named = replace(score, player=sides[0].name, opponent=sides[1].name)
        return Meeting(pair, named, bool(starts), run)


def meeting_as_json(meeting: Meeting) -> dict[str, Any]:
    fields = {"players": list(meeting.players), "stronger": meeting.stronger}
    return (
        fields | score_as_json(meeting.score) | {"leaning": meeting.is_leaning, "run": meeting.run}
    )


def row_of(meeting: Meeting, titles: Sequence[str]) -> Row:
    score, (first, second) = meeting.score, meeting.players
    unshown = "neither (too many draws)" if meeting.is_drawish else "neither"
    finding = {first: "the first", second: "the second", None: unshown}[meeting.stronger]
    cells = {
        "Players": f"{titles[first]} against {titles[second]}",
        "Won, drawn, lost": tally(score),
        "Score": percent(score.score),
        "95% interval": f"{score.score_low:.0%} to {score.score_high:.0%}",
        "Shown stronger": finding + ", with forfeits" * bool(by_forfeit(score)),
    }
    return Row(cells, meeting.run)


def notes_on(meetings: Sequence[Meeting]) -> list[str]:
    notes = [
        "The best players of the leading kinds all meet, and each player meets the next in rating, "
        "for longer the closer they are. The score is the first's, which is the higher rated.",
        "Between equal players, luck alone shows a difference in one meeting of twenty.",
    ]
    if leaning := sum(meeting.is_leaning for meeting in meetings):
        notes.append(
            f"As strong players often draw on this board, {counted(leaning, 'meeting')} began from "
            "openings that favour one side, which each player took in turn."
        )
    return notes


def findings(meetings: Sequence[Meeting]) -> list[str]:
    if not meetings:
        return []
    shown = [meeting for meeting in meetings if meeting.stronger is not None]
    upsets = sum(meeting.stronger == meeting.players[1] for meeting in shown)
    order = (
        f", {upsets} of them against the ratings' order" if upsets else ", in the ratings' order"
    )
    sentences = [
        f"The games establish a difference in {len(shown)} of {counted(len(meetings), 'meeting')} "
        f"between the players{order * bool(shown)}."
    ]
    if drawish := sum(meeting.is_drawish for meeting in meetings):
        sentences.append(
            f"In {drawish} of the rest, at least half of the games were drawn: this board cannot "
            "separate those players, and a larger one may."
        )
    return sentences
