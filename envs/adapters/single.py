"""The Gymnasium environment, for any game: one learner against an opponent, or self-play."""

from typing import Any, ClassVar, Unpack

import gymnasium
import numpy as np
from gymnasium.error import ResetNeeded

from jiumoku.envs.adapters.episodes import (
    MAX_STARTS,
    EpisodeRules,
    ending_info,
    fixed_ending_info,
    no_start_error,
    reset_needed,
)
from jiumoku.envs.adapters.opponents import (
    DEFAULT_OPPONENT,
    RANDOM_SEAT,
    Pool,
    seat_code,
)
from jiumoku.envs.adapters.rendering import RENDER_METADATA, Renderer
from jiumoku.envs.adapters.rewards import potential, reward
from jiumoku.envs.compiled.kernels import compile_side_by_side
from jiumoku.envs.compiled.streams import new_streams
from jiumoku.envs.compiled.structs import Array, copy_structs
from jiumoku.envs.core.game import Game
from jiumoku.envs.core.keywords import EpisodeKeywords
from jiumoku.envs.core.outcomes import Outcome
from jiumoku.envs.core.players import Agent, CompiledPlayer
from jiumoku.envs.core.verbs import plan_turn
from jiumoku.envs.support.checks import flag, whole_number


class BoardEnv(gymnasium.Env[Any, Any]):
    """A step is one action of the learner, and then the opponent's whole turn if that is due.

    Planes are int8, (planes, rows, columns), and they and the reward are the learner's. In
    self-play the planes are those of the seat to act, and the reward that of the seat that acted.

    Attributes:
        game: the live board.

    Args:
        opponent: a spec, an agent, a policy function, a curriculum or a league; a list of them,
            or a dict of their weights; or None for self-play.
        seat: the learner's: 0, 1 or "random".
        mask_in_observation: an observation is `{"observation", "action_mask"}`, not just planes.
        render_mode: "ansi", "rgb_array", "human" or None.
    """

    metadata = RENDER_METADATA
    _kind: ClassVar[type[Game]]

    def __init__(
        self,
        *,
        opponent: Any = DEFAULT_OPPONENT,
        seat: int | str = "random",
        mask_in_observation: bool = False,
        render_mode: str | None = None,
        **options: Unpack[EpisodeKeywords],
    ) -> None:
        self._rules = EpisodeRules(self._kind, **options)
        self._seat_choice = seat_code(seat)
        self._pool = Pool(opponent, self._rules.new_game)
        self._mask_in_observation = flag("mask_in_observation", mask_in_observation)
        self._renderer = Renderer(render_mode)
        self.render_mode = render_mode
        self.metadata = dict(RENDER_METADATA)  # vector environments write to it
        self.observation_space = self._rules.observation_space(self._mask_in_observation)
        self.action_space = self._rules.action_space()
        self.game = self._rules.new_game.copy()
        self._streams = new_streams(None)
        self._was_reset = False
        self._outcome: Outcome | None = None
        self._seat = self._opponent_index = 0
        self._opponent: Agent | None = None
        compile_side_by_side(*self._pool.warm_ups(), *self._rules.warm_ups())

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, dict[str, Any]]:
        given = self._rules.given_start(options)
        if seed is not None:
            super().reset(seed=whole_number("seed", seed, 0))
            self._streams = new_streams(seed)
        self._was_reset = False
        for _ in range(MAX_STARTS):
            self._begin(given)
            if not self._outcome:
                self._was_reset = True
                self._renderer.update(self.game)
                return self._observe()
        raise no_start_error(0 if given else self._rules.random_turns)

    def step(self, action: Any) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        if not self._was_reset or self._outcome:
            raise reset_needed(self._was_reset)
        seat, streams = self.game.to_play, copy_structs(self._streams)
        before = potential(self.game, seat, self._rules.shaping)
        try:
            with self.game._all_or_nothing():
                self._play(action)
        except BaseException:  # an illegal action, an opponent's error or Ctrl-C
            self._streams, self._outcome = streams, None
            raise
        if self._outcome and self._opponent is not None:
            points = 0.5 if self._outcome.winner is None else self._outcome.winner == self._seat
            for coach in self._pool.coaches.values():
                coach.record(self._opponent, [points], 1)
        observation, info = self._observe()
        gain = reward(self.game, self._outcome, seat, self._rules.shaping, before)
        return observation, gain, bool(self._outcome), False, info

    def action_masks(self) -> Array:
        """The learner's legal actions, under the name that sb3-contrib looks for."""
        if not self._was_reset:
            raise ResetNeeded("call reset() before action_masks()")
        return self._view()[1]

    def get_opponent(self) -> Any:
        """The opponent or pool, as `set_opponent` takes it."""
        return self._pool.given

    def set_opponent(self, opponent: Any) -> None:
        """Replace the opponent or pool, from the next episode on."""
        self._pool = self._pool.replaced(opponent)

    def render(self) -> Any:
        return self._renderer.render(self.game, self._outcome)

    def close(self) -> None:
        self._renderer.close()
        self._pool.close()

    def _begin(self, given: Game | None) -> None:
        if self._pool.is_outdated:
            self._pool = self._pool.updated()
        sides = self._pool.draw(self._streams, self._seat_choice)
        self._seat, self._opponent_index, opponent_seed = sides
        self._opponent = self._pool[self._opponent_index] if self._pool else None
        self._opponent_name = self._pool.names[self._opponent_index] if self._pool else ""
        if self._opponent is not None and not isinstance(self._opponent, CompiledPlayer):
            self._opponent.reset(seed=opponent_seed)
        self.game, is_puzzle = self._rules.opening(given, self._streams)
        if given is None and self._opponent_index in self._pool.lessons_with_starts:
            start = self._pool.starts(self._opponent_index, np.array([opponent_seed]))
            self.game, is_puzzle = start.game(0), True
        if is_puzzle and self._seat_choice == RANDOM_SEAT:
            self._seat = self.game.to_play
        self._outcome = self.game.outcome()
        self._answer()

    def _play(self, action: Any) -> None:
        self._take(action)
        self._answer()

    def _take(self, action: Any) -> None:
        self._outcome = self._rules.take(self.game, action)
        self._renderer.update(self.game, self._outcome)

    def _answer(self) -> None:
        """Let the opponent act until it is the learner's turn."""
        opponent = self._opponent
        while opponent is not None and not self._outcome and self.game.to_play != self._seat:
            if isinstance(opponent, CompiledPlayer):
                for action in plan_turn(opponent._play_turns, self.game._structs, self._streams):
                    self._take(action)
            else:
                self._take(opponent.act(self.game.copy()))

    def _view(self) -> tuple[Array, Array]:
        planes, mask = self.game._view(self.game.to_play if self._opponent is None else self._seat)
        if self._outcome:
            mask.fill(0)
        return planes, mask

    def _observe(self) -> tuple[Any, dict[str, Any]]:
        planes, mask = self._view()
        info: dict[str, Any] = {"action_mask": mask, "to_play": self.game.to_play}
        if self._opponent is not None:
            info["seat"], info["opponent"] = self._seat, self._opponent_index
            if not self._rules.fixed_info:
                info["opponent_name"] = self._opponent_name
        if self._rules.fixed_info:
            info.update(fixed_ending_info(self._outcome))
        elif self._outcome:
            info.update(ending_info(self._outcome))
        if self._mask_in_observation:
            return {"observation": planes, "action_mask": mask.copy()}, info
        return planes, info
