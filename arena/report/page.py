"""The page that every command writes: one HTML file, which loads nothing else."""

import base64
import hashlib
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from importlib import resources
from typing import Any, NamedTuple

import jinja2

from jiumoku.arena.rating.field import FROM_STARTS
from jiumoku.arena.rating.games import PlayedGame
from jiumoku.arena.rating.results import Rating, Results
from jiumoku.arena.report import figures
from jiumoku.arena.report.conclusion import (
    SCALE,
    conclude_run,
    explain_forfeits,
    forfeits_in,
    forfeits_warning,
)
from jiumoku.arena.report.plot import Across, Mark, Plot
from jiumoku.arena.report.replays import viewer_data
from jiumoku.arena.report.transcripts import run_transcripts
from jiumoku.arena.report.verdict import Verdict, meetings
from jiumoku.arena.support.games import game_spec
from jiumoku.envs import Game
from jiumoku.envs.support.files import FilePath, write_atomically

_STYLES = ("page.css", "narrow.css", "plot.css")
# What else a section needs. Each script may use those before it.
_BOARD = ("board.css", "viewer.css", "data.js", "board.js")
_VIEWER = ("narration.js", "viewer.js", "review.js", "list.js", "links.js")
_ASSETS = {
    "games": (*_BOARD, "review.css", *_VIEWER),
    "examination": (*_BOARD, "examination.css", "puzzles.js"),
    "benchmark": ("benchmark.css",),
    "transcripts": ("transcripts.css",),
}
_FOLDED = ("scale", "opponents", "pairings", "players", "transcripts")  # in a notebook
_MOST_LINES = 60  # of the text that stands in for a page
_FEWEST_TO_PLOT = 3  # players with a time


class Page(NamedTuple):
    title: str
    game: Game | None
    facts: list[str]
    sections: list[str]
    """From the top down, each a template in `assets/`."""
    values: dict[str, Any]
    """What the templates read. The scripts get the one named "data"."""
    warning: str = ""

    def write(self, path: FilePath, template: str = "page.html") -> None:
        write_atomically(path, self._render(template, in_notebook=False))

    def embed(self, text: str) -> str:
        """For a notebook: the page in a frame of its own, and text for where frames are dropped."""
        lines, page = text.split("\n"), self._render("page.html", in_notebook=True).decode()
        lines[_MOST_LINES:] = ["..."] * (len(lines) > _MOST_LINES)
        values = {"title": self.title, "page": page, "text": "\n".join(lines)}
        return _fill("cell.html", values).decode()

    def _render(self, template: str, in_notebook: bool) -> bytes:
        assets = [*_STYLES, *(name for part in self.sections for name in _ASSETS.get(part, ()))]
        assets += ["notebook.css", "notebook.js"] * in_notebook
        style, script = (
            "\n".join(_asset(name) for name in assets if name.endswith(suffix))
            for suffix in (".css", ".js")
        )
        frame = {"page": self, "style": style, "script": script, "policy": _policy(style, script)}
        folded = [name for name in self.sections if in_notebook and name in _FOLDED]
        return _fill(template, self.values | frame | {"in_notebook": in_notebook, "folded": folded})


def write_report(path: FilePath, results: Results) -> None:
    """Write a run's verdict, its tables and a viewer of every game as one HTML file.

    Args:
        path: the file, which is replaced if it exists.
        results: of a match, a tournament or a rating.
    """
    run_page(results).write(path)


def run_page(results: Results, shown: list[int] | None = None) -> Page:
    """`shown` has the places of the games for the viewer, if not all. The figures are of all."""
    ratings, scores, placed = results.ratings(), results.scores(), results.ladder_rating()
    scores_back = [results.score(score.opponent, score.player) for score in scores]
    forfeits, met = forfeits_in(results), placed and meetings(results, placed.elo)
    if results.level_elos:
        title = f"{results.names[0]} on the ladder"
        sections = ["ladder", "scale", "opponents" if met else "cross-table"]
    elif len(results.names) == 2:
        title, sections = " vs ".join(results.names), ["conclusion", "match"]
    else:
        title = f"{type(results.game).__name__} tournament"
        sections = ["conclusion", "ratings", "cross-table"]
    facts = [
        figures.counted(len(results.games), "game"),
        f"seed {results.seed}",
        f"version {results.package_version}",
        f"ladder version {results.ladder_version}",
    ]
    values = {
        "results": results,
        "forfeits": forfeits,
        "explanation": explain_forfeits(results, forfeits),
        "ratings": ratings,
        "axis": figures.Axis.around(ratings),
        "plot": _plot(ratings),
        "scores": scores,
        "cross": {(score.player, score.opponent): score for score in scores + scores_back},
        "placed": placed,
        "conclusion": conclude_run(results) if scores and not placed else None,
        "verdict": placed and Verdict.on(results, placed),
        "meetings": met,
        "total": len(results.games),
        "data": viewer_data(results) if shown is None else _some_games(results, shown),
        "transcripts": run_transcripts(results, shown),
    }
    sections = [*sections, "games", "pairings", "players"] if results.games else ["players"]
    sections += ["transcripts"] * bool(values["transcripts"])
    warning = forfeits_warning(len(forfeits), len(results.games))
    return Page(title, results.game, facts, sections, values, warning)


def games_page(
    title: str, empty: Game, names: tuple[str, ...], games: Sequence[PlayedGame]
) -> Page:
    """The viewer alone, for games that are not a run's."""
    results = Results(empty, names, names, 0, "", tuple(games))
    return Page(title, empty, [], ["games"], {"results": results, "data": viewer_data(results)})


def _some_games(results: Results, places: list[int]) -> dict[str, Any]:
    some = replace(results, games=tuple(results.games[place] for place in places))
    return viewer_data(some) | {"numbers": [place + 1 for place in places]}


def _plot(ratings: list[Rating]) -> Plot | None:
    marks = [
        Mark(rating.name, rating.seconds_per_turn, rating, line=rank, label=str(rank))
        for rank, rating in enumerate(ratings, start=1)
        if rating.seconds_per_turn is not None
    ]
    if len(marks) < _FEWEST_TO_PLOT:
        return None
    return Plot("Strength against thinking time", marks, Across.time_per_turn(m.x for m in marks))


def _fill(template: str, values: dict[str, Any]) -> bytes:
    # An engine's output, quoted in a forfeit, may not be valid Unicode.
    return _templates().get_template(template).render(values).encode(errors="replace")


def _asset(name: str) -> str:
    return (resources.files("jiumoku.arena.report") / "assets" / name).read_text("utf-8")


@cache
def _templates() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.FunctionLoader(_asset),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    environment.globals.update(scale=SCALE, headings=FROM_STARTS)
    environment.filters.update({word.__name__: word for word in (*figures.FILTERS, game_spec)})
    return environment


def _policy(style: str, script: str) -> str:
    """Allow this style and this script, and nothing else, whatever the names hold."""
    style_hash, script_hash = (
        base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()
        for text in (style, script)
    )
    return (
        f"default-src 'none'; style-src 'sha256-{style_hash}'; script-src 'sha256-{script_hash}'; "
        "base-uri 'none'; form-action 'none'"
    )
