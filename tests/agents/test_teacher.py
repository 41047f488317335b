"""`score_actions`, against the rules and exhaustive minimax."""

import itertools

import numpy as np
import pytest

from jiumoku import agents
from jiumoku.agents.search.scoring import (
    CLAIMED_VALUES,
    PROVED_VALUES,
    UNDECIDED_LIMIT,
    values_by_score,
)
from jiumoku.envs import Gomoku, Jiu, Positions
from tests.agents.gomoku.helpers import RULES, lively_positions
from tests.snort import Snort
from tests.support import RULE_SETS, both_games, ctrl_c_after, every_rule_set, padded, random_play


def random_games(game, count):
    """Every position of some random games, their ends included."""
    boards = []
    for seed in range(count):
        played = game.copy()
        boards += [board.copy() for board in random_play(played, seed)] + [played]
    return boards


def after(game, action):
    child = game.copy()
    child.push(action)
    return child


def minimax(game, seat, turns):
    """For `seat`: 1 or -1 if either side can force a win within so many turns, else 0."""
    if outcome := game.outcome():
        return 0 if outcome.winner is None else 1 if outcome.winner == seat else -1
    if game.turn_count >= turns:
        return 0
    goal, best = (1 if game.to_play == seat else -1), -1
    for action in game.legal_actions():
        game.push(action)
        best = max(best, goal * minimax(game, seat, turns))
        game.pop()
        if best == 1:
            break
    return goal * best


def verdicts(game, turns):
    horizon, actions = game.turn_count + turns, game.legal_actions()
    return np.array([minimax(after(game, action), game.to_play, horizon) for action in actions])


def legal_scores(game, nodes):
    return agents.score_actions(game, nodes)[0, game.legal_actions()]


def forced(scores):
    return np.sign(scores) * (abs(scores) > 0.98)


@pytest.mark.sweep("standard", "renju", "both", "formation")
@every_rule_set
@pytest.mark.parametrize("nodes", [1, 200])
def test_legal_actions_have_scores_and_an_immediate_win_is_one(kind, options, nodes):
    boards = random_games(kind(**options), 3)
    batch = Positions(boards)
    before = batch._structs.tobytes()
    scores, masks = agents.score_actions(batch, nodes), batch.action_masks()
    assert batch._structs.tobytes() == before
    assert scores.dtype == np.float32
    assert np.array_equal(~np.isnan(scores), masks)
    assert np.nanmax(abs(scores)) <= 1

    rows, actions = masks.nonzero()
    children = batch[rows]
    children.push(actions)
    movers, scores = batch.to_play[rows], scores[rows, actions]
    assert (scores[children.winners == movers] == 1).all()
    assert (scores[children.winners == 1 - movers] == -1).all()
    assert (abs(scores[children.is_over & (children.winners == -1)]) < UNDECIDED_LIMIT).all()
    assert (scores[~children.is_over & (children.to_play != movers)] < 1).all()


@pytest.mark.parametrize("name", ["freestyle", "standard", "renju"])
def test_a_move_is_nearly_minus_one_exactly_when_it_leaves_five(name):
    batch = Positions(random_games(Gomoku(**RULE_SETS[name][1]), 3)[::3])
    rows, actions = batch.action_masks().nonzero()
    children = batch[rows]
    children.push(actions)
    parents, answers = children.action_masks().nonzero()
    grandchildren = children[parents]
    grandchildren.push(answers)
    leaves_five = np.isin(np.arange(len(rows)), parents[grandchildren.winners >= 0])
    assert 20 < leaves_five.sum() < len(rows)
    scores = agents.score_actions(batch, 100)[rows, actions]
    assert np.array_equal(scores < -0.99985, leaves_five)


def test_quicker_wins_outrank_slower_ones_and_bad_moves_differ():
    game = Gomoku.from_diagram(padded("//...XXXX.////...XXX//O.O.O.O.O/////O.O", 15))
    scores = agents.score_actions(game)[0].reshape(15, 15)
    assert scores[2, 2] == scores[2, 7] == 1 > scores[14, 14] > 0.98

    game = Gomoku.from_diagram(padded("///////......XXX////O...O...O", 15))
    scores = agents.score_actions(game)[0].reshape(15, 15)
    assert scores[7, 5] == scores[7, 9] == pytest.approx(0.9998)
    assert (scores > 0.9997).sum() == 2

    game = Gomoku.from_diagram(padded("//////.......O/......OXX", 15))
    scores = agents.score_actions(game)[0].reshape(15, 15)
    assert scores[0, 0] < scores[8, 7] - 0.1
    assert len(np.unique(scores)) > 30


@pytest.mark.sweep("renju")
@pytest.mark.parametrize("rule", ["freestyle", "standard", "renju"])
def test_gomoku_endings_agree_with_minimax(rule):
    boards = random_games(Gomoku(size=7, rule=rule), 150)
    endings = [late for late in boards if len(late.history) == 49 - 6 and not late.outcome()][:20]
    seen = set()
    for game in endings:
        expected = verdicts(game, 6)
        assert forced(legal_scores(game, 50_000)).tolist() == expected.tolist(), game
        seen |= {*expected}
    assert seen == {-1, 0, 1}


def test_jiu_endings_agree_with_minimax_in_mid_turn_too():
    """The quiet limit keeps the trees small, and decides games on the count."""
    game = Jiu(size=6, quiet_limit=2, quiet_result="count")
    boards = [
        board for board in random_games(game, 12) if board.phase != "place" and not board.outcome()
    ]
    seen = set()
    for board in boards[:150:2]:
        expected, found = verdicts(board, 2), forced(legal_scores(board, 20_000))
        assert (found == expected)[expected != 0].all(), board
        seen |= {(board.phase, verdict) for verdict in expected}
    assert seen >= {*itertools.product(("select", "move"), (-1, 1))}


@pytest.mark.parametrize("rule", RULES)
def test_in_gomoku_the_solver_bears_out_every_score_beyond_the_limit(rule):
    """Most come from the search's glances, which share no search with the solver."""
    rng, signs = np.random.default_rng(0), set()
    for game in lively_positions(9, rule, range(6)):
        scores = agents.score_actions(game, 500)[0]
        for action in rng.permutation(np.flatnonzero(abs(scores) > 0.98))[:4]:
            child = after(game, action)
            winner = (child.outcome() or agents.solve(child, 100_000)).winner
            assert (winner == game.to_play) == (scores[action] > 0), game
            signs.add(np.sign(scores[action]))
    assert signs == {-1, 1}


def test_a_loss_that_the_search_sees_only_by_leaving_out_flights_is_not_one():
    diagram = ".O....../XX....O./XXO...O./.X....../......../......../O...OO../O...OOO."
    game = Jiu.from_diagram(diagram, to_play=1)
    assert agents.score_actions(game)[0, 16] == np.nanmax(agents.score_actions(after(game, 16))) > 0


def test_a_selection_is_worth_the_capture_that_follows_it():
    game = Jiu.from_diagram("O....O/....../.OX..X/....../X..O.X/O.....", to_play=0)
    scores = agents.score_actions(game)[0]
    assert np.flatnonzero(scores == 1).tolist() == [13, 30]
    game.push(13)
    assert np.flatnonzero(agents.score_actions(game)[0] == 1).tolist() == [14]


def test_a_jiu_move_is_nearly_minus_one_exactly_when_it_leaves_the_last_capture():
    game = Jiu.from_diagram("O....O/....../.O.X.X/....../X...../O..X.X", to_play=0)
    game.push(13)
    expected = verdicts(game, 2) == -1
    assert 0 < expected.sum() < len(expected)
    assert np.array_equal(legal_scores(game, 1) < -0.99985, expected)


@both_games
def test_scores_depend_on_neither_threads_nor_company_nor_earlier_searches(kind):
    batch = Positions(random_games(kind(size=8), 4)[:150])
    scores = agents.score_actions(batch, 1000, threads=1)
    agents.make("level-19", seed=0).act(kind())  # which leaves its noise in the scratch space
    agents.score_actions(kind(size=(18, 6)))
    np.testing.assert_array_equal(agents.score_actions(batch[::-1], 1000, threads=3)[::-1], scores)
    np.testing.assert_array_equal(agents.score_actions(batch.game(20), 1000)[0], scores[20])
    assert not np.array_equal(agents.score_actions(batch, 1000, weights="designed"), scores, True)


@pytest.mark.parametrize("game", [Gomoku(size=5), Gomoku(size=22), Jiu(size=18)], ids=repr)
def test_the_smallest_and_largest_boards(game):
    batch = Positions(random_games(game, 1)[::15])
    assert np.array_equal(~np.isnan(agents.score_actions(batch, 300)), batch.action_masks())
    assert agents.score_actions(batch[:0]).shape == (0, game.action_count)


@pytest.mark.parametrize("scale", [115, 160, 750])
def test_every_step_in_a_search_score_shows_in_float32(scale):
    values = values_by_score(scale)
    assert (np.diff(values[5001:-5001]) > 0).all()
    assert values[-5002] < UNDECIDED_LIMIT < values[-5001] <= values[-1] < 0.98
    assert UNDECIDED_LIMIT < CLAIMED_VALUES.min() <= CLAIMED_VALUES.max() < 0.98
    assert PROVED_VALUES.min() > 0.98
    assert np.array_equal(values, -values[::-1])


@both_games
@pytest.mark.parametrize("threads", [1, 2])
def test_ctrl_c_stops_it(kind, threads):
    batch = Positions([kind()] * 2)
    expected = agents.score_actions(batch, 100)
    with pytest.raises(KeyboardInterrupt), ctrl_c_after(0.05):
        agents.score_actions(batch, 10**12, threads=threads)
    np.testing.assert_array_equal(agents.score_actions(batch, 100), expected)


@pytest.mark.parametrize(
    ("game", "options", "message"),
    [
        (Gomoku(), {"nodes": 0}, "nodes must be a whole number"),
        (Gomoku(), {"nodes": None}, "nodes must be a whole number"),
        (Gomoku(), {"threads": 0}, "threads must be a whole number"),
        (Gomoku(), {"weights": agents.Weights("jiu")}, "are for jiu, not gomoku"),
        (Snort(), {}, "snort has no evaluator"),
    ],
)
def test_bad_input_is_named(game, options, message):
    with pytest.raises(ValueError, match=message):
        agents.score_actions(game, **options)
