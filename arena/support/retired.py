"""Functions of release 939f1b0 whose work has passed to a game's `Hand` and to the kernel cache."""

import threading
from collections.abc import Callable

from jiumoku.envs import Game, Jiu
from jiumoku.envs.compiled.progress import redirected
from jiumoku.envs.core.hands import hand_on
from jiumoku.envs.jiu.hand import JiuHand


def phase_of(game: Game) -> str:
    return game.phase


def stop_action(game: Game) -> int:
    return game.size[0] * game.size[1]


def jumps(game: Jiu) -> dict[int, int]:
    return JiuHand(game).jumps()


def choose_point(game: Game, point: int) -> None:
    hand_on(game).choose_point(point)


def stop_chain(game: Game) -> None:
    hand_on(game).stop()


def play_text(game: Game, text: str) -> None:
    hand_on(game).play_text(text)


def compile_once(
    work: Callable[[], None], on_compile: Callable[[], None], give_up: threading.Event
) -> bool:
    with redirected(lambda notice: on_compile()):
        work()
    return True
