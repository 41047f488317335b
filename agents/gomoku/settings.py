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
    root_fours: int = 25
    # Whether a side under threat tries only the moves that could answer it.
    forced_defences: int = 1
    # In quarter turns, the depth that goes on blocking five, and on answering an open three.
    block_cost: int = 0
    defence_cost: int = 2
    # The root's first window, round the last depth's score.
    aspiration: int = 50

    # A node this far above the window is not searched; if under threat, it must be further above.
    futility_margin: int = 30
    futility_slope: int = 95
    threat_margin: int = 190
    # A node this far below the window tries only fours.
    razor_margin: int = 185
    razor_slope: int = 175

    # A node tries so many tenths of moves, and only those ranked within a gap of the best.
    width: int = 26
    width_slope: int = 14
    gap: int = 620
    gap_slope: int = 170
    # In quarter turns, how much deeper the root counts itself for these.
    root_width: int = 12

    # Hundredths of a turn that a later move loses: always; by the logarithms of its lateness and
    # the depth; for each 200 of gap; for each 200 below the window; and for a lone four.
    side_reduction: int = 75
    late_reduction: int = 42
    gap_reduction: int = 70
    deficit_reduction: int = 40
    four_reduction: int = 50
    # In quarter turns: how much less on the principal line, and what a node loses if the table has
    # no move for it.
    principal_relief: int = 3
    unknown_reduction: int = 2

    # A point's history rises with a cut-off, and falls by a percentage of that without one.
    history_bonus: int = 7
    history_slope: int = 22
    history_malus: int = 45
    history_limit: int = 620
    # Added to a rank: 128ths of the opponent's history; for the last cut-off at this ply; and for
    # the last cut-off in answer to the same move.
    shared_history: int = 43
    killer_bonus: int = 45
    counter_bonus: int = 160

    def as_struct(self) -> Array:
        """Kernels read its fields by the same names."""
        return np.array(dataclasses.astuple(self), SETTINGS_DTYPE)


SETTINGS_DTYPE = np.dtype([(field.name, np.int64) for field in dataclasses.fields(Settings)])
