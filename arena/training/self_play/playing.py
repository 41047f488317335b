"""What a worker does for a run: rounds of self-play."""

import math
import time
from typing import Any, NamedTuple

import numpy as np

from jiumoku.agents.learned.compiled import compile_inference
from jiumoku.agents.learned.evaluator import NetworkEvaluator
from jiumoku.agents.solving import compile_solver, solver_for
from jiumoku.agents.tree.evaluators import Evaluator
from jiumoku.agents.tree.forest import Forest, proved_win, tree_search
from jiumoku.agents.tree.options import Options
from jiumoku.agents.tree.results import SearchResult
from jiumoku.arena.runs.workers import Host
from jiumoku.arena.support.games import make_game
from jiumoku.arena.training.dataset.games import scatter
from jiumoku.arena.training.self_play.examples import Examples, Horizon, Step, examples_from, pack
from jiumoku.arena.training.self_play.plan import Maker, Plan, stone_value
from jiumoku.envs import Game, Positions, sample_actions
from jiumoku.envs.compiled.structs import Array
from jiumoku.envs.core.outcomes import NOBODY

# Playout-cap randomisation: quick searches move the games on, and full ones teach the policy.
_SHARE_OF_FULL_SEARCHES, _TIMES_QUICKER = 0.5, 4
_QUICK_NOISE, _QUICK_WEIGHT = 0.5, 0.25
_SOLVER_NODES = 300
_SHARE_OF_RANDOM_LAYOUTS = 0.5
_DRAW_WITH_A_FULL_LEAD = 0.5

# On a CPU more boards gain nothing, and make each game span more networks.
_BOARDS_ON_A_CPU, _BOARDS_ON_A_GPU = 32, 512


class SelfPlay:
    """Games of a network against itself, on boards that go on from one network to the next."""

    def __init__(
        self, empty: Game, boards: int, simulations: int, rng: np.random.Generator
    ) -> None:
        self._empty, self._simulations, self._rng = empty, simulations, rng
        self._boards = Positions([self._opening() for _ in range(boards)])
        self._solver, self._horizon = solver_for(empty._structs), Horizon.of(empty)
        self._steps: list[Step] = []
        self._taken = 0
        self.simulations = 0  # allowed so far: a search that proves its root stops early
        Forest(self._boards[:0], Options(simulations, "gumbel")).compile()
        compile_solver(empty._structs)
        self._push(self._boards[:0], np.zeros(0, np.int64))

    def step(self, evaluate: Evaluator) -> int:
        """Take an action on every board. Returns how many games that ended."""
        boards, seats, views = self._boards, self._boards.to_play, self._boards._view()
        is_full = self._rng.random() < _SHARE_OF_FULL_SEARCHES
        found = self._choose(evaluate, is_full)
        weights = np.where(is_full | found.proved, 1, _QUICK_WEIGHT)
        self._push(boards, found.actions)
        stones, ends = _stones(boards), boards.is_over
        # A draw is worth a little to the side with more stones, or nothing would tell them apart.
        leads = np.tanh(stone_value(self._empty) * (stones[:, 0] - stones[:, 1]).sum(axis=1))
        winners = boards.winners
        results = np.where(winners == NOBODY, _DRAW_WITH_A_FULL_LEAD * leads, 1 - 2 * winners)
        verdicts = found.policies, weights, found.values * (1 - 2 * seats), found.proved
        self._steps.append(Step(*views, seats, *verdicts, found.actions, stones, ends, results))
        for board in np.flatnonzero(ends):
            boards[board] = self._opening()
        return int(ends.sum())

    def take_examples(self) -> Examples:
        """Those that have waited for their sequel. At first they wait less, to start learning."""
        played = self._taken + len(self._steps)
        count = len(self._steps) - min(self._horizon.wait, played // 2)
        examples = examples_from(self._steps, count, self._horizon)
        del self._steps[:count]
        self._taken += count
        return examples

    def _choose(self, evaluate: Evaluator, is_full: bool) -> SearchResult:
        """By the solver where it proves a win, and otherwise by search."""
        count, positions = len(self._boards), self._boards._structs[:, None]
        proofs = (proved_win(self._solver, position, _SOLVER_NODES) for position in positions)
        wins = np.array([proof.line[0] if proof else -1 for proof in proofs])
        policies = (wins[:, None] == np.arange(self._empty.action_count)).astype(np.float32)
        found = SearchResult(wins, policies, np.ones(count, np.float32), np.ones(count, bool))
        if (is_open := wins < 0).any():
            simulations = self._simulations // (1 if is_full else _TIMES_QUICKER)
            self.simulations += int(is_open.sum()) * max(2, simulations)
            searched = tree_search(
                self._boards[is_open],
                evaluate,
                max(2, simulations),
                seed=self._rng,
                noise=1 if is_full else _QUICK_NOISE,
                considered=min(max(2, math.isqrt(2 * simulations)), 32),
                threads=1,
            )
            for column, part in zip(found, searched, strict=True):
                column[is_open] = part
        return found

    @staticmethod
    def _push(boards: Positions, actions: Array) -> None:
        """And then any actions that are forced, which teach nothing."""
        boards.push(actions)
        while (is_forced := (boards.action_masks().sum(axis=1) == 1) & ~boards.is_over).any():
            part = boards[is_forced]
            part.push(part.action_masks().argmax(axis=1))
            boards[is_forced] = part

    def _opening(self) -> Game:
        """A few random stones, or a random layout, so that battles are seen from the first."""
        while True:
            game = scatter(self._empty, self._rng)
            if game.traits.has_layout and self._rng.random() < _SHARE_OF_RANDOM_LAYOUTS:
                area = math.prod(game.size)
                for _ in range(min(int(self._rng.integers(2 * area)), area - len(game.history))):
                    game.push(sample_actions(game.action_mask(), self._rng))
            if not game.outcome():
                return game


def _stones(boards: Positions) -> Array:
    """(boards, seats, actions)."""
    planes = boards.observations()[:, :2].reshape(len(boards), 2, -1)
    by_seat = np.where(boards.to_play[:, None, None], planes[:, ::-1], planes)
    return np.pad(by_seat, ((0, 0), (0, 0), (0, boards._blank.traits.extra_actions)))


class Crew(NamedTuple):
    """How a run's workers play."""

    plan: Plan
    device: str
    make: Maker | None = None

    @property
    def boards(self) -> int:
        return _BOARDS_ON_A_CPU if self.device == "cpu" else _BOARDS_ON_A_GPU

    @property
    def uses_torch(self) -> bool:
        return self.device != "cpu" or self.make is not None


class Round(NamedTuple):
    weights: Any
    """A network for the kernel, arrays for PyTorch, or None if they are as in the last round."""
    steps: int
    seconds: float
    """It is cut short after so many, which are infinite unless the budget is a time."""


class Played(NamedTuple):
    rows: Array
    games: int
    simulations: int
    cpu_seconds: float
    """Of the worker's process since its last round."""


class CpuClock:
    def __init__(self) -> None:
        self._last = 0.0

    def lap(self) -> float:
        """This process's CPU time since the last call, or since it started."""
        last, self._last = self._last, time.process_time()
        return self._last - last


class Actor(Host):
    _evaluate: Any

    def __init__(self, crew: Crew) -> None:
        self._crew, self._empty, self._clock = crew, make_game(crew.plan.game), CpuClock()

    def start(self) -> None:
        if self._crew.uses_torch:
            from jiumoku.arena.training.self_play.models import ModelEvaluator

            self._evaluate = ModelEvaluator(self._crew.plan, self._crew.device, self._crew.make)
        else:
            compile_inference(self._empty)

    def deal(self, seed: list[int]) -> None:
        """Set up the boards, and compile."""
        rng = np.random.default_rng(seed)
        self._games = SelfPlay(self._empty, self._crew.boards, self._crew.plan.simulations, rng)

    def play(self, task: Round) -> Played:
        games, deadline = self._games, time.monotonic() + task.seconds
        if task.weights and self._crew.uses_torch:
            self._evaluate.load(task.weights)
        elif task.weights:
            self._evaluate = NetworkEvaluator(task.weights, "the network", "")
        ended, simulations = 0, games.simulations
        for _ in range(task.steps):
            ended += games.step(self._evaluate)
            if time.monotonic() >= deadline:
                break
        rows = pack(self._empty, games.take_examples())
        return Played(rows, ended, games.simulations - simulations, self._clock.lap())
