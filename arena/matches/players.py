"""The players of a run: how they are named, told apart from another run's, and kept contained."""

import hashlib
import random
import sys
import sysconfig
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import cloudpickle
import numpy as np

from jiumoku.agents import Agent
from jiumoku.agents.external.processes import PlayerError
from jiumoku.agents.learned.agent import LearnedAgent
from jiumoku.agents.policies import PolicyAgent, as_agent
from jiumoku.agents.specs import USER_CODE, make, parse_spec, spec_as_in
from jiumoku.agents.tree.agent import LikeliestAgent, TreeAgent
from jiumoku.agents.turns import CompiledAgent
from jiumoku.agents.weights import is_shipped
from jiumoku.arena.workers.remote import Remote
from jiumoku.envs import Game, IllegalActionError
from jiumoku.envs.support.checks import as_integer, existing_file
from jiumoku.envs.support.paths import with_home

MAX_PLAYERS = 100
MAX_NAME_LENGTH = 1000
START_SECONDS = 600  # to import a framework and load a model
# What contained players and engines raise. Anything else is our own fault, and stops a run.
FAULTS = (PlayerError, ValueError, OSError)


@dataclass(frozen=True)
class Entrant:
    name: str
    spec: str
    """For a Python object of the user's own, its module and name."""
    checksum: str | None
    """Of the model, engine, weights or Python file, so that a run does not resume with another."""
    pickled: bytes | None
    began_with: str | None = None
    """The version of jiumoku that began the run, if it is being resumed."""

    def summon(self, timeout: float) -> Agent:
        """The agent. The user's Python code gets a process of its own."""
        if self.pickled or parse_spec(self.spec)[0] in USER_CODE:
            return ContainedAgent(self, timeout)
        return make(spec_as_in(self.began_with, self.spec))


def count_players(players: Sequence[object]) -> int:
    if isinstance(players, str) or not 2 <= len(players) <= MAX_PLAYERS:
        raise ValueError(f"there must be a list of 2 to {MAX_PLAYERS} players, not {players!r}")
    return len(players)


def enter(players: Sequence[object], names: Sequence[str] | None) -> list[Entrant]:
    """Check the players as far as can be done without starting them."""
    count = count_players(players)
    if names is not None and (isinstance(names, str) or len(names) != count):
        raise ValueError(f"there must be a name for each of the {count} players: {names!r}")
    entrants: list[Entrant] = []
    for place, player in enumerate(players):
        spec, checksum, pickled = _identify(player)
        name = wanted = spec[:MAX_NAME_LENGTH] if names is None else names[place]
        if not isinstance(wanted, str) or not 0 < len(wanted) <= MAX_NAME_LENGTH:
            raise ValueError(f"a name must be 1 to {MAX_NAME_LENGTH:,} characters, not {wanted!r}")
        while any(name == other.name for other in entrants):
            name = f"{name} ({place + 1})"
        entrants.append(Entrant(name, spec, checksum, pickled))
    return entrants


def enter_one(player: object) -> Entrant:
    spec, checksum, pickled = _identify(player)
    return Entrant(spec[:MAX_NAME_LENGTH], spec, checksum, pickled)


def _identify(player: object) -> tuple[str, str | None, bytes | None]:
    if isinstance(player, CompiledAgent | LearnedAgent) and player.spec:
        # A file may have changed since the agent read it.
        if _file_of(player.spec) is not None or not player.spec_is_current:
            return player.spec, None, _pickle(player, type(player).__module__)
        player = player.spec
    if isinstance(player, str):
        kind, _ = parse_spec(player)
        if kind not in USER_CODE:
            make(player)  # cheap, and names a bad option before anything starts
        if (path := _file_of(player)) is None:
            return player, None, None
        with existing_file(f"the path of {kind}", path).open("rb") as file:
            return player, hashlib.file_digest(file, "sha256").hexdigest(), None
    agent = as_agent(player)
    core: Any = agent.policy if isinstance(agent, PolicyAgent) else agent
    core = core.evaluate if isinstance(core, TreeAgent | LikeliestAgent) else core
    core = core if hasattr(core, "__qualname__") else type(core)
    return f"{core.__module__}.{core.__qualname__}", None, _pickle(agent, core.__module__)


def files_of(players: Iterable[object]) -> list[Path]:
    """The files that the players were given, which no output may replace."""
    specs = [it.spec if isinstance(it, CompiledAgent | LearnedAgent) else it for it in players]
    files = [_file_of(spec) for spec in specs if isinstance(spec, str)]
    return [with_home(str(file)) for file in files if file is not None]


def _file_of(spec: str) -> object:
    """The model, engine, weights or Python file that a spec names, or None."""
    kind, options = parse_spec(spec)
    if kind == "python":
        return _source_file(str(options.get("target")))
    if "weights" in options and not is_shipped(options["weights"]):
        return options["weights"]
    return options.get("path")


def _source_file(target: str) -> str | None:
    """The file of a `python:` target, if it can be found without running any of it."""
    module = target.rpartition(":")[0]
    relative = module if module.endswith(".py") else f"{module.replace('.', '/')}.py"
    files = (Path(folder, with_home(relative)) for folder in (".", *sys.path))
    return next((str(file) for file in files if file.is_file()), None)


def _pickle(agent: Agent, module_name: str) -> bytes:
    """The user's own module goes by value: importing it again would lose what they have trained."""
    module = sys.modules.get(module_name)
    file = getattr(module, "__file__", None) or ""
    libraries = tuple(sysconfig.get_path(name) for name in ("stdlib", "purelib", "platlib"))
    if file and not file.startswith(libraries) and not module_name.startswith("jiumoku."):
        cloudpickle.register_pickle_by_value(module)
        try:
            with suppress(Exception):
                return bytes(cloudpickle.dumps(agent))
        finally:
            cloudpickle.unregister_pickle_by_value(module)
    try:
        return bytes(cloudpickle.dumps(agent))
    except Exception as error:
        raise ValueError(
            f"the player cannot be sent to a process of its own ({error}); "
            "name it as python:target=MODULE:NAME instead"
        ) from error


def prepare(agent: Agent, game: Game) -> None:
    """Let an agent load, or refuse the game, off the clock. The method is optional."""
    getattr(agent, "prepare", lambda game: None)(game)


def check_start(name: str, agent: Agent, game: Game) -> None:
    try:
        prepare(agent, game)
    except FAULTS as error:
        raise ValueError(f"the player {name!r} cannot start: {error}") from None


def dismiss(agent: Agent) -> None:
    getattr(agent, "close", lambda: None)()


class ContainedAgent:
    """An agent in a child process, which is started again after a crash or a hang."""

    def __init__(self, entrant: Entrant, timeout: float) -> None:
        self._entrant, self._timeout = entrant, timeout
        self._remote: Remote | None = None
        self._seed: int | None = None
        self._actions_sent = 0

    def reset(self, seed: int | None = None) -> None:
        self._seed = seed

    def prepare(self, game: Game) -> None:
        if self._remote is None:
            self._remote = Remote(_Host, self._entrant)
            self._call("load", game, timeout=START_SECONDS)
        self._call("begin", game, self._seed, timeout=self._timeout)
        self._actions_sent = len(game.history)

    def act(self, game: Game) -> int:
        news = game.history[self._actions_sent :]
        self._actions_sent += len(news)
        return int(self._call("act", news, timeout=self._timeout))

    def close(self) -> None:
        if self._remote is not None:
            self._remote.close()
            self._remote = None

    def _call(self, method: str, *args: Any, timeout: float) -> Any:
        if self._remote is None:
            raise RuntimeError("call prepare() first")
        try:
            return self._remote.call(method, *args, timeout=timeout)
        except BaseException:
            if not self._remote.is_ready:
                self.close()
            raise


class _Host:
    """The child's side of a `ContainedAgent`, with a board of its own."""

    def __init__(self, entrant: Entrant) -> None:
        pickled = entrant.pickled
        self._agent: Agent = cloudpickle.loads(pickled) if pickled else make(entrant.spec)

    def load(self, game: Game) -> None:
        game.observation()  # loads the kernels
        prepare(self._agent, game)

    def begin(self, game: Game, seed: int) -> None:
        # A policy function has no seed of its own, so the shared generators get the game's.
        random.seed(seed)
        np.random.seed(seed)
        if "torch" in sys.modules:
            sys.modules["torch"].manual_seed(seed)
        self._game = game
        self._agent.reset(seed=seed)

    def act(self, news: list[int]) -> int:
        for played in news:
            self._game.push(played)
        answer = self._agent.act(self._game.copy())
        action = as_integer(answer)
        if action is None:
            raise IllegalActionError(f"an action must be an integer, not {answer!r}")
        return action
