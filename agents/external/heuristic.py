"""A user's own evaluation function, in the textbook searches."""

import copy
import math
import sys
from collections import defaultdict
from collections.abc import Callable
from functools import lru_cache
from numbers import Real
from typing import Any, NamedTuple, cast

import numba
import numpy as np
from numba.extending import is_jitted

from jiumoku.agents.external.loading import blamed_on, importing
from jiumoku.agents.kits import KITS
from jiumoku.agents.search import heuristic
from jiumoku.agents.search.analysis import Analysis, Term
from jiumoku.agents.search.callbacks import COMPILED_SCORE
from jiumoku.agents.search.limits import checked_limits
from jiumoku.agents.search.scores import WIN
from jiumoku.agents.search.textbook import METHODS
from jiumoku.agents.simple import CompiledAgent
from jiumoku.envs.compiled.structs import Array
from jiumoku.envs.core.game import Game, check_live
from jiumoku.envs.core.kinds import game_of
from jiumoku.envs.core.turns import Match
from jiumoku.envs.core.verbs import plan_turn
from jiumoku.envs.support.checks import one_of

Score = Callable[[Array], Any]

DEFAULT_DEPTH, DEFAULT_CANDIDATES = 3, "neighbours"

_ALL_ACTIONS = heuristic.Candidates()
# Not a thread's `workspace`, as a score may itself ask another agent.
_spare_searches: dict[type, list[Array]] = defaultdict(list)


class HeuristicReport(NamedTuple):
    """Actions tried, turns searched in full, and the mover's value at that depth."""

    nodes: int
    depth: int
    score: float


class HeuristicAgent(CompiledAgent):
    """See `from_heuristic`."""

    runs_user_code = True

    def __init__(self, score: Score, method: str, candidates: str | None, **limits: Any) -> None:
        if not callable(score):
            raise TypeError(f"a heuristic must be a function of the board, not {score!r}")
        names = dict.fromkeys(name for kit in KITS.values() for name in kit.candidates.names)
        self.score = score
        self.name = getattr(score, "__name__", type(score).__name__)
        self._method = one_of("method", method, METHODS)
        self._candidates = None if candidates is None else one_of("candidates", candidates, names)
        # Python code gains nothing from threads, and may not be safe on them.
        is_threadsafe = is_jitted(score) and not vars(score)["targetoptions"].get("parallel")
        self.games_worth_a_thread = 1 if is_threadsafe else sys.maxsize
        self.set_limits(**limits)
        super().__init__()

    def __repr__(self) -> str:
        return f"<agent heuristic {self.name}>"

    def set_limits(
        self, *, nodes: int | None = None, depth: int | None = None, seconds: float | None = None
    ) -> None:
        """Limit the coming turns, which end at whichever is reached first."""
        is_unlimited = nodes is None and depth is None and seconds is None
        self._limits = checked_limits(nodes, DEFAULT_DEPTH if is_unlimited else depth, seconds)

    def reset(self, seed: int | None = None) -> None:
        super().reset(seed)
        self.last_search: HeuristicReport | None = None

    def prepare(self, game: Game) -> None:
        """Compile off the clock."""
        self.compile_for(game)

    def analyse(self, game: Game) -> Analysis:
        """The line expected, and its score. The heat is the order of placements a turn deep."""
        check_live(game)
        twin, board = copy.deepcopy(self, {id(self.score): self.score}), game.copy()
        line: list[list[int]] = []
        reports: list[HeuristicReport] = []
        while not board.outcome() and (not line or len(line) < reports[0].depth):
            if line:
                twin.set_limits(depth=reports[0].depth - len(line))
            line.append(plan_turn(twin._play_turns, board._structs, twin._stream))
            reports.append(cast(HeuristicReport, twin.last_search))
            for action in line[-1]:
                board.push(action)
        nodes, depth, score = reports[0]
        ends_in = None
        if (outcome := board.outcome()) and outcome.winner is not None:
            ends_in = len(line) if outcome.winner == game.to_play else -len(line)
            score = (WIN if ends_in > 0 else -WIN) - ends_in
        values = {}
        for point in game.legal_actions() if game.phase == "place" else ():
            (board := game.copy()).push(point)
            values[point] = self._value(board, game.to_play)
        ranks = np.unique(list(values.values()), return_inverse=True)[1]
        heat = dict(zip(values, (ranks / ranks.max(initial=1)).tolist(), strict=True))
        counts = game.observation()[:2].sum(axis=(1, 2)).tolist()
        terms = [Term(self.name, counts[0], counts[1], self._value(game, game.to_play))]
        shapes: list[Match] = getattr(game, "shapes", list)()
        return Analysis(line, score, ends_in, depth, nodes, terms, heat, shapes, own_scale=True)

    def _value(self, game: Game, seat: int) -> float:
        if outcome := game.outcome():
            return {seat: math.inf, None: 0}.get(outcome.winner, -math.inf)
        own, opposing = game.observation()[:2]
        value = _interpreted(self.score, self.name, own - opposing, False)()
        return value if game.to_play == seat else -value

    def _play_turns(self, positions: Array, streams: Array, games: Array, logs: Array) -> None:
        candidates = candidates_in(game := game_of(positions))
        if not candidates.names and self._candidates not in (None, "all"):
            raise ValueError(f"candidates is not an option for {game}, where every action is tried")
        struct = heuristic.search_struct(positions.dtype, candidates)
        try:
            searches = _spare_searches[struct].pop()
        except IndexError:
            searches = struct.zeros()
        try:
            size = int(positions["rows"][0]), int(positions["columns"][0])
            board = searches["board"][0, : math.prod(size)].reshape(size)
            compiled = _compiled(self.score) if is_jitted(self.score) else None
            interpreted = _interpreted(self.score, self.name, board, compiled is not None)
            searches["compiled"] = compiled.address if compiled else 0
            searches["interpreted"], searches["method"] = id(interpreted), METHODS[self._method]
            if candidates.names:
                chosen = self._candidates or DEFAULT_CANDIDATES
                searches["candidates"] = candidates.names.index(chosen)
            knowledge = candidates.knowledge(positions)
            heuristic.play_turns(positions, streams, games, logs, self._limits, knowledge, searches)
            if len(games):
                nodes, depth, score = (int(searches[name][0]) for name in HeuristicReport._fields)
                self.last_search = HeuristicReport(nodes, depth, heuristic.as_float(score))
        finally:
            _spare_searches[struct].append(searches)


def candidates_in(game: str) -> heuristic.Candidates:
    return KITS[game].candidates if game in KITS else _ALL_ACTIONS


def _interpreted(score: Score, name: str, board: Array, has_failed: bool) -> Callable[[], float]:
    """Compiled code can only give NaN for a fault, so this repeats its call to learn the cause."""

    def call() -> float:
        try:
            value = score(board.copy())
            if getattr(value, "ndim", None) == 0:
                value = value.item()
            if not isinstance(value, float | int | Real):
                raise TypeError(f"a heuristic must return a number, not {value!r}")
            if math.isnan(value):
                raise ValueError("a heuristic must return a number, not NaN")
            if has_failed:
                raise ValueError("the heuristic raised an exception or returned NaN, but only once")
        except Exception as error:
            diagram = "/".join(map("".join, np.array([*".XO"])[np.sign(board)]))
            error.add_note(f"The heuristic {name} was given this board, with X for 1: {diagram}")
            raise
        return float(value)

    return call


@lru_cache(maxsize=256)
def _compiled(score: Score) -> Any:
    """A C function, so that one compiled search serves every score.

    None if it does not compile to a real number: calling it from Python then says why.
    """
    try:
        as_float = numba.njit("float64(int8[:, ::1])")(lambda board: score(board))
    except Exception:
        return None

    def guarded(data: Any, rows: int, columns: int) -> Any:
        try:
            return as_float(numba.carray(data, (rows, columns)))  # type: ignore[attr-defined]
        except Exception:
            return np.nan

    return numba.cfunc(COMPILED_SCORE)(guarded)


def from_heuristic(
    score: Score,
    *,
    depth: int | None = None,
    method: str = "table",
    candidates: str | None = None,
    nodes: int | None = None,
    seconds: float | None = None,
) -> HeuristicAgent:
    """An agent that searches with your own evaluation function, in any game.

    It deepens a turn at a time until the first limit is reached, or it finds a forced result among
    its candidates. A win outranks every score, the sooner the better, and a draw is worth 0. The
    seed chooses among equal turns, alike in every method.

    The agent's `last_search` has the `nodes`, one for each action tried, the `depth` searched in
    full, and the mover's `score`. That is `inf` for a win in `depth` turns, and `-inf` for a loss.
    It has `set_limits` and `analyse`, as `alphabeta` has.

    Args:
        score: takes an int8 board, (rows, columns), with 1 for the stones of the side to play, -1
            for the opponent's and 0 for empty points. It returns a number on any scale, compared as
            a float64: more is better for that side. It sees only unfinished games, and may change
            or keep its board. If `numba.njit` compiled it, the search never enters Python.
        depth: in whole turns of both sides, up to 64, each with all its jumps and removals. It is 3
            if there is no other limit.
        method: "minimax", "plain" (alpha-beta) or "table" (with a transposition table, which also
            tries the last depth's best move first). All three give the same value.
        candidates: the points to try in Gomoku: by default "neighbours", or "rectangle", "spiral",
            "lines" or "all", as for `alphabeta`. Where they give no legal point, it tries the
            centre of an empty board, or else every point. Jiu refuses any but "all".
        nodes: a limit for each turn.
        seconds: likewise.

    Raises:
        ValueError: an option is unfit, or in play the function returns NaN. Any exception of its
            own passes through, with a note of the board.
        TypeError: in play, it returns something that is not a number.
    """
    return HeuristicAgent(score, method, candidates, depth=depth, nodes=nodes, seconds=seconds)


def load_heuristic(
    *,
    target: str,
    depth: int | None = None,
    method: str = "table",
    candidates: str | None = None,
    nodes: int | None = None,
    seconds: float | None = None,
) -> HeuristicAgent:
    """`target` names the function, or a callable object or its class."""
    with importing(target) as found, blamed_on(f"loading {target}"):
        score = found() if isinstance(found, type) else found
    return HeuristicAgent(score, method, candidates, depth=depth, nodes=nodes, seconds=seconds)
