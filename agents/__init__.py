"""Players for both games: `make` builds one from a spec, `from_policy` from your own function."""

from jiumoku.agents.coaching.league import League
from jiumoku.agents.coaching.mixed import MixedCurriculum
from jiumoku.agents.coaching.teacher import score_actions
from jiumoku.agents.external.bots import from_openspiel
from jiumoku.agents.external.chat import from_chat
from jiumoku.agents.external.heuristic import from_heuristic
from jiumoku.agents.gomoku import GOMOKU_KIT
from jiumoku.agents.jiu import JIU_KIT
from jiumoku.agents.kits import KITS
from jiumoku.agents.learned.conversions import export_onnx, load_module, save_network
from jiumoku.agents.learned.evaluator import load_network
from jiumoku.agents.learned.network import with_hints
from jiumoku.agents.levels.curriculum import Curriculum
from jiumoku.agents.levels.ratings import Level, ladder
from jiumoku.agents.policies import from_policy
from jiumoku.agents.search.proofs import Proof
from jiumoku.agents.solving import solve
from jiumoku.agents.specs import make
from jiumoku.agents.tree.agent import from_network
from jiumoku.agents.tree.forest import tree_search
from jiumoku.agents.tree.results import SearchResult
from jiumoku.agents.weights import Weights
from jiumoku.envs import __version__ as __version__
from jiumoku.envs.core.players import Agent
from jiumoku.envs.text.dialogue import Exchange

__all__ = [
    "Agent",
    "Curriculum",
    "Exchange",
    "League",
    "Level",
    "MixedCurriculum",
    "Proof",
    "SearchResult",
    "Weights",
    "export_onnx",
    "from_chat",
    "from_heuristic",
    "from_network",
    "from_openspiel",
    "from_policy",
    "ladder",
    "load_module",
    "load_network",
    "make",
    "save_network",
    "score_actions",
    "solve",
    "tree_search",
    "with_hints",
]

KITS.update(gomoku=GOMOKU_KIT, jiu=JIU_KIT)
