"""Specs: an agent named by a string such as "alphabeta:nodes=2000"."""

import inspect
import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import partial
from pathlib import Path, PurePath
from typing import Protocol, cast

from jiumoku.agents.evaluating import AlphaBetaAgent, GreedyAgent
from jiumoku.agents.external.heuristic import load_heuristic
from jiumoku.agents.external.loading import SavedModel, blamed_on, importing
from jiumoku.agents.external.pbrain import GomocupEngine
from jiumoku.agents.learned.agent import LearnedAgent, OnnxAgent
from jiumoku.agents.learned.evaluator import is_named_onnx
from jiumoku.agents.levels.agent import LevelAgent, top_level
from jiumoku.agents.policies import as_agent
from jiumoku.agents.scripted import ScriptedAgent
from jiumoku.agents.search.analysis import Analysis
from jiumoku.agents.search.limits import SearchReport
from jiumoku.agents.simple import CompiledAgent, RandomAgent, TacticalAgent
from jiumoku.agents.tree.mcts import MctsAgent
from jiumoku.agents.weights import is_shipped
from jiumoku.envs.core.game import Game
from jiumoku.envs.core.players import Agent
from jiumoku.envs.support.paths import FilePath, as_path, kind_of

MAX_SPEC_LENGTH = 10_000

Loader = Callable[[Path], object]


def load_python(*, target: str, path: str | None = None) -> Agent:
    """`target` names a policy function, an agent or its class; or else the loader of `path`."""
    with importing(target) as found:
        if path is not None:
            return load_checkpoint(found, str(path))
        with blamed_on(f"loading {target.rpartition(':')[0]}"):
            player = found() if isinstance(found, type) else found
    return as_agent(player)


def load_checkpoint(load: Loader, path: FilePath) -> Agent:
    """The player that a user's function makes of a file or a folder."""
    if not kind_of(as_path(path)):
        raise ValueError(f"there is no checkpoint at {str(path)!r}")
    with blamed_on("the loader"):
        player = load(as_path(path))
    if not (isinstance(player, str | Agent) or callable(player)):
        raise ValueError(
            "the loader must return an agent, a policy function or a spec, "
            f"not {type(player).__name__}"
        )
    return resolve(player)


_AGENTS: dict[str, Callable[..., Agent]] = {
    "random": RandomAgent,
    "tactical": TacticalAgent,
    "greedy": GreedyAgent,
    "alphabeta": AlphaBetaAgent,
    "mcts": MctsAgent,
    "learned": LearnedAgent,
    "onnx": OnnxAgent,
    "scripted": ScriptedAgent,
    "python": load_python,
    "heuristic": load_heuristic,
    "sb3": SavedModel,
    "pbrain": GomocupEngine,
}
# These run the user's code in the process that makes them: the first, from a `target`'s source.
USER_SOURCE = ("python", "heuristic")
USER_CODE = (*USER_SOURCE, "sb3")
_FILE_OPTIONS = ("path", "weights", "normalize")
_FILE_KINDS = {".zip": "sb3:", ".npz": "learned:", ".onnx": "onnx:"}
_FILE_KINDS |= dict.fromkeys((".pt", ".pth", ".ckpt"), "python:target=MODULE:LOADER,")
_OPTION = re.compile(r"""\s*(\w+)\s*=\s*(?:"([^"]*)"\s*|'([^']*)'\s*|([^,]+))(?:,|$)""")


class MadeAgent(Agent, Protocol):
    """For type checkers, which cannot read a spec: all that one agent or another offers.

    Only `pbrain` has `close`, and only `alphabeta` and `heuristic` the rest.
    """

    last_search: SearchReport | None

    def analyse(self, game: Game) -> Analysis: ...

    def set_limits(
        self, *, nodes: int | None = None, depth: int | None = None, seconds: float | None = None
    ) -> None: ...

    def close(self) -> None: ...


def builders() -> dict[str, Callable[..., Agent]]:
    """By the name with which a spec begins."""
    levels = {f"level-{number}": partial(LevelAgent, number) for number in range(top_level() + 1)}
    return {**_AGENTS, **levels}


def make(spec: str, *, seed: int | None = None) -> MadeAgent:
    """Build the agent that a spec names.

    Args:
        spec: a name and any options, such as "level-5" or "alphabeta:nodes=2000".
        seed: for the agent's own random choices.

    Raises:
        ValueError: the name or an option is unknown, or a value or a file is unfit.
    """
    return make_with(spec, {}, seed)


def make_with(spec: str, files: Mapping[str, FilePath], seed: int | None = None) -> MadeAgent:
    """With these in place of the files that the spec names."""
    check_options(spec)
    name, options = parse_spec(spec)
    try:
        agent = builders()[name](**{**options, **files})
    except (TypeError, ValueError) as error:
        raise ValueError(f"bad spec {spec!r}: {error}") from error.__cause__
    if isinstance(agent, CompiledAgent | LearnedAgent) and name not in USER_CODE:
        agent.spec = spec
    agent.reset(seed=seed)
    return cast(MadeAgent, agent)


def check_options(spec: str) -> None:
    """Their names, which takes none of the user's code."""
    name, options = parse_spec(spec)
    build = builders().get(name)
    if build is None:
        if kind := _FILE_KINDS.get(PurePath(name).suffix):
            raise ValueError(f"unknown agent {name!r}: name a file as in {kind}path={name}")
        choices = f"{', '.join(_AGENTS)}, or level-0 to level-{top_level()}"
        raise ValueError(f"unknown agent {name!r}: choose from {choices}")
    known = inspect.signature(build).parameters
    for option in options:
        if option not in known:
            choices = f"its options are {', '.join(known)}" if known else "it takes none"
            raise ValueError(f"{name} has no option {option!r}: {choices}")
    for option, parameter in known.items():
        if parameter.default is parameter.empty and option not in options:
            raise ValueError(f"{name} needs an option, as in {name}:{option}=...")


def usages() -> list[str]:
    """Each spec but the levels, with the options that it needs and, in brackets, may take."""
    listed = []
    for name, build in _AGENTS.items():
        options = inspect.signature(build).parameters.values()
        needed = [f"{option.name}=" for option in options if option.default is option.empty]
        optional = [f"[{option.name}=]" for option in options if option.default is not option.empty]
        listed.append(f"{name}:{','.join(needed + optional)}".removesuffix(":"))
    return listed


def resolve(player: object) -> Agent:
    """The agent for a spec, a policy function or an agent."""
    return make(player) if isinstance(player, str) else as_agent(player)


def parse_spec(spec: str) -> tuple[str, dict[str, int | float | str]]:
    """Split "name:key=value,key=value". A value in quotes stays text and may hold commas."""
    if not isinstance(spec, str):
        raise TypeError(f"a spec must be a string such as 'alphabeta:nodes=2000', not {spec!r}")
    if len(spec) > MAX_SPEC_LENGTH:
        raise ValueError(f"a spec may have at most {MAX_SPEC_LENGTH:,} characters")
    name, _, rest = spec.strip().partition(":")
    options: dict[str, int | float | str] = {}
    while rest:
        match = _OPTION.match(rest)
        if not match:
            raise ValueError(f"bad spec {spec!r}: expected option=value at {rest!r}")
        key, double_quoted, single_quoted, bare = match.groups()
        if key in options:
            raise ValueError(f"bad spec {spec!r}: {key} is given twice")
        options[key] = _typed(bare.strip()) if bare else double_quoted or single_quoted or ""
        rest = rest[match.end() :]
    return name.strip(), options


def quoted(file: FilePath) -> str:
    """A path as an option's value."""
    path = str(file)
    if "," not in path and path[0] not in "\"' ":
        return path
    if '"' in path and "'" in path:
        raise ValueError(f"{file}: a spec cannot name a path with a comma and both kinds of quote")
    return f"'{path}'" if '"' in path else f'"{path}"'


def network_spec(file: FilePath) -> str:
    return f"{'onnx' if is_named_onnx(file) else 'learned'}:path={quoted(file)}"


def loaded_spec(target: str, path: FilePath) -> str:
    return f"python:target={quoted(target)},path={quoted(path)}"


def files_in(spec: str) -> dict[str, str]:
    """The user's files that a spec names, by option. That of `target` may be a module's name."""
    name, options = parse_spec(spec)
    if name in USER_SOURCE and "target" in options:
        checkpoint = {"path": str(options["path"])} if "path" in options else {}
        return {"target": str(options["target"]).rpartition(":")[0], **checkpoint}
    if is_shipped(options.get("weights")):
        del options["weights"]
    return {option: str(options[option]) for option in _FILE_OPTIONS if option in options}


def _typed(text: str) -> int | float | str:
    if text.lower() in ("true", "false"):
        return text.lower() == "true"
    with suppress(ValueError):
        return int(text)
    with suppress(ValueError):
        number = float(text)
        return int(number) if number.is_integer() else number  # so that nodes=1e6 works
    return text
