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

    def __bool__(self) -> bool:
        return bool(self._captures)

    def note(self, boards: Positions, in_battle: Array) -> None:
        """After each action."""
        if not self._make:
            return
        is_new = boards._structs["turns"] != self._before._structs["turns"]
        done = np.flatnonzero(is_new & in_battle)
        before = self._before[done]
        old, new = (part.observations()[:, :2].max(axis=1) for part in (before, boards[done]))
        for index in np.flatnonzero(old.sum(axis=(1, 2)) > new.sum(axis=(1, 2))):
            self._captures.append((before.game(index), np.flatnonzero(old[index] > new[index])))
        self._before[is_new] = boards[is_new]

    def restart(self, board: int, game: Game) -> None:
        self._before[board] = game

    def draw(self, rng: np.random.Generator) -> Game:
        """A long capture is the likelier, as it is rarer and harder to see."""
        assert self._make
        sizes = np.array([len(emptied) for _, emptied in self._captures])
        index = rng.choice(len(sizes), p=sizes**2 / (sizes**2).sum())
        capture = self._captures[index]
        del self._captures[index]
        return self._make(*capture, rng)
