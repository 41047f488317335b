"""Any engine that speaks the Gomocup protocol, as an agent."""

import re
import sys
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, zip_longest
from typing import Any

import numpy as np

from jiumoku.agents.external.processes import ChildProcess, Countdown, PlayerError
from jiumoku.envs.core.game import Game, check_live
from jiumoku.envs.core.outcomes import IllegalActionError
from jiumoku.envs.gomoku.game import Gomoku
from jiumoku.envs.support.checks import real_number, whole_number
from jiumoku.envs.support.paths import existing_file

START_SECONDS = 60
# An engine is told `seconds` a move, and is given twice that and this much more.
GRACE_SECONDS = 2
_RULE_CODES = {"freestyle": 0, "standard": 1, "renju": 4}
_MAX_LINE = 1 << 20
_POINT = re.compile(r"(-?\d{1,9})\s*,\s*(-?\d{1,9})")
_VERDICT = re.compile("OK$|ERROR|UNKNOWN", re.IGNORECASE)
_SUGGESTION = re.compile(rf"SUGGEST\s+{_POINT.pattern}", re.IGNORECASE)


class GomocupEngine:
    """The engine is started anew for each game, so that it forgets the last."""

    def __init__(self, *, path: str, seconds: float = 1, nodes: int | None = None) -> None:
        self._path = existing_file("path", path)
        self._seconds = real_number("seconds", seconds, 0.001, 86_400)
        self._nodes = None if nodes is None else whole_number("nodes", nodes, 1)
        self._engine: ChildProcess | None = None
        self._options: dict[str, Any] = {}
        # The game as the engine knows it: where it started, and the actions since.
        self._known: tuple[object, list[int]] | None = None

    def reset(self, seed: int | None = None) -> None:
        self.close()

    def prepare(self, game: Game) -> None:
        """Start the engine for a game's size and rule, unless it is running for them."""
        if not isinstance(game, Gomoku):
            raise ValueError("a Gomocup engine plays only Gomoku")
        if self._engine is not None and self._options == game.options:
            return
        self.close()
        command = [sys.executable] * (self._path.suffix == ".py") + [str(self._path)]
        self._engine = ChildProcess(command, _MAX_LINE, cwd=self._path.parent)
        self._options, (rows, columns) = game.options, game.size
        start = f"START {rows}" if rows == columns else f"RECTSTART {columns},{rows}"
        self._send(start)
        if (reply := self._read_verdict(START_SECONDS)).upper() != "OK":
            self.close()
            raise PlayerError(f"it answered {start} with {reply[:200]!r}")
        self._send_settings(game)

    def _send_settings(self, game: Game) -> None:
        settings = {
            "rule": _RULE_CODES[game.options["rule"]],
            "timeout_turn": round(1000 * self._seconds),
            "timeout_match": 0,
            "time_left": 2**31 - 1,
            "max_node": self._nodes,
        }
        self._send(*(f"INFO {key} {value}" for key, value in settings.items() if value is not None))

    def act(self, game: Game) -> int:
        check_live(game)
        self.prepare(game)
        history, (rows, columns) = game.history, game.size
        if history and self._known == (game._origin, history[:-1]):
            self._send(f"TURN {history[-1] % columns},{history[-1] // columns}")
        else:
            if self._known is not None:
                self._clear_board(game)
            stones = _stone_lines(game)
            self._send(*(["BOARD", *stones, "DONE"] if stones else ["BEGIN"]))
        column, row = self._read_move()
        if not (0 <= row < rows and 0 <= column < columns):
            self.close()
            raise IllegalActionError(f"{column},{row} is off the board")
        self._known = (game._origin, [*history, row * columns + column])
        return row * columns + column

    def cpu_seconds(self) -> float | None:
        """Of the engine, if it is running."""
        return self._engine.cpu_seconds() if self._engine else None

    def close(self) -> None:
        if self._engine is not None:
            self._send("END")
            self._engine.close(patience=0.5)
        self._engine = self._known = None

    def __getstate__(self) -> dict[str, Any]:
        return {**self.__dict__, "_engine": None, "_known": None}  # a copy starts its own

    def _send(self, *lines: str) -> None:
        if self._engine is not None:
            self._engine.send("".join(f"{line}\r\n" for line in lines).encode())

    def _clear_board(self, game: Game) -> None:
        """Engines built on Piskvork's template add BOARD's stones to those that they have."""
        self._send("RESTART")
        with suppress(TimeoutError, PlayerError):
            if self._read_verdict(self._seconds_to_answer()).upper() == "OK":
                self._send_settings(game)
                return
        self.close()  # RESTART is optional
        self.prepare(game)

    def _seconds_to_answer(self) -> float:
        return 2 * self._seconds + GRACE_SECONDS

    def _read_verdict(self, seconds: float) -> str:
        """OK or a refusal. Some engines print a banner first."""
        return next(filter(_VERDICT.match, self._replies(seconds)))

    def _read_move(self) -> tuple[int, int]:
        """Other lines are passed over while there is time: real engines' messages break lines."""
        stray = suggestion = None
        try:
            for reply in self._replies(self._seconds_to_answer()):
                if point := _POINT.fullmatch(reply):
                    return int(point[1]), int(point[2])
                # Only once: an engine that never reads would otherwise fill the pipe and hold us.
                if not suggestion and (suggestion := _SUGGESTION.fullmatch(reply)):
                    self._send(f"PLAY {suggestion[1]},{suggestion[2]}")
                stray = reply[:200]
                if reply.upper().startswith("ERROR"):
                    break
        except TimeoutError:
            if stray is None:
                raise
        self.close()
        raise PlayerError(f"it answered {stray!r} in place of a move")

    def _replies(self, seconds: float) -> Iterator[str]:
        countdown = Countdown(seconds)
        while self._engine is not None:
            try:
                line = self._engine.receive(countdown).decode(errors="replace").strip()
            except BaseException:
                self.close()  # a late answer must not pass for the next
                raise
            if line and not line.upper().startswith(("MESSAGE", "DEBUG")):
                yield line


def _stone_lines(game: Game) -> list[str]:
    """The stones in the order played, after any that were set up: engines infer colours from it."""
    contents, history, columns = game._contents().ravel(), game.history, game.size[1]
    black, white = (np.setdiff1d(np.flatnonzero(contents == seat), history) for seat in (0, 1))
    set_up = [point for point in chain(*zip_longest(black, white)) if point is not None]
    return [
        f"{point % columns},{point // columns},{1 if contents[point] == game.to_play else 2}"
        for point in set_up + history
    ]
