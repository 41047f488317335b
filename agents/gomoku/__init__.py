"""The built-in Gomoku players.

**The learned patterns** are a small NNUE. A table gives each side 16 features for each of the 7,381
arrangements along a line, four points each way from an empty point, and a layer of 32 units reads
their totals. The tables were fitted on 15 x 15, and renju has its own.

**The search** first spends up to 15% of its nodes, and at most 30,000, on a win by fours.
Principal-variation search follows, which tries only defences against a threat, and up to 12 fours
in a row at each leaf. Generation 2 follows threes and fours far deeper than quiet moves, plays out
an open three at a leaf, remembers wins, and has correction history. In renju, White plays to force
Black onto a foul.

**The solver** is a depth-first proof-number search over threats. The defender first passes, and
then tries every move that could upset the resulting proof. After about 1,500 nodes, this alternates
with a search of fours alone. In a turn of `alphabeta`, each of the solver's nodes counts as three.
`analyse` gives it ten times the search's nodes, or half of the time.
"""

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
