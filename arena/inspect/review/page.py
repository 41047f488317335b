"""A review's page."""

from typing import Any

from jiumoku.arena.inspect.review import words
from jiumoku.arena.inspect.review.findings import EVIDENCE, LOSING, Review, ReviewedGame
from jiumoku.arena.rating.results import Results
from jiumoku.arena.report.figures import counted
from jiumoku.arena.report.notebook import sample
from jiumoku.arena.report.page import Page, games_page, run_page
from jiumoku.arena.support.games import game_spec


def page_of(found: Review, run: Results | None = None, shown: list[int] | None = None) -> Page:
    """A run's own page with the review added, or else the review alone.

    `shown` has the places of the games to hold, if not all.
    """
    places = range(len(found.games)) if shown is None else shown
    games, title = [found.games[n] for n in places], counted(len(found.games), "game")
    empty, played = found._played[0][0], [found._played[n][1] for n in places]
    page = run_page(run) if run else games_page(f"Review of {title}", empty, found.names, played)
    page.sections[:] = ["review", "games", *(name for name in page.sections if name != "games")]
    page.values.update(
        review=found, reviewed=games, total=len(found.games), words=words, evidence=EVIDENCE
    )
    page.values["data"] |= {
        "numbers": [game.number for game in games],
        "losing": -LOSING,
        "reviews": list(map(_for_viewer, games)),
    }
    return page


def draw_review(found: Review) -> str:
    """A page has one board, so it holds only games of the first one's size and rules."""
    specs = [game_spec(empty) for empty, _ in found._played]
    alike = [place for place, spec in enumerate(specs) if spec == specs[0]]
    shown = [alike[place] for place in sample([found._played[place][1] for place in alike])]
    text = "\n".join([repr(found), *words.conclusion(found).lines()])
    return page_of(found, shown=shown).embed(text)


def _for_viewer(game: ReviewedGame) -> dict[str, Any]:
    mistakes = [
        {
            "turn": mistake.turn,
            "evidence": mistake.evidence,
            "isDecisive": mistake == game.thrown_away,
            "charge": words.charge(mistake),
            "explanation": mistake.explanation,
            "path": mistake.better_turn.path,
            "captured": mistake.better_turn.jumped + mistake.better_turn.removed,
        }
        for mistake in game.mistakes
    ]
    return {"values": game.values, "mistakes": mistakes, "story": words.story(game)}
