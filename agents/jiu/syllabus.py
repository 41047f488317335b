"""Jiu's lessons, which begin late in the battle and move back to the empty board."""

import functools
from functools import partial

import numpy as np

from jiumoku.agents.evaluating import GreedyAgent
from jiumoku.agents.levels.agent import LevelAgent
from jiumoku.agents.puzzles import practice_puzzles
from jiumoku.agents.simple import TacticalAgent
from jiumoku.envs.compiled.streams import new_streams
from jiumoku.envs.compiled.structs import Array
from jiumoku.envs.core.game import Game
from jiumoku.envs.core.players import Lesson
from jiumoku.envs.core.positions import Positions
from jiumoku.envs.core.verbs import TurnLog
from jiumoku.envs.records.record import GameRecord

# For the first levels: the shares of the layout and of the battle that have been played.
_HEAD_STARTS = ((1, 0.75), (1, 0.5), (1, 0.25), (1, 0), (0.5, 0))
_GAMES = 1000
_MOST_TURNS = 2000  # whatever the quiet limit
_FLAWLESS_FROM = 20
_FIRST_LEVELS = {"capture": 8, "square": 10, "longest_chain": 12}  # of puzzles


def lessons_at(level: int) -> list[Lesson]:
    starts = partial(_head_starts, *_HEAD_STARTS[level]) if level < len(_HEAD_STARTS) else None
    skills = [skill for skill, first in _FIRST_LEVELS.items() if level >= first]
    epsilon = max(0, 1 - (level + 1) / (_FLAWLESS_FROM + 1)) ** 0.5
    return [
        Lesson(f"level-{level}", LevelAgent(level), starts),
        Lesson("attacker", GreedyAgent(epsilon=epsilon, style="attack"), starts),
        Lesson("defender", GreedyAgent(epsilon=epsilon, style="defence"), starts),
        *(Lesson(skill, TacticalAgent(), partial(practice_puzzles, skill)) for skill in skills),
    ]


def _head_starts(layout: float, battle: float, empty: Game) -> Positions:
    return _from_games(layout, battle, GameRecord.from_game(empty))


@functools.lru_cache(maxsize=32)
def _from_games(layout: float, battle: float, rules: GameRecord) -> Positions:
    """From games between `tactical` players, with the side that went on to win to play."""
    empty = rules.game()
    area = empty.size[0] * empty.size[1]
    ends = _played_until(empty, np.full(_GAMES, _MOST_TURNS), np.full(_GAMES, -1))
    marks = layout * area + battle * (ends._structs["turns"] - area)
    starts = _played_until(empty, marks, ends.winners)
    return starts[(starts.to_play == ends.winners) & ~starts.is_over]


def _played_until(empty: Game, turns: Array, seats: Array) -> Positions:
    """The same games every time. Each stops after its turns, once its seat, if any, is to play."""
    positions, streams = Positions([empty] * _GAMES), new_streams(0, _GAMES)
    player, logs = TacticalAgent(), TurnLog.zeros()
    while True:
        goes_on = (positions._structs["turns"] < turns) | (positions.to_play == 1 - seats)
        if not len(games := np.flatnonzero(goes_on & ~positions.is_over)):
            return positions
        player._play_turns(positions._structs, streams, games, logs)
