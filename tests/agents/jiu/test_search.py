"""The search is alpha-beta over the rules' own moves, and does not change unnoticed."""

from itertools import pairwise

import numpy as np
import pytest

from jiumoku import agents
from jiumoku.agents.evaluating import AlphaBetaAgent
from jiumoku.agents.jiu.evaluation.evaluator import evaluate, make_plans
from jiumoku.agents.jiu.evaluation.knowledge import arrange
from jiumoku.agents.jiu.search.moves import list_moves
from jiumoku.agents.jiu.search.negamax import position_key
from jiumoku.agents.jiu.search.ordering import ALL, CAPTURES, list_ranked_moves
from jiumoku.agents.jiu.search.root import play_turns
from jiumoku.agents.jiu.search.state import UNPRUNED, JiuSearch
from jiumoku.agents.search.limits import Limits, report
from jiumoku.agents.search.scores import MOVE_MASK, WIN
from jiumoku.agents.search.state import workspace
from jiumoku.agents.weights import Weights
from jiumoku.envs import Jiu
from jiumoku.envs.compiled.streams import new_streams
from jiumoku.envs.compiled.structs import copy_structs
from jiumoku.envs.core.verbs import plan_turn
from tests.support import play_out, random_play

KNOWLEDGE = arrange(Weights.shipped("jiu", "fitted"), "neutral")
RULES = [
    {},
    {"single_jump_ban": "both", "quiet_limit": 6, "quiet_result": "count"},
    {"single_jump_ban": "none", "line_captures": True, "victory": "double_dalian"},
    {"victory": "formation", "formations": ["lhasa"]},
]
every_rule = pytest.mark.parametrize("options", RULES, ids=str)


def minimax(game, depth, plans, turn=0):
    """Through the board object's own actions."""
    mover, turns = game.to_play, game.turn_count
    if outcome := game.outcome():
        return (
            0 if outcome.winner is None else (WIN - turn) * (1 if outcome.winner == mover else -1)
        )
    if depth == 0:
        return evaluate(game._structs[0], KNOWLEDGE[0], plans)
    scores = []
    for action in game.legal_actions():
        game.push(action)
        ended = game.turn_count - turns
        score = minimax(game, depth - ended, plans, turn + ended)
        scores.append(score if game.to_play == mover else -score)
        game.pop()
    return max(scores)


@pytest.mark.sweep("both", "formation")
@every_rule
def test_unpruned_it_finds_minimaxs_value(options):
    searches, phases = workspace(JiuSearch), set()
    for step, game in enumerate(random_play(Jiu(6, **options), seed=1)):
        if step < 33 or (step > 42 and step % 7) or step > 150:
            continue
        depth = 3 if step < 42 else 1 if min(game.stone_counts()) <= 7 else 2
        settings = searches, KNOWLEDGE, Limits(10**9, depth, np.inf), UNPRUNED, 0.0, False
        plan_turn(lambda *turn, s=settings: play_turns(*turn, *s), game._structs, new_streams(0))
        assert report(searches).score == minimax(game, depth, searches[0]["plans"]), game
        phases.add(game.phase)
    assert phases >= {"place", "select", "move"}


@every_rule
def test_the_ranked_moves_are_the_legal_ones_and_leave_the_position_alone(options):
    search, moves = workspace(JiuSearch)[0], np.zeros(10_000, np.int64)

    def listed(position, which):
        scratch = search["ordering"], position, KNOWLEDGE[0], search["plans"]
        return sorted(moves[: list_ranked_moves(*scratch, which, moves)] & MOVE_MASK)

    for size in (6, (6, 10), (18, 6)):
        for game in random_play(Jiu(size, **{"quiet_limit": 10, **options}), seed=2):
            positions = copy_structs(game._structs)
            make_plans(search["plans"], positions[0], KNOWLEDGE[0])
            every, captures = listed(positions[0], ALL), listed(positions[0], CAPTURES)
            assert positions.tobytes() == game._structs.tobytes()
            legal = moves[: list_moves(positions[0], moves)]
            assert every == sorted(legal)
            assert set(captures) <= set(every)


def test_keys_tell_positions_apart_and_survive_undo():
    game, keys, states = Jiu(8, quiet_limit=20), [], {}
    for _ in random_play(game, seed=3):
        keys.append(position_key(game._structs[0]))
        state = game.diagram(), game.to_play, game.phase, *map(game._field, ("selected", "quiet"))
        assert states.setdefault(keys[-1], state) == state
        if game.phase == "select" and game._field("quiet") == 0:
            afresh = Jiu.from_diagram(game.diagram(), game.to_play)
            assert position_key(afresh._structs[0]) == keys[-1]
    for key in reversed(keys):
        game.pop()
        assert position_key(game._structs[0]) == key


def test_the_node_count_signature():
    """It changes with any change to the search, the evaluator or the designed weights."""
    game, nodes = Jiu(10), []
    agent = agents.make("alphabeta:depth=4,weights=designed,keep_table=true", seed=0)
    while not game.outcome():
        starts_a_turn = game.phase in ("place", "select")
        game.push(agent.act(game))
        nodes += [agent.last_search.nodes] * starts_a_turn
    assert (len(nodes), sum(nodes)) == (165, 119626)


def test_a_limit_in_a_widened_window_leaves_the_line_expected():
    game = Jiu(8)
    while game.phase == "place":
        game.push(agents.make("greedy", seed=0).act(game))
    specs = (f"alphabeta:nodes={nodes},solver=false" for nodes in range(300, 3000, 50))
    lines = [agents.make(spec, seed=0).analyse(game).line for spec in specs]
    assert all(len(line) > 1 for last, line in pairwise(lines) if last[1:] and line[0] == last[0])


def test_the_table_lasts_until_reset():
    game = Jiu(8)
    while game.phase == "place":
        game.push(agents.make("greedy", seed=0).act(game))
    agent, nodes = agents.make("alphabeta:depth=7,keep_table=true", seed=0), []
    for forgets in (False, False, True):
        if forgets:
            agent.reset(seed=0)
        agent.act(game)
        nodes.append(agent.last_search.nodes)
    assert nodes[1] < nodes[0] == nodes[2]


def test_countless_chains_do_not_carry_it_past_its_nodes():
    rows = [".O" * 9 if row % 2 == 0 else "O." * 9 for row in range(17)] + ["X" * 18]
    rows[8] = rows[8][:8] + "X" + rows[8][9:]
    agent = agents.make("alphabeta:nodes=5000")
    agent.act(Jiu.from_diagram("/".join(rows), to_play=1))
    assert agent.last_search.nodes <= 5000


def test_the_staged_evaluator_beats_counting_stones():
    fitted = Weights.shipped("jiu", "fitted")
    kept = {name: w * (name == "stones" or name.startswith("order_")) for name, w in fitted.items()}
    wins = 0
    for seed in range(10):
        players = [
            AlphaBetaAgent(nodes=200),
            AlphaBetaAgent(nodes=200, weights=Weights("jiu", kept)),
        ]
        for player in players:
            player.reset(seed)
        seat = seed % 2
        wins += play_out(Jiu(10), players[:: -1 if seat else 1]).outcome().winner == seat
    assert wins >= 8
