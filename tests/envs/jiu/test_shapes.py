from itertools import product

import numpy as np
import pytest

from jiumoku.envs import Jiu
from jiumoku.envs.core.board import cell_at
from jiumoku.envs.jiu import matching
from jiumoku.envs.jiu.shapes import NAMES, shape_set, stones_in
from tests.reference.jiu import FORMATIONS, dalian, marked, orientations, squares_holding

# Written out again, with "." for a point that must be empty and "?" for one that may hold anything.
PATTERNS = FORMATIONS | {
    "triangle": ["XX/X."],
    "square": ["XX/XX"],
    "mountain": [".X./XXX"],
    "cross": [".X./XXX/.X."],
    "ring": ["XXX/X.X/XXX"],
    "single_gate": ["XX?/X.X"],
    "double_gate": ["?X?/X.X/XXX"],
    "flat_dalian": ["X.XX/XXXX"],
    "diagonal_dalian": ["XX??/XX.X/??XX"],
    "flying_cross": ["XX./XXX/.X."],
    "flying_nine": [
        ".XX?/XX.X/.XXX/?.X.",
        "XX./.XX/XX./.XX/?X.",
        "XX.X./.XXXX/?.X.X",
        "XX.X./.XXXX/?X.X.",
    ],
}
SIZE = (8, 10)
every_shape = pytest.mark.parametrize("name", NAMES)


def forms(name):
    return sorted({rows for pattern in PATTERNS[name] for rows in orientations(pattern)})


def board_with(stones, symbol="X", size=SIZE):
    board = np.full(size, ".")
    for point in stones:
        board[point] = symbol
    return board


def game_of(board):
    return Jiu.from_diagram("/".join(map("".join, board)))


def found(board, name):
    """The seat, stones and gaps of each placement."""
    shapes = matching.list_shapes(game_of(board)._structs, [name])
    return [
        (seat, *({divmod(point, board.shape[1]) for point in part} for part in parts))
        for _, seat, *parts in shapes
    ]


def placements(name, size):
    for rows in forms(name):
        for corner in product(range(size[0] - len(rows) + 1), range(size[1] - len(rows[0]) + 1)):
            yield marked(rows, "X", *corner), marked(rows, ".", *corner)


def test_the_shapes_are_those_of_the_rules():
    assert set(NAMES) == set(PATTERNS)
    sizes = {"flat_dalian": 7, "diagonal_dalian": 7, "flying_cross": 6, "parasol": 14, "wheel": 24}
    assert {name: stones_in(name) for name in sizes} == sizes


def test_five_points_close_seven_squares_in_each_flying_nine():
    for rows in forms("flying_nine"):
        stones, gaps = marked(rows, "X"), marked(rows, ".")
        squares = sum(len(squares_holding(stones | {gap}, gap)) for gap in gaps)
        assert (len(stones), len(gaps), squares) == (9, 5, 7)


@every_shape
@pytest.mark.parametrize("size", [SIZE, (18, 18)])
def test_every_orientation_is_found_in_the_corners_on_the_edges_and_inside(name, size):
    for rows in forms(name):
        bottom, right = size[0] - len(rows), size[1] - len(rows[0])
        for count, corner in enumerate(product((0, 1, bottom), (0, 2, right))):
            stones, seat = marked(rows, "X", *corner), count % 2
            board = board_with(stones, "OX"[seat], size)
            assert found(board, name) == [(seat, stones, marked(rows, ".", *corner))]


@every_shape
def test_near_misses(name):
    for rows in forms(name):
        stones, gaps = marked(rows, "X", 1, 2), marked(rows, ".", 1, 2)
        changes = [
            *product(stones, ".O"),
            *product(gaps, "XO"),
            *product(marked(rows, "?", 1, 2), "XO"),
        ]
        for point, symbol in changes:
            board = board_with(stones)
            board[point] = symbol
            is_whole = point not in stones | gaps
            assert ((1, stones, gaps) in found(board, name)) == is_whole


@every_shape
def test_a_shape_does_not_hang_over_an_edge_or_wrap_round(name):
    for rows in forms(name):
        bottom, right = SIZE[0] - len(rows), SIZE[1] - len(rows[0])
        for corner in [(-1, 0), (0, -1), (bottom + 1, right), (bottom, right + 1)]:
            wrapped = {(r % SIZE[0], c % SIZE[1]) for r, c in marked(rows, "X", *corner)}
            assert not found(board_with(wrapped), name)


@every_shape
def test_the_kernels_agree_with_a_plain_search(name):
    rng, size, shapes = np.random.default_rng(0), (8, 6), shape_set([name])
    everywhere = list(placements(name, size))
    for trial in range(12):
        board = rng.choice(list("XO."), size, p=[0.6, 0.1, 0.3])
        if trial % 2:
            for points, symbol in zip(everywhere[rng.integers(len(everywhere))], "X.", strict=True):
                for point in points:
                    board[point] = symbol
        own, enemy, empty = (marked(board, symbol) for symbol in "XO.")
        whole = [(stones, gaps) for stones, gaps in everywhere if stones <= own and gaps <= empty]
        listed = [(stones, gaps) for seat, stones, gaps in found(board, name) if seat == 1]
        assert len(listed) == len(whole) >= trial % 2
        assert all(placement in listed for placement in whole)

        position = game_of(board)._structs[0]
        assert matching.count_placements(position, 1, shapes) == len(whole)
        position["formations"] = shapes
        for point in product(*map(range, size)) if name in FORMATIONS else ():
            placement = matching.standing_formation(position, 1, cell_at(*point))
            is_held = any(point in stones for stones, _ in whole)
            assert (placement != matching.NO_PLACEMENT) == is_held
            assert not is_held or matching.has_stone(placement, cell_at(*point))
        distance, nearest = matching.nearest_placement(position, 1, shapes)
        distances = [len(s - own) + len(s & enemy) + len(gaps - empty) for s, gaps in everywhere]
        assert distance == min(distances) == matching.distance_of(position, 1, nearest)


def test_the_two_patterns_are_every_dalian_there_is():
    rng, total = np.random.default_rng(0), 0
    for _ in range(50):
        board = rng.choice(list("X."), SIZE, p=[0.7, 0.3])
        listed = [
            stones for name in NAMES if "dalian" in name for _, stones, _ in found(board, name)
        ]
        expected = dalian(marked(board, "X"), marked(board, "."))
        assert sorted(map(sorted, listed)) == sorted(map(sorted, expected))
        total += len(listed)
    assert total > 100


def test_a_game_lists_its_shapes():
    game = Jiu.from_diagram("XX..../X.X.../....../....../....OO/....OO")
    assert game.shapes() == [
        ("square", 0, (28, 29, 34, 35), ()),
        ("triangle", 1, (0, 1, 6), (7,)),
        ("single_gate", 1, (0, 1, 6, 8), (7,)),
    ]
