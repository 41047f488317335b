"""The agent behind the spec `level-N`."""

from jiumoku.agents.levels.rungs import RUNGS
from jiumoku.agents.simple import CompiledAgent, game_of
from jiumoku.envs.compiled.structs import Array
from jiumoku.envs.core.game import Game
from jiumoku.envs.core.players import CompiledPlayer

TOP_LEVEL = max(map(len, RUNGS.values())) - 1


class LevelAgent(CompiledAgent):
    """Plays alike through `act` and as an environment's opponent, so one rating holds for both."""

    def __init__(self, number: int) -> None:
        super().__init__()
        self._number = number
        self.games_worth_a_thread = min(
            rungs[number].games_worth_a_thread for rungs in RUNGS.values() if number < len(rungs)
        )

    def prepare(self, game: Game) -> None:
        """Refuse a game whose ladder is shorter now, rather than at the first move."""
        self._player_for(game.structs)

    def play_turns(self, positions: Array, streams: Array, games: Array, logs: Array) -> None:
        self._player_for(positions).play_turns(positions, streams, games, logs)

    def _player_for(self, positions: Array) -> CompiledPlayer:
        game = game_of(positions)
        if self._number >= len(RUNGS[game]):
            top = len(RUNGS[game]) - 1
            raise ValueError(
                f"the ladder of {game} ends at level-{top}, below level-{self._number}"
            )
        return RUNGS[game][self._number]
