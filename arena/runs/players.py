"""The players of a run: how they are named, and held as they were at its start."""

import re
import sys
from collections.abc import Iterable, Sequence
from contextlib import closing, suppress
from copy import deepcopy
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import chain
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, cast

import cloudpickle

from jiumoku.agents import Agent
from jiumoku.agents.external.bots import BotAgent
from jiumoku.agents.external.chat import ChatAgent
from jiumoku.agents.external.heuristic import HeuristicAgent
from jiumoku.agents.external.processes import FAULTS, UnfitPlayerError
from jiumoku.agents.learned.agent import LearnedAgent
from jiumoku.agents.learned.evaluator import is_named_onnx
from jiumoku.agents.policies import PolicyAgent, as_agent
from jiumoku.agents.simple import CompiledAgent
from jiumoku.agents.specs import (
    USER_CODE,
    USER_SOURCE,
    Loader,
    check_options,
    files_in,
    load_checkpoint,
    loaded_spec,
    make,
    make_with,
    parse_spec,
)
from jiumoku.agents.tree.agent import LikeliestAgent, TreeAgent
from jiumoku.arena.runs.chats import HostedChat, chat_checksum
from jiumoku.arena.runs.contained import ContainedAgent, check_start
from jiumoku.arena.runs.identities import (
    OBJECT,
    Identity,
    checksum,
    checksum_of,
    fingerprint,
    identify,
    is_installed,
)
from jiumoku.arena.runs.snapshots import (
    MAX_FILE_BYTES,
    KeptEngine,
    Reads,
    Snapshot,
    StandIn,
    is_users,
    paths_in,
)
from jiumoku.envs import Game, __version__
from jiumoku.envs.support.files import read_bytes
from jiumoku.envs.support.paths import as_path, existing_file, real_path

MAX_PLAYERS = 100
MAX_NAME_LENGTH = 1000
_TRIAL_ACTIONS = 4
_USES_AGENTS = re.compile(rb"jiumoku(?!\.envs)")


@dataclass(frozen=True)
class Entrant:
    """A player as it was when the run began, in a form that any process can play."""

    name: str
    spec: str
    """As it was given. For a Python object of the user's own, its module and name."""
    identity: Identity
    files: dict[str, Snapshot] = field(default_factory=dict)
    """By the option that names each."""
    pickled: bytes | None = None
    reads: Reads = field(default_factory=Reads)
    checkpoint: Path | None = None
    """What its code is the loader of. It is read where it lies, beside whatever else it needs."""
    is_tried: bool = False
    chat: ChatAgent | None = None
    """A language model, which is the user's own object until it must go to another process."""

    @property
    def kind(self) -> str:
        return OBJECT if self.pickled or self.chat else parse_spec(self.spec)[0]

    def summon(self, timeout: float | None) -> Agent:
        """The agent. The user's Python code, unless it is a `chat`, gets a process of its own."""
        if not is_installed(self.identity):
            raise UnfitPlayerError(
                f"a worker's jiumoku has another {self.name!r} than the one that began the run"
            )
        if self.chat:
            return HostedChat(self.chat, timeout, self.identity.files.get(OBJECT))
        if self.kind in (OBJECT, *USER_CODE):
            return ContainedAgent(self, timeout)
        return KeptEngine(self.spec, self.files["path"]) if self.kind == "pbrain" else self.build()

    def for_workers(self) -> "Entrant":
        if self.chat is None:
            return self
        return replace(self, chat=None, pickled=_pickle(self.chat, _origin(self.chat.reply)[0]))

    def build(self) -> Agent:
        """In this process."""
        if self.pickled:
            own = cloudpickle.loads(self.pickled)
            return load_checkpoint(own, self.checkpoint) if self.checkpoint else cast(Agent, own)
        if self.kind in USER_SOURCE or not self.files:  # a `Watcher` serves the source
            return make(self.spec)
        with TemporaryDirectory() as folder:
            copies = {
                option: StandIn(given, self.files[option].write_in(Path(folder, option)))
                for option, given in files_in(self.spec).items()
            }
            return make_with(self.spec, copies)

    def tried(self, game: Game, timeout: float | None) -> "Entrant":
        """With all that the user's code reads to start and to choose its first actions."""
        if self.is_tried:
            return self
        if self.chat:  # a trial would cost replies
            identity = replace(self.identity, files={OBJECT: chat_checksum(self.chat)})
            return replace(self, identity=identity, is_tried=True)
        with closing(ContainedAgent(self, timeout)) as agent:
            agent.reset(seed=0)
            check_start(self.name, agent, game)
            files = ({OBJECT: agent.fingerprint()} if self.pickled else {}) | self.identity.files
            # Several, as code may open in the centre unaided, or have a model for each colour.
            trial = game.copy()
            with suppress(*FAULTS):  # which will be a forfeit when it counts
                while len(trial.history) < _TRIAL_ACTIONS and not trial.outcome():
                    trial.push(agent.act(trial))
        code = [*agent.reads.sources.values(), self.pickled or b""]
        code += [self.files["target"].data] if "target" in self.files else []
        # Code that calls on our players changes with them, and a loader may do so by a spec.
        uses_agents = self.checkpoint or any(map(_USES_AGENTS.search, code))
        release = __version__ if uses_agents else self.identity.release
        identity = replace(self.identity, release=release, files=agent.reads.by_name(files))
        return replace(self, identity=identity, reads=agent.reads, is_tried=True)


def count_players(players: Sequence[object]) -> int:
    if isinstance(players, str) or not 2 <= len(players) <= MAX_PLAYERS:
        raise ValueError(f"there must be a list of 2 to {MAX_PLAYERS} players, not {players!r}")
    return len(players)


def enter(players: Sequence[object], names: Sequence[str] | None, game: Game) -> list[Entrant]:
    """Check the players as far as can be done without starting them."""
    count = count_players(players)
    if names is not None and (isinstance(names, str) or len(names) != count):
        raise ValueError(f"there must be a name for each of the {count} players: {names!r}")
    entrants: list[Entrant] = []
    snapshots: dict[Path, bytes] = {}
    for place, player in enumerate(players):
        entrant = enter_one(player, game, snapshots)
        name = entrant.name if names is None else names[place]
        if not isinstance(name, str) or not 0 < len(name) <= MAX_NAME_LENGTH:
            raise ValueError(f"a name must be 1 to {MAX_NAME_LENGTH:,} characters, not {name!r}")
        while any(name == other.name for other in entrants):
            name = f"{name} ({place + 1})"
        entrants.append(replace(entrant, name=name))
    return entrants


def enter_one(player: object, game: Game, snapshots: dict[Path, bytes] | None = None) -> Entrant:
    """Players that share `snapshots` get the same bytes from a file."""
    if isinstance(player, Entrant):
        return player
    if isinstance(player, CompiledAgent | LearnedAgent) and _is_as_made(player):
        player = player.spec
    if not isinstance(player, str):
        return _enter_object(as_agent(player))
    kind, snapshots = parse_spec(player)[0], {} if snapshots is None else snapshots
    if kind in USER_CODE:
        check_options(player)
    else:
        make(player)  # cheap, and names a bad option before anything starts
    files, paths = {}, paths_in(player)
    checkpoint = as_path(paths.pop("path")) if kind == "python" and "path" in paths else None
    for option, given in paths.items():
        path = existing_file(f"the {option} of {kind}", given)
        if (real := real_path(path)) not in snapshots:
            snapshots[real] = _read_whole(kind, path)
        files[option] = Snapshot(path, snapshots[real])
    checksums = {option: checksum(file.data) for option, file in files.items()}
    checksums |= {"path": checksum_of(checkpoint)} if checkpoint else {}
    identity = replace(identify(player, game, __version__), files=checksums)
    return Entrant(player[:MAX_NAME_LENGTH], player, identity, files, checkpoint=checkpoint)


def as_begun(entrant: Entrant, kept: Identity, game: Game) -> Entrant:
    """A run goes on with the shipped network or patterns that were the default when it began."""
    option = {"learned": "network", "alphabeta": "generation"}.get(entrant.kind)
    is_same_kind = kept.spec.startswith(f"{entrant.kind}:")
    if option is None or not is_same_kind or kept.spec == entrant.identity.spec:
        return entrant
    given, value = parse_spec(entrant.spec)[1], parse_spec(kept.spec)[1].get(option)
    if value is None or option in given or option not in parse_spec(entrant.identity.spec)[1]:
        return entrant
    spec = f"{entrant.spec.rstrip(': ')}{',' if given else ':'}{option}={value}"
    return replace(enter_one(spec, game), name=entrant.name)


def enter_loaded(load: str | Loader, checkpoint: Path, game: Game) -> Entrant:
    """The player that a function, or MODULE:NAME, will make of a path in a process of its own."""
    if isinstance(load, str):
        return enter_one(loaded_spec(load, checkpoint), game)
    module, name = _origin(load.func if isinstance(load, partial) else load)
    identity = Identity(name, files={"path": checksum_of(checkpoint)})
    spec, pickled = f"{name}({checkpoint})", _pickle(load, module)
    return Entrant(spec[:MAX_NAME_LENGTH], spec, identity, pickled=pickled, checkpoint=checkpoint)


def _read_whole(kind: str, path: Path) -> bytes:
    """An ONNX file may keep its weights in others."""
    if kind == "onnx" or (kind == "learned" and is_named_onnx(path)):
        from jiumoku.agents.learned.onnx_files import read_model

        return read_model(path)
    return read_bytes(path, MAX_FILE_BYTES)


def _is_as_made(agent: CompiledAgent | LearnedAgent) -> bool:
    """Not so if it has been changed, or was pickled under other defaults, or its file may be."""
    if not agent.spec or files_in(agent.spec):
        return False
    (agent := deepcopy(agent)).reset(seed=0)
    return fingerprint(agent) == fingerprint(deepcopy(make(agent.spec, seed=0)))


def _enter_object(agent: Agent) -> Entrant:
    if isinstance(agent, ChatAgent):
        spec = _origin(agent.reply)[1]
        name = agent.given_name or spec[:MAX_NAME_LENGTH]
        return Entrant(name, spec, Identity(spec, __version__), chat=agent)
    core: Any = agent.policy if isinstance(agent, PolicyAgent) else agent
    core = core.make_bot if isinstance(core, BotAgent) else core
    core = core.evaluate if isinstance(core, TreeAgent | LikeliestAgent) else core
    module, name = _origin(core.score if isinstance(core, HeuristicAgent) else core)
    spec = (isinstance(agent, CompiledAgent | LearnedAgent) and agent.spec) or name
    return Entrant(spec[:MAX_NAME_LENGTH], spec, Identity(name), pickled=_pickle(agent, module))


def _origin(code: Any) -> tuple[str, str]:
    """The module and the full name of a function, or of an object's class."""
    code = code if hasattr(code, "__qualname__") else type(code)
    return code.__module__, f"{code.__module__}.{code.__qualname__}"


def files_of(players: Iterable[object]) -> list[Path]:
    """The files that the players were given, which no output may replace."""
    specs = [
        player.spec if isinstance(player, Entrant | CompiledAgent | LearnedAgent) else player
        for player in players
    ]
    paths = [paths_in(spec).values() for spec in specs if isinstance(spec, str)]
    return list(map(as_path, filter(None, chain(*paths))))


def _pickle(agent: object, module_name: str) -> bytes:
    """The user's own module goes by value: importing it again would lose what they have trained."""
    module = sys.modules.get(module_name)
    file = getattr(module, "__file__", None) or ""
    if file and is_users(file):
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
