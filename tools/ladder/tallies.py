"""The results that the ladders are fitted to: a row for each opponent, rival and kind of start."""

import csv
import io
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from jiumoku.arena.rating.statistics import PAIR_SCORES
from jiumoku.envs.support.files import write_atomically

FOLDER = Path(__file__).with_name("games")
_HEADER = ["opponent", "rival", "start", "0", "0.5", "1", "1.5", "2", "draws", "own_s", "rival_s"]

Pairing = tuple[str, str, str]


@dataclass
class Tally:
    pairs: list[int] = field(default_factory=lambda: [0] * len(PAIR_SCORES))
    """How many gave the rival 0, ½, 1, 1½ and 2 points."""
    draws: int = 0
    opponent_seconds: float = 0
    rival_seconds: float = 0

    @property
    def count(self) -> int:
        return sum(self.pairs)

    @property
    def score(self) -> float:
        return float(self.pairs @ PAIR_SCORES) / self.count


def meetings_of(spec: str, tallies: dict[Pairing, Tally]) -> Iterator[tuple[str, str, Tally]]:
    """Each rival and start, with a tally in which `spec` is the opponent."""
    for (opponent, rival, start), tally in tallies.items():
        if opponent == spec:
            yield rival, start, tally
        elif rival == spec:
            seconds = tally.rival_seconds, tally.opponent_seconds
            yield opponent, start, Tally(tally.pairs[::-1], tally.draws, *seconds)


def read_tallies(name: str) -> dict[Pairing, Tally]:
    path = FOLDER / f"{name}.csv"
    rows = list(csv.reader(path.read_text().splitlines()))[1:] if path.exists() else []
    return {
        (opponent, rival, start): Tally(list(map(int, pairs)), int(draws), float(own), float(other))
        for opponent, rival, start, *pairs, draws, own, other in rows
    }


def write_tallies(name: str, tallies: dict[Pairing, Tally]) -> None:
    text = io.StringIO()
    rows = [
        [
            *pairing,
            *tally.pairs,
            tally.draws,
            round(tally.opponent_seconds, 3),
            round(tally.rival_seconds, 3),
        ]
        for pairing, tally in sorted(tallies.items())
    ]
    csv.writer(text, lineterminator="\n").writerows([_HEADER, *rows])
    FOLDER.mkdir(exist_ok=True)
    write_atomically(FOLDER / f"{name}.csv", text.getvalue().encode())
