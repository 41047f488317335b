"""A task's batch, which counts its steps and never shows the starts of the evaluations."""

from collections.abc import Callable, Sequence
from typing import Any, NoReturn

import numpy as np

from jiumoku.arena.benchmark.tasks import Task
from jiumoku.envs.adapters.batch import stepping
from jiumoku.envs.adapters.batch.env import BoardVectorEnv
from jiumoku.envs.adapters.batch.stepping import ENDED, Output, Start
from jiumoku.envs.adapters.episodes import MAX_STARTS
from jiumoku.envs.adapters.opponents import NEW_CURRICULUM
from jiumoku.envs.compiled.structs import Array
from jiumoku.envs.core.keywords import RuleKeywords
from jiumoku.envs.core.positions import positions_over

# The other options change only the form in which a batch gives its results.
_LESSONS = ["opponent", "seat", "opening_turns", "starts", "start_share", "skip_layout", "shaping"]
_LESSONS += ["shaping_gamma", "max_episode_steps"]


class TaskBatch(BoardVectorEnv):
    def __init__(
        self,
        task: Task,
        count: Callable[[int], None],
        note: Callable[..., None],
        first_seed: int,
        num_envs: int,
        /,
        **options: Any,
    ) -> None:
        """`count` is given each call's steps, and `note` the options as keywords."""
        self.closed, empty = True, task.empty()
        for name in options.keys() & {"size", *RuleKeywords.__annotations__}:
            raise ValueError(f"the task {task.name} fixes the size and rules: leave out {name}")
        self._kind = type(empty)  # type: ignore[misc]
        self._task, self._count, self._note, self._first_seed = task, count, note, first_seed
        options.setdefault("opponent", NEW_CURRICULUM)
        super().__init__(num_envs, **options, **empty.options)
        note(**{name: options[name] for name in _LESSONS if name in options})

    def set_opponent(self, opponent: Any) -> None:
        super().set_opponent(opponent)
        self._note(opponent=opponent)

    def reset(
        self,
        *,
        seed: int | Sequence[int | None] | None = None,
        options: dict[str, Any] | None = None,
    ) -> tuple[Any, dict[str, Any]]:
        is_seeded = self._was_reset or any(each is not None for each in np.array(seed, object).flat)
        return super().reset(seed=seed if is_seeded else self._first_seed, options=options)

    def __getstate__(self) -> NoReturn:
        raise TypeError(
            "a copy of the benchmark's batch would not count its steps: make another with "
            "make_vec, or search from positions()"
        )

    def _advance(self, actions: Array, out: Output) -> tuple[Array, Array, Array, dict[str, Any]]:
        self._before = self.positions()
        self._had_ended = self._state.episodes["stage"] == ENDED
        results = super()._advance(actions, out)
        self._count(self.num_envs)
        return results

    def _cut_short(self, out: Output) -> Array:
        """A step that has led to a held-out start is taken back, and ends its episode."""
        is_cut = self._is_held_out(out.planes) & (out.endings == 0)
        if (just_begun := np.flatnonzero(is_cut & self._had_ended)).size:
            self._restart(just_begun, self._start, out)
        is_cut &= ~self._had_ended
        if (games := np.flatnonzero(is_cut)).size:
            positions_over(self._rules.new_game, self._state.positions)[games] = self._before[games]
            self._run(stepping.show, games, self._state, out)
            self._state.episodes["stage"][games], out.rewards[games] = ENDED, 0
        return np.asarray(super()._cut_short(out) | is_cut)

    def _restart(self, games: Array, start: Start, out: Output) -> None:
        for _ in range(MAX_STARTS):
            super()._restart(games, start, out)
            if not (games := games[self._is_held_out(out.planes[games])]).size:
                return
        raise ValueError(f"{self._task.name} keeps this start for its evaluations: give another")

    def _is_held_out(self, rows: Array) -> Array:
        return self._task.is_held_out(rows.reshape(-1, *self._rules.new_game.observation_shape))
