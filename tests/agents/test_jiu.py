import numpy as np
import pytest

from jiumoku import agents
from jiumoku.agents.jiu import evaluator, perception
from jiumoku.envs import Jiu
from tests.reference.jiu import PlainJiu, squares_at
from tests.support import padded, random_play


def play_turn(game, spec):
    agent, seat = agents.make(spec, seed=0), game.to_play
    game = game.copy()
    while game.to_play == seat:
        game.push(agent.act(game))
    return game


def most_captures(game):
    plain = PlainJiu(**game.options)
    plain.load(game.diagram(), game.to_play)
    own, enemies = plain.stones[game.to_play], len(plain.stones[1 - game.to_play])
    return max(
        min(enemies, len(jumped) + squares_at(own - {move[0]} | {end}, end))
        for move, (end, jumped) in plain.moves.items()
    )


@pytest.mark.parametrize("ban", ["stronger", "both", "none"])
def test_tactical_captures_the_most_it_can(ban):
    seen = set()
    for seed in range(4):
        for game in random_play(Jiu(8, single_jump_ban=ban, quiet_limit=10), seed):
            if game.phase == "select":
                taken = sum(game.stone_counts()) - sum(play_turn(game, "tactical").stone_counts())
                assert taken == most_captures(game), game
                seen.add(taken)
    assert seen >= {0, 1, 2, 3}


@pytest.mark.parametrize("spec", ["tactical", "greedy", "alphabeta:nodes=500", "alphabeta:depth=2"])
def test_a_board_with_countless_chains_does_not_stall_it(spec):
    rows = [".O" * 9 if row % 2 == 0 else "O." * 9 for row in range(18)]
    rows[8] = rows[8][:8] + "X" + rows[8][9:]
    rows[17] = "X" * 18
    game = Jiu.from_diagram("/".join(rows), to_play=1)
    assert game.stone_counts()[0] - play_turn(game, spec).stone_counts()[0] >= 20


@pytest.mark.parametrize("spec", ["greedy", "alphabeta:nodes=2000"])
def test_it_removes_a_stone_of_the_enemys_dalian(spec):
    game = Jiu.from_diagram(
        "O.OO..../OOOO..../......../.......O/XX....../X.X...../" + "X.X.X.X./.X.X...O", 1
    )
    after = play_turn(game, spec)
    assert "".join(after.diagram().split()[:2]).count("O") == 6


def test_the_search_captures_rather_than_let_the_quiet_limit_draw():
    game = Jiu.from_diagram(padded("XX...O/X.X//XXX.XO/.....O/OO", 6), 1, quiet_limit=1)
    assert "FC" in play_turn(game, "alphabeta:depth=1").turns()[0]


@pytest.mark.parametrize(
    ("picture", "expected"),
    [
        ("XX/XX", {"squares": 1, "loose_stones": 3, "pairs": 4}),
        ("XX/X.", {"gates": 1, "pairs": 2}),
        ("XX/X.X", {"gates": 1, "ready_gates": 1, "pairs": 2}),
        ("XO", {"jumps": 1}),
        (
            "X.XX/XXXX",
            {
                "squares": 1,
                "loose_stones": 4,
                "gates": 1,
                "ready_gates": 1,
                "dalian": 1,
                "pairs": 7,
            },
        ),
    ],
)
def test_battle_shapes(picture, expected):
    game = Jiu.from_diagram(padded(picture, 8))
    shapes = perception.battle_shapes(game._positions[0], 1)
    assert {name: count for name, count in shapes._asdict().items() if count} == expected


def test_layout_shapes_match_a_plain_count():
    for game in random_play(Jiu((6, 8)), seed=0):
        if game.phase == "place":
            board = np.array([list(row) for row in game.diagram().split()])
            board[2, 3] = board[3, 4] = "."
            cells = ["".join(board[r : r + 2, c : c + 2].flat) for r, c in np.ndindex(5, 7)]
            counts = [cell.count("X") for cell in cells if "O" not in cell]
            expected = tuple(counts.count(stones) for stones in (4, 3, 2))
            assert perception.layout_shapes(game._positions[0], 1, 18) == expected


def test_the_evaluation_is_the_same_under_symmetries_and_swapped_colours():
    weights = evaluator.as_struct(evaluator.Weights())[0]

    def score(board, seat):
        game = Jiu.from_diagram("/".join(map("".join, board)), seat)
        return evaluator.evaluate(game._positions[0], weights)

    for game in random_play(Jiu((6, 8), quiet_limit=20), seed=1):
        if game.phase == "select":
            board = np.array([list(row) for row in game.diagram().split()])
            swapped = np.select([board == "X", board == "O"], ["O", "X"], ".")
            images = (board, board.T, board[::-1], board[:, ::-1])
            assert {score(image, 0) for image in images} == {score(swapped, 1)}
