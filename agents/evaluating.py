"""`greedy` and `alphabeta`: each game's engine, as an agent."""

from dataclasses import replace
from functools import partial

import numpy as np

from jiumoku.agents.kits import KITS, kit_for
from jiumoku.agents.search.analysis import Analysis
from jiumoku.agents.search.engines import Engine, Memory
from jiumoku.agents.search.limits import SearchReport, checked_limits, report
from jiumoku.agents.search.scores import WIN
from jiumoku.agents.search.state import workspace
from jiumoku.agents.simple import CompiledAgent
from jiumoku.agents.solving import (
    compile_solver,
    has_room_for_proofs,
    play_first_turn,
    play_to_win,
    seek_verdict,
    seek_win,
    solver_for,
    wins_in_this_turn,
    with_proof,
)
from jiumoku.agents.weights import Weights, is_shipped, shipped_names
from jiumoku.envs.compiled.kernels import compile_side_by_side
from jiumoku.envs.compiled.structs import Array, copy_structs
from jiumoku.envs.core.game import Game, check_live
from jiumoku.envs.core.kinds import game_of
from jiumoku.envs.core.outcomes import PLAYING
from jiumoku.envs.core.verbs import plan_turn
from jiumoku.envs.support.checks import flag, real_number, whole_number
from jiumoku.envs.support.files import FilePath
from jiumoku.envs.support.paths import existing_file

DEFAULT_NODES = 20_000


def _write_log(logs: Array, turn: list[int]) -> None:
    logs["length"][0], logs["actions"][0, : len(turn)] = len(turn), turn


class EvaluatingAgent(CompiledAgent):
    """An agent with an engine for each game that its weights and options suit."""

    def __init__(
        self,
        weights: Weights | FilePath | None,
        options: dict[str, str | None],
        generation: int | None = None,
    ) -> None:
        super().__init__()
        if not (weights is None or isinstance(weights, Weights) or is_shipped(weights)):
            names = dict.fromkeys(name for game in KITS for name in shipped_names(game))
            weights = Weights.load(existing_file(f"weights, unless {' or '.join(names)},", weights))
        given = {name: value for name, value in options.items() if value is not None}
        self._engines: dict[str, Engine] = {}
        self._refusals: dict[str, str] = {}
        for game, kit in KITS.items():
            if foreign := sorted(given.keys() - kit.engine_options):
                self._refusals[game] = f"{foreign[0]} is not an option for {game}"
            elif isinstance(weights, Weights) and weights.game != game:
                self._refusals[game] = f"the weights are for {weights.game}, not {game}"
            elif isinstance(weights, str) and weights not in shipped_names(game):
                self._refusals[game] = f"{game} has no weights named {weights!r}"
            elif generation and generation > len(kit.generations):
                self._refusals[game] = f"{game} has no generation {generation}"
            else:
                learned = kit.generations[generation - 1 if generation else -1]
                chosen = Weights.shipped(game, weights) if isinstance(weights, str) else weights
                self._engines[game] = kit.engine(chosen, **given, **learned)
        if not self._engines:
            raise ValueError(", and ".join(self._refusals.values()))

    def prepare(self, game: Game) -> None:
        """Refuse the wrong game now, rather than at the first move."""
        self._engine_for(game._structs)

    def _engine_for(self, positions: Array) -> Engine:
        game = game_of(positions)
        kit_for(game)  # which refuses a game that has none
        if game in self._refusals:
            raise ValueError(self._refusals[game])
        return self._engines[game]


class GreedyAgent(EvaluatingAgent):
    """The evaluator's best turn, or with probability `epsilon` a random one."""

    games_worth_a_thread = 32

    def __init__(
        self,
        *,
        epsilon: float = 0.0,
        weights: Weights | FilePath | None = None,
        style: str | None = None,
    ) -> None:
        super().__init__(weights, {"style": style}, generation=1)
        self._epsilon = real_number("epsilon", epsilon, 0, 1)

    def _play_turns(self, positions: Array, streams: Array, games: Array, logs: Array) -> None:
        self._engine_for(positions).play_greedy(positions, streams, games, logs, self._epsilon)


class AlphaBetaAgent(EvaluatingAgent):
    """The search, with one limit for a whole turn: nodes, depth in turns, or seconds.

    An environment's opponent cannot keep a table for each of its games, so `act` too starts each
    turn with an empty one, unless `keep_table` is set or the clock makes its moves vary anyway.

    `generation` pins the learned patterns and the search that was tuned for them: 1 is release
    0.2.0's, and the default is the game's latest.
    """

    def __init__(
        self,
        *,
        nodes: int | None = None,
        depth: int | None = None,
        seconds: float | None = None,
        weights: Weights | FilePath | None = None,
        style: str | None = None,
        method: str | None = None,
        candidates: str | None = None,
        keep_table: bool = False,
        solver: bool | None = None,
        generation: int | None = None,
    ) -> None:
        # Weights or a textbook method name a classical baseline, whose moves must not change.
        is_classical = weights is not None or method not in (None, "full")
        solver = None if solver is None else flag("solver", solver)
        if is_classical and solver:
            raise ValueError("the solver is not for a classical engine, with weights or a method")
        if generation is not None:
            latest = max(len(kit.generations) for kit in KITS.values())
            generation = whole_number("generation", generation, 1, latest)
            if is_classical:
                raise ValueError("a classical engine, with weights or a method, has no generation")
        self._solver = False if is_classical else solver  # None: as the engine and limits suit
        self._keeps_table = flag("keep_table", keep_table)
        if sum(limit is not None for limit in (nodes, depth, seconds)) > 1:
            raise ValueError("give only one of nodes, depth and seconds")
        self.set_limits(nodes=nodes, depth=depth, seconds=seconds)
        options = {"style": style, "method": method, "candidates": candidates}
        super().__init__(weights, options, 1 if is_classical else generation)

    def set_limits(
        self, *, nodes: int | None = None, depth: int | None = None, seconds: float | None = None
    ) -> None:
        """Limit the coming turns, which end at whichever is reached first."""
        is_unlimited = nodes is None and depth is None and seconds is None
        self._limits = checked_limits(DEFAULT_NODES if is_unlimited else nodes, depth, seconds)
        self.spec = ""

    def reset(self, seed: int | None = None) -> None:
        super().reset(seed)
        self._memory: Memory | None = None
        self.last_search: SearchReport | None = None

    def _play_turns(self, positions: Array, streams: Array, games: Array, logs: Array) -> None:
        searches = workspace(self._engine_for(positions).search_struct)
        self._play(positions, streams, games, logs, searches, False)

    def _play(
        self,
        positions: Array,
        streams: Array,
        games: Array,
        logs: Array,
        searches: Array,
        keep_table: bool,
    ) -> None:
        """A selective search can overlook a win in this turn, which then replaces its choice."""
        if not len(games):  # a call with no games is for compiling
            self._compile(positions, streams, games, logs, searches)
        wins = {} if self._solver is False else wins_in_this_turn(positions, games)
        boards = {game: copy_structs(positions[game : game + 1]) for game in wins}
        self._search(positions, streams, games, logs, searches, keep_table)
        for game, board in boards.items():
            played = positions[game]
            if played["reason"] == PLAYING or played["winner"] != board["to_play"][0]:
                _write_log(logs, play_to_win(board))
                positions[game : game + 1], searches["score"] = board, WIN - 1

    def _compile(
        self, positions: Array, streams: Array, games: Array, logs: Array, searches: Array
    ) -> None:
        search = self._engine_for(positions).play_search
        compile_side_by_side(
            *[partial(wins_in_this_turn, positions, games)] * (self._solver is not False),
            *[partial(compile_solver, positions)] * self._seeks_wins(positions),
            partial(search, positions, streams, games, logs, self._limits, searches, False),
        )

    def _search(
        self,
        positions: Array,
        streams: Array,
        games: Array,
        logs: Array,
        searches: Array,
        keep_table: bool,
    ) -> None:
        search = partial(self._engine_for(positions).play_search, positions, streams)
        if not self._seeks_wins(positions):
            search(games, logs, self._limits, searches, keep_table)
            return
        for index, game in enumerate(games):
            position = positions[game : game + 1]
            proof, left = seek_win(position, self._limits)
            if proof:
                _write_log(logs, play_first_turn(position, proof.line))
                searches["nodes"], searches["depth"] = 0, 0
                searches["score"] = WIN - proof.turns
            else:
                search(games[index : index + 1], logs, left, searches, keep_table)
            searches["nodes"] += self._limits.nodes - left.nodes

    def seeks_wins(self, game: Game) -> bool:
        return self._seeks_wins(game._structs)

    def _seeks_wins(self, positions: Array) -> bool:
        if self._solver is not None:
            return self._solver
        engine = self._engines.get(game_of(positions))
        return engine is not None and engine.wants_solver and has_room_for_proofs(self._limits)

    def uses_solver(self, game: Game) -> bool:
        """If only for wins in this turn. Without it, the moves are the same in every release."""
        solver = None if self._solver is False else solver_for(game._structs)
        return solver is not None and bool(self.seeks_wins(game) or solver.winning_actions)

    def analyse(self, game: Game) -> Analysis:
        """The best turn, the line expected, any proof, and the evaluation term by term."""
        check_live(game)
        engine = self._engine_for(game._structs)
        searches = workspace(engine.search_struct)
        positions, streams = copy_structs(game._structs), copy_structs(self._stream)
        proof, limits = None, self._limits
        if self._solver is not False:
            proof, limits = seek_verdict(positions, limits)
        analysis = engine.analyse(positions, streams, limits, searches)
        if not (analysis.depth or analysis.ends_in):
            # The limit came before any result, so the evaluation is all that the search knows.
            analysis = replace(analysis, score=sum(term.score for term in analysis.terms))
        return with_proof(analysis, proof, positions) if proof else analysis

    def _plan_turn(self, game: Game, positions: Array) -> list[int]:
        engine, rules = self._engine_for(positions), (game.size, game.options)
        if not self._keeps_table and self._limits.seconds == np.inf:
            plan = super()._plan_turn(game, positions)
            self.last_search = report(workspace(engine.search_struct))
            return plan
        if self._memory is None or self._memory.rules != rules:  # keys hold only the stones
            self._memory = Memory(engine.search_struct, rules)
        searches = self._memory.searches
        play = partial(self._play, searches=searches, keep_table=True)
        plan = plan_turn(play, positions, self._stream)
        self.last_search = report(searches)
        return plan
