"""The players that need no evaluator."""

from jiumoku.agents.kits import kit_for
from jiumoku.agents.turns import CompiledAgent
from jiumoku.envs.compiled.structs import Array
from jiumoku.envs.core.kinds import game_of
from jiumoku.envs.core.verbs import play_random_turns


class RandomAgent(CompiledAgent):
    """Uniform over the legal actions."""

    games_worth_a_thread = 1024

    def play_turns(self, positions: Array, streams: Array, games: Array, logs: Array) -> None:
        play_random_turns(positions, streams, games, logs)


class TacticalAgent(CompiledAgent):
    """Gomoku: makes five, else blocks five, else random. Jiu: captures the most it can."""

    games_worth_a_thread = 256

    def play_turns(self, positions: Array, streams: Array, games: Array, logs: Array) -> None:
        kit_for(game_of(positions)).play_tactical(positions, streams, games, logs)
