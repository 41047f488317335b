"""The built-in Jiu players, and the kit that lists their parts."""

from jiumoku.agents.jiu.engine import GENERATIONS, JiuEngine
from jiumoku.agents.jiu.evaluation.nnue import STONE
from jiumoku.agents.jiu.hints import HINTS
from jiumoku.agents.jiu.levels import RUNGS
from jiumoku.agents.jiu.puzzles import SKILLS, ending
from jiumoku.agents.jiu.remarks import remarked_boards
from jiumoku.agents.jiu.scripted import TRICKS
from jiumoku.agents.jiu.search.root import LEARNED_SCORE_SCALE
from jiumoku.agents.jiu.simple import play_tactical
from jiumoku.agents.jiu.solver import SOLVER
from jiumoku.agents.jiu.syllabus import lessons_at
from jiumoku.agents.jiu.weights import DESIGNED, TUNED_PATTERNS
from jiumoku.agents.kits import Kit

JIU_KIT = Kit(
    play_tactical=play_tactical,
    engine=JiuEngine,
    engine_options=("style",),
    generations=GENERATIONS,
    designed_weights=DESIGNED,
    tuned_patterns=TUNED_PATTERNS,
    rungs=RUNGS,
    rated_boards={"8x8": {"size": 8}, "6x6": {"size": 6}},
    solver=SOLVER,
    hints=HINTS,
    smaller_sides=(6, 8, 10),
    ending=ending,
    stones_to_half_a_win=LEARNED_SCORE_SCALE / STONE,
    skills=SKILLS,
    tricks=TRICKS,
    syllabus=lessons_at,
    other_boards=remarked_boards,
)
