"""What an environment asks of a player. The players themselves are in `jiumoku.agents`."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from functools import partial
from typing import NamedTuple, Protocol, runtime_checkable

import numpy as np

from jiumoku.envs.compiled.kernels import compile_side_by_side
from jiumoku.envs.compiled.streams import new_streams
from jiumoku.envs.compiled.structs import Array, copy_structs
from jiumoku.envs.core.game import Game, check_live
from jiumoku.envs.core.positions import Positions
from jiumoku.envs.core.verbs import TurnLog, try_action


@runtime_checkable
class Agent(Protocol):
    """A player. Any object with these two methods is one."""

    def act(self, game: Game) -> int:
        """The next action for the side to play, in mid-turn too. `game` is left as it was."""
        ...

    def reset(self, seed: int | None = None) -> None:
        """Forget everything, before a new game."""
        ...


class CompiledPlayer(ABC):
    """A player whose turn depends only on the position and a random stream that it is lent."""

    games_worth_a_thread = 1
    """The fewest turns that take longer to play than a thread takes to wake."""
    runs_user_code = False
    """Then it may well raise."""

    @abstractmethod
    def _play_turns(self, positions: Array, streams: Array, games: Array, logs: Array) -> None:
        """Play the rest of the turn, in place, in the live `positions` that `games` indexes.

        `logs[0]` receives the actions of the last of those turns. Safe on several threads at once.
        Nothing is checked, so it has an underscore on the agents that users hold.
        """

    def compile_for(self, game: Game) -> None:
        """Compile or load the kernels now, by playing no games."""
        positions, no_games = copy_structs(game._structs), np.zeros(0, np.int64)
        play = partial(self._play_turns, positions, new_streams(0), no_games, TurnLog.zeros())
        compile_side_by_side(play, partial(try_action, positions, -1))


class BatchPlayer(ABC):
    """A player that acts for many games at once, one action at a time."""

    @abstractmethod
    def act_on_positions(self, positions: Positions) -> Array:
        """One integer for each of these live positions, legal or not."""

    @abstractmethod
    def reset(self, seed: int | None = None) -> None: ...

    @abstractmethod
    def act(self, game: Game) -> int: ...


class ArrayPlayer(BatchPlayer):
    """One that needs only what an environment shows."""

    @abstractmethod
    def act_on_arrays(self, observations: Array, masks: Array, game: Game | None = None) -> Array:
        """One integer for each row, legal or not. `game` is any board of their size and rules."""

    def act_on_positions(self, positions: Positions) -> Array:
        return self.act_on_arrays(*positions._view(), positions._blank)

    def act(self, game: Game) -> int:
        check_live(game)
        observation, mask = game._view(game.to_play)
        return int(self.act_on_arrays(observation[None], mask[None], game)[0])


def check_can_play(agent: Agent, game: Game) -> None:
    """So that one that cannot play this game says so now, not at its first turn."""
    if isinstance(agent, CompiledPlayer | BatchPlayer) and hasattr(agent, "prepare"):
        agent.prepare(game)


def name_of_agent(agent: object) -> str:
    """Its `name`, the spec that made it, or its class."""
    given = (getattr(agent, attribute, None) for attribute in ("name", "spec"))
    return next((name for name in given if name and isinstance(name, str)), type(agent).__name__)


class Lesson(NamedTuple):
    """One kind of episode that a coach sets."""

    name: str
    opponent: Agent
    starts: Callable[[Game], Positions] | None = None
    """For an empty board, quickly. The learner takes the side to play. None is the usual start."""
    weight: float = 1.0


class Coach(ABC):
    """Chooses an environment's opponents, and may go by the learner's results."""

    @abstractmethod
    def lessons(self, game: Game) -> tuple[Lesson, ...]:
        """For new episodes: at least one. It is asked at every step."""

    @abstractmethod
    def record(self, opponent: Agent, points: Iterable[float], games_at_once: int) -> None:
        """The learner's points (1, ½ or 0) in games that have just ended.

        Those against any opponent but its present ones count for nothing.
        """
