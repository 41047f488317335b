"""An environment's render modes."""

import dataclasses
import warnings
from typing import TYPE_CHECKING, Any

import numpy as np

from jiumoku.envs.compiled.structs import Array
from jiumoku.envs.core.game import Game
from jiumoku.envs.core.outcomes import Outcome
from jiumoku.envs.support.checks import one_of

if TYPE_CHECKING:
    from jiumoku.envs.drawing.window import Window

RENDER_METADATA: dict[str, Any] = {"render_modes": ["ansi", "rgb_array", "human"], "render_fps": 8}


class Renderer:
    def __init__(self, mode: str | None) -> None:
        if mode is not None:
            one_of("render_mode", mode, RENDER_METADATA["render_modes"])
        self._mode = mode
        self._window: Window | None = None

    def render(self, game: Game, outcome: Outcome | None = None) -> Array | str | None:
        """`outcome` is the environment's, which knows of forfeits."""
        if self._mode is None:
            warnings.warn("render() does nothing: pass render_mode to make()", stacklevel=3)
            return None
        scene = dataclasses.replace(game.scene(), status=game.status(outcome))
        if self._mode == "ansi":
            return scene.as_text()
        from jiumoku.envs.drawing.picture import draw  # Pillow is slow to import

        if self._mode == "rgb_array":
            return np.array(draw(scene))
        if self._window is None:
            from jiumoku.envs.drawing.window import Window

            self._window = Window(type(game).__name__, RENDER_METADATA["render_fps"])
        self._window.show(draw(scene))
        return None

    def update(self, game: Game, outcome: Outcome | None = None) -> None:
        """The human mode shows every change without being asked."""
        if self._mode == "human":
            self.render(game, outcome)

    def close(self) -> None:
        if self._window is not None:
            self._window.close()
            self._window = None

    def __getstate__(self) -> dict[str, Any]:
        return {**self.__dict__, "_window": None}  # a copy opens its own
