"""The built-in Gomoku players, and the kit that lists their parts."""

from jiumoku.agents.gomoku.engine import GENERATIONS, GomokuEngine
from jiumoku.agents.gomoku.hints import HINTS
from jiumoku.agents.gomoku.levels import RUNGS
from jiumoku.agents.gomoku.puzzles import SKILLS
from jiumoku.agents.gomoku.scripted import TRICKS
from jiumoku.agents.gomoku.search.reference import FOR_HEURISTICS
from jiumoku.agents.gomoku.simple import play_tactical
from jiumoku.agents.gomoku.solver.search import SOLVER
from jiumoku.agents.gomoku.syllabus import lessons_at
from jiumoku.agents.gomoku.weights import DESIGNED, TUNED_PATTERNS
from jiumoku.agents.kits import Kit

GOMOKU_KIT = Kit(
    play_tactical=play_tactical,
    engine=GomokuEngine,
    engine_options=("method", "candidates"),
    generations=GENERATIONS,
    designed_weights=DESIGNED,
    tuned_patterns=TUNED_PATTERNS,
    rungs=RUNGS,
    rated_boards={"9x9": {"size": 9}, "renju": {"rule": "renju"}},
    solver=SOLVER,
    candidates=FOR_HEURISTICS,
    hints=HINTS,
    smaller_sides=(9, 11),
    skills=SKILLS,
    tricks=TRICKS,
    syllabus=lessons_at,
    other_specs=["alphabeta:method=plain"],
    even_within={300: 250, 4000: 120},
)
