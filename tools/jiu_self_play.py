"""Self-play for `fit_jiu_weights.py`: positions, each with what came of it and the move chosen."""

from typing import NamedTuple

import numpy as np
from scipy.special import expit

from jiumoku.agents.jiu.algorithm.search import JiuSearch
from jiumoku.agents.jiu.interaction import JiuEngine
from jiumoku.agents.searching import MAX_DEPTH, Limits, workspace
from jiumoku.agents.weights import Weights
from jiumoku.envs import Jiu
from jiumoku.envs.board import NOBODY, PLAYING
from jiumoku.envs.compiled.streams import new_streams
from jiumoku.envs.compiled.structs import Array, copy_structs
from jiumoku.envs.jiu.position import FULL_SIZE, PLACE, WHITE, Position
from jiumoku.envs.verbs import TurnLog, try_action

# The score that stands for odds of e to 1 of winning.
SCORE_SCALE = 650

LAYOUT_LIMITS = Limits(100, MAX_DEPTH, np.inf)
BATTLE_LIMITS = Limits(1000, MAX_DEPTH, np.inf)
# The battle turns played. Most games stop early: the layout needs the most games.
SHORT_TURNS, LONG_TURNS, ENDING_TURNS = 14, 70, 1000
# Any but an ending is left once its score passes this.
DECISIVE_SCORE = 2200
# How much of a position's target is the next position's, and not its own score: TD(lambda).
LAYOUT_CARRY, BATTLE_CARRY = 0.99, 0.92
KEPT_SHARE = {"opening": 0.2, "layout": 0.05, "battle": 0.4}
OPENING_TURNS = 50

_ROWS, _COLUMNS = np.divmod(np.arange(FULL_SIZE**2), FULL_SIZE)
_ONLY_GAME = np.zeros(1, np.int64)


class Samples(NamedTuple):
    positions: Array
    targets: Array  # the mover's chance of winning
    lines: Array  # the first moves of the search's best line


def join(parts: list[Samples]) -> Samples:
    positions = np.frombuffer(
        bytearray().join(it.positions.tobytes() for it in parts), Position.dtype
    )
    return Samples(positions, *(np.concatenate([it[field] for it in parts]) for field in (1, 2)))


def _near(row: float, column: float, spread: float, rng: np.random.Generator) -> Array:
    """All the points in a random order that favours those near a place."""
    distances = np.hypot(_ROWS - row, _COLUMNS - column)
    return np.argsort(distances + spread * rng.gumbel(size=distances.size))


def random_opening(engine: JiuEngine, rng: np.random.Generator) -> Array:
    """Half the stones near the centre at random, since the search alone tries too few openings."""
    position, logs = copy_structs(Jiu()._positions), TurnLog.zeros()
    streams, middle = new_streams(int(rng.integers(1 << 62))), (FULL_SIZE - 1) / 2
    points = iter(_near(middle, middle, 0.8, rng).tolist())
    for turn in range(rng.integers(2, 20)):
        if turn < 2 or rng.random() < 0.5:
            engine.play_greedy(position, streams, _ONLY_GAME, logs, 0.0)
        else:
            while not try_action(position, next(points)):
                pass
    return position


def random_ending(rng: np.random.Generator) -> Array:
    """Two loose groups, the smaller at or near flying. Whole games reach this already decided."""
    board, fewer = np.full(FULL_SIZE**2, "."), rng.integers(10, 26)
    marks, counts = rng.permutation(["X", "O"]), (fewer, fewer + rng.integers(30))
    for mark, stones in zip(marks, counts, strict=True):
        points = _near(*rng.uniform(0, FULL_SIZE - 1, 2), rng.uniform(1.5, 8), rng)
        board[points[board[points] == "."][:stones]] = mark
    diagram = "/".join(map("".join, board.reshape(FULL_SIZE, -1)))
    return copy_structs(Jiu.from_diagram(diagram, int(rng.integers(2)))._positions)


def _play(engine: JiuEngine, position: Array, rng: np.random.Generator, most_turns: int) -> Samples:
    searches, logs = workspace(JiuSearch), TurnLog.zeros()
    streams = new_streams(int(rng.integers(1 << 62)))
    # Views, which are quicker than looking the fields up at every turn.
    phase, reason = position["phase"], position["reason"]
    score, line = searches["score"], searches["lines"]
    states, scores, lines, battle_turns = [], [], [], 0
    while reason[0] == PLAYING:
        in_layout = phase[0] == PLACE
        states.append(position.tobytes())
        limits = LAYOUT_LIMITS if in_layout else BATTLE_LIMITS
        engine.play_search(position, streams, _ONLY_GAME, logs, limits, searches, False)
        scores.append(score[0])
        lines.append(line[0, 0, :8].copy())
        battle_turns += not in_layout
        is_decided = most_turns < ENDING_TURNS and abs(scores[-1]) > DECISIVE_SCORE
        if is_decided or battle_turns >= most_turns:
            break
    positions = np.frombuffer(bytearray().join(states), Position.dtype)
    return Samples(positions, _targets(positions, np.array(scores), position[0]), np.array(lines))


def _targets(positions: Array, scores: Array, last: np.void) -> Array:
    is_white = positions["to_play"] == WHITE
    chances = expit(np.where(is_white, scores, -scores) / SCORE_SCALE).tolist()  # White's
    carries = np.where(positions["phase"] == PLACE, LAYOUT_CARRY, BATTLE_CARRY).tolist()
    later = chances[-1] if chances else 0.5
    if last["reason"] != PLAYING:
        later = 0.5 if last["winner"] == NOBODY else float(last["winner"] == WHITE)
    for index in reversed(range(len(chances))):
        later = chances[index] = carries[index] * later + (1 - carries[index]) * chances[index]
    return np.where(is_white, chances, np.subtract(1, chances))


def _thin(samples: Samples, rng: np.random.Generator) -> Samples:
    """Neighbouring positions say much the same."""
    positions = samples.positions
    layout = np.where(
        positions["turns"] < OPENING_TURNS, KEPT_SHARE["opening"], KEPT_SHARE["layout"]
    )
    shares = np.where(positions["phase"] == PLACE, layout, KEPT_SHARE["battle"])
    kept = rng.random(len(positions)) < shares
    return Samples(*(field[kept] for field in samples))


def self_play(weights: Weights, games: int, rng: np.random.Generator) -> Samples:
    """So many games from the layout, of which every fourth is long, and a tenth as many endings."""
    engine, parts = JiuEngine(weights), []
    for game in range(games):
        turns = SHORT_TURNS if game % 4 else LONG_TURNS
        parts.append(_thin(_play(engine, random_opening(engine, rng), rng, turns), rng))
        if game % 10 == 0 and (ending := random_ending(rng))["reason"][0] == PLAYING:
            parts.append(_thin(_play(engine, ending, rng, ENDING_TURNS), rng))
    return join(parts)
