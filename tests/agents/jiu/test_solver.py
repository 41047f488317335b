"""Jiu's proofs, against brute force by the plain rules."""

import itertools
import random

import pytest

from jiumoku import agents
from jiumoku.envs import Jiu
from tests.reference.jiu import PlainJiu
from tests.reference.proofs import wins_jiu_within

OPTIONS = [
    {},
    {"single_jump_ban": "none", "line_captures": True},
    {"quiet_limit": 2, "quiet_result": "count"},
    {"quiet_limit": 1, "single_jump_ban": "both"},
    {"victory": "double_dalian"},
]


def endgames(options, seed):
    """Boards and their plain twins, after a few actions, and so often in mid-turn."""
    rng = random.Random(seed)
    while True:
        stones = "X" * rng.randint(4, 5) + "O" * rng.randint(4, 16)
        points = "".join(rng.sample(stones.ljust(36, "."), 36))
        diagram = "\n".join(points[start : start + 6] for start in range(0, 36, 6))
        game = Jiu.from_diagram(diagram, rng.randrange(2), **options)
        plain = PlainJiu(**game.options)
        plain.load(diagram, game.to_play)
        for _ in range(rng.randrange(4)):
            if not game.outcome():
                game.push(action := rng.choice(game.legal_actions()))
                plain.push(action)
        if not game.outcome():
            yield game, plain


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


def test_a_win_that_would_come_after_the_quiet_limit_is_not_one():
    diagram = "OO..../O.O.../....../X....X/...O../X.O..X"
    assert agents.solve(Jiu.from_diagram(diagram, 0, quiet_limit=1), 1000).winner == 0
    assert agents.solve(Jiu.from_diagram(diagram, 1, quiet_limit=1), 100_000) is None


def test_an_open_layout_is_unknown():
    assert agents.solve(Jiu()) is None
