"""The agent behind the spec `level-N`."""

from jiumoku.agents.kits import KITS, kit_for
from jiumoku.agents.simple import CompiledAgent
from jiumoku.envs.compiled.structs import Array
from jiumoku.envs.core.game import Game
from jiumoku.envs.core.kinds import game_of
from jiumoku.envs.core.players import CompiledPlayer


def top_level(game: str | None = None) -> int:
    """Of this game's ladder, or of the longest."""
    return max(map(top_level, KITS)) if game is None else len(kit_for(game).rungs) - 1


class LevelAgent(CompiledAgent):
    """Plays alike through `act` and as an environment's opponent, so one rating holds for both."""

    def __init__(self, number: int) -> None:
        super().__init__()
        self._number = number
        self.games_worth_a_thread = min(
            kit.rungs[number].games_worth_a_thread
            for kit in KITS.values()
            if number < len(kit.rungs)
        )

    @property
    def name(self) -> str:
        return f"level-{self._number}"

    def prepare(self, game: Game) -> None:
        """Refuse a game whose ladder is shorter now, rather than at the first move."""
        self._player_for(game._structs)

    def _play_turns(self, positions: Array, streams: Array, games: Array, logs: Array) -> None:
        self._player_for(positions)._play_turns(positions, streams, games, logs)

    def _player_for(self, positions: Array) -> CompiledPlayer:
        game = game_of(positions)
        rungs = kit_for(game).rungs
        if self._number >= len(rungs):
            top = len(rungs) - 1
            raise ValueError(
                f"the ladder of {game} ends at level-{top}, below level-{self._number}"
            )
        return rungs[self._number]
