"""Endings made from the captures of self-play, whose own games seldom come to the last stones."""

from collections import deque

import numpy as np

from jiumoku.agents.kits import KITS
from jiumoku.envs import Game, Positions
from jiumoku.envs.compiled.structs import Array
from jiumoku.envs.core.kinds import name_of

_CAPTURES_KEPT = 256


class Endings:
    def __init__(self, boards: Positions) -> None:
        kit = KITS.get(name_of(type(boards._blank)))
        self._make = kit.ending if kit else None
        self._before = boards[:]  # each board as its turn began
        self._captures = deque[tuple[Game, Array]](maxlen=_CAPTURES_KEPT)

    def note(self, boards: Positions, in_battle: Array) -> None:
        """After each action."""
        if not self._make:
            return
        now, before = boards._structs, self._before._structs
        is_new = now["turns"] != before["turns"]
        has_fewer = now["counts"].sum(axis=1) < before["counts"].sum(axis=1)
        for board in np.flatnonzero(is_new & in_battle & has_fewer).tolist():
            old, new = self._before.game(board), boards.game(board)
            emptied = old.observation()[:2].max(axis=0) > new.observation()[:2].max(axis=0)
            self._captures.append((old, np.flatnonzero(emptied)))
        self._before[is_new] = boards[is_new]

    def restart(self, board: int, game: Game) -> None:
        self._before[board] = game

    def draw(self, rng: np.random.Generator) -> Game | None:
        """A long capture is the likelier, as it is rarer and harder to see."""
        while self._make and self._captures:
            sizes = np.array([len(emptied) for _, emptied in self._captures])
            index = rng.choice(len(sizes), p=sizes**2 / (sizes**2).sum())
            game = self._make(*self._captures[index], rng)
            del self._captures[index]
            if not game.outcome():
                return game
        return None
