"""`score_actions`: what the alpha-beta search makes of every action in a batch of positions."""

import functools
from collections.abc import Iterable
from contextlib import closing
from typing import NamedTuple

import numpy as np

from jiumoku.agents.evaluating import AlphaBetaAgent
from jiumoku.agents.search.engines import Engine
from jiumoku.agents.search.limits import MAX_NODES
from jiumoku.agents.search.proofs import Task
from jiumoku.agents.search.scoring import (
    CLAIMED_VALUES,
    PROVED_VALUES,
    UNDECIDED_LIMIT,
    UNPROVED_LIMIT,
)
from jiumoku.agents.solving import solver_for, wins_in_this_turn
from jiumoku.agents.weights import Weights
from jiumoku.envs.adapters.batch.threads import Threads
from jiumoku.envs.compiled.linking import cores
from jiumoku.envs.compiled.structs import Array
from jiumoku.envs.core.game import Game
from jiumoku.envs.core.outcomes import PLAYING
from jiumoku.envs.core.positions import Positions, as_positions
from jiumoku.envs.support.checks import whole_number
from jiumoku.envs.support.files import FilePath

DEFAULT_NODES = 2000
_MAX_THREADS = 1024
_NODES_WORTH_A_THREAD = 50_000
_FEWEST_NODES = 1000  # for a proof

# The first generation, so that a stored data set can grow by the same labels.
_default_agent = functools.cache(functools.partial(AlphaBetaAgent, generation=1))


def score_actions(
    positions: Positions | Game | Iterable[Game],
    nodes: int = DEFAULT_NODES,
    *,
    weights: Weights | FilePath | None = None,
    threads: int | None = None,
) -> Array:
    """What the alpha-beta search makes of every action in a batch of positions.

    Scores beyond ±0.98 are proved results, the quickest furthest out, and a win in this turn is 1.
    A position's scores depend on nothing but the position, `nodes` and `weights`.

    `alphabeta:generation=1` finds the best action with 65% of the nodes. Every action then gets a
    glance one turn deep, and the better ones share the rest, so a bad action's score is shallower.
    The solver checks any result that they find.

    Args:
        positions: a `Positions`, a board, or boards of one size and rule set.
        nodes: for each position, shared by its actions, after a glance at each of them.
        weights: as for `alphabeta`.
        threads: by default, one a core.

    Returns:
        Float32 (positions, actions), from -1 to 1 for the seat that acts; NaN where illegal.
    """
    batch, nodes = as_positions(positions), whole_number("nodes", nodes, 1, MAX_NODES)
    count = cores() if threads is None else whole_number("threads", threads, 1, _MAX_THREADS)
    agent = _default_agent() if weights is None else AlphaBetaAgent(weights=weights)
    teacher = _Teacher(agent._engine_for(batch._structs), nodes)
    scores, live = _blank_scores(batch), np.flatnonzero(~batch.is_over)
    if not len(live):
        return scores
    # Dealt out in turn, as neighbours in a batch often cost alike.
    games = live[np.argsort(np.arange(len(live)) % count, kind="stable")]
    with closing(Threads(count)) as pool:
        pool.run(teacher.score, games, batch, scores, least=-(-_NODES_WORTH_A_THREAD // nodes))
    return scores


def _blank_scores(batch: Positions) -> Array:
    return np.full((len(batch), batch._blank.action_count), np.nan, np.float32)


def _are_claims(scores: Array) -> Array:
    return np.asarray((abs(scores) > UNDECIDED_LIMIT) & (abs(scores) < UNPROVED_LIMIT))


def _children(batch: Positions, game: int, actions: Array) -> Positions:
    children = batch[np.full(len(actions), game)]
    children.push(actions)
    return children


class _Teacher(NamedTuple):
    """The engine's scores, with the solver's verdict on the results that the engine claims."""

    engine: Engine
    nodes: int

    def score(self, games: Array, batch: Positions, scores: Array) -> None:
        self.engine.score_actions(games, batch._structs, self.nodes, scores)
        for game in wins_in_this_turn(batch._structs, games):
            actions, seat = np.flatnonzero(~np.isnan(scores[game])), batch._structs["to_play"][game]
            children = _children(batch, game, actions)
            go_on = np.flatnonzero(~children.is_over & (children.to_play == seat))
            scores[game, actions[list(wins_in_this_turn(children._structs, go_on))]] = 1
            scores[game, actions[children.winners == seat]] = 1
        for game in games[_are_claims(scores[games]).any(axis=1)]:
            for sign in (1, -1):
                self._check_claims(batch, game, scores[game], sign)

    def _check_claims(self, batch: Positions, game: int, scores: Array, sign: int) -> None:
        """Those of a win or of a loss, the quickest first, for as long as the nodes last."""
        claims = np.flatnonzero(_are_claims(scores) & (sign * scores > 0))
        if not len(claims):
            return
        claims = claims[np.argsort(-sign * scores[claims], kind="stable")]
        children, solver = _children(batch, game, claims)._structs, solver_for(batch._structs)
        seat, turn = (int(batch._structs[name][game]) for name in ("to_play", "turns"))
        winner = seat if sign > 0 else 1 - seat
        nodes = left = max(self.nodes, _FEWEST_NODES)
        for index, action in enumerate(claims):
            child = children[index : index + 1]
            turns = int(child["turns"][0]) - turn
            is_quick = sign * scores[action] >= CLAIMED_VALUES[2]  # and so cheap to prove
            if child["reason"][0] != PLAYING:
                scores[action] = sign
            elif solver and (is_quick or left > 0):
                seeks_loss = bool(child["to_play"][0] != winner)
                task = Task(nodes if is_quick else left, seeks_loss=seeks_loss)
                proof, spent = solver.attempt(child, task)
                left -= 0 if is_quick else spent
                if proof:
                    value = PROVED_VALUES[turns + proof.turns]
                    scores[action] = value if proof.winner == seat else -value
                elif is_quick and not turns:  # the engine left out some way to end the turn
                    scores[action] = self._best_sequel(_children(batch, game, np.array([action])))

    def _best_sequel(self, child: Positions) -> float:
        scores = _blank_scores(child)
        self.score(np.zeros(1, np.int64), child, scores)
        return float(np.nanmax(scores))
