"""Gomoku's starts, players and targets."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from jiumoku.agents import Weights
from jiumoku.agents.gomoku.engine import GomokuEngine
from jiumoku.agents.gomoku.search.pruning import SECOND_GENERATION
from jiumoku.agents.gomoku.search.root import SCORE_SCALE
from jiumoku.agents.gomoku.search.state import GomokuSearch
from jiumoku.agents.search.limits import Limits, SearchReport, report
from jiumoku.agents.search.state import workspace
from jiumoku.envs import Gomoku
from jiumoku.envs.compiled.structs import Array, copy_structs
from tools.fit.self_play import ONLY_GAME, Returns, SelfPlay, Turns

SIZE, LONGEST_GAME = 15, 130
POINTS = np.indices((SIZE, SIZE)).reshape(2, -1).T
# Most scatterings are lopsided, and teach little.
LOPSIDED, LOPSIDED_KEPT = 200, 0.15
STRAY_NOISE, STRAY_LIMITS, LEADING = 130, Limits(1, 1, np.inf), 200
# The classical score or rank for a factor of e in the odds, as it is fitted. Stray moves flatter
# whoever moves next and inflate every score, past the search's margins, so scores are deflated.
UNITS_PER_LOGIT, DEFLATION = 200, 0.67


def scatter(rng: np.random.Generator, rule: str) -> Gomoku:
    """A few stones near one another, anywhere on the board."""
    margin = rng.choice([1, 3, 5])
    game, centre = Gomoku(SIZE, rule), rng.integers(margin, SIZE - margin, 2)
    near = np.abs(POINTS - centre).max(axis=1) <= rng.integers(2, 5)
    for _ in range(rng.integers(2, 9)):
        game.push(rng.choice(np.flatnonzero(game.action_mask() & near)))
    return game


class _Games(SelfPlay):
    renju_share: float
    stray_shares: tuple[float, float]  # usually, and for a side that leads
    td_lambda: float
    score_scale: float
    engine: GomokuEngine
    strayer: GomokuEngine  # plays moves that only look good

    def games(self) -> Iterator[Turns]:
        tables = {rule: GomokuSearch.zeros() for rule in ("freestyle", "renju")}
        while True:
            rule = "renju" if self.rng.random() < self.renju_share else "freestyle"
            game, self.searches = scatter(self.rng, rule), tables[rule]
            score = self.search(copy_structs(game._structs)).score
            if abs(score) <= LOPSIDED or self.rng.random() < LOPSIDED_KEPT:
                start = copy_structs(game._structs)
                yield self.play(start, LONGEST_GAME, recent=tuple(game.history[-2:]))

    def search(self, position: Array) -> SearchReport:
        game = position, self.streams, ONLY_GAME, self.logs
        self.engine.play_search(*game, self.limits, self.searches, keep_table=True)
        return report(self.searches)

    def stray(self, position: Array, score: float) -> bool:
        if strays := self.rng.random() < self.stray_shares[score > LEADING]:
            game = position, self.streams, ONLY_GAME, self.logs
            self.strayer.play_search(*game, STRAY_LIMITS, workspace(GomokuSearch), keep_table=False)
        return strays

    def returns(self, positions: Array, scores: Array) -> Returns:
        return Returns(np.tanh(scores / (2 * self.score_scale)), self.td_lambda)


class ForWeights(_Games):
    renju_share, stray_shares, td_lambda = 0.125, (0.3, 0.3), 0.85

    def load(self, teacher: Path | None) -> None:
        weights = Weights.load(teacher) if teacher else Weights("gomoku")
        if weights.game != "gomoku":
            raise ValueError(f"{teacher}: the weights are for {weights.game}, not gomoku")
        self.engine, self.strayer = GomokuEngine(weights), GomokuEngine(weights, noise=STRAY_NOISE)
        self.score_scale = UNITS_PER_LOGIT * (DEFLATION if teacher else 1)


class ForPatterns(_Games):
    renju_share, stray_shares, td_lambda, score_scale = 0.3, (0.08, 0.3), 0.75, SCORE_SCALE

    def load(self, teacher: Path | None) -> None:
        weights = Weights.shipped("gomoku", "fitted")
        self.engine = GomokuEngine(weights)
        if teacher:
            self.engine = GomokuEngine(None, patterns=teacher, settings=SECOND_GENERATION)
        self.strayer, self.searches = GomokuEngine(weights, noise=STRAY_NOISE), GomokuSearch.zeros()
        self.search(Gomoku(SIZE)._structs)  # the engine reads its file at the first search
