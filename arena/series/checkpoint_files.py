"""The checkpoints in a folder: which files they are, their steps and how each is played."""

import io
import json
import math
import re
import warnings
import zipfile
import zlib
from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple

from jiumoku.agents.external.processes import UnfitPlayerError
from jiumoku.agents.learned.evaluator import read_network
from jiumoku.agents.specs import Loader, network_spec, quoted
from jiumoku.arena.runs.players import Entrant, enter_loaded, enter_one
from jiumoku.arena.series.checkpoint_names import MOST_STEPS, split_name, steps_in
from jiumoku.arena.support.text import printable
from jiumoku.envs import Game
from jiumoku.envs.support.paths import existing_file, kind_of

MAX_CHECKPOINTS = 1000
_MAX_SETTINGS_BYTES = 64 << 20
_OWN = (".zip", ".npz", ".onnx")
_WEIGHTS = (".pt", ".pth", ".ckpt", ".safetensors", ".h5", ".keras", ".msgpack", ".eqx")
_TEXTS = (".json", ".txt", ".yaml", ".yml", ".toml", ".csv")
# What trainers leave beside their checkpoints.
_CLUTTER = re.compile(
    r"^\.|^evaluations\.npz$|tfevents|(vecnormalize|replay_buffer).*\.pkl$|~$|\.log\.\d+$"
    r"|\.(onnx_data|data|log|out|err|jsonl|md|html|png|jpe?g|svg|pdf|gif|mp4|sgf|pyc?|ipynb|sh"
    r"|ini|cfg|lock|tmp|part|bak|sha256|wandb)$",
    re.IGNORECASE,
)
_HOW_TO_LOAD = (
    "write a function that takes the path and returns an agent, a policy function or a spec, and "
    "name it with --load, as in --load mine.py:load (in Python, load=)"
)


class Checkpoint(NamedTuple):
    file: Path
    steps: int | None
    spec: str | None
    """None if it is for the user's loader."""

    def enter(self, empty: Game, load: str | Loader | None) -> tuple[Entrant, int | None]:
        """The player and its steps, of one moment, as a trainer writes over best_model.zip."""
        try:
            if load and not self.spec:
                return enter_loaded(load, self.file, empty), self.steps
            entrant = enter_one(self.spec, empty)
            snapshot = io.BytesIO(entrant.files["path"].data)
            found = read_model(self.file, empty, snapshot) if entrant.kind == "sb3" else self
        except (ValueError, OSError, ImportError) as error:  # half written, or needs an extra
            raise UnfitPlayerError(str(error)) from None
        return entrant, found.steps

    def run_name(self, entrant: Entrant) -> str:
        """With the checksum of each of its files, or one of all that its loader reads."""
        stem = re.sub("[\ud800-\udfff]", "_", self.file.stem[:60])  # bytes that are no UTF-8
        digests = entrant.identity.files.values() if self.spec else [entrant.identity.digest]
        return "-".join([stem, *(digest[:8] for digest in digests)])


def find_checkpoints(
    folder: Path, empty: Game, has_loader: bool = False
) -> tuple[list[Checkpoint], list[str]]:
    """Those that suit the game, earliest first; and why each other of our kinds does not.

    A loader gets all that we cannot read, or every checkpoint if they are all of our kinds.
    """
    if (kind := kind_of(folder)) != "folder":
        cause = f"it is a {kind}" if kind else "there is no such folder"
        raise ValueError(f"{folder} must be a folder of checkpoints, but {cause}")
    entries = [entry for entry in folder.iterdir() if not _CLUTTER.search(entry.name)]
    own, others = _of_kinds(entries, _OWN), _for_a_loader(entries)
    if not has_loader:
        _suggest_loader(folder, own, _of_kinds(others, _WEIGHTS) if own else others)
        others = []
    elif not own + others:
        raise ValueError(f"{folder} holds no checkpoint, but only logs, code and the like")
    if (count := len(own + others)) > MAX_CHECKPOINTS:
        raise ValueError(
            f"{folder} holds {count:,} checkpoints, and at most {MAX_CHECKPOINTS:,} are rated"
        )
    if has_loader and not others:
        own, others = [], own
    found, faults = [], []
    for file in sorted(own, key=_natural_order):
        try:
            found.append(_read_own(file, empty))
        except (ValueError, OSError) as error:
            others += [file] * has_loader
            faults += [str(error)] * (not has_loader)
    found += [Checkpoint(file, steps_in(file.name), None) for file in others]
    if not found:
        raise ValueError(f"no checkpoint in {folder} can be rated. {faults[0]}")
    return sorted(found, key=lambda each: (by_steps(each.steps), _natural_order(each.file))), faults


def by_steps(steps: int | None) -> float:
    """A key that sorts unknown steps last."""
    return math.inf if steps is None else steps


def _of_kinds(entries: Iterable[Path], suffixes: Iterable[str]) -> list[Path]:
    return [entry for entry in entries if split_name(entry.name)[1] in suffixes]


def _for_a_loader(entries: list[Path]) -> list[Path]:
    """Nothing but their names tells checkpoints of unknown kinds from configs and results."""
    own = _of_kinds(entries, _OWN)
    others = set(entries) - set(own)
    named = {
        entry
        for entry in others
        if steps_in(entry.name) is not None or re.search("best|last|latest|final", entry.name)
    }
    folders = set(filter(Path.is_dir, others))
    texts = set(_of_kinds(others, _TEXTS)) - folders
    binaries = others - folders - texts
    kinds = {*_WEIGHTS, *(split_name(file.name)[1] for file in binaries & named)}
    choices = [
        [file for file in _of_kinds(binaries, kinds) if file in named or file.suffix],
        *([] if own else [texts & named, folders & named, binaries, texts]),
    ]
    return sorted(next(filter(None, choices), []), key=_natural_order)


def _suggest_loader(folder: Path, own: list[Path], others: list[Path]) -> None:
    example = others[0].name if others else "ckpt_100.pt"
    advice = printable(f"To rate others, such as {example}, {_HOW_TO_LOAD}")
    if not own:
        raise ValueError(
            f"{folder} holds no checkpoint that needs no loader (.onnx, a network's .npz or a "
            f"MaskablePPO .zip), and folders inside it are not searched. {advice}"
        )
    if others:
        warnings.warn(f"only .onnx, .npz and .zip files are rated. {advice}", stacklevel=4)


def _natural_order(file: Path) -> list[str | int]:
    parts = re.split(r"(\d+)", file.name)
    return [int(part) if place % 2 else part for place, part in enumerate(parts)]


def _read_own(file: Path, empty: Game) -> Checkpoint:
    existing_file("a checkpoint", file)
    if (suffix := file.suffix.lower()) == ".zip":
        return read_model(file, empty)
    if suffix == ".npz" and (difference := read_network(file).difference_from(empty)):
        raise ValueError(f"{file}: it was trained for {difference[0]}, not {difference[1]}")
    return Checkpoint(file, steps_in(file.name), network_spec(file))


def read_model(file: Path, empty: Game, snapshot: io.BytesIO | None = None) -> Checkpoint:
    """A MaskablePPO model's, with any statistics that lie beside it."""
    settings = _read_settings(file, snapshot)
    space = settings["observation_space"]
    shape = space.get("_shape") if isinstance(space, dict) else None
    if isinstance(shape, list) and tuple(shape) != empty.observation_shape:
        raise ValueError(
            f"{file}: it takes observations shaped {tuple(shape)}, not {empty.observation_shape}"
        )
    steps, stored = steps_in(file.name, only_stated=True), settings.get("num_timesteps")
    is_known = isinstance(stored, int) and 0 <= stored <= MOST_STEPS
    # CheckpointCallback's ppo_1_500_steps is of 500 steps, as the model can tell.
    if is_known and (steps is None or file.stem.endswith(f"_{stored}_steps")):
        steps = stored
    spec, statistics = f"sb3:path={quoted(file)}", statistics_of(file)
    if "vecnormalize_" in statistics.name and statistics.is_file():
        spec += f",normalize={quoted(statistics)}"
    return Checkpoint(file, steps, spec)


def statistics_of(model: Path) -> Path:
    """Where CheckpointCallback(save_vecnormalize=True) saves them."""
    return model.with_name(re.sub(r"(\d+_steps)$", r"vecnormalize_\1", model.stem) + ".pkl")


def _read_settings(file: Path, snapshot: io.BytesIO | None) -> dict[str, Any]:
    """The plain part of a model, which needs neither PyTorch nor unpickling."""
    try:
        with zipfile.ZipFile(snapshot or file) as archive:
            if not {"data", "policy.pth"} <= set(archive.namelist()):
                raise ValueError("it has no policy")
            with archive.open("data") as member:
                settings = json.loads(member.read(_MAX_SETTINGS_BYTES))
            if damaged := archive.testzip():
                raise ValueError(f"its {damaged} fails the checksum")
        if not isinstance(settings, dict) or "observation_space" not in settings:
            raise ValueError("it has no observation space")
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError) as error:
        raise ValueError(f"{file}: this is not a saved model, or is damaged: {error}") from None
    return settings
