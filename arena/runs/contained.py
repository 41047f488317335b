"""Starting and stopping a player, and keeping a user's code in a process of its own."""

import math
import time
from contextlib import suppress
from copy import deepcopy
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import cloudpickle

from jiumoku.agents import Agent
from jiumoku.agents.external.chat import ChatAgent
from jiumoku.agents.external.processes import (
    FAULTS,
    PlayerError,
    UnfitPlayerError,
    cpu_seconds_below,
)
from jiumoku.agents.simple import CompiledAgent
from jiumoku.agents.specs import (
    USER_SOURCE,
)
from jiumoku.arena.runs.chats import seed_globals, without_secrets
from jiumoku.arena.runs.identities import (
    OBJECT,
    checksum,
    checksum_of,
    fingerprint,
)
from jiumoku.arena.runs.snapshots import (
    Reads,
    Watcher,
    paths_in,
)
from jiumoku.arena.runs.workers import Remote
from jiumoku.envs import Game, IllegalActionError
from jiumoku.envs.support.checks import as_integer, real_number
from jiumoku.envs.support.paths import real_path
from jiumoku.envs.text.dialogue import Exchange

if TYPE_CHECKING:
    from jiumoku.arena.runs.players import Entrant

START_SECONDS = 600  # to import a framework and load a model
DEFAULT_TIMEOUT = 60


def check_timeout(timeout: float | None) -> float | None:
    """None is `DEFAULT_TIMEOUT`, and for a language model no limit."""
    return None if timeout is None else real_number("timeout", timeout, 0.001, 86_400)


def prepare(agent: Agent, game: Game) -> None:
    """Let an agent load, or refuse the game, off the clock. The method is optional."""
    getattr(agent, "prepare", lambda game: None)(game)


def check_start(name: str, agent: Agent, game: Game) -> None:
    try:
        prepare(agent, game)
    except UnfitPlayerError:
        raise
    except FAULTS as error:
        raise _cannot_start(name, error) from None


def _cannot_start(name: str, error: Exception) -> UnfitPlayerError:
    return UnfitPlayerError(f"the player {name!r} cannot start: {error}")


def is_forfeit(agent: Agent, fault: Exception) -> bool:
    """Otherwise the fault is not of the player's play, and stops the run."""
    return not isinstance(agent, CompiledAgent) and not isinstance(fault, UnfitPlayerError)


def dismiss(agent: Agent) -> None:
    getattr(agent, "close", lambda: None)()


def transcript_of(agent: Agent) -> list[Exchange]:
    """Since its `reset`."""
    return agent.transcript if isinstance(agent, ChatAgent | ContainedAgent) else []


class ContainedAgent:
    """An agent in a child process, which is started again after a crash or a hang."""

    def __init__(self, entrant: "Entrant", timeout: float | None) -> None:
        self._entrant, self._given_timeout, self._is_chat = entrant, timeout, False
        self.transcript: list[Exchange] = []
        self._remote: Remote | None = None
        self._seed: int | None = None
        self._actions_sent = 0
        self.reads = deepcopy(entrant.reads)

    def reset(self, seed: int | None = None) -> None:
        self._seed, self.transcript = seed, []

    @property
    def _timeout(self) -> float:
        return self._given_timeout or (math.inf if self._is_chat else DEFAULT_TIMEOUT)

    def prepare(self, game: Game) -> None:
        if self._remote is None:
            self._remote = Remote(_Host, replace(self._entrant, reads=self.reads))
            try:
                self._is_chat = self._call("load", game, timeout=START_SECONDS)
            except FAULTS as error:
                raise _cannot_start(self._entrant.name, error) from None
        self._call("begin", game, self._seed, timeout=self._timeout)
        self._actions_sent = len(game.history)

    def act(self, game: Game) -> int:
        news = game.history[self._actions_sent :]
        self._actions_sent += len(news)
        try:
            return int(self._call("act", news, timeout=self._timeout))
        except PlayerError as error:
            if self._is_chat:
                raise PlayerError(without_secrets(str(error))) from None
            raise
        finally:
            if self._is_chat and self._remote:
                self.transcript += self._call("said", len(self.transcript), timeout=START_SECONDS)

    def fingerprint(self) -> str:
        return str(self._call("fingerprint", timeout=START_SECONDS))

    def cpu_seconds(self) -> float | None:
        """So far, on its actions and in the processes that it has started. None if it has died."""
        return float(self._call("cpu_seconds", timeout=START_SECONDS)) if self._remote else None

    def close(self) -> None:
        if self._remote is not None:
            self._remote.close()
            self._remote = None

    def _call(self, method: str, *args: Any, timeout: float) -> Any:
        if self._remote is None:
            raise RuntimeError("call prepare() first")
        try:
            answer, news = self._remote.call("watched", method, *args, timeout=timeout)
        except BaseException:
            if not self._remote.is_ready:
                self.close()
            raise
        self.reads.update(news)
        return answer


class _Host:
    """The child's side of a `ContainedAgent`, with a board of its own."""

    def __init__(self, entrant: "Entrant") -> None:
        if "target" in entrant.files:
            path = paths_in(entrant.spec).get("target", entrant.files["target"].path)
            entrant.reads.sources[str(real_path(path))] = entrant.files["target"].data
        self._entrant, self._watcher = entrant, Watcher(entrant.reads)
        self._thinking = 0.0

    def watched(self, method: str, *args: Any) -> tuple[Any, Reads]:
        try:
            answer = getattr(self, method)(*args)
        finally:
            if self._entrant.kind in (OBJECT, *USER_SOURCE):
                self._watcher.check()
        return answer, self._watcher.take_news()

    def load(self, game: Game) -> bool:
        """Returns whether it is a language model."""
        self._agent, checkpoint = self._entrant.build(), self._entrant.checkpoint
        # Afterwards, so that no change can come between. Compiled code reads past the watcher.
        if checkpoint and checksum_of(checkpoint) != self._entrant.identity.files["path"]:
            raise UnfitPlayerError(f"{checkpoint} has changed during the run")
        game.observation()  # loads the kernels
        prepare(self._agent, game)
        if isinstance(self._agent, CompiledAgent):
            self._agent.compile_for(game)
        return isinstance(self._agent, ChatAgent)

    def said(self, known: int) -> list[Exchange]:
        return transcript_of(self._agent)[known:]

    def fingerprint(self) -> str:
        agent = cloudpickle.loads(self._entrant.pickled or b"")  # as before `prepare` and any game
        with suppress(Exception):
            agent.reset(seed=0)
        try:
            return fingerprint(agent)
        except Exception:  # it holds something that only its pickle can stand for
            return checksum(self._entrant.pickled or b"")

    def begin(self, game: Game, seed: int) -> None:
        seed_globals(seed)
        self._game = game
        self._agent.reset(seed=seed)

    def cpu_seconds(self) -> float:
        return self._thinking + cpu_seconds_below()

    def act(self, news: list[int]) -> int:
        for played in news:
            self._game.push(played)
        board, start = self._game.copy(), time.process_time()
        answer = self._agent.act(board)
        self._thinking += time.process_time() - start
        action = as_integer(answer)
        if action is None:
            raise IllegalActionError(f"an action must be an integer, not {answer!r}")
        return action
