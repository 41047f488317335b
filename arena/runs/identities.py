"""Who a player is, however its spec was spelt: what a run keeps, and must find again to resume."""

import hashlib
import inspect
import random
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from importlib.metadata import version
from pathlib import Path, PurePath
from types import CodeType, FunctionType, MappingProxyType, ModuleType
from typing import Any

import cloudpickle
import numpy as np
from numba.extending import is_jitted

from jiumoku.agents.evaluating import DEFAULT_NODES, AlphaBetaAgent
from jiumoku.agents.external.heuristic import DEFAULT_CANDIDATES, DEFAULT_DEPTH, candidates_in
from jiumoku.agents.kits import KITS, kit_for
from jiumoku.agents.learned.evaluator import DEFAULT_NETWORKS, SHIPPED_NETWORKS
from jiumoku.agents.levels.rungs import Blend, Search
from jiumoku.agents.specs import builders, files_in, parse_spec
from jiumoku.agents.tree.agent import DEFAULT_METHOD
from jiumoku.agents.weights import SHIPPED
from jiumoku.envs import Game
from jiumoku.envs.core.kinds import name_of
from jiumoku.envs.support.paths import existing_file

OBJECT = "object"
"""Among the files of a player that was passed as an object, its code and data."""
WRITTEN, UNKNOWN = "written", "unknown"
"""In place of a checksum: the player writes this file itself, or an older run kept none."""

_EARLIER_DEFAULTS: dict[tuple[str, str], dict[str, Any]] = {
    ("alphabeta", "0.1.0"): {"weights": "fitted", "keep_table": True},
    ("alphabeta", "0.2.0"): {"generation": 1},
    ("learned", "0.1.0"): {"network": "imitation"},
    ("learned", "0.2.0"): {"network": "distilled"},
}
_CLASS_PLUMBING = ("__dict__", "__weakref__", "__slotnames__", "__firstlineno__", "_abc_impl")


@dataclass(frozen=True)
class Identity:
    spec: str
    """With its defaults spelt out, and without its files' paths."""
    release: str | None = None
    """The version of jiumoku, unless the player keeps its moves from one to the next."""
    files: dict[str, str] = field(default_factory=dict)
    """The checksum of each of the user's, by its option or else by its name."""
    shipped: dict[str, str] = field(default_factory=dict)
    """Likewise of the package's."""

    @property
    def digest(self) -> str:
        """Short, and the same for players that would resume each other's runs."""
        read = sorted(digest for digest in self.files.values() if digest != WRITTEN)
        return checksum(ascii([self.spec, read]).encode())[:8]

    def difference_from(self, kept: "Identity") -> str | None:
        """From the player that a run kept, apart from the release."""
        if self.spec != kept.spec and kept.files.get(OBJECT) != UNKNOWN:
            return f"it was {kept.spec}, and is {self.spec}"
        for name in {**kept.files, **self.files}:
            old, new = kept.files.get(name), self.files.get(name)
            if old != new and WRITTEN not in (old, new):
                noun = f"its file {name!r}" if name != OBJECT else "the object's code or data"
                if old in (None, UNKNOWN):
                    return f"the run has no checksum of {noun}"
                return f"{noun} has changed" if new else f"it does not read {noun}"
        changed = [name for name, old in kept.shipped.items() if self.shipped.get(name) != old]
        return f"the shipped {changed[0]} has changed" if changed else None


def checksum(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def checksum_of(path: Path) -> str:
    """Of a file of any size, or of all those in a folder."""
    if path.is_dir():
        files = sorted(filter(Path.is_file, path.rglob("*")))
        listed = [(file.relative_to(path).parts, checksum_of(file)) for file in files]
        return checksum(ascii(listed).encode())
    with existing_file("a checkpoint", path).open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def identify(spec: str, game: Game, release: str) -> Identity:
    """What a spec means in a release, apart from the user's files."""
    kind, given = parse_spec(spec)
    name, files, options = name_of(type(game)), files_in(spec), _defaults(builders()[kind])
    if "path" not in given:
        options |= _EARLIER_DEFAULTS.get((kind, release), {})
    options |= given
    is_steady = (kind, release) != ("mcts", "0.1.0")
    if kind in ("greedy", "alphabeta"):
        kit = kit_for(name)
        options = {key: _defaults(kit.engine)[key] for key in kit.engine_options} | options
    if kind == "alphabeta":
        if not options.keys() & {"depth", "seconds"}:
            options.setdefault("nodes", DEFAULT_NODES)
        if "weights" in options or options.get("method", "full") != "full":
            options.pop("generation", None)
        else:
            options.setdefault("generation", len(kit.generations))
        # A file of weights need not be there: any weights make the engine classical.
        arguments: dict[str, Any] = options | dict.fromkeys(files, "designed")
        agent = AlphaBetaAgent(**arguments)
        is_steady = not agent.uses_solver(game)
        # In between, it asks the solver only for a win in this turn, as no option makes it do.
        if (seeks_wins := agent.seeks_wins(game)) or is_steady:
            options["solver"] = seeks_wins
    elif kind in ("learned", "onnx"):
        if not files and name in DEFAULT_NETWORKS:
            options.setdefault("network", DEFAULT_NETWORKS[name])
        if options["simulations"]:
            options.setdefault("method", DEFAULT_METHOD)
            is_steady = False
    elif kind == "heuristic":
        if not options.keys() & {"nodes", "seconds"}:
            options.setdefault("depth", DEFAULT_DEPTH)
        options.setdefault("candidates", DEFAULT_CANDIDATES if candidates_in(name).names else "all")
        is_steady = False
    if "target" in options:
        options["target"] = PurePath(str(options["target"])).name
    spelt = [
        f"{key}={_spelt(value)}"
        for key, value in sorted(options.items())
        if key not in files or key == "target"
    ]
    shipped = {
        file.name: checksum(file.read_bytes()) for file in _shipped_files(kind, options, name)
    }
    resolved = f"{kind}:{','.join(spelt)}".removesuffix(":")
    return Identity(resolved, None if is_steady else release, {}, shipped)


def migrate(spec: str, main_checksum: str | None, game: Game, release: str) -> Identity:
    """From versions 1 and 2 of a run, which kept the spec as typed and one file's checksum."""
    with suppress(KeyError, TypeError, ValueError):  # then it is the name of an object
        files = dict.fromkeys(files_in(spec), UNKNOWN)
        if files and main_checksum:
            files[next(iter(files))] = main_checksum
        # A shipped file keeps its bytes for ever, so there is nothing to compare.
        return replace(identify(spec, game, release), files=files, shipped={})
    return Identity(spec, release, {OBJECT: UNKNOWN})


def is_installed(identity: Identity) -> bool:
    """Whether this process has the same jiumoku, as far as the player depends on it."""
    files = {SHIPPED / name: kept for name, kept in identity.shipped.items()}
    return (not identity.release or identity.release == version("jiumoku")) and all(
        file.is_file() and checksum(file.read_bytes()) == kept for file, kept in files.items()
    )


def _defaults(build: Any) -> dict[str, Any]:
    parameters = inspect.signature(build).parameters.values()
    return {
        each.name: each.default for each in parameters if each.default not in (None, each.empty)
    }


def _spelt(value: object) -> str:
    return str(value).lower().removesuffix(".0") if isinstance(value, bool | float) else str(value)


def _shipped_files(kind: str, options: dict[str, Any], game: str) -> list[Path]:
    patterns, weights = [], None
    learned: Mapping[str, object] = {}  # an engine's options, among which are its files
    if "network" in options:
        patterns.append(SHIPPED_NETWORKS[options["network"]])
    elif kind in ("greedy", "alphabeta"):
        weights = options.get("weights", "fitted")
        if "generation" in options:
            learned = dict(enumerate(KITS[game].generations, 1)).get(options["generation"], {})
    elif kind.startswith("level-") and game in KITS:
        rung = dict(enumerate(KITS[game].rungs)).get(int(kind.removeprefix("level-")))
        if isinstance(search := rung.keen if isinstance(rung, Blend) else rung, Search):
            weights, learned = "fitted", dict(search.options)
    patterns += [str(name) for name in learned.values() if isinstance(name, str | Path)]
    return [
        file
        for file in sorted(SHIPPED.glob(f"{game}-*"))
        if file.name == f"{game}-{weights}.json" or any(map(file.match, patterns))
    ]


def fingerprint(player: object, is_own: Callable[[Any], bool] | None = None) -> str:
    """A checksum of an object's code and data, which is the same in every process.

    A pickle's would not be: it holds addresses, paths, line numbers and random generators' states.
    For one that has not been through a pickle, `is_own` says which importable code is the user's.
    Whatever it holds that cannot be read, such as a lock, then counts by its type.
    """
    digest, pending = hashlib.sha256(), [player]
    seen: dict[int, tuple[int, object]] = {}  # each is held, so that no other gets its id
    while pending:
        value = pending.pop()
        if isinstance(value, bytes | bytearray):
            digest.update(b"%d:" % len(value))
            digest.update(value)
        elif value is None or value is ... or type(value) in (bool, int, float, complex, str):
            digest.update(f"{value!a},".encode())
        elif type(value) is tuple:  # whether equal ones are one object varies
            pending += [*value, len(value)]
        elif id(value) in seen:
            pending.append(seen[id(value)][0])
        else:
            seen[id(value)] = len(seen), value
            pending.append(type(value).__name__)
            with suppress(*[Exception] * bool(is_own)):
                pending.insert(-1, tuple(_parts(value, is_own)))
    return digest.hexdigest()


def _parts(value: Any, is_own: Callable[[Any], bool] | None) -> Iterator[object]:
    torch = sys.modules.get("torch")
    if isinstance(value, random.Random | np.random.Generator | np.random.RandomState):
        return
    if isinstance(value, ModuleType):
        yield value.__name__
        if sys.modules.get(value.__name__) is not value:  # it came by value
            yield {name: item for name, item in vars(value).items() if not name.startswith("__")}
    elif _is_importable(value) and not (is_own and is_own(value)):
        yield value.__module__, value.__qualname__
        if is_own and hasattr(value, "__wrapped__"):  # such as a loader behind `functools.cache`
            yield value.__wrapped__
    elif isinstance(value, type):
        own = {name: item for name, item in vars(value).items() if name not in _CLASS_PLUMBING}
        yield value.__bases__, tuple(sorted(own.items()))
    elif isinstance(value, FunctionType):
        used = sorted(set(_names_in(value.__code__)) & value.__globals__.keys())
        yield value.__code__, value.__defaults__, value.__kwdefaults__, value.__closure__
        yield vars(value), tuple(value.__globals__[name] for name in used)
    elif isinstance(value, CodeType):
        yield value.co_code, value.co_consts, value.co_names
    elif isinstance(value, set | frozenset):
        yield from sorted(map(fingerprint, value))
    elif type(value) in (dict, MappingProxyType):
        yield from (item for item in value.items() if not _is_stored_hash(*item))
    elif type(value) is list:
        yield from value
    elif torch and isinstance(value, torch.Tensor):
        plain = value.detach().cpu().to_dense().contiguous()
        yield str(value.dtype), tuple(value.shape), plain.view(-1).view(torch.uint8).numpy()
    elif is_jitted(value):
        yield value.py_func
    else:
        reduce = cloudpickle.Pickler.dispatch_table.get(type(value))
        reduced = reduce(value) if reduce else value.__reduce_ex__(4)
        yield from (tuple(part) if isinstance(part, Iterator) else part for part in reduced)


def _is_stored_hash(name: object, value: object) -> bool:
    """Python's differs in each process, and a model from Hugging Face keeps one."""
    return type(value) is int and isinstance(name, str) and name.endswith("_object_hash")


def _is_importable(value: Any) -> bool:
    if not (callable(value) and isinstance(name := getattr(value, "__qualname__", None), str)):
        return False
    found = sys.modules.get(getattr(value, "__module__", None) or "")
    for part in name.split("."):
        found = getattr(found, part, None)
    return found is value


def _names_in(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            yield from _names_in(inner)
