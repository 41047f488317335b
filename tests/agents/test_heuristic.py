"""Users' own scores in the textbook searches."""

import copy
import math
import pickle
from fractions import Fraction

import gymnasium
import numba
import numpy as np
import pytest

from jiumoku import agents, arena
from jiumoku.agents.puzzles import take_turn
from jiumoku.envs import Gomoku, Jiu, sample_actions
from tests.reference.negamax import negamax, neighbours
from tests.support import (
    WITH_THIRD_GAME,
    ctrl_c_after,
    padded,
    random_play,
    run_python,
    run_without_network,
)

METHODS = ("minimax", "plain", "table")
# A seat's stones count for more than the other's, so a wrong point of view shows.
OWN, OPPOSING = np.random.default_rng(0).normal(size=(2, 22, 22))


def uneven(board):
    rows, columns = board.shape
    return float(OWN[:rows, :columns][board > 0].sum() - OPPOSING[:rows, :columns][board < 0].sum())


def coarse(board):
    """With many ties."""
    return int(board[::2].sum())


@numba.njit
def jitted(board):
    total = 0.0
    for row in range(board.shape[0]):
        for column in range(board.shape[1]):
            total += board[row, column] * OWN[row, column]
    return total


def opened():
    return Gomoku.from_diagram(padded("/..X/.OXO/...XO", 7))


def searched(score, game, seed=0, **options):
    """The agent's report, and the game after its turn."""
    agent, game = agents.from_heuristic(score, **options), game.copy()
    agent.reset(seed)
    take_turn(agent, game)
    return agent.last_search, game


def check_against_negamax(game, score, depth, candidates="all"):
    listed, seat = neighbours if candidates == "neighbours" else None, game.to_play
    result, value = expected = negamax(game, score, depth, seat, listed)
    keys = set()
    for method in METHODS:
        report, after = searched(score, game, depth=depth, method=method, candidates=candidates)
        assert report[1:] == ((depth - abs(value), result * math.inf) if result else (depth, value))
        keys.add(after.key())
    assert len(keys) == 1
    assert negamax(after, score, depth - 1, seat, listed) == expected


@pytest.mark.slow
@pytest.mark.parametrize(("kind", "options"), WITH_THIRD_GAME.values(), ids=WITH_THIRD_GAME)
def test_every_method_agrees_with_a_plain_negamax(kind, options):
    """Along a random game, in mid-turn too, as deep as a budget allows."""
    games = [game.copy() for game in random_play(kind(**options), 1)]
    area = math.prod(games[0].size)
    chosen = games[1 :: len(games) // 6] + games[area - 3 : area + 1] + games[-3:]
    for number, game in enumerate(chosen):
        report = searched(coarse, game, nodes=4000, depth=5, method="minimax", candidates="all")[0]
        check_against_negamax(game, (uneven, coarse)[number % 2], max(report.depth, 1))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("diagram", "to_play", "depth"),
    [
        ("XO.O.X/..O.OX/XO.O.X/XXOOOX/OOXXXO/OXOXOX", 1, 3),  # chains that fork and meet
        ("XX.OOX/X.XOXO/OXOX.O/XOXOOX/OO.XXO/OXOXOX", 1, 2),  # a square, and its removal
        ("XX..../X..X../....O./...OO./.....O/.....O", 1, 1),  # flying, with a removal
        ("XX..../X..X../....../...OO./.....O/.....O", 1, 2),  # and to win
    ],
)
def test_jius_turns_count_whole(diagram, to_play, depth):
    check_against_negamax(Jiu.from_diagram(diagram, to_play), uneven, depth)


@pytest.mark.slow
@pytest.mark.parametrize(("turns", "depth"), [(33, 3), (33, 5), (34, 3), (35, 1), (35, 2)])
def test_black_ends_the_layout_and_begins_the_battle(turns, depth):
    game = next(game for game in random_play(Jiu(6), 0) if game.turn_count == turns)
    check_against_negamax(game, uneven, depth)


@pytest.mark.slow
@pytest.mark.parametrize("to_play", [0, 1])
def test_renjus_fouls_are_left_out_at_every_depth(to_play):
    diagram = padded("/...X/...X/.XX/....O", 7)
    game = Gomoku.from_diagram(diagram, to_play, rule="renju")
    assert to_play or 24 not in game.legal_actions()
    check_against_negamax(game, lambda board: 99 * board[3, 3] + uneven(board), 3, "neighbours")


@pytest.mark.slow
@pytest.mark.parametrize("candidates", ["lines", "rectangle", "neighbours", "spiral", "all"])
def test_the_candidates_are_alphabetas_and_pruning_saves_nodes(candidates):
    built_in = agents.make(f"alphabeta:depth=2,method=minimax,candidates={candidates}")
    built_in.act(opened())
    report = searched(uneven, opened(), depth=2, method="minimax", candidates=candidates)[0]
    assert report.nodes == built_in.last_search.nodes
    plain, table = (
        searched(jitted, opened(), depth=4, method=method, candidates=candidates)[0]
        for method in METHODS[1:]
    )
    assert plain[1:] == table[1:]
    assert math.isfinite(plain.score)
    assert table.nodes < plain.nodes
    assert (
        candidates == "all"
        or agents.from_heuristic(jitted, candidates=candidates).act(Gomoku()) == 112
    )


@pytest.mark.slow
class TestScores:
    @pytest.mark.parametrize("scale", [5e-324, 1e-9, 1e300, 10**15, np.float32(3), Fraction(1, 3)])
    def test_any_scale(self, scale):
        plain, after = searched(coarse, opened(), depth=2)
        report, scaled = searched(lambda board: scale * coarse(board), opened(), depth=2)
        assert report == (plain.nodes, 2, float(scale * int(plain.score)))
        assert scaled.history == after.history

    @pytest.mark.parametrize("value", [math.inf, -math.inf, 1.7e308, np.True_, np.array(2)])
    def test_a_result_outranks_every_score(self, value):
        game = Gomoku.from_diagram(padded("/.XXXX//OOO", 7), 0)
        report, after = searched(lambda board: value, game)
        assert (after.outcome().winner, report[1:]) == (0, (1, math.inf))
        game = Gomoku.from_diagram(padded("/OXXXX//OO", 7), 1)
        assert searched(lambda board: value, game, depth=2)[1].history == [12]

    def test_a_draw_is_worth_nothing(self):
        game = Gomoku.from_diagram("XXOOX/OOXXO/XXOOX/OOXXO/XXOO.", 0)
        assert searched(lambda board: 5, game)[0].score == 0

    @pytest.mark.parametrize("signature", ["int16(int8[:, :])", "float32(int8[:, ::1])", None])
    def test_compiled_ones_that_spoil_their_board(self, signature):
        def spoiling(board):
            total = board[0].sum() + 2 * board[2].sum()
            board[:] = 1
            return total

        compiled = numba.njit(signature)(spoiling) if signature else numba.njit(spoiling)
        check_against_negamax(opened(), compiled, 2, "neighbours")

    def test_one_that_keeps_its_boards_and_asks_another_agent(self):
        kept = []

        def nosy(board):
            kept.append((board, board.copy()))
            searched(coarse, Gomoku(7), depth=1)
            return uneven(board)

        assert searched(nosy, opened(), depth=2)[0] == searched(uneven, opened(), depth=2)[0]
        assert all((board == then).all() for board, then in kept)

    @pytest.mark.parametrize("wrap", [lambda function: function, numba.njit], ids=["python", "jit"])
    @pytest.mark.parametrize(
        ("score", "error", "message"),
        [
            (lambda board: 1 // int(board[6, 6]), ZeroDivisionError, "by zero"),
            (lambda board: np.nan, ValueError, "not NaN"),
            (lambda board: 1.0 if board[0, 1] else None, TypeError, "a number, not None"),
            (lambda board: "1", TypeError, "a number, not '1'"),
            (lambda board: 1j, TypeError, "a number, not 1j"),
            (lambda board: board[0], TypeError, "a number, not array"),
        ],
    )
    def test_faults_name_their_cause(self, wrap, score, error, message):
        with pytest.raises(error, match=message) as caught:
            searched(wrap(score), opened())
        assert "was given this board" in caught.value.__notes__[0]


@pytest.mark.parametrize(
    "options", [{"depth": 0}, {"depth": 65}, {"nodes": 0}, {"method": "full"}, {"candidates": "x"}]
)
def test_bad_options(options):
    with pytest.raises(ValueError, match=next(iter(options))):
        agents.from_heuristic(coarse, **options)
    with pytest.raises(TypeError, match="function of the board"):
        agents.from_heuristic("coarse")


def test_jiu_refuses_gomokus_candidates():
    agent = agents.from_heuristic(coarse, candidates="neighbours")
    for use in (agent.prepare, agent.act, agent.analyse):
        with pytest.raises(ValueError, match="candidates is not an option for jiu"):
            use(Jiu(6))


@pytest.mark.slow
class TestPlaying:
    @pytest.mark.parametrize("nodes", [1, 2, 3, 50, 3000])
    def test_nodes_limit_a_turn_which_is_still_whole(self, nodes):
        game = Jiu.from_diagram("XO.O.X/..O.OX/XO.O.X/XXOOOX/OOXXXO/OXOXOX", 1)
        report, after = searched(uneven, game, nodes=nodes)
        assert (report.nodes, after.turn_count) == (nodes, game.turn_count + 1)
        if report.depth:
            full, same = searched(uneven, game, depth=report.depth)
            assert (report.score, after.history) == (full.score, same.history)

    @pytest.mark.parametrize("score", [uneven, jitted])
    def test_the_clock_and_ctrl_c_stop_it(self, score):
        assert 0 < searched(score, Gomoku(), seconds=0.05)[0].depth < 64
        with ctrl_c_after(0.05), pytest.raises(KeyboardInterrupt):
            searched(score, Gomoku(), depth=64, method="minimax")

    def test_seeds_choose_among_equals_and_copies_play_on_alike(self):
        assert len({searched(coarse, opened(), seed, depth=1)[1].key() for seed in range(9)}) > 2
        agent = agents.from_heuristic(coarse, depth=1)
        players = agent, pickle.loads(pickle.dumps(agent)), copy.deepcopy(agent)
        assert len({tuple(player.act(opened()) for _ in range(9)) for player in players}) == 1

    @pytest.mark.parametrize("game", ["Gomoku", "Jiu"])
    def test_a_batch_plays_alike_on_any_number_of_threads(self, game):
        def boards(score, threads):
            options = {"size": 6, "opponent": agents.from_heuristic(score, depth=1)}
            batch = gymnasium.make_vec(f"jiumoku/{game}-v0", 8, num_threads=threads, **options)
            info, rng = batch.reset(seed=0)[1], np.random.default_rng(0)
            for _ in range(40):
                observations, *_, info = batch.step(sample_actions(info["action_mask"], rng))
            return observations.tobytes()

        assert boards(jitted, 2) == boards(jitted.py_func, 1)

    def test_an_analysis_follows_the_line_to_its_score(self):
        game, agent = opened(), agents.from_heuristic(uneven, depth=3)
        analysis = agent.analyse(game)
        assert analysis.score == negamax(game, uneven, 3, 0, neighbours)[1]
        hottest = searched(uneven, game, depth=1, candidates="all")[1].history[0]
        assert (analysis.heat[hottest], analysis.ends_in) == (1, None)
        for turn in analysis.line:
            game.push(*turn)
        assert analysis.score == negamax(game, uneven, 0, 0)[1]
        assert agent.analyse(Gomoku.from_diagram(padded("/.XXXX//OOO", 7), 1)).ends_in == -2

    def test_the_command_analyses_with_a_file_that_numba_caches(self, tmp_path):
        source = "import numba\n@numba.njit(cache=True)\ndef score(board):\n    return 1e9\n"
        (tmp_path / "mine.py").write_text(source)
        (tmp_path / "game.txt").write_text("h8 i9")
        line = ["analyse", "game.txt", "--agent", "heuristic:target=mine.py:score,depth=2"]
        script = f"from jiumoku.arena.cli.main import main; raise SystemExit(main({line}))"
        for _ in range(2):
            assert "+1e+09 for Black" in run_python("-c", script, cwd=tmp_path).stdout

    def test_a_run_knows_its_source(self, tmp_path):
        file, out = tmp_path / "mine.py", tmp_path / "run"
        file.write_text("def score(board):\n    return board[2:5].sum()\n")
        players = f"heuristic:target={file}:score,depth=2", "random"
        score = arena.match("gomoku:size=7", *players, games=4, out=out).score()
        assert (score.wins, score.forfeits) == (4, 0)
        assert "candidates=neighbours" in (out / "run.json").read_text()
        file.write_text("def score(board):\n    return board[2:4].sum()\n")
        with pytest.raises(ValueError, match="has changed"):
            arena.match("gomoku:size=7", *players, games=6, out=out)


SCRIPT = """
import sys, numba
from jiumoku import agents, arena

@numba.njit
def lead(board):
    return board.sum()

players = agents.from_heuristic(lead, depth=2), agents.from_heuristic(lambda b: -b.sum(), depth=1)
results = arena.match("jiu:size=6", *players, games=4, jobs=2, backend=sys.argv[1])
print("won", results.score().wins, "forfeits", results.score().forfeits)
"""


@pytest.mark.slow
@pytest.mark.parametrize(("backend", "run"), [("local", run_python), ("ray", run_without_network)])
def test_a_scripts_own_functions_play_on_several_jobs(backend, run):
    if backend == "ray":
        pytest.importorskip("ray", reason="needs the ray extra")
    assert "won 4 forfeits 0" in run("-c", SCRIPT, backend).stdout
