"""What is said of several players who were each rated on the ladder."""

from collections.abc import Sequence

from jiumoku.arena.rating.field import Field
from jiumoku.arena.rating.results import LadderRating
from jiumoku.arena.report.figures import counted, interval, signed
from jiumoku.envs import Game

HEADER = "Elo", "95% interval", "Nearest", "Games", "Forfeits"


def cells(rating: LadderRating) -> list[str]:
    limits = interval(rating) + " *" * (rating.consistent is False)
    return [signed(rating.elo), limits, rating.level, f"{rating.games:,}", f"{rating.forfeits:,}"]


def cautions(game: Game, ratings: Sequence[LadderRating], noun: str) -> list[str]:
    sentences = []
    if odd := sum(it.consistent is False for it in ratings):
        sentences.append(
            f"No single rating fits {counted(odd, noun)}, marked *, whose results depend on the "
            "opponent or the start. Such an Elo predicts little, and its interval is widened."
        )
    draws = Field.for_game(game).draws_remark
    if draws and any(draws in it.remarks for it in ratings):
        sentences.append(draws)
    if forfeits := sum(it.forfeits for it in ratings):
        sentences.append(f"Forfeits count as losses, and decided {counted(forfeits, 'game')}.")
    return sentences + [f"{it}." for it in dict.fromkeys(it.caveat for it in ratings) if it]
