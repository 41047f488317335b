"""The built-in agents: `act` and `reset` over kernels that play whole turns."""

import numpy as np

from jiumoku.agents.gomoku import search as gomoku_search
from jiumoku.agents.gomoku import simple as gomoku_simple
from jiumoku.agents.jiu import search as jiu_search
from jiumoku.agents.jiu import tactical as jiu_tactical
from jiumoku.agents.mcts import play_mcts
from jiumoku.agents.searching import MAX_DEPTH, Limits, SearchReport
from jiumoku.envs.checks import real_number, whole_number
from jiumoku.envs.compiled.streams import new_streams
from jiumoku.envs.compiled.structs import Array, copy_structs
from jiumoku.envs.game import Game, check_live
from jiumoku.envs.gomoku.position import Position as GomokuPosition
from jiumoku.envs.players import CompiledPlayer
from jiumoku.envs.verbs import TurnLog, plan_turn, play_random_turns, try_action

DEFAULT_NODES = 20_000
MAX_NODES = 10**12
MAX_SECONDS = 86_400
MAX_SIMULATIONS = 10_000_000


class CompiledAgent(CompiledPlayer):
    """Chooses a whole turn at once, and hands it out action by action."""

    spec = ""
    """The spec that made it."""

    def __init__(self) -> None:
        self.reset()

    def __repr__(self) -> str:
        return f"<agent {self.spec}>"

    def reset(self, seed: int | None = None) -> None:
        self._stream = new_streams(seed)
        self._plan: list[int] = []
        self._plan_starts_at = b""

    def compile_for(self, game: Game) -> None:
        """Compile or load the kernels now, by playing no games."""
        positions, no_games = copy_structs(game._positions), np.zeros(0, np.int64)
        try_action(positions, -1)
        self.play_turns(positions, self._stream, no_games, TurnLog.zeros())

    def act(self, game: Game) -> int:
        check_live(game)
        positions = copy_structs(game._positions)
        if not self._plan or positions.tobytes() != self._plan_starts_at:
            self._plan = plan_turn(self.play_turns, positions, self._stream)
        action = self._plan.pop(0)
        if self._plan:
            try_action(positions, action)
            self._plan_starts_at = positions.tobytes()
        return action


def _is_gomoku(positions: Array) -> bool:
    return bool(positions.dtype == GomokuPosition.dtype)


class RandomAgent(CompiledAgent):
    """Uniform over the legal actions."""

    games_worth_a_thread = 1024

    def play_turns(self, positions: Array, streams: Array, games: Array, logs: Array) -> None:
        play_random_turns(positions, streams, games, logs)


class TacticalAgent(CompiledAgent):
    """Gomoku: makes five, else blocks five, else random. Jiu: captures the most it can."""

    games_worth_a_thread = 256

    def play_turns(self, positions: Array, streams: Array, games: Array, logs: Array) -> None:
        play = gomoku_simple.play_tactical if _is_gomoku(positions) else jiu_tactical.play_tactical
        play(positions, streams, games, logs)


class GreedyAgent(CompiledAgent):
    """The evaluator's best turn, or with probability `epsilon` a random one."""

    games_worth_a_thread = 32

    def __init__(self, *, epsilon: float = 0.0) -> None:
        super().__init__()
        self._epsilon = real_number("epsilon", epsilon, 0, 1)

    def play_turns(self, positions: Array, streams: Array, games: Array, logs: Array) -> None:
        play = gomoku_simple.play_greedy if _is_gomoku(positions) else jiu_search.play_greedy
        play(positions, streams, games, logs, self._epsilon)


class AlphaBetaAgent(CompiledAgent):
    """The search, with one limit for a whole turn: nodes, depth in turns, or seconds."""

    def __init__(
        self, *, nodes: int | None = None, depth: int | None = None, seconds: float | None = None
    ) -> None:
        super().__init__()
        if sum(limit is not None for limit in (nodes, depth, seconds)) > 1:
            raise ValueError("give only one of nodes, depth and seconds")
        if depth is not None:
            self._limits = Limits(MAX_NODES, whole_number("depth", depth, 1, MAX_DEPTH), np.inf)
        elif seconds is not None:
            seconds = real_number("seconds", seconds, 0.001, MAX_SECONDS)
            self._limits = Limits(MAX_NODES, MAX_DEPTH, seconds)
        else:
            nodes = DEFAULT_NODES if nodes is None else whole_number("nodes", nodes, 1, MAX_NODES)
            self._limits = Limits(nodes, MAX_DEPTH, np.inf)
        self.last_search: SearchReport | None = None

    def play_turns(self, positions: Array, streams: Array, games: Array, logs: Array) -> None:
        play = gomoku_search.play_search if _is_gomoku(positions) else jiu_search.play_search
        self.last_search = play(positions, streams, games, logs, self._limits)


class MctsAgent(CompiledAgent):
    """Plain UCT, with so many random playouts for each action."""

    def __init__(self, *, simulations: int = 1000) -> None:
        super().__init__()
        self._simulations = whole_number("simulations", simulations, 1, MAX_SIMULATIONS)

    def play_turns(self, positions: Array, streams: Array, games: Array, logs: Array) -> None:
        play_mcts(positions, streams, games, logs, self._simulations)
