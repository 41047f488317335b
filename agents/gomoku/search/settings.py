"""The numbers that shape the full search's tree, tuned together by self-play."""

import dataclasses
from dataclasses import dataclass

import numpy as np

from jiumoku.envs.compiled.structs import Array

# The search counts depth in quarters of a turn, so that a move can cost less than one.
TURN = 4


@dataclass(frozen=True)
class Settings:
    """Margins and ranks are in the weights' unit. A slope is for each turn of depth left."""

    # How many fours in a row are followed from a leaf.
    leaf_fours: int = 12
    # The percentage of the nodes that may go on looking for a win by fours from the root.
    root_fours: int = 15
    # Whether a side under threat tries only the moves that could answer it.
    forced_defences: int = 1
    # In quarter turns, the depth that goes on blocking five, and on answering an open three.
    block_cost: int = 0
    defence_cost: int = 2
    # The root's first window, round the last depth's score.
    aspiration: int = 41

    # A node this far above the window is not searched; if under threat, it must be further above.
    futility_margin: int = 26
    futility_slope: int = 122
    threat_margin: int = 167
    # A node this far below the window tries only fours.
    razor_margin: int = 167
    razor_slope: int = 286

    # A node tries so many tenths of moves, and only those ranked within a gap of the best.
    width: int = 28
    width_slope: int = 15
    gap: int = 758
    gap_slope: int = 204
    # In quarter turns, how much deeper the root counts itself for these.
    root_width: int = 17

    # Hundredths of a turn that a later move loses: always; by the logarithms of its lateness and
    # the depth; for each 200 of gap; for each 200 below the window; and for a lone four.
    side_reduction: int = 61
    late_reduction: int = 41
    gap_reduction: int = 77
    deficit_reduction: int = 22
    four_reduction: int = 49
    # In quarter turns: how much less on the principal line, and what a node loses if the table has
    # no move for it.
    principal_relief: int = 3
    unknown_reduction: int = 2

    # A point's history rises with a cut-off, and falls by a percentage of that without one.
    history_bonus: int = 8
    history_slope: int = 23
    history_malus: int = 36
    history_limit: int = 572
    # Added to a rank: 128ths of the opponent's history; for the last cut-off at this ply; and for
    # the last cut-off in answer to the same move.
    shared_history: int = 43
    killer_bonus: int = 32
    counter_bonus: int = 163

    def as_struct(self) -> Array:
        """Kernels read its fields by the same names."""
        return np.array(dataclasses.astuple(self), SETTINGS_DTYPE)


SETTINGS_DTYPE = np.dtype([(field.name, np.int64) for field in dataclasses.fields(Settings)])
