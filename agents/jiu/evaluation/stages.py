"""Which weights apply to a side, by the stage of the game and by who has the initiative.

A weight's name is a *situation* and a count, as in "mover.ready_gate". A side is usually in several
situations at once, and their weights add up.
"""

from typing import NamedTuple

import numpy as np

from jiumoku.envs.compiled.kernels import inline_kernel
from jiumoku.envs.compiled.structs import Array
from jiumoku.envs.jiu.movement import flying_count
from jiumoku.envs.jiu.position import BLACK, BY_DOUBLE_DALIAN, Position

STYLES = ("neutral", "attack", "defence")

# After the layout a side is judged partly by each of these. See `stage_shares`.
BATTLE, FLYING, HUNTING = range(3)
STAGES = 3
WHOLE = 256

# The facts about a side, as bits. CLOSING: the side to play can close a square or, in the layout,
# this side has a gate at the centre.
TO_PLAY, IS_BLACK, CLOSING, DALIAN_WIN = 1, 2, 4, 8
FACTS = 16


class Situation(NamedTuple):
    stages: tuple[int, ...] = ()
    needs: int = 0
    excludes: int = 0

    def holds(self, facts: Array) -> Array:
        return np.asarray(facts & (self.needs | self.excludes) == self.needs)


BATTLE_SITUATIONS = {
    "": Situation((BATTLE, FLYING)),
    "battle.": Situation((BATTLE,)),
    "mover.": Situation((BATTLE,), TO_PLAY),
    "closer.": Situation((BATTLE,), TO_PLAY | CLOSING),
    "exposed.": Situation((BATTLE,), CLOSING, excludes=TO_PLAY),
    "flying.": Situation((FLYING,)),
    "flying_mover.": Situation((FLYING,), TO_PLAY),
    "hunting.": Situation((HUNTING,)),
    "hunting_mover.": Situation((HUNTING,), TO_PLAY),
    "victory.": Situation((BATTLE, FLYING), DALIAN_WIN),
}


def layout_situations(style: str) -> dict[str, Situation]:
    return {
        "layout.": Situation(),
        "placer.": Situation(needs=TO_PLAY),
        "black.": Situation(needs=IS_BLACK),
        "gated.": Situation(needs=CLOSING),
        "black_gated.": Situation(needs=IS_BLACK | CLOSING),
        f"{style}.": Situation(),
    }


@inline_kernel
def facts_about(position: Position, seat: int, is_closing: bool) -> int:
    return int(
        TO_PLAY * (seat == position.to_play)
        + IS_BLACK * (seat == BLACK)
        + CLOSING * is_closing
        + DALIAN_WIN * (position.victory == BY_DOUBLE_DALIAN)
    )


@inline_kernel
def _flying_share(position: Position, seat: int) -> int:
    threshold, stones = flying_count(position), position.counts[seat]
    if stones >= 2 * threshold:
        return 0
    return min(WHOLE, WHOLE * (2 * threshold - stones) // threshold)


@inline_kernel
def stage_shares(position: Position, seat: int) -> tuple[int, int, int]:
    """How much of each stage's weights applies to a side, out of WHOLE.

    Flying comes in by degrees, from twice the flying count. Were it sudden, the leader would give
    up stone after stone to put off the one capture that lets its opponent fly.
    """
    flying = _flying_share(position, seat)
    return WHOLE - flying, flying, _flying_share(position, 1 - seat) * (WHOLE - flying) // WHOLE
