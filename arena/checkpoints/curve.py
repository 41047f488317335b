"""The checkpoints' ratings, as figures and as text."""

from dataclasses import asdict, dataclass
from typing import Any, NamedTuple

from jiumoku.arena.rating.results import LadderRating
from jiumoku.arena.report.figures import counted, signed
from jiumoku.arena.report.series import HEADER, cautions, cells
from jiumoku.arena.support.columns import TO_ASCII, lined_up, printable
from jiumoku.arena.support.games import game_spec
from jiumoku.envs import Game


class RatedCheckpoint(NamedTuple):
    file: str
    """Its name in the folder."""
    steps: int | None
    rating: LadderRating
    run: str | None
    """The name of the folder, inside `out`, that has its games."""

    def as_json(self) -> dict[str, Any]:
        rating = asdict(self.rating) | {"remarks": list(self.rating.remarks)}
        return {"file": self.file, "steps": self.steps, **rating, "run": self.run}


@dataclass(frozen=True, repr=False)
class LearningCurve:
    """What `rate_checkpoints` found. Printing it gives the command's table and sentences."""

    game: Game
    folder: str
    seed: int
    checkpoints: tuple[RatedCheckpoint, ...]
    """By their steps; then, by name, those whose steps are unknown."""
    left_out: tuple[str, ...]
    """Each file that could not be rated, with the cause."""

    @property
    def best(self) -> RatedCheckpoint:
        """The highest rated."""
        return max(self.checkpoints, key=lambda it: it.rating.elo)

    def sentences(self) -> list[str]:
        best, ratings = self.best, [it.rating for it in self.checkpoints]
        sentences = []
        if len(ratings) > 1:
            sentences.append(f"The highest rated is {best.file}, at {signed(best.rating.elo)}.")
            if rivals := sum(_overlap(it, best.rating) for it in ratings) - 1:
                sentences.append(
                    f"Its interval overlaps with {counted(rivals, 'other')}, so its lead may be "
                    "luck: rate it again with another seed before you quote it."
                )
        if self.left_out:
            sentences.append(f"{counted(len(self.left_out), 'file')} could not be rated.")
        return sentences + cautions(self.game, ratings, "checkpoint")

    def summary(self) -> dict[str, Any]:
        """What `--json` prints."""
        return {
            "game": game_spec(self.game),
            "folder": self.folder,
            "seed": self.seed,
            "checkpoints": [it.as_json() for it in self.checkpoints],
            "best": self.best.file,
            "left_out": list(self.left_out),
        }

    def __repr__(self) -> str:
        return f"<LearningCurve of {counted(len(self.checkpoints), 'checkpoint')}>"

    def __str__(self) -> str:
        header = ["Checkpoint", "Steps", *HEADER]
        rows = [
            [printable(file), "-" if steps is None else f"{steps:,}", *cells(rating)]
            for file, steps, rating, _ in self.checkpoints
        ]
        title = f"{self.folder} on the ladder of {game_spec(self.game)}, seed {self.seed}"
        lines = [title, "", *lined_up(header, rows), "", *self.sentences()]
        return "\n".join(printable(line.translate(TO_ASCII)) for line in lines).rstrip()


def _overlap(rating: LadderRating, best: LadderRating) -> bool:
    return rating.elo_high is None or best.elo_low is None or rating.elo_high >= best.elo_low
