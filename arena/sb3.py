"""A Stable-Baselines3 callback that logs the model's rating. It needs the `sb3` extra."""

import tempfile
from dataclasses import replace
from pathlib import Path

from jiumoku.arena.matches.runs import DEFAULT_GAMES, check_rating_games, rate
from jiumoku.arena.rating.results import LadderRating
from jiumoku.arena.support.games import make_game
from jiumoku.envs import Game
from jiumoku.envs.support.checks import whole_number
from jiumoku.envs.support.extras import needs_extra

with needs_extra("sb3"):
    from sb3_contrib import MaskablePPO
    from stable_baselines3.common.callbacks import BaseCallback
    from stable_baselines3.common.logger import Logger

__all__ = ["RatingCallback"]


class RatingCallback(BaseCallback):
    """Rates a MaskablePPO model, as `sb3:path=` would play it, each time it has trained for
    `every` more steps, and when training ends. `ratings` keeps them all, by step.
    """

    def __init__(
        self, game: str | Game, *, every: int = 100_000, games: int = DEFAULT_GAMES, seed: int = 0
    ) -> None:
        super().__init__()
        self._game, self._every = make_game(game), whole_number("every", every, 1)
        self._games, self._seed = (
            check_rating_games(games),
            whole_number("seed", seed, 0, 2**64 - 1),
        )
        self._last_rated = 0
        self.ratings: dict[int, LadderRating] = {}

    def _on_training_start(self) -> None:
        if not isinstance(self.model, MaskablePPO):
            raise ValueError(f"RatingCallback rates MaskablePPO, not {type(self.model).__name__}")
        space = self.model.observation_space
        shape = space.shape or space["observation"].shape  # type: ignore[index]
        if shape != self._game.observation_shape:
            raise ValueError(
                f"the model takes observations shaped {shape}, but those of the game to rate it "
                f"on are {self._game.observation_shape}: give RatingCallback the game that it "
                "trains on"
            )
        self._last_rated = self.model.num_timesteps

    def _on_rollout_start(self) -> None:
        if self.model.num_timesteps >= self._last_rated + self._every:
            self._rate()

    def _on_step(self) -> bool:
        return True

    def _on_training_end(self) -> None:
        if self.model.num_timesteps > self._last_rated:
            self._rate()

    def _rate(self) -> None:
        self._last_rated = steps = self.model.num_timesteps
        with tempfile.TemporaryDirectory() as folder:
            self.model.save(path := Path(folder, "model.zip"))
            spec = f'sb3:path="{path}"'
            if (normaliser := self.model.get_vec_normalize_env()) is not None:
                normaliser.save(statistics := str(Path(folder, "statistics.pkl")))
                spec += f',normalize="{statistics}"'
            rating = rate(self._game, spec, games=self._games, seed=self._seed)
        if rating.caveat and not self.ratings:
            self.logger.warn(f"{rating.caveat}.")
        self.ratings[steps] = rating = replace(rating, name=f"the model after {steps:,} steps")
        # Dumping the model's own logger would take the `train/` figures out of its next row.
        logger = Logger(self.logger.dir, self.logger.output_formats)
        logger.set_level(self.logger.level)
        for name in ("elo", "elo_low", "elo_high"):
            if getattr(rating, name) is not None:
                logger.record(f"ladder/{name}", getattr(rating, name))
        logger.record("ladder/level", int(rating.level.removeprefix("level-")))
        logger.record("ladder/consistent", int(bool(rating.consistent)))
        logger.record("ladder/version", rating.ladder_version)
        logger.record("time/total_timesteps", steps, exclude="tensorboard")
        logger.dump(steps)
