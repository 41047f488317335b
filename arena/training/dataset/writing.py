"""`dataset`: lots are labelled anywhere, and are taken in order, so the jobs change nothing."""

import os
import warnings
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np
from tqdm import tqdm

from jiumoku.agents.coaching.teacher import DEFAULT_NODES
from jiumoku.agents.kits import kit_for
from jiumoku.agents.search.limits import MAX_NODES
from jiumoku.arena.runs.folders import DATASET
from jiumoku.arena.runs.workers import Placement, Worker, play_all, start_workers
from jiumoku.arena.support.games import game_spec, make_game
from jiumoku.arena.training.dataset import shards
from jiumoku.arena.training.dataset.games import GAMES_A_LOT, Labeller
from jiumoku.arena.training.dataset.shards import MAX_POSITIONS, DamagedShardError, Manifest, Rows
from jiumoku.envs import Game
from jiumoku.envs.compiled.linking import cores
from jiumoku.envs.core.kinds import name_of
from jiumoku.envs.support.checks import flag, whole_number
from jiumoku.envs.support.paths import FilePath, as_path

_POSITIONS_WORTH_A_JOB = 250


def dataset(
    game: str | Game,
    positions: int,
    out: FilePath,
    *,
    nodes: int = DEFAULT_NODES,
    seed: int = 0,
    jobs: int | None = None,
    backend: str = "local",
    address: str | None = None,
    progress: bool = False,
) -> dict[str, Any]:
    """Fill a folder with distinct positions, labelled by `score_actions`, for `Dataset` to read.

    Call it again to resume, to mend damaged shards or to reach more positions.

    Args:
        game: a spec such as "gomoku:size=9", or an empty board.
        positions: how many the folder is to hold in all, up to 100 million.
        out: an empty or new folder, or this data set's.
        nodes: the search's budget for each position.
        seed: fixes the games, and so the rows.
        jobs: workers at a time, by default one for each core. They change no row.
        backend: "local" or "ray", which write the same files.
        address: of a Ray cluster. By default a local one is started.
        progress: whether to show a progress bar.

    Returns:
        The figures that the command prints as JSON.
    """
    empty, positions = make_game(game), whole_number("positions", positions, 1, MAX_POSITIONS)
    kit_for(name_of(type(empty)))  # which refuses a game that has no search
    nodes, seed = whole_number("nodes", nodes, 1, MAX_NODES), whole_number("seed", seed, 0)
    manifest, folder = Manifest(version("jiumoku"), game_spec(empty), nodes, seed, 0), as_path(out)
    placement = Placement(
        cores() if jobs is None and backend == "local" else jobs, backend, address
    )
    is_quiet = not flag("progress", progress)
    # It needs a folder of its own. Hidden files are our lock and drafts, or a file manager's.
    claim = replace(DATASET, other_files=("[!.]*",)).claim(folder, manifest, shards.read_manifest)
    with claim as stored, ExitStack() as stack:
        writer = _Writer(folder, stored or manifest, positions)
        if missing := positions - writer.kept:
            most = -(-missing // _POSITIONS_WORTH_A_JOB)
            workers = stack.enter_context(
                start_workers(placement, most, partial(Labeller, manifest))
            )
            bar = tqdm(total=positions, initial=writer.kept, unit=" positions", disable=is_quiet)
            writer.fill(workers, stack.enter_context(bar))
    return {
        "game": manifest.game,
        "positions": positions,
        "added": missing,
        "shards": len(shards.shard_sizes(positions)),
        "nodes": nodes,
        "seed": seed,
        "out": os.fspath(folder),
    }


class _Writer:
    """Takes stock of a claimed folder, and then writes what it lacks."""

    def __init__(self, folder: Path, manifest: Manifest, positions: int) -> None:
        self._folder, self._manifest, self._sizes = folder, manifest, shards.shard_sizes(positions)
        self._held = manifest.positions
        if self._held > positions:
            raise ValueError(
                f"{folder} already holds {self._held:,} positions: ask for at least as many, or "
                "choose another folder"
            )
        self._seen: set[int] = set()
        # By shard: the rows that are kept, and the lot that the last of them came from.
        self._lengths, self._last_lots = [0] * len(self._sizes), [0] * len(self._sizes)
        for number, size in enumerate(shards.shard_sizes(self._held)):
            try:
                rows = self._read(number, size)
            except DamagedShardError as error:
                warnings.warn(f"{error}. It is made again", stacklevel=3)
            else:
                self._seen.update(rows.symmetric_keys.tolist())
                self._note(number, rows)
        self.kept = sum(self._lengths)
        if 0 < self.kept < positions and manifest.package_version != version("jiumoku"):
            self._check_teacher()

    def fill(self, workers: list[Worker], bar: "tqdm[Any]") -> None:
        lots, spare = _Lots(workers), None
        for number, size in enumerate(self._sizes):
            length = self._lengths[number]
            if length == size:
                spare = None
                continue
            parts = [self._read(number, length)] if length else []
            if spare is None:  # the last lot used may have had more to give
                lots.go_to(self._last_lots[number if length else max(number - 1, 0)])
            while length < size:
                spare = lots.next() if spare is None or not spare.length else spare
                part, spare = self._take_new(spare, size - length)
                parts.append(part)
                length += part.length
                bar.update(part.length)
            self._write(number, shards.join(parts))

    def _check_teacher(self) -> None:
        """Another version may add to the data set only if it gives a sample the same labels."""
        number = next(number for number, length in enumerate(self._lengths) if length)
        rows = self._read(number, self._lengths[number])
        _, again = Labeller(self._manifest).play(lot := int(rows.games[0]) // GAMES_A_LOT)
        if not _labels(rows.take(rows.games // GAMES_A_LOT == lot)) <= _labels(again):
            raise ValueError(
                f"{self._folder} was begun by jiumoku {self._manifest.package_version}, whose "
                "teacher gives other labels: go on with that version, or choose another folder"
            )

    def _take_new(self, rows: Rows, most: int) -> tuple[Rows, Rows]:
        """The first rows that have no twin in the data set, and those after them."""
        chosen: list[int] = []
        for index, key in enumerate(rows.symmetric_keys.tolist()):
            if key not in self._seen:
                self._seen.add(key)
                chosen.append(index)
            if len(chosen) == most:
                break
        return rows.take(np.array(chosen, int)), rows.take(slice(index + 1, None))

    def _read(self, number: int, length: int) -> Rows:
        """A shard may be ahead of the header, if the last run was killed between the two."""
        return shards.read_shard(self._folder, self._manifest, number, length).take(slice(length))

    def _write(self, number: int, rows: Rows) -> None:
        if not self._held:
            DATASET.write_header(self._folder, self._manifest)  # the folder is now this manifest's
        shards.write_shard(self._folder, self._manifest, number, rows)
        self._note(number, rows)
        self._held = max(self._held, sum(self._sizes[: number + 1]))
        DATASET.write_header(self._folder, replace(self._manifest, positions=self._held))

    def _note(self, number: int, rows: Rows) -> None:
        self._lengths[number] = rows.length
        self._last_lots[number] = int(rows.games[-1]) // GAMES_A_LOT


def _labels(rows: Rows) -> set[tuple[int, bytes]]:
    return set(zip(rows.keys.tolist(), map(bytes, rows.scores), strict=True))


class _Lots:
    """The lots in order, from workers that run ahead. It can skip forwards."""

    def __init__(self, workers: list[Worker]) -> None:
        self._wanted = 0
        self._ready: dict[int, Rows] = {}
        self._results = play_all(workers, self._tasks())

    def go_to(self, lot: int) -> None:
        """Or to the lot that was taken last, if that is later."""
        self._wanted = max(lot, self._wanted - 1)

    def next(self) -> Rows:
        while self._wanted not in self._ready:
            lot, rows = next(self._results)
            self._ready[lot] = rows
        self._ready = {lot: rows for lot, rows in self._ready.items() if lot >= self._wanted}
        self._wanted += 1
        return self._ready[self._wanted - 1]

    def _tasks(self) -> Iterator[int]:
        lot = -1
        while True:
            lot = max(lot + 1, self._wanted)
            yield lot
