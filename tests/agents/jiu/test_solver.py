"""Jiu's proofs, against brute force by the plain rules."""

import itertools
import random
from collections import Counter
from copy import deepcopy

import numpy as np
import pytest

from jiumoku import agents
from jiumoku.agents.puzzles import has_won, take_turn
from jiumoku.envs import Jiu, Positions
from jiumoku.envs.compiled.streams import new_streams
from jiumoku.envs.core.game import replay
from jiumoku.envs.core.verbs import TurnLog
from tests.envs.jiu.test_optional_rules import plain_twin
from tests.envs.jiu.test_traditional import BROKEN, GATE, GOLDFISH, NO_GATE, near_the_end, position
from tests.reference.jiu import PlainJiu, squares_holding
from tests.reference.proofs import after, wins_jiu_within
from tests.support import padded

OPTIONS = [
    {},
    {"single_jump_ban": "none", "line_captures": True},
    {"quiet_limit": 2, "quiet_result": "count"},
    {"quiet_limit": 1, "single_jump_ban": "both"},
    {"victory": "double_dalian"},
]


# By the reason of the ending: the options, White's shape with its gaps, and the other stones.
ENDINGS = {
    "formation": ({"victory": "formation"}, "-OOOO/-OO-O/O-OO-/OOOO-", "X" * 8),
    "double_dalian": ({"victory": "double_dalian"}, "O-OO/OOOO///..OOOO/..OO-O", "X" * 8),
    "too_few_stones": ({"line_captures": True}, "/OOOOOO", "X" * 5 + "O" * 3),
    "no_legal_move": ({"single_jump_ban": "both"}, "", "X" * 8 + "O" * 25),
    "quiet_limit": ({"quiet_limit": 2, "quiet_result": "count"}, "", "X" * 7 + "O" * 8),
}


def twins(points, to_play, options):
    diagram = "\n".join("".join(points[start : start + 6]) for start in range(0, 36, 6))
    game = Jiu.from_diagram(diagram, to_play, **options)
    plain = PlainJiu(**game.options)
    plain.load(diagram, to_play)
    return game, plain


def near_an_ending(reason, seed):
    """White's shape with a stone or two pushed aside, among others at random."""
    rng, (options, shape, others) = random.Random(seed), ENDINGS[reason]
    while True:
        points = list(padded(shape, 6).replace("/", ""))
        for stone in rng.sample(range(36), 4):
            beside = (stone + rng.choice([-6, -1, 1, 6])) % 36
            points[stone], points[beside] = points[beside], points[stone]
        gaps = [point for point in range(36) if points[point] == "."]
        for point, stone in zip(rng.sample(gaps, len(others)), others, strict=True):
            points[point] = stone
        game, plain = twins("".join(points).replace("-", "."), int(rng.random() < 0.3), options)
        for _ in range(rng.randrange(3)):
            if not game.outcome():
                game.push(action := rng.choice(game.legal_actions()))
                plain.push(action)
        if not game.outcome():
            yield game, plain


def endgames(options, seed):
    """Boards and their plain twins, after a few actions, and so often in mid-turn."""
    rng = random.Random(seed)
    while True:
        stones = "X" * rng.randint(4, 5) + "O" * rng.randint(4, 16)
        points = rng.sample(stones.ljust(36, "."), 36)
        game, plain = twins(points, rng.randrange(2), options)
        for _ in range(rng.randrange(4)):
            if not game.outcome():
                game.push(action := rng.choice(game.legal_actions()))
                plain.push(action)
        if not game.outcome():
            yield game, plain


def wins_after(plain, action):
    """Within this turn."""
    child = after(plain, action)
    return wins_jiu_within(child, plain.to_play, int(child.to_play == plain.to_play))


def check(game, plain, proof):
    assert wins_jiu_within(plain, proof.winner, proof.turns), game.diagram()
    for action in proof.line:
        assert action in plain.legal_actions()
        plain.push(action)
    assert plain.outcome[0] == proof.winner


@pytest.mark.parametrize("options", OPTIONS, ids=str)
def test_a_win_in_this_turn_is_proved_exactly_where_there_is_one(options):
    wins = set()
    for game, plain in itertools.islice(endgames(options, 0), 25):
        proof = agents.solve(game, 3000)
        is_at_once = bool(proof) and (proof.winner, proof.turns) == (game.to_play, 1)
        assert is_at_once == wins_jiu_within(plain, game.to_play, 1), game.diagram()
        if is_at_once:
            check(game, plain, proof)
        wins.add(is_at_once)
    assert wins == {True, False}


@pytest.mark.parametrize("options", OPTIONS[:3], ids=str)
def test_brute_force_bears_out_losses_and_longer_wins_in_mid_turn(options):
    wanted = {2, 3}
    for game, plain in endgames(options, 1):
        proof = agents.solve(game, 300) if game.is_mid_turn() else None
        if proof and proof.turns in wanted:
            check(game, plain, proof)
            wanted.remove(proof.turns)
        if not wanted:
            break


@pytest.mark.slow
@pytest.mark.parametrize("reason", ENDINGS)
def test_each_ending_in_this_turn_is_seen_exactly_where_brute_force_finds_it(reason):
    endings = Counter()
    for game, plain in near_an_ending(reason, 2):
        seat, actions = game.to_play, game.legal_actions()
        wins = [a for a in actions if wins_after(plain, a)]
        scores = agents.score_actions(game, 1)[0]
        assert np.flatnonzero(scores == 1).tolist() == wins, game.diagram()
        proof = agents.solve(game, 3000)
        assert bool(wins) == (bool(proof) and (proof.winner, proof.turns) == (seat, 1))
        if wins:
            check(game, plain, proof)
            check_players_win(game)
        endings[plain.outcome and plain.outcome[1]] += 1
        if min(endings[reason], endings[None]) >= 5:
            break


@pytest.mark.sweep("dalian", "stones", "legal", "quiet")
@pytest.mark.parametrize("reason", ENDINGS)
def test_brute_force_bears_out_longer_proofs_of_each_ending(reason):
    found = 0
    for game, plain in itertools.islice(near_an_ending(reason, 3), 2000):
        proof = agents.solve(game, 1000)
        if proof and proof.turns in (2, 3):
            check(game, plain, proof)
            if (found := found + (plain.outcome[1] == reason)) == 2:
                break
    assert found == 2


def near_the_threshold(seed):
    """Under the traditional ending: around each action of a move, which often captures."""
    rng = np.random.default_rng(seed)
    while True:
        game, _ = near_the_end(rng, [(6, 6)], line_captures=False)
        plain = plain_twin(game)
        own = plain.stones[plain.to_play]
        captures = [
            move
            for move, (end, jumped) in plain.moves.items()
            if len(jumped) > 1 or squares_holding(own - {move[0]} | {end}, end)
        ]
        moves = captures if captures and rng.random() < 0.5 else [*plain.moves]
        if not game.outcome():
            yield game.copy(), deepcopy(plain)
            for point in moves[rng.integers(len(moves))]:
                game.push(action := plain.action_of(point))
                plain.push(action)
                if not game.outcome():
                    yield game.copy(), deepcopy(plain)


def test_a_traditional_win_in_this_turn_is_proved_exactly_where_there_is_one():
    wins = set()
    for game, plain in itertools.islice(near_the_threshold(0), 30):
        proof = agents.solve(game, 3000)
        is_at_once = bool(proof) and (proof.winner, proof.turns) == (game.to_play, 1)
        assert is_at_once == wins_jiu_within(plain, game.to_play, 1), game.diagram()
        wins.add(is_at_once)
    assert wins == {True, False}


@pytest.mark.parametrize(
    ("black", "white"), [("O" + GOLDFISH[1:], NO_GATE), (GOLDFISH, GATE)], ids=["gap", "gate"]
)
def test_a_removal_that_clears_a_gap_or_breaks_the_last_gate_is_found(black, white):
    game = position(black, white, "XX..OOOO/X.X....O")
    plain, proof = plain_twin(game), agents.solve(game, 3000)
    assert (proof.winner, proof.turns) == (1, 1)
    check(game, plain, proof)
    assert plain.outcome == (1, "formation")


@pytest.mark.slow
def test_brute_force_bears_out_traditional_proofs_of_each_kind():
    """By the reason, whether the side to play wins, and whether it takes more than this turn."""
    kinds = ("survived", False, False), ("formation", False, True), ("formation", True, True)
    wanted = Counter(kinds * 2)
    for game, plain in itertools.islice(near_the_threshold(1), 5000):
        if (proof := agents.solve(game, 1000)) and proof.turns <= 3:
            reason = replay(game.copy(), proof.line).outcome().reason
            if wanted[kind := (reason, proof.winner == game.to_play, proof.turns > 1)] > 0:
                check(game, plain, proof)
                wanted[kind] -= 1
        if not +wanted:
            break
    assert not +wanted


@pytest.mark.slow
@pytest.mark.parametrize("spec", ["mcts:simulations=50", "network"])
def test_a_tree_search_declines_the_capture_that_loses(spec):
    def eager(observations, masks):
        logits = np.zeros(masks.shape, np.float32)
        logits[:, [56, 57]] = 5  # the jump from H1
        return logits, np.zeros(len(masks), np.float32)

    for seed in range(5):
        game = position(BROKEN, GATE)
        game.push(56)
        player = agents.make(spec) if "mcts" in spec else agents.from_network(eager, 50)
        player.reset(seed=seed)
        take_turn(player, game)
        assert game.outcome() is None


def check_players_win(game):
    def evaluate(observations, masks):
        return np.zeros(masks.shape, np.float32), np.zeros(len(masks), np.float32)

    searches = (agents.from_network(evaluate, 2, method=method) for method in ("puct", "gumbel"))
    for player in (agents.make("alphabeta:nodes=1", seed=0), *searches):
        take_turn(player, played := game.copy())
        assert has_won(played, game.to_play), game.diagram()


def test_the_teacher_and_the_shipped_network_take_a_win_that_lies_off_their_best_lines():
    jump = "..........X/.......X/...O...X/X..X/...X/..X///.......X/........XX//"
    jump += "...X..O/....X/.......OOX..X"
    assert agents.score_actions(Jiu.from_diagram(padded(jump, 14), to_play=1))[0, 45] == 1
    square = "OOO.........OO/.OO.O.......OO/......OO/......OO/......OO.O.OO/...........OO//"
    square += "........O.OO/......O.OO/XX........O/XX/.............O//.........O"
    for seed in range(3):
        game = Jiu.from_diagram(padded(square, 14), to_play=0)
        take_turn(agents.make("learned:simulations=200", seed=seed), game)
        assert has_won(game, 0)


def test_a_win_in_this_turn_comes_before_a_later_one_that_needs_no_choice():
    options = {"single_jump_ban": "both", "quiet_limit": 2, "quiet_result": "count"}
    diagram = "XXOXOO/OXOOO./OOOOOO/OXOXOO/OOOOOO/..OOXX"
    check_players_win(Jiu.from_diagram(diagram, 0, victory="double_dalian", **options))


def test_a_batch_of_games_has_each_of_its_wins_taken():
    games = [game for game, _ in itertools.islice(endgames({}, 4), 40)]
    has_win = np.nanmax(agents.score_actions(games, 1), axis=1) == 1
    batch = Positions(games)
    seats, player = batch.to_play, agents.make("alphabeta:nodes=1")
    player._play_turns(batch._structs, new_streams(0, 40), np.arange(40), TurnLog.zeros())
    assert 5 < has_win.sum() < 35
    assert np.array_equal(batch.winners == seats, has_win)


@pytest.mark.sweep("none")
@pytest.mark.parametrize("options", OPTIONS[:2], ids=str)
def test_every_score_beyond_the_limit_has_a_proof(options):
    signs = Counter()
    for game, _ in itertools.islice(endgames(options, 5), 150):
        scores = agents.score_actions(game, 3000)[0]
        for action in np.flatnonzero(abs(scores) > 0.98)[::3]:
            game.push(action)
            end = game.outcome() or agents.solve(game, 50_000)
            game.pop()
            assert end, game.diagram()
            assert (end.winner == game.to_play) == (scores[action] > 0)
            signs[scores[action] > 0] += 1
    assert min(signs[True], signs[False]) > 10


def test_a_win_that_would_come_after_the_quiet_limit_is_not_one():
    diagram = "OO..../O.O.../....../X....X/...O../X.O..X"
    assert agents.solve(Jiu.from_diagram(diagram, 0, quiet_limit=1), 1000).winner == 0
    assert agents.solve(Jiu.from_diagram(diagram, 1, quiet_limit=1), 100_000) is None


def test_an_open_layout_is_unknown():
    assert agents.solve(Jiu()) is None
