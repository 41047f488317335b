"""What a run keeps from its start to its end, and the defaults for each game and size."""

import math
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from importlib.metadata import version
from typing import Any

from jiumoku.agents.kits import KITS
from jiumoku.agents.learned.network import Network
from jiumoku.arena.report.figures import counted
from jiumoku.arena.support.games import game_spec, make_game
from jiumoku.envs import Game
from jiumoku.envs.core.kinds import name_of
from jiumoku.envs.support.checks import real_number, whole_number

MAX_CHANNELS, MAX_BLOCKS, MAX_SIMULATIONS = 256, 20, 10_000
_SMALL_BOARD = 100  # points
_PRICE_OF_A_FULL_BOARD = 7
_MUCH_SMALLER = 0.7  # in area
# The smaller boards share this much of the budget by their areas. A long run leaves them sooner.
_SHARE_OF_SMALLER_BOARDS, _MOST_POSITIONS_A_POINT = 0.65, 4000

Maker = Callable[[tuple[int, ...], int], Any]
"""From the shape of the planes and the number of actions to a user's PyTorch module."""


@dataclass(frozen=True)
class Plan:
    package_version: str
    game: str
    seed: int
    channels: int
    layers: int
    blocks: int
    simulations: int
    """Of a full search."""
    network: str | None
    """The file that it started from."""
    data: str | None
    data_share: float
    model: str | None = None
    """The layout of a user's model, which makes the channels, layers and blocks void."""
    smaller_sides: tuple[int, ...] = ()
    """Of the square boards that it plays on before its own."""
    # What the two are known by when they have moved. A folder of version 1 has none of these.
    folder: str | None = None
    """Where the run was when they had those paths."""
    network_checksum: str | None = None
    data_checksum: str | None = None
    data_positions: int = 0
    benchmark: str | None = None
    """The name of the benchmark's run that it is."""

    def __post_init__(self) -> None:
        for stage in range(len(self.smaller_sides) + 1):
            self.board(stage)
        whole_number("seed", self.seed, 0, 2**63 - 1)
        whole_number("channels", self.channels, 1, MAX_CHANNELS)
        whole_number("layers", self.layers, 1, MAX_BLOCKS)
        whole_number("blocks", self.blocks, 0, MAX_BLOCKS)
        whole_number("simulations", self.simulations, 2, MAX_SIMULATIONS)
        real_number("data_share", self.data_share, 0, 1)
        whole_number("data_positions", self.data_positions, 0)

    def board(self, stage: int) -> Game:
        """That of self-play, after it has grown so many times."""
        game, sides = make_game(self.game), self.smaller_sides[stage:]
        return _resized(game, sides[0]) if sides else game

    def is_outgrown(self, stage: int, spent: float, positions: int) -> bool:
        """Whether a stage is over, after so much of the budget and so many positions of its own."""
        areas = [side**2 for side in self.smaller_sides]
        if stage >= len(areas):
            return False
        share = _SHARE_OF_SMALLER_BOARDS * sum(areas[: stage + 1]) / sum(areas)
        return spent >= share or positions >= _MOST_POSITIONS_A_POINT * areas[stage]


def _resized(game: Game, side: int) -> Game:
    return type(game)(**game.options | {"size": side})


def smaller_sides(game: Game) -> tuple[int, ...]:
    """Their positions cost less and their games are shorter, and what they teach carries over."""
    kit, sides = KITS.get(name_of(type(game))), []
    for side in kit.smaller_sides if kit else ():
        if side <= min(game.size) and side**2 <= _MUCH_SMALLER * math.prod(game.size):
            with suppress(ValueError):  # a formation that does not fit
                _resized(game, side)
                sides.append(side)
    return tuple(sides)


def new_plan(game: Game, earlier: Network | None, given: dict[str, Any]) -> Plan:
    """An earlier network sets the width. It can gain blocks, as a new one changes little."""
    channels, layers, blocks = 32, 1, 3 if math.prod(game.size) <= _SMALL_BOARD else 4
    fewest_blocks = 0
    if earlier:
        check_same_kind("the network", earlier.game, game)
        channels, (layers, fewest_blocks) = earlier.channels, earlier.depth
    defaults: dict[str, Any] = {
        "seed": 0,
        "channels": channels,
        "layers": layers,
        "blocks": max(blocks, fewest_blocks),
        "simulations": 48,
        "network": None,
        "data": None,
        "data_share": 0.5,
    }
    plan = Plan(version("jiumoku"), game_spec(game), **defaults | given)
    if earlier and (plan.channels != channels or plan.blocks < fewest_blocks):
        raise ValueError(
            f"the network has {counted(channels, 'channel')} and "
            f"{counted(fewest_blocks, 'block')}: a run from it needs as many channels, and at "
            "least as many blocks"
        )
    if "data_share" in given and plan.data is None:
        raise ValueError("data_share needs a data set")
    return plan


def check_same_kind(source: str, theirs: Game, ours: Game) -> None:
    """Any size or rule will do, since the network is fully convolutional."""
    if not isinstance(ours, type(theirs)):
        raise ValueError(f"{source} is for {type(theirs).__name__}, not {type(ours).__name__}")


def stone_value(game: Game) -> float:
    """Added to the value head for each stone of a lead, so that a new network already captures.

    Random games are nearly all drawn, and would teach nothing.
    """
    return _PRICE_OF_A_FULL_BOARD / math.prod(game.size) if game.traits.has_captures else 0.0
