"""A language model plays in the user's own process, as it is too large or too connected to copy."""

import random
import re
import sys
import threading
from concurrent.futures import Future, wait
from contextlib import ExitStack
from types import FunctionType
from typing import Any

import numpy as np

from jiumoku.agents.external.chat import ChatAgent, Messages
from jiumoku.agents.external.processes import Countdown, PlayerError
from jiumoku.arena.runs.identities import fingerprint
from jiumoku.arena.runs.snapshots import is_users
from jiumoku.envs import Game

# Playing changes a model's counters and caches, which does not make it another player.
_BEFORE_PLAYING: dict[str, str] = {}
# A URL's query or password, a bearer token, and whatever else is as long as an API's key.
_SECRET = r"""(?<=\?)\w+=[^\s'"]*|(?<=://)[^\s/]+(?=@)|(?<=Bearer )[^\s'"]+|[\w+-]{24,}"""


def chat_checksum(agent: ChatAgent) -> str:
    found = _fingerprint(agent)
    return _BEFORE_PLAYING.get(found, found)


def _fingerprint(agent: ChatAgent) -> str:
    return fingerprint((agent.reply, agent.prompter), _is_users_code)


def _is_users_code(value: Any) -> bool:
    file = getattr(sys.modules[value.__module__], "__file__", None)
    is_users_module = value.__module__ == "__main__" or bool(file and is_users(file))
    return is_users_module and isinstance(value, FunctionType | type)


def without_secrets(message: str) -> str:
    """On one line. A client's error may quote its key, and a run's files are made to be shared."""
    return re.sub(_SECRET, "***", " ".join(message.split()))


def seed_globals(seed: int | None) -> None:
    """A function has no seed of its own, so the shared generators get the game's."""
    random.seed(seed)
    np.random.seed(seed)
    if "torch" in sys.modules:
        sys.modules["torch"].manual_seed(seed)


class HostedChat(ChatAgent):
    """Seeded, timed and blamed for its faults, as a `ContainedAgent` is."""

    def __init__(self, agent: ChatAgent, timeout: float | None, checksum: str | None) -> None:
        super().__init__(agent.reply, agent.prompter, agent.name)
        self._timeout, self._checksum = timeout, checksum
        self._generators = ExitStack()
        self._generators.callback(random.setstate, random.getstate())
        self._generators.callback(np.random.set_state, np.random.get_state())
        if torch := sys.modules.get("torch"):
            devices = range(torch.cuda.device_count() * torch.cuda.is_initialized())
            self._generators.enter_context(torch.random.fork_rng(devices))

    def reset(self, seed: int | None = None) -> None:
        super().reset()
        self._seed = seed

    def prepare(self, game: Game) -> None:
        seed_globals(self._seed)

    def act(self, game: Game) -> int:
        self._countdown = Countdown(self._timeout) if self._timeout else None
        return super().act(game)

    def close(self) -> None:
        self._generators.close()
        if self._checksum:
            _BEFORE_PLAYING[_fingerprint(self)] = self._checksum

    def _ask(self, messages: Messages) -> str:
        if self._countdown is None:
            return self._blamed(messages)
        # A call cannot be stopped, so a late one is left to end in its own thread.
        answer = Future[str]()
        threading.Thread(target=self._answer, args=(messages, answer), daemon=True).start()
        while self._countdown.tick():
            if wait([answer], Countdown.TICK_SECONDS).done:
                return answer.result()
        raise self._countdown.expiry()

    def _answer(self, messages: Messages, answer: Future[str]) -> None:
        try:
            answer.set_result(self._blamed(messages))
        except BaseException as error:
            answer.set_exception(error)

    def _blamed(self, messages: Messages) -> str:
        try:
            return super()._ask(messages)
        except (Exception, SystemExit) as error:
            raise PlayerError(f"{type(error).__name__}: {without_secrets(str(error))}") from error
