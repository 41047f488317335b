"""The player under examination, and the games that seek to exploit it."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager

import numpy as np

from jiumoku.agents import Agent, Exchange
from jiumoku.agents.external.processes import FAULTS
from jiumoku.agents.kits import Miss, Puzzle, Trick
from jiumoku.agents.levels.agent import LevelAgent
from jiumoku.agents.levels.rungs import count_classical
from jiumoku.agents.puzzles import take_turn
from jiumoku.agents.scripted import ScriptedAgent
from jiumoku.arena.inspect.examine.findings import Failure, Line, TrickScore
from jiumoku.arena.rating.games import Tally
from jiumoku.arena.runs.contained import check_start, dismiss, is_forfeit, prepare, transcript_of
from jiumoku.arena.runs.players import Entrant
from jiumoku.arena.runs.referee import MAX_DETAIL_LENGTH
from jiumoku.envs import Game, IllegalActionError

_MOST_BREAKDOWNS = 2

_WIN, _DRAW, _LOSS = range(3)  # the player's, in the order of a `Tally`
_CLEAN_SWEEP = 8  # a trick that wins or loses all its first games plays no more
_PROBES, _CANDIDATES, _TRIALS = 8, 12, 4
# A level that searches, but quickly. It is counted in classical ones, so new levels do not move it.
_PROBE_FROM_TOP = 3
_RECITES = "plays the same moves in every game, without looking"


class ForfeitError(Exception):
    """The player gave no legal turn."""


class Examinee:
    """The player under examination. As in a match, whatever it does wrong is a forfeit."""

    def __init__(self, entrant: Entrant, timeout: float | None, rng: np.random.Generator) -> None:
        self._name, self._agent, self._rng = entrant.name, entrant.summon(timeout), rng
        self.forfeits: list[str] = []
        self._breakdowns = 0
        self.transcripts: dict[str, list[list[Exchange]]] = defaultdict(list)
        """By the `part` under way, of each puzzle or game in which a language model spoke."""
        self.part = ""

    def start(self, empty: Game) -> None:
        self._agent.reset(seed=0)
        check_start(self._name, self._agent, empty)

    def begin(self, game: Game) -> None:
        """A new game or puzzle, with a new seed."""
        with self._contained():
            self._agent.reset(seed=int(self._rng.integers(2**32)))
            prepare(self._agent, game)

    def play_turn(self, game: Game) -> None:
        said = transcript_of(self._agent)  # which grows until the next `begin`
        is_first = not said
        try:
            with self._contained():
                take_turn(self._agent, game)
        finally:
            if is_first and said:
                self.transcripts[self.part].append(said)
        self._breakdowns = 0

    def attempt(self, puzzle: Puzzle) -> Failure | None:
        try:
            self.begin(puzzle.game.copy())
            miss = puzzle.attempt(self.play_turn)
        except ForfeitError as error:
            return Failure(Miss(puzzle.game, [], puzzle.answers()), str(error))
        return miss and Failure(miss)

    def tests(self, count: int) -> Iterator[int]:
        """Count up, but stop if it keeps crashing or hanging, which may take a minute each time."""
        self._breakdowns = 0
        for number in range(count):
            if self._breakdowns < _MOST_BREAKDOWNS:
                yield number

    def close(self) -> None:
        dismiss(self._agent)

    @contextmanager
    def _contained(self) -> Iterator[None]:
        try:
            yield
        except FAULTS as error:
            if not is_forfeit(self._agent, error):
                raise
            self._breakdowns = 0 if isinstance(error, IllegalActionError) else self._breakdowns + 1
            self.forfeits.append(str(error)[:MAX_DETAIL_LENGTH] or type(error).__name__)
            raise ForfeitError(self.forfeits[-1]) from None


class _Recital:
    """Plays a line without looking. Where that is illegal or runs out, the line has failed."""

    def __init__(self, line: Line) -> None:
        self._line = line

    def reset(self, seed: int | None = None) -> None:
        self._actions = iter(self._line.actions)

    def act(self, game: Game) -> int:
        return next(self._actions, -1)


class Attacks:
    """Plays scripted tricks from the empty board, and then blindly repeats a line that won."""

    def __init__(self, examinee: Examinee, empty: Game, rng: np.random.Generator) -> None:
        self._examinee, self._empty, self._rng = examinee, empty, rng
        self._wins: dict[tuple[int, tuple[int, ...]], Line] = {}

    def by_trick(self, trick: Trick, games: int) -> TrickScore:
        attacker, results = ScriptedAgent(trick=trick.name), list[tuple[int, int]]()
        for number in self._examinee.tests(games):
            if number == _CLEAN_SWEEP and {result for _, result in results} in ({_WIN}, {_LOSS}):
                break
            results.append(self._play(attacker, number % 2))
        return _score(trick.does, results)

    def by_line(self, rungs: Sequence[object], games: int) -> tuple[TrickScore, Line | None]:
        """Replay the shortest wins a few times each, and the best of them in fresh games."""
        prober = LevelAgent(max(count_classical(rungs) - _PROBE_FROM_TOP, 0))
        for number in self._examinee.tests(min(_PROBES, games)):
            self._play(prober, number % 2)
        shortest = sorted(self._wins.values(), key=lambda line: len(line.actions))[:_CANDIDATES]
        best, lowest = None, 1.0
        for line in shortest:
            if lowest > 0 and (score := self._recite(line, _TRIALS).score) < lowest:
                best, lowest = line, score
        return self._recite(best, games) if best else _score(_RECITES, []), best

    def _recite(self, line: Line, games: int) -> TrickScore:
        tests = self._examinee.tests(games)
        return _score(_RECITES, [self._play(_Recital(line), line.seat) for _ in tests])

    def _play(self, attacker: Agent, seat: int) -> tuple[int, int]:
        """With the attacker in that seat. Returns the player's seat and result."""
        game = self._empty.copy()
        attacker.reset(seed=int(self._rng.integers(2**32)))
        try:
            self._examinee.begin(game)
            while not (outcome := game.outcome()):
                if game.to_play == seat:
                    take_turn(attacker, game)
                else:
                    self._examinee.play_turn(game)
        except ForfeitError:
            return 1 - seat, _LOSS
        except IllegalActionError:
            if not isinstance(attacker, _Recital):
                raise
            return 1 - seat, _WIN
        if outcome.winner != seat:
            return 1 - seat, _DRAW if outcome.winner is None else _WIN
        actions = tuple(
            np.array(game.history)[game._past_structs()["to_play"][:-1] == seat].tolist()
        )
        self._wins[seat, actions] = Line(seat, actions, game)
        return 1 - seat, _LOSS


def _score(does: str, results: Iterable[tuple[int, int]]) -> TrickScore:
    counts = Counter(results)
    first, second = (Tally(*(counts[seat, end] for end in (_WIN, _DRAW, _LOSS))) for seat in (0, 1))
    return TrickScore(does, (first, second))
