"""The weights and the learned patterns, arranged by situation as the kernels read them.

A weight's name is a *situation* and a count, as in "mover.ready_gate". A side is usually in several
situations at once, by the stage of the game and by who has the initiative, and the weights add up.
"""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from jiumoku.agents.jiu.evaluation.counts import BattleShapes, LayoutShapes, Progress
from jiumoku.agents.jiu.evaluation.motifs import Landing, Leaving, Placing, Removing, Stepping
from jiumoku.agents.jiu.evaluation.nnue import Layers, Nnue
from jiumoku.agents.jiu.evaluation.patterns import BATTLE_CLASSES, classes, opposite_classes
from jiumoku.agents.jiu.search.pruning import FIRST_PRUNING, PRUNINGS, Pruning
from jiumoku.agents.jiu.search.sequences import ENTRIES, entry_classes
from jiumoku.envs.compiled.kernels import inline_kernel
from jiumoku.envs.compiled.structs import Array, Struct, field
from jiumoku.envs.jiu.movement import flying_count
from jiumoku.envs.jiu.position import BLACK, BY_DOUBLE_DALIAN, Position
from jiumoku.envs.support.archives import pack_archive, read_archive
from jiumoku.envs.support.files import FilePath, write_atomically

STYLES = ("neutral", "attack", "defence")

# After the layout a side is judged partly by each of these. See `stage_shares`.
BATTLE, FLYING, HUNTING = range(3)
STAGES = 3
WHOLE = 256

# The facts about a side, as bits. CLOSING: the side to play can close a square or, in the layout,
# this side has a gate at the centre.
TO_PLAY, IS_BLACK, CLOSING, DALIAN_WIN = 1, 2, 4, 8
FACTS = 16

MOTIFS = {
    "place": Placing._fields,
    "step": Stepping._fields,
    "remove": Removing._fields,
    "leave": Leaving._fields,
    "land": Landing._fields,
}
# Ranks are summed in 16 bits, which this keeps from overflowing.
MAX_HINT = 1000
# The bits of `Knowledge.learned`.
LAYOUT_VALUES, BATTLE_VALUES, LAYOUT_ORDER, BATTLE_ORDER = 1, 2, 4, 8
ALL_LEARNED = 15
TRADITION = 16  # under that victory it uses the parts, and plays for the ending

FORMAT, VERSION = "jiumoku-jiu-patterns", 1
# Levels play by these files, so they never change. A better fit gets the next number.
FIRST_PATTERNS, SECOND_PATTERNS = "jiu-patterns-1.npz", "jiu-patterns-2.npz"
TRADITIONAL_PATTERNS = "jiu-traditional-patterns.npz"
RANK_STEP = 4  # the sequence library's values are stored in this unit

Patterns = dict[str, Array]
"""`traits` (the features' weights) and `sequences` by class, and the `Layers` by stage."""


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


class Knowledge(Struct):
    # By stage and by a side's facts, then in the order of the counts.
    layout: Array = field(np.int64, FACTS, len(LayoutShapes._fields))
    battle: Array = field(np.int64, STAGES, FACTS, len(BattleShapes._fields))
    formation: Array = field(np.int64, len(Progress._fields))
    opening: int = field(np.int64)
    style: int = field(np.int64)
    # The hints that order moves.
    place: Array = field(np.int16, len(Placing._fields))
    step: Array = field(np.int16, len(Stepping._fields))
    remove: Array = field(np.int16, len(Removing._fields))
    leave: Array = field(np.int16, len(Leaving._fields))
    land: Array = field(np.int16, len(Landing._fields))
    capture: int = field(np.int64)
    # What was learned from patterns, and where it is used. The classical engine has none of it.
    learned: int = field(np.int64)
    pruning: Array = field(Pruning.dtype, 2, len(FIRST_PRUNING))  # without the network, and with
    network: Nnue = field(Nnue.dtype)
    sequences: Array = field(np.int16, ENTRIES)


def _by_facts(
    weights: Mapping[str, int], situations: Mapping[str, Situation], counts: Sequence[str]
) -> Array:
    applies = [situation.holds(np.arange(FACTS)) for situation in situations.values()]
    values = [[weights.get(prefix + name, 0) for name in counts] for prefix in situations]
    table: Array = np.array(applies, np.int64).T @ np.array(values)
    return table


def arrange(weights: Mapping[str, int], style: str) -> Array:
    """One `Knowledge`. A situation and a count with no weight between them add nothing."""
    knowledge = Knowledge.zeros()
    knowledge["layout"] = _by_facts(weights, layout_situations(style), LayoutShapes._fields)
    for stage in range(STAGES):
        situations = {key: case for key, case in BATTLE_SITUATIONS.items() if stage in case.stages}
        knowledge["battle"][0, stage] = _by_facts(weights, situations, BattleShapes._fields)
    knowledge["formation"] = [weights[f"formation.{name}"] for name in Progress._fields]
    knowledge["opening"], knowledge["style"] = weights["opening_line"], STYLES.index(style)
    for kind, motifs in MOTIFS.items():
        hints = [weights[f"order_{kind}.{motif}"] for motif in motifs]
        knowledge[kind] = np.clip(hints, -MAX_HINT, MAX_HINT)
    knowledge["capture"] = weights["order.capture"]
    knowledge["pruning"] = FIRST_PRUNING
    return knowledge


def save_patterns(path: FilePath, patterns: Patterns) -> None:
    header = {"format": FORMAT, "version": VERSION}
    write_atomically(path, pack_archive(header, patterns, compressed=True))


def load_patterns(name: str) -> Patterns:
    """A shipped file by its name, or another by its absolute path."""
    path = Path(__file__).parents[2] / "data" / name
    with read_archive(path, "file of patterns", FORMAT, VERSION) as (_, patterns):
        return patterns


def teach(knowledge: Array, patterns: Patterns, parts: int, pruning: int = 1) -> Array:
    """Add the patterns to a `Knowledge`: the parts with these bits, and one of the `PRUNINGS`."""
    network, weights, opposite = knowledge["network"], patterns["traits"], opposite_classes()
    opposite = np.concatenate([opposite[:BATTLE_CLASSES], BATTLE_CLASSES + opposite])
    network["classes"] = classes()
    network["feature_weights"] = np.hstack([weights, weights[opposite]])
    for name in Layers.dtype.names or ():
        network["stages"][name] = patterns[name]
    knowledge["sequences"] = RANK_STEP * patterns["sequences"].astype(np.int16)[entry_classes()]
    knowledge["learned"], knowledge["pruning"][0, 1] = parts, PRUNINGS[pruning]
    if parts & LAYOUT_VALUES:
        knowledge["opening"] = 0  # the designed lines give way to what was learned of the centre
    return knowledge
