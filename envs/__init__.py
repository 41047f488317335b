"""Gomoku and Jiu, as board objects and as environments. Importing this registers the ids."""

from importlib import metadata

from jiumoku.envs.adapters.registration import register, register_conversions, register_curriculum
from jiumoku.envs.core.game import Game
from jiumoku.envs.core.outcomes import IllegalActionError, Outcome
from jiumoku.envs.core.positions import Positions
from jiumoku.envs.core.sampling import sample_actions
from jiumoku.envs.core.symmetry import Symmetry, symmetries
from jiumoku.envs.gomoku.briefing import GomokuBriefing
from jiumoku.envs.gomoku.game import Gomoku
from jiumoku.envs.gomoku.notation import GomokuHand
from jiumoku.envs.jiu.briefing import JiuBriefing
from jiumoku.envs.jiu.game import Jiu
from jiumoku.envs.jiu.hand import JiuHand

__version__ = metadata.version("jiumoku")
__all__ = [
    "Game",
    "Gomoku",
    "IllegalActionError",
    "Jiu",
    "Outcome",
    "Positions",
    "Symmetry",
    "sample_actions",
    "symmetries",
]

register(Gomoku, GomokuHand, GomokuBriefing)
register(Jiu, JiuHand, JiuBriefing)
register_curriculum(Gomoku, size=9)
# Weak players seldom finish a game of Jiu, so a stalled one is soon decided by counting stones.
register_curriculum(Jiu, size=6, quiet_limit=20, quiet_result="count")
register_conversions()
