"""Rounds of playing and training, in a folder that resumes."""

import hashlib
import multiprocessing
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from tqdm import tqdm

from jiumoku.arena.support.games import parse_game
from jiumoku.envs.core.kinds import name_of
from jiumoku.envs.support.archives import pack_archive, read_archive
from jiumoku.envs.support.files import write_atomically
from tools.fit import gomoku, gomoku_games, jiu, jiu_games
from tools.fit.self_play import SelfPlay, Turns, join
from tools.fit.training import Model, mean_losses, train

FORMAT, VERSION = "jiumoku-fit", 1
SHARD, HELD_OUT, MOST_HELD_OUT, MOST_ROUNDS_KEPT = 10_000, 0.1, 20_000, 10


class Recipe(NamedTuple):
    self_play: type[SelfPlay]
    model: type[Model]
    rounds: int
    positions: int
    nodes: int
    epochs: int


RECIPES = {
    ("gomoku", "weights"): Recipe(gomoku_games.ForWeights, gomoku.Classical, 2, 60_000, 8000, 20),
    ("gomoku", "patterns"): Recipe(gomoku_games.ForPatterns, gomoku.Learned, 3, 10**6, 1500, 12),
    ("jiu", "weights"): Recipe(jiu_games.ForWeights, jiu.Classical, 4, 150_000, 1000, 20),
    ("jiu", "patterns"): Recipe(jiu_games.ForPatterns, jiu.Learned, 14, 250_000, 250, 6),
}


def recipe_for(game: str, kind: str) -> Recipe:
    """`game` is a spec."""
    return RECIPES[name_of(parse_game(game)[0]), kind]


class Run(NamedTuple):
    """Each file in the folder has these settings, and comes from them and the earlier files."""

    folder: Path
    game: str
    kind: str
    positions: int
    nodes: int
    proof_nodes: int
    epochs: int
    seed: int
    teacher: Path | None
    fine_tune: float | None

    def fit(self, rounds: int, jobs: int) -> Path:
        torch.manual_seed(self.seed)
        model = recipe_for(self.game, self.kind).model()
        self._begin()
        for number in range(1, rounds + 1):
            checkpoint = self.folder / f"model-{number}.npz"
            if checkpoint.exists():
                state = self._read(checkpoint)
                model.load_state_dict({name: torch.tensor(state[name]) for name in state})
            else:
                self._play_round(number, jobs)
                self._train_round(number, model)
                self._write(checkpoint, {name: t.numpy() for name, t in model.state_dict().items()})
            if not self.result(number).exists():
                model.save(self.result(number))
        return self.result(rounds)

    def result(self, number: int) -> Path:
        return self.folder / f"{self.kind}-{number}.{'json' if self.kind == 'weights' else 'npz'}"

    def _begin(self) -> None:
        if (settings := self.folder / "settings.npz").exists():
            self._read(settings)
            return
        self.folder.mkdir(parents=True, exist_ok=True)
        if any(self.folder.iterdir()):
            raise ValueError(f"{self.folder} is not empty, and is not a fit's folder")
        self._self_play(1, 0)  # which refuses a bad teacher or rule before the folder keeps it
        self._write(settings, {})

    def _shards(self, number: int) -> list[tuple[Path, int]]:
        """The round's files of games, with their sizes. The first is held out."""
        sizes = [min(SHARD, left) for left in range(self.positions, 0, -SHARD)]
        sizes.insert(0, min(MOST_HELD_OUT, 1 + int(HELD_OUT * self.positions)))
        return [(self.folder / f"games-{number}-{n}.npz", size) for n, size in enumerate(sizes)]

    def _self_play(self, number: int, shard: int) -> SelfPlay:
        teacher = self.teacher if number == 1 else self.result(number - 1)
        rng = np.random.default_rng([self.seed, number, 1 + shard])
        self_play, options = recipe_for(self.game, self.kind).self_play, parse_game(self.game)[1]
        return self_play(teacher, self.nodes, self.proof_nodes, rng, **options)

    def _play_shard(self, number: int, shard: int) -> None:
        path, size = self._shards(number)[shard]
        self._write(path, self._self_play(number, shard).collect(size)._asdict())

    def _play_round(self, number: int, jobs: int) -> None:
        missing = [n for n, (path, _) in enumerate(self._shards(number)) if not path.exists()]
        with ProcessPoolExecutor(jobs, multiprocessing.get_context("spawn")) as pool:
            played = (pool.map if jobs > 1 else map)(partial(self._play_shard, number), missing)
            list(tqdm(played, total=len(missing), unit="file", disable=None, leave=False))

    def _train_round(self, number: int, model: Model) -> None:
        """Early rounds' games are soon dropped, since their teachers were weak."""
        kept = range(number, number - min(MOST_ROUNDS_KEPT, 1 + number // 2), -1)
        paths = [path for earlier in kept for path, _ in self._shards(earlier)[1:]]
        turns = join(Turns(**self._read(path)) for path in paths)
        held_out = Turns(**self._read(self._shards(number)[0][0]))
        if number == 1:
            model.standardise(turns)
            if self.fine_tune:
                model.start_from(self.teacher)
        before, rng = mean_losses(model, held_out), np.random.default_rng([self.seed, number])
        train(model, turns, self.epochs * self.positions, rng, self.fine_tune or 1)
        losses = zip(("value", "policy"), before, mean_losses(model, held_out), strict=True)
        changes = ", ".join(f"{name} {old:.4f} to {new:.4f}" for name, old, new in losses)
        print(f"Round {number}, {len(turns.targets):,} positions. Held out: {changes}", flush=True)

    def _settings(self) -> dict[str, object]:
        teacher = self.teacher and hashlib.sha256(self.teacher.read_bytes()).hexdigest()
        return self._replace(folder=None, teacher=teacher)._asdict()

    def _write(self, path: Path, arrays: dict[str, np.ndarray]) -> None:
        header = {"format": FORMAT, "version": VERSION, **self._settings()}
        write_atomically(path, pack_archive(header, arrays, compressed=True))

    def _read(self, path: Path) -> dict[str, np.ndarray]:
        with read_archive(path, "file of a fit", FORMAT, VERSION) as (header, arrays):
            for name, value in self._settings().items():
                if header.get(name) != value:
                    raise ValueError(f"this fit has {name} {header.get(name)}, not {value}")
            return arrays
