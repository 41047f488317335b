"""A series of ratings on the ladder: its table, its page, and what is said of it."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol, Self

from jiumoku.arena.rating.field import Field
from jiumoku.arena.rating.results import LadderRating
from jiumoku.arena.report.conclusion import SCALE, Conclusion
from jiumoku.arena.report.figures import EloEstimate, counted, interval, signed
from jiumoku.arena.report.page import Page
from jiumoku.arena.report.plot import Plot, Rated
from jiumoku.arena.support.text import TO_ASCII, lined_up, printable
from jiumoku.envs import Game


class Placed(Rated, Protocol):
    """A rating on the ladder."""

    @property
    def level(self) -> str: ...

    @property
    def consistent(self) -> bool | None: ...


class Row(NamedTuple):
    cells: dict[str, str]
    """By the headings of their columns."""
    run: str | None = None
    """The folder that has its games."""
    forfeits: int = 0

    @classmethod
    def of(cls, cells: dict[str, str], rating: LadderRating, run: str | None) -> Self:
        counts = {"Games": f"{rating.games:,}", "Forfeits": f"{rating.forfeits:,}"}
        return cls(cells | rating_cells(rating) | counts, run, rating.forfeits)


class Series(NamedTuple):
    title: str
    game: Game
    facts: list[str]
    conclusion: Conclusion
    plot: Plot
    heading: str
    """Of the table."""
    rows: list[Row]
    notes: Sequence[str] = ()
    """Sentences on the plot."""
    left_out: Sequence[str] = ()
    meetings: Sequence[Row] = ()
    meeting_notes: Sequence[str] = ()

    def page(self, links_runs: bool = False) -> Page:
        """`links_runs` suits a page that lies beside the runs' folders."""
        values = {"conclusion": self.conclusion, "series": self, "links_runs": links_runs}
        forfeits = sum(row.forfeits for row in self.rows)
        warning = counted(forfeits, "forfeit") if forfeits else ""
        sections = ["conclusion", "series"] if self.rows else ["conclusion"]
        return Page(self.title, self.game, self.facts, sections, values, warning)

    def table(self, *first_headings: str) -> list[str]:
        """For a terminal, whose headings are shorter."""
        header = [*first_headings, "Elo", "95% interval", "Nearest", "Games", "Forfeits"]
        rows = (row.cells.values() for row in self.rows)
        return lined_up(header, [[printable(name), *cells] for name, *cells in rows])

    def meetings_table(self) -> list[str]:
        """For a terminal, where each pair of names needs a line to itself."""
        return [
            line.translate(TO_ASCII)
            for names, counts, score, limits, finding in (
                row.cells.values() for row in self.meetings
            )
            for line in (
                names,
                f"  {counts}, a score of {score} ({limits}). Shown stronger: {finding}",
            )
        ]


def rating_cells(rating: Placed) -> dict[str, str]:
    limits = interval(rating) + " *" * (rating.consistent is False)
    return {"Elo": signed(rating.elo), "95% interval": limits, "Nearest level": rating.level}


def is_above(one: EloEstimate, other: EloEstimate) -> bool:
    """By more than luck: their intervals do not meet."""
    return one.elo_low is not None and other.elo_high is not None and one.elo_low > other.elo_high


def in_words(rating: Placed) -> str:
    if None in (rating.elo_low, rating.elo_high):
        return f"{interval(rating)} Elo"
    return f"{signed(rating.elo)} Elo ({interval(rating)}), nearest to {rating.level}"


def judge_training(stages: Sequence[tuple[str, Placed]]) -> list[str]:
    """A headline, then sentences. Stages have names such as "after 2 minutes"."""
    (start, first), *_, (end, last) = stages
    sentences = [
        f"{when[0].upper()}{when[1:]} it rates {in_words(rating)}."
        for when, rating in ((start, first), (end, last))
    ]
    if is_above(last, first) or is_above(first, last):
        way, change = ("stronger", "rise") if is_above(last, first) else ("weaker", "fall")
        headline = f"Training made the player {way}"
        sentences.append(f"The two intervals do not overlap, so the {change} is more than luck.")
    else:
        headline = "Training is not shown to have made the player stronger"
        sentences.append("The two intervals overlap, so any difference may be luck.")
    peak, best = max(stages, key=lambda stage: stage[1].elo)
    if best is not first and is_above(best, last):
        sentences.append(f"It was stronger {peak} than at the end, with {in_words(best)}.")
    return [headline, *sentences]


def scale_of(game: Game) -> list[str]:
    top = Field.for_game(game).levels[-1]
    return [
        *SCALE,
        f"The levels are built-in opponents, and the strongest, {top.spec}, is {signed(top.elo)}.",
        "A range is a 95% interval: where the true rating is likely to lie.",
    ]


def cautions(game: Game, ratings: Sequence[LadderRating], noun: str) -> list[str]:
    sentences = []
    if odd := sum(rating.consistent is False for rating in ratings):
        sentences.append(
            f"No single rating fits {counted(odd, noun)}, marked *, whose results depend on the "
            "opponent or the start. Such an Elo predicts little, and its interval is widened."
        )
    draws = Field.for_game(game).draws_remark
    if draws and any(draws in rating.remarks for rating in ratings):
        sentences.append(draws)
    if len({rating.ladder_version for rating in ratings}) > 1:
        sentences.append(
            "Some ratings are from an earlier version of the ladder, on the same scale."
        )
    if forfeits := sum(rating.forfeits for rating in ratings):
        sentences.append(f"Forfeits count as losses, and decided {counted(forfeits, 'game')}.")
    caveats = dict.fromkeys(rating.caveat for rating in ratings)
    return sentences + [f"{caveat}." for caveat in caveats if caveat]
