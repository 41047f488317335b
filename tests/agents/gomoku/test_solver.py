"""Gomoku's proofs, against the plain rules."""

import itertools
import random

import pytest

from jiumoku import agents
from jiumoku.agents.gomoku.solver.state import Prover
from jiumoku.agents.search.state import workspace
from jiumoku.envs import Gomoku
from tests.agents.gomoku.helpers import RULES, lively_positions
from tests.reference.proofs import holds_in_gomoku, plain_gomoku, wins_gomoku_within
from tests.support import outside_cases

RENJU_MISSED_WIN = "e11 h8 j7 k5 i9 f8 g7 j8 i8 k10 e9"


def played(moves, rule="freestyle", size=15):
    game = Gomoku(size, rule)
    for move in moves.split():
        game.push_turn(move)
    return game


def suggest(game):
    proof = agents.solve(game, nodes=200_000)
    return proof.line[:1] if proof else []


def check_line(game, proof):
    plain = plain_gomoku(game)
    for action in proof.line:
        assert action in plain.legal_actions()
        plain.push(action)
    assert plain.winner == proof.winner
    assert len(proof.line) <= proof.turns


def crowded_boards(rule, seed):
    """Few empty points, in patches of one colour: full of fours, overlines and fouls."""
    rng = random.Random(seed)
    while True:
        rows, columns = rng.randint(5, 8), rng.randint(6, 8)
        blackness = rng.uniform(0.45, 0.7)
        points = ["X" if rng.random() < blackness else "O" for _ in range(rows * columns)]
        for point in rng.sample(range(len(points)), rng.randint(4, 14)):
            points[point] = "."
        lines = ("".join(points[row * columns : (row + 1) * columns]) for row in range(rows))
        game = Gomoku.from_diagram("/".join(lines), rng.randrange(2), rule=rule)
        if not game.outcome():
            yield game


def proofs_among(games, turns, nodes=3000):
    for game in games:
        if (proof := agents.solve(game, nodes)) and proof.turns in turns:
            yield game, proof


@pytest.mark.sweep("renju")
@pytest.mark.parametrize("rule", RULES)
def test_brute_force_bears_out_each_proof_on_crowded_boards(rule):
    kinds = set()
    for game, proof in itertools.islice(proofs_among(crowded_boards(rule, 0), range(2, 99)), 80):
        check_line(game, proof)
        assert wins_gomoku_within(plain_gomoku(game), proof.winner, proof.turns, {}), game.diagram()
        kinds.add((proof.winner, game.to_play))
    assert len(kinds) == 4


@pytest.mark.sweep("standard")
@pytest.mark.parametrize("rule", RULES)
def test_short_wins_are_never_missed(rule):
    found = 0
    for game in itertools.islice(crowded_boards(rule, 1), 150):
        if wins_gomoku_within(plain_gomoku(game), game.to_play, 3, {}):
            proof = agents.solve(game, 1000)
            assert proof.winner == game.to_play
            assert proof.turns <= 3
            found += 1
    assert found > 20


@pytest.mark.slow
@pytest.mark.parametrize("rule", RULES)
def test_wins_by_threats_hold_against_every_defence(rule):
    games = lively_positions(8, rule, itertools.count())
    for game, proof in itertools.islice(proofs_among(games, range(6, 10), 500), 0, 12, 3):
        check_line(game, proof)
        assert holds_in_gomoku(game, proof.winner, suggest), game.diagram()


def test_the_verifier_refutes_a_three_that_can_be_blocked():
    game = Gomoku.from_diagram("..XX.../OOXXOOX/XXOOXXO/OOXXOOX/XXOOXXO", 0)
    assert not holds_in_gomoku(game, 0, lambda now: suggest(now) or now.legal_actions()[2:3])
    game.push(4)
    game.push(0)  # which blocks nothing
    game.push(5)
    assert holds_in_gomoku(game, 0, suggest)


@pytest.mark.parametrize(("rule", "winner"), [("freestyle", 0), ("standard", 0), ("renju", None)])
def test_a_double_three_wins_only_where_it_is_allowed(rule, winner):
    diagram = "O......O/...X..../...X..../.XX...../......../......../O......./O......O"
    proof = agents.solve(Gomoku.from_diagram(diagram, 0, rule=rule), 100)
    assert (proof and proof.winner) == winner


@pytest.mark.parametrize(("rule", "wins"), [("freestyle", True), ("standard", False)])
def test_an_overline_wins_only_where_it_counts(rule, wins):
    game = Gomoku.from_diagram("XXX.XX/OO.XOO/XXOOXX/OOXXOO/XXOOXX", 0, rule=rule)
    assert (agents.solve(game) is not None) == wins


@pytest.mark.parametrize("size", [(5, 22), (22, 5), (22, 22), (15, 15)])
def test_an_open_three_wins_in_the_far_corner_of_any_board(size):
    rows = [["."] * size[1] for _ in range(size[0])]
    for step in (3, 4, 5):
        row, column = (-step, -1) if size[0] > 5 else (-1, -step)
        rows[row][column] = "X"
    game = Gomoku.from_diagram("/".join(map("".join, rows)), 0)
    proof = agents.solve(game, 100)
    assert (proof.winner, proof.turns) == (0, 3)
    check_line(game, proof)


def test_a_zone_holds_every_stone_that_would_lift_the_foul_that_a_win_needs():
    diagram = "......../....X.../....X.../..XX..../...O..../......../.O....../O......."
    game, block = Gomoku.from_diagram(diagram, 1, rule="renju"), (3, 4)
    # With the fewest nodes that will do, no search for a quicker win wipes the proof's steps.
    proof = next(filter(None, (agents.solve(game, nodes) for nodes in range(1, 50))))
    assert proof.line[::2] == [5 * 8 + 2, 3 * 8 + 4]
    prover, plain = workspace(Prover)[0], plain_gomoku(game)
    zone, lifting = prover["steps"][prover["step_count"] - 1]["zones"][0], []
    for point in (divmod(action, 8) for action in game.legal_actions()):
        plain.board[point] = "X"
        lifting += [point] * (point != block and plain.judge(block) != "forbidden")
        plain.board[point] = "."
    assert (3, 1) in lifting
    assert all(zone[row] >> column & 1 for row, column in lifting)
    assert not zone[7] >> 7 & 1


def test_an_answer_does_not_depend_on_earlier_calls():
    game = played(RENJU_MISSED_WIN, "renju")
    first = agents.solve(game)
    agents.solve(played("h8 h9 i8 i9", size=20), 5000)
    assert agents.solve(game) == first


@pytest.mark.slow
def test_most_public_forced_wins_are_proved_with_the_right_winner():
    cases = outside_cases("gomoku/forced-wins.jsonl")[::9]
    proved = 0
    for case in cases:
        game = played(case["moves"], case["rule"])
        if proof := agents.solve(game, 30_000):
            assert (proof.winner == game.to_play) == (case["plies"] > 0)
            proved += 1
    assert proved > 0.6 * len(cases)
