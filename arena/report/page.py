"""The HTML report: one file, which loads nothing else."""

import base64
import hashlib
from importlib import resources
from typing import Any

import jinja2

from jiumoku.arena.rating.results import FORFEITS, Results, Score
from jiumoku.arena.report import figures, replays
from jiumoku.arena.report.plot import Plot
from jiumoku.arena.support.games import game_spec
from jiumoku.envs.support.files import FilePath, write_atomically

_STYLES = ("page.css", "viewer.css")
_SCRIPTS = ("board.js", "viewer.js", "list.js")  # each may use those before it


def write_report(path: FilePath, results: Results) -> None:
    """Write the ratings, the cross-table and a viewer of every game as one HTML file."""
    style, script = ("\n".join(map(_asset, names)) for names in (_STYLES, _SCRIPTS))
    ratings, scores = results.ratings(), results.scores()
    page = _template().render(
        results=results,
        kind=type(results.game).__name__,
        spec=game_spec(results.game),
        ratings=ratings,
        axis=figures.Axis.around(ratings),
        plot=Plot.around(ratings),
        scores=scores,
        cross=_cross_table(results, scores),
        match=scores[0] if scores and len(results.names) == 2 else None,
        placed=results.ladder_rating(),
        data=_viewer_data(results),
        policy=_content_policy(style, script),
        style=style,
        script=script,
    )
    # An engine's output, quoted in a forfeit, may not be valid Unicode.
    write_atomically(path, page.encode(errors="replace"))


def _asset(name: str) -> str:
    return (resources.files("jiumoku.arena.report") / "assets" / name).read_text("utf-8")


def _template() -> jinja2.Template:
    environment = jinja2.Environment(
        autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    environment.filters.update(
        counted=figures.counted,
        duration=figures.duration,
        interval=figures.interval,
        percent=figures.percent,
        shade=figures.shade,
        signed=figures.signed,
        tally=figures.tally,
    )
    return environment.from_string(_asset("report.html"))


def _content_policy(style: str, script: str) -> str:
    """Allow this style and this script, and nothing else, whatever the names hold."""
    style_hash, script_hash = (
        base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()
        for text in (style, script)
    )
    return (
        f"default-src 'none'; style-src 'sha256-{style_hash}'; script-src 'sha256-{script_hash}'; "
        "base-uri 'none'; form-action 'none'"
    )


def _cross_table(results: Results, scores: list[Score]) -> dict[tuple[str, str], Score]:
    mirrored = [results.score(score.opponent, score.player) for score in scores]
    return {(score.player, score.opponent): score for score in scores + mirrored}


def _viewer_data(results: Results) -> dict[str, Any]:
    return {
        "board": replays.describe_board(results.game),
        "names": results.names,
        "forfeits": FORFEITS,
        "games": [
            (game.number, game.players, game.winner, game.reason, game.detail)
            for game in results.games
        ],
        "gamesPerBlock": replays.GAMES_PER_BLOCK,
        "blocks": replays.pack_replays(results.game, results.games),
    }
