"""Which weights apply to a side, by the phase of the game and who has the initiative.

A weight's name is a situation and a count, as in "mover_ready_gate". A side is usually in several
situations at once, and their weights add up.
"""

from collections.abc import Callable

from jiumoku.envs.compiled.kernels import inline_kernel
from jiumoku.envs.jiu.movement import flying_count
from jiumoku.envs.jiu.position import BLACK, BY_DOUBLE_DALIAN, Position

STYLES = ("neutral", "attack", "defence")

# The facts about a side, as bits. CLOSING: the side to play can close a square.
TO_PLAY, CLOSING, FLIES, ENEMY_FLIES, SOON_FLIES, DALIAN_WIN, CROWDED = (1 << n for n in range(7))
BATTLE_FACTS = 1 << 7
IS_BLACK = 2
LAYOUT_FACTS = 4

# The stones above the flying count from which a side's shapes are judged as a flier's will be.
_FLYING_MARGIN = 6


def _when(holding: int = 0, lacking: int = 0) -> Callable[[int], bool]:
    return lambda facts: facts & (holding | lacking) == holding


_FLIGHT = FLIES | ENEMY_FLIES
BATTLE_SITUATIONS = {
    "": _when(),
    "battle_": _when(lacking=_FLIGHT),
    "crowded_": _when(CROWDED, lacking=_FLIGHT),
    "mover_": _when(TO_PLAY, lacking=_FLIGHT),
    "closer_": _when(TO_PLAY | CLOSING, lacking=_FLIGHT),
    "exposed_": _when(CLOSING, lacking=_FLIGHT | TO_PLAY),
    "cornered_": _when(SOON_FLIES, lacking=FLIES),
    "flying_": _when(FLIES),
    "flying_mover_": _when(FLIES | TO_PLAY),
    "hunting_": _when(ENEMY_FLIES, lacking=FLIES),
    "hunting_mover_": _when(ENEMY_FLIES | TO_PLAY, lacking=FLIES),
    "victory_": _when(DALIAN_WIN),
}


def layout_situations(style: str) -> dict[str, Callable[[int], bool]]:
    return {
        "layout_": _when(),
        "placer_": _when(TO_PLAY),
        "black_": _when(IS_BLACK),
        f"{style}_": _when(),
    }


@inline_kernel
def layout_facts(position: Position, seat: int) -> int:
    return TO_PLAY * (seat == position.to_play) + IS_BLACK * (seat == BLACK)


@inline_kernel
def battle_facts(position: Position, seat: int, is_closing: bool) -> int:
    stones = position.counts[0] + position.counts[1]
    return int(
        TO_PLAY * (seat == position.to_play)
        + CLOSING * is_closing
        + FLIES * position.flies[seat]
        + ENEMY_FLIES * position.flies[1 - seat]
        + SOON_FLIES * (position.counts[seat] <= flying_count(position) + _FLYING_MARGIN)
        + DALIAN_WIN * (position.victory == BY_DOUBLE_DALIAN)
        + CROWDED * (8 * stones > 7 * position.rows * position.columns)
    )
