"""What an environment asks of a player. The players themselves are in `jiumoku.agents`."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from typing import Protocol, runtime_checkable

from jiumoku.envs.compiled.structs import Array
from jiumoku.envs.core.game import Game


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

    @abstractmethod
    def play_turns(self, positions: Array, streams: Array, games: Array, logs: Array) -> None:
        """Play the rest of the turn, in place, in the live `positions` that `games` indexes.

        `logs[0]` receives the actions of the last of those turns. Safe on several threads at once.
        """


class ArrayPlayer(ABC):
    """A player that needs only what an environment shows, and so can act for many games at once."""

    @abstractmethod
    def act_on_arrays(self, observations: Array, masks: Array) -> Array:
        """One integer for each row. Whether it is legal is the caller's concern."""


class Coach(ABC):
    """Chooses an environment's opponent by the learner's results."""

    @abstractmethod
    def opponent(self, game: Game) -> Agent:
        """For new episodes: the same object, until it chooses another."""

    @abstractmethod
    def record(self, opponent: Agent, points: Iterable[float], games_at_once: int) -> None:
        """The learner's points (1, ½ or 0) in games that have just ended."""
