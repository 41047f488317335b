"""Thinking on another thread, so that a window stays responsive."""

import queue
import threading
from collections.abc import Callable
from concurrent.futures import Future

from jiumoku.envs import Game


class Thinker:
    """Thinks about one position at a time, as an agent cannot be asked twice at once.

    The thread is a daemon, unlike an executor's, so that a long search cannot delay the exit.
    """

    def __init__(self, think: Callable[[Game], Game]) -> None:
        self.question: Game | None = None
        self._answer = Future[Game]()
        self._think = think
        self._jobs = queue.SimpleQueue[tuple[Game, Future[Game]] | None]()
        threading.Thread(target=self._work, daemon=True).start()

    def ask(self, game: Game) -> None:
        self.forget()
        self.question, self._answer = game, Future()
        self._jobs.put((game, self._answer))

    def answer(self) -> Game | None:
        """The answer, or what thinking raised, once; None while it is not ready."""
        if self.question is None or not self._answer.done():
            return None
        self.question = None
        return self._answer.result()

    def forget(self) -> None:
        self.question = None
        self._answer.cancel()

    def close(self) -> None:
        self.forget()
        self._jobs.put(None)

    def _work(self) -> None:
        while job := self._jobs.get():
            game, answer = job
            if answer.set_running_or_notify_cancel():
                try:
                    answer.set_result(self._think(game))
                except BaseException as error:  # raised again by `answer`
                    answer.set_exception(error)
