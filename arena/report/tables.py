"""The results as CSV files, for spreadsheets and data frames."""

import csv
import io
import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict, fields
from typing import TypeAlias

from jiumoku.arena.rating.games import REPLY_COUNTS, Tally
from jiumoku.arena.rating.results import LadderRating, Rating, Results, Score
from jiumoku.arena.report.replays import opening_turns, play_through
from jiumoku.envs.support.files import FilePath, write_atomically
from jiumoku.envs.support.paths import as_folder

CSV_FILES = ("games.csv", "pairings.csv", "ratings.csv")

Cell: TypeAlias = str | float | None
Rows: TypeAlias = Iterator[Sequence[Cell]]

_GAME_COLUMNS = (
    "game",
    "pair",
    "black",
    "white",
    "winner",
    "winner_name",
    "reason",
    "detail",
    "black_turns",
    "white_turns",
    "black_seconds",
    "white_seconds",
    "start",
    "start_to_play",
    "opening_turns",
    "moves",
    "game_from_1",
)
_COLOURS = ("black", "white")
_PAIR_POINTS = ("0", "0.5", "1", "1.5", "2")


def write_csv(folder: FilePath, results: Results) -> None:
    """Write a run's `games.csv`, `pairings.csv` and `ratings.csv`.

    Args:
        folder: which is made if need be.
        results: of a match, a tournament or a rating.
    """
    tables = [encode_csv(rows(results)) for rows in (_games, _pairings, _ratings)]
    folder = as_folder(folder)
    folder.mkdir(parents=True, exist_ok=True)
    for name, table in zip(CSV_FILES, tables, strict=True):
        write_atomically(folder / name, table)


def _games(results: Results) -> Rows:
    yield _GAME_COLUMNS
    colours = results.game.colours
    seats = [colours.index(colour) for colour in _COLOURS]
    separator = " / " if results.game.traits.has_captures else " "  # such turns have spaces
    for number, played in enumerate(results.games, start=1):
        game, positions = play_through(results.game, played)
        names = [results.names[player] for player in played.players]
        winner, start = played.winner, played.start
        yield (
            played.number,
            played.number // 2,
            *(names[seat] for seat in seats),
            *(("draw", None) if winner is None else (colours[winner], names[winner])),
            played.reason,
            played.detail,
            *(played.turns[seat] for seat in seats),
            *(played.seconds[seat] for seat in seats),
            *(("/".join(start[0].split()), colours[start[1]]) if start else (None, None)),
            opening_turns(played, positions),
            separator.join(game.turns()),
            number,
        )


def _pairings(results: Results) -> Rows:
    apart = ("by_seat", "pairs", "sample", *REPLY_COUNTS)
    plain = [field.name for field in fields(Score) if field.name not in apart]
    yield (
        *plain,
        *(f"{count}_as_{colour}" for colour in _COLOURS for count in Tally._fields),
        *(f"pairs_{points}" for points in _PAIR_POINTS),
        "ladder_version",
        *REPLY_COUNTS,
    )
    seats = [results.game.colours.index(colour) for colour in _COLOURS]
    for score in results.scores():
        by_colour = (count for seat in seats for count in score.by_seat[seat])
        figures = (getattr(score, name) for name in plain)
        yield (*figures, *by_colour, *score.pairs, results.ladder_version, *_replies(score))


def _ratings(results: Results) -> Rows:
    if placed := results.ladder_rating():
        row = {name: cell for name, cell in asdict(placed).items() if name not in REPLY_COUNTS}
        # The released columns keep their places.
        said = _flattened(row.pop("consistent")), " ".join(row.pop("remarks"))
        yield (*row, "spec", "consistent", "remarks", *REPLY_COUNTS)
        yield (*row.values(), results.specs[0], *said, *_replies(placed))
        return
    plain = [field.name for field in fields(Rating) if field.name not in REPLY_COUNTS]
    yield (*plain, "spec", "ladder_version", *REPLY_COUNTS)
    specs = dict(zip(results.names, results.specs, strict=True))
    for rating in results.ratings():
        figures = (getattr(rating, name) for name in plain)
        yield (*figures, specs[rating.name], results.ladder_version, *_replies(rating))


def _replies(player: Score | Rating | LadderRating) -> tuple[int, int]:
    return player.replies, player.illegal_replies


def encode_csv(rows: Iterable[Sequence[Cell]]) -> bytes:
    text = io.StringIO()
    csv.writer(text, quoting=csv.QUOTE_NONNUMERIC).writerows(map(_defused, row) for row in rows)
    # Without a byte-order mark Excel reads the file in the local code page.
    return text.getvalue().encode("utf-8-sig", errors="replace")


def _defused(cell: Cell) -> Cell:
    """Put an apostrophe before text that a spreadsheet would run as a formula."""
    if not isinstance(cell, str):
        return cell
    # Some spreadsheets trim spaces first, and East Asian ones take the full-width signs too.
    sign = unicodedata.normalize("NFKC", cell.lstrip()[:1])
    is_formula = sign in ("=", "+", "-", "@") or cell.startswith(("\t", "\r", "\n"))
    return f"'{cell}" if is_formula else cell


def encode_records(records: Sequence[Mapping[str, Cell | list[str]]]) -> bytes:
    """What `--json` prints as a list, with the first one's keys as the header."""
    rows = [list(map(_flattened, record.values())) for record in records]
    return encode_csv([list(records[0]), *rows])


def _flattened(value: Cell | list[str]) -> Cell:
    if isinstance(value, bool):
        return str(value).lower()
    return " ".join(value) if isinstance(value, list) else value
