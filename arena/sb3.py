"""Callbacks for a rating, the benchmark, a curriculum and a league. Needs the `sb3` extra."""

import pickle
import tempfile
from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from jiumoku.agents.coaching.league import DEFAULT_SIZE, League
from jiumoku.agents.coaching.mixed import MixedCurriculum
from jiumoku.agents.coaching.progress import Progress
from jiumoku.agents.external.frozen import FrozenModel, History, Snapshot
from jiumoku.agents.learned.agent import LearnedAgent
from jiumoku.agents.learned.conversions import save_network
from jiumoku.agents.policies import from_policy
from jiumoku.arena.benchmark.run import Benchmark
from jiumoku.arena.rating.results import LadderRating
from jiumoku.arena.runs.runs import DEFAULT_GAMES, check_rating_games, climb
from jiumoku.arena.series.checkpoint_files import read_model, statistics_of
from jiumoku.arena.series.checkpoints import (
    TABLE_FILE,
    LearningCurve,
    rate_checkpoint,
    rate_checkpoints,
    write_curve,
)
from jiumoku.arena.series.rater import Rater
from jiumoku.arena.support.games import make_game
from jiumoku.envs import Game
from jiumoku.envs.compiled.structs import Array
from jiumoku.envs.sb3 import BatchVecEnv, ConvPolicy, LinePolicy
from jiumoku.envs.support.checks import needs_extra, real_number, whole_number
from jiumoku.envs.support.files import FilePath, write_atomically

with needs_extra("sb3"):
    import torch
    from sb3_contrib import MaskablePPO
    from stable_baselines3.common.callbacks import BaseCallback
    from stable_baselines3.common.logger import Logger
    from stable_baselines3.common.vec_env import VecEnv

__all__ = ["BenchmarkCallback", "CurriculumCallback", "LeagueCallback", "RatingCallback"]

# Attributes of a model, which its `save` and `load` take along with all the others.
_PROGRESS, _HISTORY = "jiumoku_curricula", "jiumoku_league"


class RatingCallback(BaseCallback):
    """Rates a MaskablePPO model as `sb3:path=` would play it, and logs that under `ladder/`.

    Args:
        game: a spec or an empty board, of the game that the model trains on.
        every: the steps between two ratings. The model is also rated when training ends.
        games: for each rating; even, and at least 10.
        seed: of each rating's games.
        out: a folder that gets what `rate_checkpoints` writes, after each rating. The models that
            were rated are kept in its `models`, and a resumed training adds to their curve.

    Attributes:
        ratings: each `LadderRating` so far, by the model's steps.
        curve: the same as a `LearningCurve`, or None before the first.
    """

    def __init__(
        self,
        game: str | Game,
        *,
        every: int = 100_000,
        games: int = DEFAULT_GAMES,
        seed: int = 0,
        out: FilePath | None = None,
    ) -> None:
        super().__init__()
        self._game, self._every = make_game(game), whole_number("every", every, 1)
        self._games = check_rating_games(games)
        self._seed = whole_number("seed", seed, 0, 2**64 - 1)
        self._rater = Rater(partial(climb, games=games, seed=seed), TABLE_FILE, out, None, False)
        self._models = self._rater.out and self._rater.out / "models"
        self._last_rated = 0
        self.ratings: dict[int, LadderRating] = {}
        self.curve: LearningCurve | None = None

    def _on_training_start(self) -> None:
        if not isinstance(self.model, MaskablePPO):
            raise ValueError(f"RatingCallback rates MaskablePPO, not {type(self.model).__name__}")
        shape = _planes_of(self.model.observation_space)
        if shape != self._game.observation_shape:
            raise ValueError(
                f"the model takes observations shaped {shape}, but those of the game to rate it "
                f"on are {self._game.observation_shape}: give RatingCallback the game that it "
                "trains on"
            )
        self._last_rated = self.model.num_timesteps
        if self._models and not self.curve and any(self._models.glob("*.zip")):
            self.curve = rate_checkpoints(
                self._game, self._models, games=self._games, seed=self._seed, out=self._rater.out
            )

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
        with tempfile.TemporaryDirectory() as scratch:
            self.model.save(saved := Path(scratch, f"model_{steps}_steps.zip"))
            file = (self._models or saved.parent) / saved.name
            file.parent.mkdir(parents=True, exist_ok=True)
            if (normaliser := self.model.get_vec_normalize_env()) is not None:
                write_atomically(statistics_of(file), pickle.dumps(normaliser))
            write_atomically(file, saved.read_bytes())
            rated = rate_checkpoint(self._rater, self._game, read_model(file, self._game))
        rating = replace(rated.rating, name=f"the model after {steps:,} steps")
        so_far = {each.steps: each for each in self.curve.checkpoints} if self.curve else {}
        so_far[steps] = rated if self._models else rated._replace(rating=rating)
        folder = self._models or "this training"
        self.curve = write_curve(self._rater, self._game, folder, self._seed, so_far.values())
        if rating.caveat and not self.ratings:
            self.logger.warn(f"{rating.caveat}.")
        self.ratings[steps] = rating
        figures = {name: getattr(rating, name) for name in ("elo", "elo_low", "elo_high")}
        figures["level"] = int(rating.level.removeprefix("level-"))
        figures |= {"consistent": int(bool(rating.consistent)), "version": rating.ladder_version}
        _log(self, "ladder", figures)


class BenchmarkCallback(BaseCallback):
    """Records a MaskablePPO model's likeliest actions when due, and stops it at the budget.

    A loaded model goes on from its own steps, with `reset_num_timesteps=False`, and a new one
    begins an unfinished run again. The scores are logged under `benchmark/`.

    Args:
        run: the `Benchmark` whose batch the model trains in, as `BatchVecEnv(run, 128)`.
    """

    def __init__(self, run: Benchmark) -> None:
        super().__init__()
        self._run = run

    def _on_training_start(self) -> None:
        run, envs = self._run, self.training_env
        if not isinstance(self.model, MaskablePPO):
            raise ValueError(
                f"BenchmarkCallback rates MaskablePPO, not {type(self.model).__name__}"
            )
        if not envs.has_attr("_count") or envs.get_attr("_count", 0) != [run.count]:
            raise ValueError(
                "the model must train in this run's batch: give it BatchVecEnv(run, N)"
            )
        _check_sees_plain_planes(envs, "the benchmark would show it")
        if run.steps == run._resumed_at:  # each later `learn` may count from 0 again
            run.resume_at(self.model.num_timesteps)

    def _on_rollout_start(self) -> None:
        if self._run.is_due:
            record = self._run.record(self._player())
            _log(self, "benchmark", {"score": record.score, "elo": record.elo})

    def _on_step(self) -> bool:
        # One step late, so that a rollout which ends with the budget is learned from.
        return self._run.steps < self._run.budget + self.training_env.num_envs

    def _on_training_end(self) -> None:
        self._on_rollout_start()

    def _player(self) -> object:
        policy = self.model.policy
        if type(policy) not in (ConvPolicy, LinePolicy) or self.model.get_vec_normalize_env():
            return FrozenModel(self.model, Snapshot.of(self.model), sample=False)
        if not isinstance(policy, ConvPolicy):
            return from_policy(partial(_likeliest, policy), batched=True, name="LinePolicy")
        with tempfile.TemporaryDirectory() as folder:  # our kernel is several times as quick
            save_network(file := Path(folder, "network.npz"), self._run.game, policy.network)
            return LearnedAgent(path=str(file))


def _likeliest(policy: Any, observations: Array, masks: Array) -> Array:
    """By the network alone: the policy's own way to an action takes twice as long."""
    with torch.inference_mode():
        logits = policy.mlp_extractor.forward_actor(torch.tensor(observations).to(policy.device))
        legal = logits.cpu().masked_fill(torch.tensor(masks == 0), -torch.inf)
        return np.asarray(legal.argmax(1))


def _log(callback: BaseCallback, section: str, figures: Mapping[str, float | None]) -> None:
    """Dumping the model's own logger would take the `train/` figures out of its next row."""
    logger = Logger(callback.logger.dir, callback.logger.output_formats)
    logger.set_level(callback.logger.level)
    for name, figure in figures.items():
        if figure is not None:
            logger.record(f"{section}/{name}", figure)
    logger.record("time/total_timesteps", callback.model.num_timesteps, exclude="tensorboard")
    logger.dump(callback.model.num_timesteps)


class CurriculumCallback(BaseCallback):
    """Keeps the progress of the environment's `MixedCurriculum` in the model's checkpoints.

    It gives a loaded model's progress to a curriculum that is new or lower, and logs the level and
    the scores under `curriculum/`. Where single environments have a curriculum each, the first
    one's progress is saved, and all of them resume from it.
    """

    def _on_training_start(self) -> None:
        envs, saved = self.training_env, getattr(self.model, _PROGRESS, None)
        if not (count := len(_curricula(_opponent_of(envs, _workers(envs)[0])))):
            raise ValueError("CurriculumCallback needs a MixedCurriculum among the opponents")
        if saved is not None and len(saved) != count:
            raise ValueError(f"the model was saved with {len(saved)} curricula, not {count}")
        for worker in _workers(envs) if saved else ():
            pool = _opponent_of(envs, worker)
            pairs = zip(_curricula(pool), saved or (), strict=True)
            if behind := [(own, state) for own, state in pairs if _is_behind(own, state)]:
                for curriculum, state in behind:
                    curriculum.load_state_dict(state)
                envs.env_method("set_opponent", pool, indices=worker)
        self._on_rollout_end()

    def _on_step(self) -> bool:
        return True

    def _on_rollout_end(self) -> None:
        curricula = _curricula(_opponent_of(self.training_env, _workers(self.training_env)[0]))
        setattr(self.model, _PROGRESS, [each.state_dict() for each in curricula])
        self.logger.record("curriculum/level", curricula[0].level)
        for lesson, score in curricula[0].scores.items():
            name = "ladder" if lesson.startswith("level-") else lesson
            self.logger.record(f"curriculum/score_{name}", score)


class _OwnLeague(League):
    """Told apart from any league of the user's, in whichever process it is met."""


class LeagueCallback(BaseCallback):
    """Makes a MaskablePPO model play frozen copies of itself, which its checkpoints keep too.

    It refuses a wrapper that reshapes the observations, since the copies read the plain planes.

    Args:
        every: the steps between two copies, counted across calls of `learn`.
        share: of the episodes, that the copies play. The environment's opponents play the rest.
        size: how many of the latest copies are kept.
    """

    def __init__(
        self, *, every: int = 100_000, share: float = 0.2, size: int = DEFAULT_SIZE
    ) -> None:
        super().__init__()
        self._every, self._share = (
            whole_number("every", every, 1),
            real_number("share", share, 0, 0.99),
        )
        self._league, self._size = _OwnLeague(size), size
        self._history = History(0, [])

    def _on_training_start(self) -> None:
        if not isinstance(self.model, MaskablePPO):
            raise ValueError(f"LeagueCallback copies MaskablePPO, not {type(self.model).__name__}")
        _check_copies_can_play(self.training_env)
        stored = getattr(self.model, _HISTORY, None)
        saved = History(self.model.num_timesteps, []) if stored is None else History.read(stored)
        if saved.snapshots is not self._history.snapshots:
            self._league = _OwnLeague(self._size)
            for snapshot in saved.snapshots:
                self._league.add(FrozenModel(self.model, Snapshot(**snapshot)))
        self._keep(saved)
        if saved.snapshots:
            self._join_pools()

    def _on_rollout_start(self) -> None:
        if self._history.steps_since >= self._every:
            snapshot = Snapshot.of(self.model)
            self._league.add(FrozenModel(self.model, snapshot))
            self._keep(History(0, [*self._history.snapshots, snapshot._asdict()][-self._size :]))
            self._join_pools()

    def _on_step(self) -> bool:
        # The model's own count will not do, as each `learn` may start it from 0 again.
        steps, snapshots = self._history
        self._keep(History(steps + self.training_env.num_envs, snapshots))
        return True

    def _keep(self, history: History) -> None:
        self._history = history
        setattr(self.model, _HISTORY, history.stored())

    def _join_pools(self) -> None:
        for worker in _workers(self.training_env):
            pool = _with_weights(_opponent_of(self.training_env, worker))
            if self._league in pool:  # in this process, so it has every copy already
                continue
            others = {
                member: weight
                for member, weight in pool.items()
                if not isinstance(member, _OwnLeague)
            }
            scale = (1 - self._share) / sum(others.values())
            pool = {member: scale * weight for member, weight in others.items()}
            pool[self._league] = self._share
            self.training_env.env_method("set_opponent", pool, indices=worker)


def _check_copies_can_play(envs: VecEnv) -> None:
    """Now, as the first is frozen only after minutes of training."""
    if _opponent_of(envs, _workers(envs)[0]) is None:
        raise ValueError("LeagueCallback needs an environment with an opponent, not opponent=None")
    _check_sees_plain_planes(envs, "its copies would be shown")


def _check_sees_plain_planes(envs: VecEnv, showing: str) -> None:
    if isinstance(envs.unwrapped, BatchVecEnv):
        plain = _planes_of(envs.unwrapped.observation_space)
    else:
        plain = envs.get_attr("game", 0)[0].observation_shape
    if (seen := _planes_of(envs.observation_space)) != plain:
        raise ValueError(
            f"the model takes observations shaped {seen}, but {showing} the game's own, "
            f"shaped {plain}: leave out the wrapper that changes them"
        )


def _planes_of(space: Any) -> tuple[int, ...]:
    return tuple(space.shape or space["observation"].shape)


def _workers(envs: VecEnv) -> list[int | None]:
    """The indices of those that have a pool each, which may be in another process."""
    return [None] if isinstance(envs.unwrapped, BatchVecEnv) else list(range(envs.num_envs))


def _opponent_of(envs: VecEnv, worker: int | None) -> Any:
    """It is a copy if the worker is another process."""
    return envs.env_method("get_opponent", indices=worker)[0]


def _with_weights(opponent: Any) -> dict[Any, float]:
    if isinstance(opponent, Mapping):
        return dict(opponent)
    return dict(Counter(map(_as_key, opponent if isinstance(opponent, list) else [opponent])))


def _as_key(member: object) -> object:
    """An agent that cannot be a key, as a dataclass cannot, plays from a league of its own."""
    try:
        hash(member)
    except TypeError:
        (league := League()).add(member)
        return league
    return member


def _curricula(opponent: Any) -> list[MixedCurriculum]:
    members = opponent if isinstance(opponent, Mapping) else [opponent]
    return [member for member in members if isinstance(member, MixedCurriculum)]


def _is_behind(curriculum: MixedCurriculum, saved: Mapping[str, Any]) -> bool:
    """A loaded model may have been evaluated on a new one, which must not cost it its level."""
    return not curriculum.has_played or curriculum.level < Progress.from_json(saved).level
