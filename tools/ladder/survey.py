"""Play each opponent of a ladder against the levels that it neither always beats nor loses to.

    python tools/ladder/survey.py gomoku-9x9
    python tools/ladder/survey.py gomoku --seconds 60 --only level-19 level-20

The searches also meet each other. It adds to the board's tallies, so a second run resumes, and a
larger budget refines.
"""

import argparse
import itertools
import time
import zlib
from dataclasses import replace

from entries import BOARDS, others, searches
from tallies import Tally, meetings_of, read_tallies, write_tallies

from jiumoku.agents.kits import kit_for
from jiumoku.arena.rating.games import FORFEITS
from jiumoku.arena.runs.openings import generate_openings
from jiumoku.arena.runs.players import enter_one
from jiumoku.arena.runs.referee import Referee, Task
from jiumoku.arena.support.games import make_game
from jiumoku.envs.core.kinds import name_of
from jiumoku.envs.records import GameRecord

SEED = 1717  # no benchmark uses it, so none meets these openings in this order
OPENINGS = 400
SWEEP = 5  # pairs, after which a pairing that one side has all won is left
LOPSIDED = 0.06  # a score this near to 0 or 1
NEIGHBOURS = 3  # searches that each one meets, of those above it


class Survey:
    def __init__(self, name: str, pairs: int, seconds: float) -> None:
        self._name, self._pairs, self._seconds = name, pairs, seconds
        self._game = make_game(BOARDS[name])
        self._levels = len(kit_for(name_of(type(self._game))).rungs)
        self._specs = [*(f"level-{n}" for n in range(self._levels)), *others(self._game)]
        self._tallies = read_tallies(name)
        self._openings = {
            "opening": list(itertools.islice(generate_openings(self._game, SEED), OPENINGS)),
            "empty": [GameRecord.from_game(self._game)],
        }
        entrants = [enter_one(spec, self._game) for spec in self._specs]
        self._referee = Referee(self._game, entrants, SEED, 60, clock="cpu")

    def run(self) -> None:
        for spec, start in itertools.product(self._specs, self._openings):
            began = time.process_time()
            self._walk(spec, start)
            print(f"{spec} from {start}: {time.process_time() - began:.0f} s", flush=True)
        ranked = sorted(searches(self._game), key=lambda spec: self._crossing(spec, "opening"))
        for place, spec in enumerate(ranked, start=1):
            self.meet(spec, ranked[place : place + NEIGHBOURS])

    def meet(self, spec: str, rivals: list[str]) -> None:
        for rival in rivals:
            # As `_walk` has them: a level comes second, and the higher of two.
            first, second = sorted(
                (spec, rival), key=lambda each: (each.startswith("level-"), self._specs.index(each))
            )
            print(f"{second} scores {self._score(first, second, 'opening'):.0%} against {first}")

    def _walk(self, spec: str, start: str) -> None:
        if (place := self._specs.index(spec)) < self._levels:
            walks = [range(place + 1, self._levels)]  # those below it come up to meet it
        else:
            crossing = self._crossing(spec, start)
            walks = [range(crossing, self._levels), range(crossing - 1, -1, -1)]
        for levels, extreme in zip(walks, (1, 0), strict=False):
            lopsided = 0
            for distance, level in enumerate(levels):
                if distance > 3 and distance % 2:
                    continue
                if self._is_costly(level) and (distance or start == "empty"):
                    break
                is_lopsided = abs(self._score(spec, f"level-{level}", start) - extreme) < LOPSIDED
                if (lopsided := lopsided + 1 if is_lopsided else 0) == 2:
                    break

    def _crossing(self, spec: str, start: str) -> int:
        """The lowest level that outscores it or is costly, if the levels are in order."""
        low, high = 0, self._levels - 1
        while low < high:
            middle = (low + high) // 2
            is_above = self._is_costly(middle) or self._score(spec, f"level-{middle}", start) > 0.5
            low, high = (low, middle) if is_above else (middle + 1, high)
        return low

    def _is_costly(self, level: int) -> bool:
        met = [tally for *_, tally in meetings_of(f"level-{level}", self._tallies)]
        spent = sum(tally.opponent_seconds for tally in met)
        return spent > self._seconds * sum(tally.count for tally in met)

    def _score(self, spec: str, rival: str, start: str) -> float:
        """The rival's, once the pairing has had its budget."""
        tally = replace(self._tallies.get((spec, rival, start), Tally()))
        while not tally.count or (
            tally.count < self._pairs
            and tally.opponent_seconds + tally.rival_seconds < self._seconds
            and not (tally.count >= SWEEP and tally.score in (0, 1))
        ):
            self._play_pair(spec, rival, start, tally)
        self._tallies[spec, rival, start] = tally
        write_tallies(self._name, self._tallies)
        return tally.score

    def _play_pair(self, spec: str, rival: str, start: str, tally: Tally) -> None:
        number = zlib.crc32(f"{spec} {rival} {start}".encode()) + tally.count
        opening = self._openings[start][number % len(self._openings[start])]
        seats = self._specs.index(rival), self._specs.index(spec)
        first, second = (
            self._referee.play(Task(2 * number + n, seats[:: 1 - 2 * n], opening)) for n in (0, 1)
        )
        if first.reason in FORFEITS or second.reason in FORFEITS:
            raise RuntimeError(f"{spec} against {rival}: {first.detail}{second.detail}")
        tally.pairs[int(2 * (first.points(seats[0]) + second.points(seats[0])))] += 1
        tally.draws += (first.winner is None) + (second.winner is None)
        tally.rival_seconds += first.seconds[0] + second.seconds[1]
        tally.opponent_seconds += first.seconds[1] + second.seconds[0]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("board", choices=BOARDS)
    parser.add_argument("--pairs", type=int, default=40, help="at most, for a pairing")
    parser.add_argument("--seconds", type=float, default=1.2, help="of thought, for a pairing")
    text = "play the first against each of the others, from openings, and nothing else"
    parser.add_argument("--only", nargs="+", metavar="SPEC", help=text)
    arguments = parser.parse_args()
    survey = Survey(arguments.board, arguments.pairs, arguments.seconds)
    if arguments.only:
        survey.meet(arguments.only[0], arguments.only[1:])
    else:
        survey.run()
