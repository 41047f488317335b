import numpy as np
import pytest

from jiumoku import agents
from jiumoku.agents.gomoku.evaluation import evaluator
from jiumoku.agents.gomoku.evaluation.frames import Evaluator
from jiumoku.agents.gomoku.evaluation.knowledge import knowledge_for
from jiumoku.agents.gomoku.explanation import Explanation
from jiumoku.agents.gomoku.search.moves import CANDIDATES, list_candidates
from jiumoku.agents.gomoku.search.ordering import CELL_MASK, list_moves
from jiumoku.agents.gomoku.search.pruning import Settings
from jiumoku.agents.gomoku.search.root import prepare
from jiumoku.agents.gomoku.search.state import GomokuSearch
from jiumoku.agents.search.scores import DECIDED, WIN, turns_to_end
from jiumoku.envs import Gomoku
from jiumoku.envs.compiled.streams import new_streams
from jiumoku.envs.core.board import ROW_STEP
from tests.agents.gomoku.helpers import RULES, five_points, lively_positions
from tests.support import outside_cases, padded, play_out

FITTED = agents.Weights.shipped("gomoku", "fitted")


def search(spec, game):
    agent = agents.make(f"alphabeta:{spec}", seed=0)
    return agent.act(game), agent.last_search


def opening():
    game = Gomoku()
    for turn in ("h8", "i9", "k6", "i7"):
        game.push_turn(turn)
    return game


def minimax_by_the_rules(game, depth, ply=0):
    if outcome := game.outcome():
        return 0 if outcome.winner is None else ply - WIN
    if depth == 0:
        return Explanation(game._structs, FITTED).score
    values = []
    for action in game.legal_actions():
        game.push(action)
        values.append(-minimax_by_the_rules(game, depth - 1, ply + 1))
        game.pop()
    return max(values)


def unforced(size, rule, seeds):
    games = lively_positions(size, rule, seeds)
    return [
        game for game in games if game.history and not five_points(game, 0) | five_points(game, 1)
    ]


@pytest.mark.sweep("renju")
@pytest.mark.parametrize("rule", RULES)
def test_minimax_is_that_of_the_rules(rule):
    for game in unforced((6, 7), rule, [0])[3::5]:
        _, report = search("method=minimax,candidates=all,depth=2", game)
        assert report.score == minimax_by_the_rules(game, 2)


@pytest.mark.slow
@pytest.mark.parametrize("rule", RULES)
@pytest.mark.parametrize("method", CANDIDATES)
def test_alpha_beta_returns_minimaxs_value_with_and_without_the_table(rule, method):
    nodes = np.zeros(3)
    for game in unforced(7, rule, [1])[1::6]:
        specs = (
            f"method={name},candidates={method},depth=4" for name in ("minimax", "plain", "table")
        )
        reports = [search(spec, game)[1] for spec in specs]
        assert len({(report.depth, report.score) for report in reports}) == 1, game
        nodes += [report.nodes for report in reports]
    assert nodes[0] > 2 * nodes[1] > 2 * nodes[2] > 0


@pytest.mark.parametrize(
    ("method", "picture"),
    [
        ("rectangle", "*X****/******/******/****X*/****O*/******"),
        ("neighbours", "*X*/***/...***/...*X*/...*O*/...***"),
        ("spiral", ".X//...***/...*X*/...*O*/...***"),
    ],
)
def test_the_papers_candidates(method, picture):
    expected = padded(picture, 9)
    game, evaluators = Gomoku.from_diagram(expected.replace("*", ".")), Evaluator.zeros()
    evaluators["position"], cells = game._structs, np.zeros(512, np.int32)
    evaluator.start_evaluation(evaluators[0], knowledge_for(FITTED, 0)[0])
    code = CANDIDATES.index(method)
    count = list_candidates(evaluators[0], evaluators["frames"][0, 0], code, cells)
    points = [divmod(cell, ROW_STEP) for cell in cells[:count].tolist()]
    assert sorted(points) == [divmod(i, 10) for i, mark in enumerate(expected) if mark == "*"]
    if method == "spiral":
        rings = [max(abs(row - 4), abs(column - 4)) for row, column in points]
        assert rings == sorted(rings)


def test_the_node_count_signature():
    """Any change to the search, its settings or the fitted weights moves these."""
    games = [opening(), Gomoku.from_diagram(opening().diagram(), rule="renju")]
    reports = [search("depth=12,weights=fitted", game)[1] for game in games]
    assert reports == [(19066, 12, 295), (17368, 12, 237)]
    assert search("method=table,depth=4", opening())[1].nodes == 413305


@pytest.mark.sweep("renju")
@pytest.mark.parametrize("rule", RULES)
def test_a_forced_win_is_real(rule):
    """Whatever a stronger defender, which tries every point, can do about it."""
    lengths = []
    for game in lively_positions(12, rule, range(20)):
        turns = turns_to_end(search("nodes=1500", game)[1].score) or 0
        if turns > 3:
            lengths.append(turns)
            winner = game.to_play
            specs = ["alphabeta:nodes=50000", "alphabeta:nodes=20000,candidates=all"]
            players = [agents.make(spec, seed=0) for spec in specs][:: -1 if winner else 1]
            start = str(game)
            assert play_out(game, players).outcome().winner == winner, start
    assert len(lengths) > 15
    assert max(lengths) > 9


@pytest.mark.slow
@pytest.mark.parametrize("rule", RULES)
def test_no_defence_is_left_out(rule):
    """Any move that the search does not list against a threat allows a plain win."""
    searches, knowledge = GomokuSearch.zeros(), knowledge_for(FITTED, RULES.index(rule))[0]
    searches["settings"], cases = Settings().as_struct(), 0
    for game in unforced(10, rule, range(20)):
        prepare(searches[0], knowledge, game._structs[0], new_streams(0)[0])
        count, defends = list_moves(searches[0], knowledge, 0, game.to_play)
        cells = (searches["moves"][0, 0, :count] & CELL_MASK).tolist()
        listed = {10 * row + column for row, column in (divmod(cell, ROW_STEP) for cell in cells)}
        cases += defends
        for action in set(game.legal_actions()) - listed if defends else ():
            game.push(action)
            assert turns_to_end(search("nodes=1", game)[1].score) in (3, 5), game
            game.pop()
    assert cases > 30


@pytest.mark.slow
def test_it_converts_every_real_win_by_fours():
    cases = outside_cases("gomoku/wins-by-fours.jsonl")
    for case in cases:
        game = Gomoku.from_diagram(case["diagram"], case["to_play"])
        players = [agents.make("alphabeta:nodes=200000", seed=seat) for seat in (0, 1)]
        assert play_out(game, players).outcome().winner == case["to_play"], case
    assert len(cases) == 100


def test_no_four_answers_two_points_for_five():
    # Black's block of White's open four would itself make two fours.
    picture = "/....O/....O/....O/....O/OXXX/.....X/......X/.......X/........O"
    game = Gomoku.from_diagram(padded(picture, 11))
    assert agents.make("alphabeta").analyse(game).ends_in == -2


@pytest.mark.parametrize(
    ("diagram", "to_play", "rule"),
    [
        ("OOOXXXOO/OOOOXXXX/XOX.XXXX/XXXO.XOO/XXXXOOXO/XOXXOXOO", 1, "renju"),  # Black runs out
        ("XOXOX/XO.OX/OXOXO/O.OXO/XOXOX", 0, "freestyle"),
    ],
)
def test_a_certain_draw_scores_nothing(diagram, to_play, rule):
    game = Gomoku.from_diagram(diagram, to_play, rule=rule)
    assert agents.make("alphabeta").analyse(game).score == minimax_by_the_rules(game, 3) == 0


def test_with_no_time_to_search_an_analysis_gives_the_evaluation():
    analysis = agents.make("alphabeta:nodes=1").analyse(opening())
    assert analysis.score == sum(term.score for term in analysis.terms) != 0


def test_the_table_lasts_until_reset():
    agent, nodes = agents.make("alphabeta:depth=10,keep_table=true,weights=fitted", seed=0), []
    for forgets in (False, True, False):
        agent.act(opening())
        nodes.append(agent.last_search.nodes)
        if forgets:
            agent.reset(seed=0)
    assert nodes[0] == nodes[2] > nodes[1]


def test_a_search_owes_nothing_to_one_on_another_board():
    agent = agents.make("alphabeta:nodes=3000", seed=0)
    expected = agent.analyse(opening())
    for size, rule in [(22, "renju"), ((20, 6), "standard"), ((6, 22), "freestyle")]:
        game = Gomoku(size, rule)
        for action in game.legal_actions()[-3:] + game.legal_actions()[-50::17]:
            game.push(action)
        agent.analyse(game)
        assert agent.analyse(opening()) == expected


@pytest.mark.parametrize("method", ["full", "table"])
def test_an_analysis_follows_a_win_to_the_five_and_scores_a_forced_block(method):
    agent = agents.make(f"alphabeta:depth=4,method={method}", seed=0)
    game = Gomoku.from_diagram(padded("//..XXX//O.O", 9))
    analysis = agent.analyse(game)
    assert (analysis.ends_in, len(analysis.line)) == (3, 3)
    assert max(analysis.heat, key=analysis.heat.get) in (19, 23)
    game.push(analysis.line[0][0])
    assert agent.analyse(game).ends_in == -2
    for (action,) in analysis.line[1:]:
        game.push(action)
    assert game.outcome().winner == 0


@pytest.mark.slow
def test_a_long_search_never_corrects_an_evaluation_into_a_result():
    game, agent = Gomoku(), agents.make("alphabeta:nodes=1500000,keep_table=true", seed=0)
    for turn in ("e11", "g6", "h7", "j9", "f11"):
        game.push_turn(turn)
    agent.act(game)
    scores = abs(agent._memory.searches["table"]["score"].astype(int))
    assert not ((scores >= DECIDED) & (scores < WIN - game.action_count)).any()
