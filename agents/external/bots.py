"""OpenSpiel's bots as agents."""

from collections.abc import Callable
from typing import Any

import numpy as np

from jiumoku.envs.core.game import Game, after, check_live
from jiumoku.envs.core.players import Agent
from jiumoku.envs.support.checks import whole_number

BotMaker = Callable[[Any, int, int], Any]


class BotAgent:
    """Makes a bot for each seat, as OpenSpiel ties one to its game, its seat and its seed."""

    def __init__(self, make_bot: BotMaker) -> None:
        self.make_bot = make_bot
        self.name = getattr(make_bot, "__name__", type(make_bot).__name__)
        self.reset()

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_seats": {}}  # bots cannot be pickled

    def reset(self, seed: int | None = None) -> None:
        rng = np.random.default_rng(seed if seed is None else whole_number("seed", seed, 0))
        self._seeds: list[int] = rng.integers(2**31, size=2).tolist()  # for a C++ int
        self._seats: dict[tuple[int, int], _Seat] = {}

    def prepare(self, game: Game) -> None:
        for seat in (0, 1):
            self._seat(game, seat)

    def act(self, game: Game) -> int:
        check_live(game)
        return self._seat(game, game.to_play).act(game)

    def _seat(self, game: Game, seat: int) -> "_Seat":
        if (key := (game._rules_key(), seat)) not in self._seats:
            self._seats[key] = _Seat(self.make_bot, game, seat, self._seeds[seat])
        return self._seats[key]


class _Seat:
    """One bot, and the state that it knows of."""

    def __init__(self, make_bot: BotMaker, board: Game, seat: int, seed: int) -> None:
        from jiumoku.envs.openspiel import game_for

        self._game, self._seat = game_for(board), seat
        self._bot = make_bot(self._game, seat, seed)
        self._state: Any = None
        self._base = _bot_class()
        if not isinstance(self._bot, self._base):
            raise ValueError(f"make_bot must return a pyspiel.Bot, not {self._bot!r}")

    def act(self, board: Game) -> int:
        state, self._state = self._state, None  # after an error, the bot must start again
        if state is None or not _leads_to(state.board, board):
            state = self._restart(board)
        for played in board.history[state.move_number() :]:
            if state.current_player() == self._seat and self._bot.provides_force_action():
                self._bot.force_action(state, played)
            else:
                self._bot.inform_action(state, state.current_player(), played)
            state.apply_action(played)
        answer = self._bot.step(state)
        # OpenSpiel's `PolicyBot` takes a lone action 0 for no action at all, and answers -1.
        is_forced = answer == -1 and board.legal_actions() == [0]
        action = after(board, [0 if is_forced else answer]).pop()  # checks it
        state.apply_action(action)
        self._state = state
        return action

    def _restart(self, board: Game) -> Any:
        """At the board's position, or else where its game began."""
        from jiumoku.envs.openspiel import first_position, state_at

        if self._implements("restart_at"):
            self._bot.restart_at(state := state_at(self._game, board))
            return state
        if board._origin and self._implements("inform_action"):
            raise ValueError(
                "a bot that follows the game by inform_action needs restart_at to play from a "
                "set-up position"
            )
        self._bot.restart()
        return state_at(self._game, first_position(board))

    def _implements(self, method: str) -> bool:
        """Most C++ bots show only their base class, and they have every method."""
        kind = type(self._bot)
        return kind is self._base or getattr(kind, method) is not getattr(self._base, method)


def _leads_to(earlier: Game, board: Game) -> bool:
    past = earlier._history
    return earlier._origin == board._origin and past == board._history[: len(past)]


def _bot_class() -> Any:
    from jiumoku.envs.openspiel import pyspiel  # type: ignore[attr-defined]

    return pyspiel.Bot


def from_openspiel(make_bot: BotMaker) -> Agent:
    """An agent that plays as an OpenSpiel bot, in C++ or Python. It needs the `openspiel` extra.

    A bot starts by `restart_at` at its first turn, and hears of every later action but its own by
    `inform_action`. One that has no `restart_at` gets `restart`, and then hears of the opening too,
    of its own seat's part by `force_action` if it provides that. So a bot with `inform_action`
    needs `restart_at` to play from a set-up position, such as a puzzle.

    Args:
        make_bot: `make_bot(game, player, seed)` returns a `pyspiel.Bot`, given the `pyspiel.Game`,
            the bot's seat and a seed below 2**31. It is called anew after each `reset`, so for
            every game in the arena: load any model outside it. The same seed gives the same moves
            if the bot draws only on the seed that it is given.
    """
    _bot_class()  # so that a missing extra is named now
    if not callable(make_bot):
        raise TypeError(
            f"make_bot must be a function of (game, player, seed) that returns a bot, "
            f"not {make_bot!r}"
        )
    return BotAgent(make_bot)
