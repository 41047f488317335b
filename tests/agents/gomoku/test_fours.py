"""Renju positions that are rich in fours, fouls and transpositions, against a plain search."""

import itertools
import random

import numpy as np
import pytest

from jiumoku import agents
from jiumoku.agents.gomoku.solver import search
from jiumoku.agents.gomoku.solver.state import Prover, Step
from jiumoku.envs import Gomoku
from tests.reference.proofs import after, gaps, is_legal, plain_gomoku, wins_by_fours
from tests.support import ROOT, padded

# White, to play, wins all these by fours. In the first kind, Black would win if its blocks came in
# another order, in which the last is no foul. In the second, the win is hidden among many fours.
FOUL_IN_ONE_ORDER = [
    "O////.........X/...........OOOX/.......X/O.....X.X//...........O/............O/..XXX......"
    "..O/..............X",
    "........X..X/...O/.X.........X.X/...O....O..X/..O.........O/....XOX....X/........X...XO/.."
    ".....O/..X....X..X/OOX..O....X/.X/.........XX/...O..OO....O/OOO",
    "O.......O/.O..X.X/O..X...O/...O...X..O/.OX/...XX......OOX/..O.O.OX....X/.X.....X.....O/X.."
    ".XXXO.....O/O..OO.....O/.........X.O.X/............X/....X.X/...XO.OO.XX.X",
    "/....O..X..O.O/.............X/.O....OO...X/....O...OO..X/..O..X.X.....O/.O.....X...OX/...O"
    ".XO..X.O.X/.O...OX...X..X/..X..O..O/..X......XO..X/.....X....O/.XXXOO.O.X.X.X/.X..OO.X...."
    ".X",
]
AMONG_MANY_FOURS = [
    "//......OXX..OX/...XO....XX/..........O/.....OOX.XO.X/....OO....O/......XX.X/...XO......O/"
    ".......OX/....O..X....O/..XOXOOX..XO/....X",
    "//..OX.X.O...O/...O.O.O..XX//...X..O.XX/.....X.O/...X..X.....X/......O.....X/.....O/......"
    "OX/..O.O.X..O/...O..X.X.X.O",
    "/.XOOOXO.OXO/......XXO..XO/.XX..XO...O.X/.O.O...X...O/.X....X.O..XX/.....O.....XX/.X..O.XO"
    "X..O/.........O/....O.O....O/.....X.XO/......OO.X/......X..XX",
    ".O..X.X/.........O/O.X..X.......X/....O..XOX...O/XO..........XOX/........X/OXX.......XX..X"
    "/..OO.......O.X/..........O..O/O...O.........X/..O..XOO..X.X/....X....O/.X.OX.XX..OXOXO/.O"
    "O.XX..O/OXO..X.OOX....O",
]


def renju(diagram, to_play=1):
    return Gomoku.from_diagram(padded(diagram, 15), to_play, rule="renju")


def won_by_fours(games, most_positions):
    live = (game for game in games if not game.outcome())
    return (game for game in live if wins_by_fours(plain_gomoku(game), most_positions))


def variations(diagrams, seed):
    """Each as it is, and then turned or reflected, with a few stones moved."""
    yield from map(renju, diagrams)
    rng = np.random.default_rng(seed)
    for diagram in itertools.cycle(diagrams):
        board = np.array([list(row) for row in renju(diagram).diagram().split()])
        board = np.rot90(board[:: rng.choice([1, -1])], rng.integers(4)).copy()
        for _ in range(rng.integers(1, 4)):
            stone, gap = (rng.choice(np.flatnonzero((board == ".") == want)) for want in (0, 1))
            board.flat[[stone, gap]] = board.flat[[gap, stone]]
        yield renju("/".join(map("".join, board)))


def scattered(seed):
    """Stones at random in the middle of the board, with no four among them."""
    rng = random.Random(seed)
    while True:
        side = rng.randint(9, 13)
        points = [row * 15 + column + 16 for row in range(side) for column in range(side)]
        game = Gomoku(rule="renju")
        for action in rng.sample(points, rng.randint(side * side // 5, side * side // 3)):
            if game.action_mask()[action] and not game.outcome():
                game.push(action)
        if not any(gaps(plain_gomoku(game), seat, 4) for seat in (0, 1)):
            yield game


def check_win(game):
    proof, plain = agents.solve(game, 100_000), plain_gomoku(game)
    assert proof, game.diagram()
    assert proof.winner == game.to_play, game.diagram()
    for action in proof.line:
        assert plain.winner is None
        assert is_legal(plain, action)
        plain = after(plain, action)
    assert plain.winner == proof.winner


def test_a_proof_is_not_recalled_for_stones_that_are_a_foul_in_this_order():
    for game in itertools.islice(won_by_fours(variations(FOUL_IN_ONE_ORDER, 0), 30), 24):
        check_win(game)


def test_a_win_is_found_among_many_fours():
    for game in itertools.islice(won_by_fours(variations(AMONG_MANY_FOURS, 1), 70), 8):
        check_win(game)


@pytest.mark.slow
def test_every_win_that_a_plain_search_of_fours_finds_is_proved():
    seats = set()
    for game in itertools.islice(won_by_fours(scattered(2), 30), 60):
        check_win(game)
        seats.add(game.to_play)
    assert seats == {0, 1}


@pytest.mark.parametrize("diagram", FOUL_IN_ONE_ORDER + AMONG_MANY_FOURS, ids=range(8))
def test_the_win_stays_proved_while_the_first_four_awaits_its_block(diagram):
    game = renju(diagram)
    game.push(agents.solve(game).line[0])
    assert agents.solve(game, 100_000).winner == 1


@pytest.mark.parametrize(("index", "turns"), [(0, 5), (1, 9), (4, 11), (7, 13)])
def test_a_win_at_the_limit_on_turns_is_proved_and_a_longer_one_is_unknown(
    index, turns, monkeypatch
):
    """The limit is lowered, for want of a position whose quickest win takes 253 turns."""
    game = renju((FOUL_IN_ONE_ORDER + AMONG_MANY_FOURS)[index])
    monkeypatch.setattr(search, "MOST_TURNS", turns)
    proof = agents.solve(game, 20_000)
    assert (proof.winner, proof.turns, len(proof.line)) == (1, turns, turns)
    monkeypatch.setattr(search, "MOST_TURNS", turns - 1)
    assert agents.solve(game, 20_000) is None


def test_the_limit_on_turns_is_the_manuals_and_fits_the_solvers_memory():
    assert f"up to {search.MOST_TURNS} turns" in (ROOT / "docs" / "engines.md").read_text("utf-8")
    for part in (Prover.dtype["path"], Prover.dtype["fours"], Prover.dtype["evaluator"]["frames"]):
        assert part.shape[0] > search.MOST_TURNS
    assert min(np.iinfo(Step.dtype[name]).max for name in ("turns", "length")) >= search.MOST_TURNS


@pytest.mark.parametrize("diagram", FOUL_IN_ONE_ORDER, ids=range(4))
def test_no_user_of_the_solver_gives_the_game_to_the_side_that_loses_it(diagram):
    def evaluate(observations, masks):
        return np.zeros(masks.shape, np.float32), np.zeros(len(masks), np.float32)

    game = renju(diagram)
    assert agents.make("alphabeta", seed=0).analyse(game).proof.winner == 1
    assert np.nanmax(agents.score_actions(game, 20_000)) > 0.98
    found = agents.tree_search(game, evaluate, 20, seed=0, solver_nodes=1000)
    assert (found.proved[0], found.values[0]) == (True, 1)
