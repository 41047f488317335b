"""Games of a network against itself, and how much search each of their positions gets."""

import math

import numpy as np

from jiumoku.agents.learned.network import Conventions
from jiumoku.agents.solving import compile_solver, solver_for
from jiumoku.agents.tree.evaluators import Cache
from jiumoku.agents.tree.forest import Forest, proved_win
from jiumoku.agents.tree.options import Options
from jiumoku.agents.tree.results import SearchResult
from jiumoku.arena.training.dataset.games import scatter
from jiumoku.arena.training.self_play.endings import Endings
from jiumoku.arena.training.self_play.examples import Examples, Horizon, Step, examples_from
from jiumoku.arena.training.self_play.plan import stone_value
from jiumoku.envs import Game, Positions, sample_actions
from jiumoku.envs.compiled.structs import Array
from jiumoku.envs.core.outcomes import NOBODY

# Playout-cap randomisation: quick searches move the games on, and full ones teach the policy.
_SHARE_OF_FULL_SEARCHES, _TIMES_QUICKER = 0.5, 4
_FULL_NOISE, _QUICK_NOISE, _QUICK_WEIGHT = 0.5, 0.25, 0.25
_SOLVER_NODES = 300
_SHARE_OF_RANDOM_LAYOUTS = 0.5
_DRAW_WITH_A_FULL_LEAD = 0.5

_LEAST_RANGE = 0.2  # of the values that count in full for the policy's target

_OPENINGS_TRIED = 4  # most random ones are already decided

# A game that has little left to teach stops, at the search's value. Some are played out even so.
_SHARE_PLAYED_OUT, _TINY_BOARD = 0.15, 36
_DECIDED, _IDLE_ACTIONS, _LONG = 0.8, 16, 1.5  # with captures; the last in turns a point
_EVEN, _CROWDED = 0.25, 0.45  # without
_SHARE_OF_ENDINGS, _ACTIONS_AN_ENDING = 1 / 8, 8  # of the boards


def share_played_out(target: Game) -> float:
    """In a run for this game. Where there are few stones to capture, endings decide too much."""
    is_tiny = target.traits.has_captures and math.prod(target.size) <= _TINY_BOARD
    return 1 if is_tiny else _SHARE_PLAYED_OUT


class SelfPlay:
    """Its boards go on from one network to the next."""

    def __init__(
        self,
        empty: Game,
        boards: int,
        simulations: int,
        rng: np.random.Generator,
        played_out: float = _SHARE_PLAYED_OUT,
    ) -> None:
        self._played_out = played_out
        self._empty, self._simulations, self._rng = empty, simulations, rng
        self._boards = Positions([self._opening() for _ in range(boards)])
        self._solver, self._horizon = solver_for(empty._structs), Horizon.of(empty)
        self._least_range = _LEAST_RANGE * Conventions.trained(stone_value(empty)).value_scale
        self._plays_out = rng.random(boards) < played_out
        self._idle_actions = np.zeros(boards, int)
        self._endings, self._actions_left = Endings(self._boards), np.full(boards, np.inf)
        self._steps: list[Step] = []
        self._taken = 0
        self.simulations = 0  # allowed so far: a search that proves its root stops early
        Forest(self._boards[:0], Options(simulations, "gumbel")).compile()
        compile_solver(empty._structs)
        self._push(self._boards[:0], np.zeros(0, np.int64))

    def step(self, evaluate: Cache) -> int:
        """Take an action on every board. Returns how many games that ended."""
        boards, seats, views = self._boards, self._boards.to_play, self._boards._view()
        is_full = self._rng.random() < _SHARE_OF_FULL_SEARCHES
        found = self._choose(evaluate, is_full)
        weights = np.where(is_full | found.proved, 1, _QUICK_WEIGHT)
        evaluate.age()
        in_battle = self._in_battle()
        self._push(boards, found.actions)
        self._endings.note(boards, in_battle)
        self._actions_left -= 1
        stones, ends = _stones(boards), boards.is_over
        # A draw is worth a little to the side with more stones, or nothing would tell them apart.
        leads = np.tanh(stone_value(self._empty) * (stones[:, 0] - stones[:, 1]).sum(axis=1))
        winners = boards.winners
        results = np.where(winners == NOBODY, _DRAW_WITH_A_FULL_LEAD * leads, 1 - 2 * winners)
        values = found.values * (1 - 2 * seats)
        is_idle = stones.sum(axis=(1, 2)) == views[0][:, :2].sum(axis=(1, 2, 3))
        self._idle_actions = (self._idle_actions + 1) * is_idle
        results, ends = np.where(ends, results, values), ends | self._stops(values, in_battle)
        verdicts = found.policies, weights, values, found.proved
        outcomes = stones, np.where(in_battle, leads, np.nan), ends, results
        self._steps.append(Step(*views, seats, *verdicts, found.actions, *outcomes))
        games = int((ends & np.isinf(self._actions_left)).sum())
        for board in np.flatnonzero(ends).tolist():
            self._restart(board, evaluate)
        return games

    def take_examples(self) -> Examples:
        """Those that have waited for their sequel. At first they wait less, to start learning."""
        played = self._taken + len(self._steps)
        count = len(self._steps) - min(self._horizon.wait, played // 2)
        examples = examples_from(self._steps, count, self._horizon)
        del self._steps[:count]
        self._taken += count
        return examples

    def _in_battle(self) -> Array:
        """Whether stones can be captured on each board."""
        traits, turns = self._empty.traits, self._boards._structs["turns"]
        layout = math.prod(self._empty.size) * traits.has_layout
        return np.asarray(traits.has_captures & (turns >= layout))

    def _stops(self, values: Array, in_battle: Array) -> Array:
        length = self._boards._structs["turns"] / math.prod(self._empty.size)
        if self._empty.traits.has_captures:
            is_idle = self._idle_actions >= _IDLE_ACTIONS
            is_spent = in_battle & ((abs(values) > _DECIDED) | is_idle | (length >= _LONG))
        else:
            is_spent = (abs(values) < _EVEN) & (length >= _CROWDED)
        return np.asarray((is_spent & ~self._plays_out) | (self._actions_left <= 0))

    def _restart(self, board: int, evaluate: Cache) -> None:
        is_for_endings = board < int(_SHARE_OF_ENDINGS * len(self._boards))
        game = self._endings.draw(self._rng) if is_for_endings else None
        self._actions_left[board] = _ACTIONS_AN_ENDING if game else np.inf
        self._boards[board] = game = game or self._even_opening(evaluate)
        self._endings.restart(board, game)
        self._idle_actions[board] = 0
        self._plays_out[board] = self._rng.random() < self._played_out

    def _choose(self, evaluate: Cache, is_full: bool) -> SearchResult:
        """By the solver where it proves a win, and otherwise by search."""
        count, positions = len(self._boards), self._boards._structs[:, None]
        proofs = (proved_win(self._solver, position, _SOLVER_NODES) for position in positions)
        wins = np.array([proof.line[0] if proof else -1 for proof in proofs])
        policies = (wins[:, None] == np.arange(self._empty.action_count)).astype(np.float32)
        found = SearchResult(wins, policies, np.ones(count, np.float32), np.ones(count, bool))
        if (is_open := wins < 0).any():
            simulations = max(2, self._simulations // (1 if is_full else _TIMES_QUICKER))
            self.simulations += int(is_open.sum()) * simulations
            options = Options(
                simulations,
                "gumbel",
                noise=_FULL_NOISE if is_full else _QUICK_NOISE,
                considered=min(math.isqrt(2 * simulations), 32),
                threads=1,
            )
            forest = Forest(self._boards[is_open], options)
            searched = forest.search(evaluate, self._rng, self._least_range)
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

    def _even_opening(self, evaluate: Cache) -> Game:
        if self._empty.traits.has_layout:  # the most even would always be the shortest
            return self._opening()
        games = [self._opening() for _ in range(_OPENINGS_TRIED)]
        _, values = evaluate(*Positions(games)._view())
        return games[int(abs(values).argmin())]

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
