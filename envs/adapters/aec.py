"""The PettingZoo AEC environment, for any game."""

from typing import Any, ClassVar, Unpack

from gymnasium import spaces
from gymnasium.error import ResetNeeded
from pettingzoo import AECEnv
from pettingzoo.utils.env import AECIterable

from jiumoku.envs.adapters.episodes import (
    MAX_STARTS,
    EpisodeRules,
    ending_info,
    fixed_ending_info,
    no_start_error,
    reset_needed,
    step_limit,
)
from jiumoku.envs.adapters.rendering import RENDER_METADATA, Renderer
from jiumoku.envs.adapters.rewards import potential, reward
from jiumoku.envs.compiled.kernels import compile_side_by_side
from jiumoku.envs.compiled.streams import new_streams
from jiumoku.envs.compiled.structs import Array
from jiumoku.envs.core.game import Game
from jiumoku.envs.core.keywords import EpisodeKeywords
from jiumoku.envs.core.outcomes import Outcome
from jiumoku.envs.support.checks import flag

AGENTS = ("player_0", "player_1")
_SEATS = {agent: seat for seat, agent in enumerate(AGENTS)}


class BoardAECEnv(AECEnv[str, Any, Any]):
    """Two agents, one for each seat. In Jiu one of them often acts several times in a row.

    Planes are int8, (planes, rows, columns), from the side of the agent that observes.

    Attributes:
        game: the live board.

    Args:
        render_mode: "ansi", "rgb_array", "human" or None.
        mask_in_observation: an observation is `{"observation", "action_mask"}`, not just planes.
        max_cycles: a game is truncated after this many turns of each seat.
    """

    _kind: ClassVar[type[Game]]

    def __init__(
        self,
        *,
        render_mode: str | None = None,
        mask_in_observation: bool = True,
        max_cycles: int | None = None,
        **options: Unpack[EpisodeKeywords],
    ) -> None:
        self._max_turns = len(AGENTS) * step_limit("max_cycles", max_cycles)
        self._mask_in_observation = flag("mask_in_observation", mask_in_observation)
        self._rules = EpisodeRules(self._kind, **options)
        self._renderer = Renderer(render_mode)
        self.render_mode = render_mode
        self.metadata = {
            **RENDER_METADATA,
            "name": f"jiumoku/{self._kind.__name__}-v0",
            "is_parallelizable": False,
        }
        self.possible_agents = list(AGENTS)
        self.observation_spaces = {
            agent: self._rules.observation_space(self._mask_in_observation) for agent in AGENTS
        }
        self.action_spaces = {agent: self._rules.action_space() for agent in AGENTS}
        self.agents = []
        self.agent_selection = AGENTS[0]
        self.game = self._rules.new_game.copy()
        self._streams = new_streams(None)
        self._was_reset = False
        self._outcome: Outcome | None = None
        self.infos = {}
        compile_side_by_side(*self._rules.warm_ups())

    @property
    def infos(self) -> dict[str, dict[str, Any]]:
        """Wrappers look here for the masks, which are worked out only when someone does."""
        for seat, agent in enumerate(AGENTS):
            if self._awaits_mask[seat] and agent in self._infos:
                self.observe(agent)
        return self._infos

    @infos.setter
    def infos(self, infos: dict[str, dict[str, Any]]) -> None:
        self._infos = infos
        self._awaits_mask = [True, True]

    def observation_space(self, agent: str) -> spaces.Space[Any]:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> spaces.Space[Any]:
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        given = self._rules.given_start(options)
        if seed is not None:
            self._streams = new_streams(seed)
        for _ in range(MAX_STARTS):
            game, _ = self._rules.opening(given, self._streams)
            if not game.outcome():
                break
        else:
            raise no_start_error(self._rules.random_turns)
        self.game, self._was_reset, self._outcome = game, True, None
        self._last_turn, self._is_truncated = game.turn_count + self._max_turns, False
        self.agents = list(AGENTS)
        self.agent_selection = AGENTS[game.to_play]
        self.rewards = dict.fromkeys(AGENTS, 0.0)
        self._cumulative_rewards = dict.fromkeys(AGENTS, 0.0)
        self.terminations = dict.fromkeys(AGENTS, False)
        self.truncations = dict.fromkeys(AGENTS, False)
        self.infos = {agent: {} for agent in AGENTS}
        self._renderer.update(game)

    def agent_iter(self, max_iter: int = 2**63) -> AECIterable[str, Any, Any]:
        if not self._was_reset:
            raise ResetNeeded("call reset() before agent_iter()")
        return super().agent_iter(max_iter)

    def observe(self, agent: str) -> Any:
        if not self._was_reset:
            raise ResetNeeded("call reset() before observe() or last()")
        game, seat = self.game, _SEATS[agent]
        planes, mask = game._view(seat)
        if self._outcome or seat != game.to_play:
            mask.fill(0)
        if self._awaits_mask[seat] and agent in self._infos:
            self._awaits_mask[seat] = False
            # A new dict, as the last may have been handed out.
            if self._rules.fixed_info:
                self._infos[agent] = self._fixed_info(mask)
            else:
                info = self._infos[agent] = self._infos[agent].copy()
                info["action_mask"] = mask
        return {"observation": planes, "action_mask": mask} if self._mask_in_observation else planes

    def last(self, observe: bool = True) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        """As PettingZoo's, which would work out the waiting seat's mask too."""
        agent = self.agent_selection
        observation = self.observe(agent)
        return (
            observation if observe else None,
            self._cumulative_rewards[agent],
            self.terminations[agent],
            self.truncations[agent],
            self._infos[agent],
        )

    def step(self, action: Any) -> None:
        if not self.agents:
            raise reset_needed(self._was_reset)
        if self._outcome or self._is_truncated:
            self._was_dead_step(action)
            return
        game, shaping = self.game, self._rules.shaping
        seat = game.to_play
        before = shaping.per_stone and potential(game, seat, shaping)
        self._outcome = self._rules.take(game, action)
        self.agent_selection, self._awaits_mask = AGENTS[game.to_play], [True, True]
        if self._outcome or shaping.per_stone:  # otherwise every reward is, and has been, zero
            self.rewards[AGENTS[seat]] = reward(game, self._outcome, seat, shaping, before)
            # The other seat's potential was discounted at its own last action, and only then.
            waited = -shaping.gamma * before
            self.rewards[AGENTS[1 - seat]] = reward(game, self._outcome, 1 - seat, shaping, waited)
            self._cumulative_rewards[AGENTS[seat]] = 0.0
            self._accumulate_rewards()
        if self._outcome:
            for agent in AGENTS:
                self.terminations[agent] = True
                self._infos[agent] = ending_info(self._outcome)
        elif self._max_turns and game.turn_count >= self._last_turn:
            self._is_truncated, self.truncations = True, dict.fromkeys(AGENTS, True)
        if self.render_mode:
            self._renderer.update(game, self._outcome)

    def render(self) -> Array | str | None:
        return self._renderer.render(self.game, self._outcome)

    def close(self) -> None:
        self._renderer.close()

    def _fixed_info(self, mask: Array) -> dict[str, Any]:
        info = {"to_play": self.game.to_play, **fixed_ending_info(self._outcome)}
        # TorchRL fails on a mask that is in both, once an info holds anything else.
        return info if self._mask_in_observation else info | {"action_mask": mask}
