"""What a worker does for a run: rounds of self-play."""

import time
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from jiumoku.agents.learned.compiled import compile_inference
from jiumoku.agents.learned.evaluator import NetworkEvaluator
from jiumoku.agents.tree.evaluators import Cache
from jiumoku.arena.runs.workers import Host
from jiumoku.arena.support.games import make_game
from jiumoku.arena.training.self_play.examples import pack
from jiumoku.arena.training.self_play.games import SelfPlay, share_played_out
from jiumoku.arena.training.self_play.plan import Maker, Plan
from jiumoku.envs.compiled.structs import Array

# On a CPU more boards gain nothing, and make each game span more networks.
_BOARDS_ON_A_CPU, _BOARDS_ON_A_GPU = 32, 512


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
    _cache: Cache

    def __init__(self, crew: Crew) -> None:
        self._crew, self._empty, self._clock = crew, make_game(crew.plan.game), CpuClock()

    def start(self) -> None:
        if self._crew.uses_torch:
            from jiumoku.arena.training.self_play.models import ModelEvaluator

            self._model = ModelEvaluator(self._crew.plan, self._crew.device, self._crew.make)
        else:
            compile_inference(self._empty)

    def deal(self, stage: int, seed: list[int]) -> None:
        """Set up the boards, and compile."""
        plan, rng = self._crew.plan, np.random.default_rng(seed)
        self._empty, share = plan.board(stage), share_played_out(make_game(plan.game))
        self._games = SelfPlay(self._empty, self._crew.boards, plan.simulations, rng, share)

    def play(self, task: Round) -> Played:
        games, deadline = self._games, time.monotonic() + task.seconds
        if task.weights and self._crew.uses_torch:
            self._model.load(task.weights)
            self._cache = Cache(partial(self._model.on_board, self._empty))
        elif task.weights:
            self._cache = Cache(NetworkEvaluator(task.weights, "the network", ""))
        ended, simulations = 0, games.simulations
        for _ in range(task.steps):
            ended += games.step(self._cache)
            if time.monotonic() >= deadline:
                break
        rows = pack(self._empty, games.take_examples())
        return Played(rows, ended, games.simulations - simulations, self._clock.lap())
