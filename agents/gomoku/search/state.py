"""A search's options and scratch space."""

import numpy as np

from jiumoku.agents.gomoku.evaluation.frames import MAX_PLY, Evaluator
from jiumoku.agents.gomoku.evaluation.nnue import AccumulatorStack
from jiumoku.agents.gomoku.search.pruning import SETTINGS_DTYPE, Settings
from jiumoku.agents.search import textbook
from jiumoku.agents.search.state import Search
from jiumoku.envs.compiled.structs import Array, field
from jiumoku.envs.core.board import CELLS, ROW_STEP

FULL = 0
METHODS = {"full": FULL, **textbook.METHODS}

# In place of a cell: no move, or one that no point is near.
FAR = CELLS + 8 * ROW_STEP
# Room for every point, for defences that are listed twice, and for a vector's padding.
_MOST_MOVES = 832


class GomokuSearch(Search):
    settings: Settings = field(SETTINGS_DTYPE)
    method: int = field(np.int64)
    candidates: int = field(np.int64)
    scores_forced_moves: bool = field(np.bool_)
    # Up to this much is added at random to each evaluation, so that games differ.
    noise: int = field(np.int64)
    seed: int = field(np.int64)
    best_move: int = field(np.int64)
    four_nodes_end: int = field(np.int64)
    # By ply plus two, the cell played there.
    path: Array = field(np.int64, MAX_PLY + 4)
    # What caused cut-offs: by seat and cell, by ply, and by seat and the move answered.
    history: Array = field(np.int16, 2, FAR + 1)
    killers: Array = field(np.int16, MAX_PLY + 2)
    counters: Array = field(np.int16, 2, FAR + 1)
    # By seat and the move answered, in 256ths: how far searches have come out above evaluations.
    corrections: Array = field(np.int32, 2, FAR + 1)
    moves: Array = field(np.int32, MAX_PLY + 2, _MOST_MOVES)
    evaluator: Evaluator = field(Evaluator.dtype)
    accumulators: AccumulatorStack = field(AccumulatorStack.dtype)
