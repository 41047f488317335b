"""Gomoku's lessons. No opponent is one of the tricks, as those judge the result."""

from functools import partial

from jiumoku.agents.evaluating import GreedyAgent
from jiumoku.agents.gomoku.weights import DESIGNED
from jiumoku.agents.levels.agent import LevelAgent
from jiumoku.agents.puzzles import practice_puzzles
from jiumoku.agents.simple import TacticalAgent
from jiumoku.agents.weights import Weights
from jiumoku.envs.core.players import Agent, Lesson

_FLAWLESS_FROM = 12
_WINS_FROM, _THREES_FROM, _FORCED_WINS_FROM = 1, 3, 6


def _one_sided(ignored: str, level: int) -> Agent:
    """`greedy` without one group of weights. It still makes and blocks fives, unless it slips."""
    weights = Weights("gomoku", {name: 0 for name in DESIGNED if name.startswith(ignored)})
    return GreedyAgent(epsilon=max(0, 1 - (level + 1) / (_FLAWLESS_FROM + 1)), weights=weights)


def _puzzles(skill: str, opponent: Agent) -> Lesson:
    return Lesson(skill, opponent, partial(practice_puzzles, skill))


def lessons_at(level: int) -> list[Lesson]:
    """A puzzle's opponent punishes the wrong move, and can be beaten after the right one."""
    lessons = [
        Lesson(f"level-{level}", LevelAgent(level)),
        Lesson("attacker", _one_sided("defence.", level)),
        Lesson("defender", _one_sided("attack.", level)),
        _puzzles("block", TacticalAgent()),
    ]
    if level >= _WINS_FROM:
        lessons.append(_puzzles("win", TacticalAgent()))
    if level >= _THREES_FROM:
        lessons.append(_puzzles("open_three", _one_sided("defence.", level)))
    if level >= _FORCED_WINS_FROM:
        lessons.append(_puzzles("forced_win", _one_sided("attack.", level)))
    return lessons
