"""The built-in Jiu players.

**The learned patterns** give each side 16 numbers for each 3 x 3 window. Two layers of 32 units
turn their sums and the classical counts into the lead expected over some 70 turns, with 25 more
stones for a win, so the engine may put off a capture. The paper's opening, sequence and endgame
libraries are here a table for the layout, a table that ranks moves, and networks for flying. There
is no book of whole positions.

**The search** counts one placement, step, flight, jump or removal as a node. For a side that flies,
it tries about three stones for each of the 12 best landing points, or every flight once four stones
are left. After 200 forks in this turn, or 20 in a later one, it follows each chain one way only. At
its full depth it follows the best capture for two more turns. For variety, it adds up to 0.07 of a
stone at random. Generation 2 has refitted patterns and a narrower search, above all in the layout.
`greedy` scores the same moves and 12 removals, up to 200,000 nodes.

**The solver** is a full-width search. `alphabeta` spends part of a turn on it only once the
opponent has eight stones or fewer, and counts each of its nodes as three. `alphabeta`,
`score_actions` and tree search also ask it for a win in the present turn, within 200,000 positions.
`analyse` gives it half of the search's nodes, or half of the time.
"""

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
    share_of_precision=1 / 16,  # its tricks show only in games that precision would crowd out
)
