"""The base of the built-in agents, and the two that need no evaluator."""

from jiumoku.agents.kits import kit_for
from jiumoku.envs.compiled.streams import new_streams
from jiumoku.envs.compiled.structs import Array, copy_structs
from jiumoku.envs.core.game import Game, check_live
from jiumoku.envs.core.kinds import game_of
from jiumoku.envs.core.players import CompiledPlayer
from jiumoku.envs.core.verbs import plan_turn, play_random_turns, try_action


class CompiledAgent(CompiledPlayer):
    """Chooses a whole turn at once, and hands it out action by action."""

    spec = ""
    """The spec that would make it, if there is one."""

    def __init__(self) -> None:
        self.reset()

    def __repr__(self) -> str:
        return f"<agent {self.spec or type(self).__name__}>"

    def reset(self, seed: int | None = None) -> None:
        self._stream = new_streams(seed)
        self._plan: list[int] = []
        self._plan_starts_at = b""

    def act(self, game: Game) -> int:
        check_live(game)
        positions = copy_structs(game._structs)
        if not self._plan or positions.tobytes() != self._plan_starts_at:
            self._plan = self._plan_turn(game, positions)
        action = self._plan.pop(0)
        if self._plan:
            try_action(positions, action)
            self._plan_starts_at = positions.tobytes()
        return action

    def _plan_turn(self, game: Game, positions: Array) -> list[int]:
        return plan_turn(self._play_turns, positions, self._stream)


class RandomAgent(CompiledAgent):
    """Uniform over the legal actions."""

    games_worth_a_thread = 1024

    def _play_turns(self, positions: Array, streams: Array, games: Array, logs: Array) -> None:
        play_random_turns(positions, streams, games, logs)


class TacticalAgent(CompiledAgent):
    """Gomoku: makes five, else blocks five, else random. Jiu: captures the most it can."""

    games_worth_a_thread = 256

    def _play_turns(self, positions: Array, streams: Array, games: Array, logs: Array) -> None:
        kit_for(game_of(positions)).play_tactical(positions, streams, games, logs)
