from collections import Counter

import numpy as np
import pytest

from tests.envs.jiu.test_optional_rules import BANS, plain_twin, plant, random_game
from tests.reference.jiu import FORMATIONS, follow
from tests.support import slow

SMALL_SIZES = [(6, 6), (6, 6), (6, 8), (8, 6), (8, 8)]
SIZES = [*SMALL_SIZES * 8, (10, 10), (14, 14), (6, 18), (18, 6), (18, 18)]
ODDS = [0.5, 0.2, 0.3]
CASES = {
    "formation",
    "cut, formation",
    "formation, but a gate",
    "formation, but no more stones",
    "formation, but cut before",
    "survived",
    "cut, no gate",
    "cut, formation and gate",
}


def near_the_end(rng, sizes=SIZES, **options):
    """One side may have a formation and the other is near the threshold. Also returns its box."""
    size = sizes[rng.integers(len(sizes))]
    board, threshold = np.full(size, "?"), max(size)
    patterns = [pattern for patterns in FORMATIONS.values() for pattern in patterns]
    stones = len(plant(board, str(rng.choice(patterns)), rng)) if rng.random() < 0.8 else 0
    box = {(int(row), int(column)) for row, column in np.argwhere(board != "?")}
    black = rng.integers(1, 5) if stones else threshold + rng.integers(-1, 9)
    white = rng.choice([threshold + 1, threshold + rng.integers(4), stones + black + 1], p=ODDS)
    gate = np.full(size, "?")
    plant(gate, "OO?/O.O", rng)
    if ((board == "?") | (gate == "?")).all():
        board, white = np.where(gate == "?", board, gate), white - 4
    free = rng.permutation(np.argwhere(board == "?"))
    for point, stone in zip(free, "X" * black + "O" * white, strict=False):
        board[tuple(point)] = stone
    seat = int(rng.random() < 0.8)
    colours = "XO" if rng.random() < 0.5 else "OX"
    board = np.select([board == "X", board == "O"], [*colours], ".")
    options = {
        "single_jump_ban": rng.choice(BANS),
        "quiet_limit": int(rng.integers(3, 12)),
        "quiet_result": rng.choice(["draw", "count"]),
        "line_captures": bool(rng.random() < 0.2),
        "formations": None if rng.random() < 0.7 else ["goldfish", rng.choice([*FORMATIONS])],
    } | options
    return random_game(board, seat ^ (colours == "OX"), victory="traditional", **options), box


def case_of(facts):
    stands, has_more, was_above, is_above, has_gate = facts
    if was_above and not is_above:
        if stands:
            return "cut, formation and gate" if has_gate else "cut, formation" * has_more
        return "survived" if has_gate else "cut, no gate"
    if not stands:
        return ""
    if has_gate:
        return "formation, but a gate" * (was_above and has_more)
    if not was_above:
        return "formation, but cut before" * has_more
    return "formation" if has_more else "formation, but no more stones"


def play_and_compare(game, box, rng, seen):
    """Random turns, which favour jumps and tend to leave the box alone."""
    plain = plain_twin(game)
    while not plain.outcome:
        moves = [*plain.moves]
        if rng.random() < 0.8:
            moves = [m for m in moves if box.isdisjoint((m[0], plain.moves[m][0]))] or moves
        if rng.random() < 0.6:
            moves = [move for move in moves if plain.moves[move][1]] or moves
        turn, points = game.turn_count, iter(moves[rng.integers(len(moves))])
        while game.turn_count == turn:
            actions = plain.legal_actions()
            assert (game.legal_actions(), game.to_play) == (actions, plain.to_play), game
            point = next(points, None)
            action = plain.action_of(point) if point else actions[rng.integers(len(actions))]
            game.push(action)
            plain.push(action)
        assert game.outcome() == plain.outcome, game
        seen.update(["turn", case_of(plain.facts)])
    follow(game, plain, rng)
    if game.history:
        seen[f"ends by {game.outcome().reason}"] += 1


@pytest.mark.parametrize(
    ("turns", "least"), [(2_000, 1), slow(100_000, 50)], ids=["quick", "100,000 turns"]
)
def test_the_kernels_agree_with_the_plain_rules(turns, least):
    rng, seen = np.random.default_rng(0), Counter()
    while seen["turn"] < turns:
        play_and_compare(*near_the_end(rng), rng, seen)
    endings = {f"ends by {r}" for r in ("formation", "survived", "too_few_stones", "quiet_limit")}
    assert {case for case in CASES | endings if seen[case] < least} == set(), seen
