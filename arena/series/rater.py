"""Rates players one after another, and keeps their runs, a table and a page in one folder."""

import os
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, TypeVar, cast

from jiumoku.arena.rating.results import Clock, LadderRating, Results
from jiumoku.arena.report.series import Series
from jiumoku.arena.report.tables import encode_records
from jiumoku.arena.runs.folders import MATCH, check_not_of_run
from jiumoku.arena.runs.players import Entrant
from jiumoku.arena.runs.running import REPORT_FILE
from jiumoku.arena.support.text import printable
from jiumoku.envs import Game
from jiumoku.envs.support.files import write_atomically
from jiumoku.envs.support.paths import (
    FilePath,
    as_folder,
    as_path,
    check_not_input,
    is_same,
    kind_of,
    writable_file,
)

Player = TypeVar("Player")


class Rater:
    """`table` names the CSV file in `out`, and `report` is another place for the page.

    `climb` is the arena's, with the options that all the players share.
    """

    def __init__(
        self,
        climb: Callable[..., Results],
        table: str,
        out: FilePath | None,
        report: FilePath | None,
        progress: bool,
    ) -> None:
        self._climb, self._table, self._progress = climb, table, progress
        self.out = None if out is None else self._checked_out(as_folder(out))
        self._report = None if report is None else self._checked_report(as_path(report))

    def _checked_out(self, out: Path) -> Path:
        if kind_of(out) not in ("folder", None):
            raise ValueError(f"{out} is not a folder")
        if MATCH.is_in(out):
            raise ValueError(f"{out} holds the games of another run: choose another folder")
        if os.path.lexists(out / REPORT_FILE) and not (out / self._table).exists():
            raise ValueError(
                f"{out} already has a {REPORT_FILE}, but no {self._table}: choose another"
            )
        return out

    def _checked_report(self, report: Path) -> Path:
        check_not_of_run(report)
        if self.out and is_same(report, self.out / self._table):
            raise ValueError(f"cannot write {report}: it is the table of the ratings in {self.out}")
        is_in_new_out = self.out and not self.out.exists() and is_same(report.parent, self.out)
        return report if is_in_new_out else writable_file(report)

    def protect(self, inputs: list[Path]) -> None:
        if self._report:
            check_not_input(self._report, inputs)

    def each(self, players: Sequence[tuple[str, Player]]) -> Iterator[Player]:
        """Names each as its turn comes."""
        for number, (name, player) in enumerate(players, start=1):
            if self._progress:
                print(f"{number} of {len(players)}: {printable(name)}", file=sys.stderr)
            yield player

    def rate(self, empty: Game, entrant: Entrant, run: str) -> tuple[LadderRating, Clock]:
        """`run` names its folder in `out`."""
        out = self.out and self.out / run
        results = self._climb(empty, entrant, out=out, progress=self._progress)
        return cast(LadderRating, results.ladder_rating()), results.clock

    def write(self, series: Series, records: Sequence[Mapping[str, Any]]) -> None:
        if self.out:
            write_atomically(self.out / self._table, encode_records(records))
            series.page(links_runs=True).write(self.out / REPORT_FILE)
        if self._report:
            is_beside_runs = self.out is not None and is_same(self._report.parent, self.out)
            series.page(is_beside_runs).write(self._report)
