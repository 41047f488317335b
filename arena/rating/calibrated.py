"""The levels' ratings as one calibration measured them, beside the shipped ones."""

from dataclasses import asdict, dataclass
from typing import Any

from jiumoku.agents.levels.ratings import Level, caveat, ladder
from jiumoku.agents.levels.rungs import LADDER_VERSION
from jiumoku.arena.support.games import game_spec
from jiumoku.envs.core.game import Game

MOST_DRIFT = 50  # Elo: how far a later engine may move a level


@dataclass(frozen=True)
class Calibration:
    game: Game
    seed: int
    levels: list[Level]
    """From level-0, as far up as the games go."""
    ladder_version: int = LADDER_VERSION
    forfeits: int = 0

    @property
    def games(self) -> int:
        return sum(level.games for level in self.levels)

    @property
    def drifts(self) -> dict[str, float]:
        """Each level's Elo less its shipped one. Only the rated boards have those."""
        shipped = {} if caveat(self.game) else {it.name: it.elo for it in ladder(self.game)}
        return {it.name: it.elo - shipped[it.name] for it in self.levels if it.name in shipped}

    def remarks(self) -> list[str]:
        sentences = []
        if len(self.levels) < len(shipped := ladder(self.game)):
            reached, top = self.levels[-1].name, shipped[-1].name
            sentences.append(f"The games stop at {reached}, and the ladder goes on to {top}.")
        if moved := [name for name, drift in self.drifts.items() if abs(drift) > MOST_DRIFT]:
            sentences += [
                f"Over {MOST_DRIFT} Elo from the shipped rating: {', '.join(moved)}.",
                "Both figures have errors, so compare the drift with the interval.",
            ]
        return sentences

    def summary(self) -> dict[str, Any]:
        """The figures as plain data, which is what `--json` prints."""
        return {
            "game": game_spec(self.game),
            "ladder_version": self.ladder_version,
            "seed": self.seed,
            "levels": list(map(asdict, self.levels)),
            "drifts": self.drifts,
        }
