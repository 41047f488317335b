"""The quickstart, and the benchmarks on a tiny budget."""

import numpy as np
import pytest

from jiumoku import arena
from tests.support import ROOT, run_python


@pytest.mark.process
def test_the_quickstart_plays_four_whole_games(tmp_path):
    output = run_python(ROOT / "examples" / "quickstart.py", cwd=tmp_path).stdout
    assert output.count("my reward is -1") == 4
    assert (output.count("wins: five"), output.count("wins: too few stones")) == (2, 2)
    assert output.count("turns captured stones") == 2


@pytest.mark.slow
def test_the_comparison_writes_a_report_with_a_plot_for_each_game(tmp_path):
    run_python(ROOT / "examples" / "compare.py", "--games", 2, "--effort", 0.05, cwd=tmp_path)
    for game in ("gomoku", "jiu"):
        folder = tmp_path / "comparison" / game
        assert 'id="plot"' in (folder / "report.html").read_text("utf-8")
        ratings = arena.load(folder).ratings()
        assert [rating.forfeits for rating in ratings] == [0] * 5
        assert "learned" in [rating.name for rating in ratings[:3]]


@pytest.mark.slow
def test_the_heuristic_example_and_benchmark():
    output = run_python(ROOT / "examples" / "heuristic.py", "--depth", 2, "--games", 10).stdout
    rows = [line.split() for line in output.splitlines() if line.startswith("neighbours")]
    minimax, plain, table = (int(row[2].replace(",", "")) for row in rows)
    assert minimax > plain > table
    assert len({tuple(row[3:]) for row in rows}) == 1
    assert "with 0 forfeits" in output
    output = run_python(ROOT / "benchmarks" / "heuristic.py", "--depth", 2, "--rounds", 1).stdout
    assert output.count("| Jiu, battle |") == 2


@pytest.mark.slow
def test_the_ladder_benchmark():
    script = ROOT / "benchmarks" / "ladder.py"
    costs = run_python(script, "jiu", "--levels", 0, 12, "--seconds", 0.001).stdout
    assert [row.split("|")[1].strip() for row in costs.splitlines()[2:]] == ["0", "12"]
    budget = ["--levels", 3, "--disguised", "--trials", 1, "--games", 20]
    assert "| 3 | 1 of 1 |" in run_python(script, "gomoku", *budget).stdout


@pytest.mark.process
def test_the_aec_benchmark():
    output = run_python(
        ROOT / "benchmarks" / "aec_loop.py", "--seconds", 0.01, "--rounds", 1
    ).stdout
    assert [line.split("|")[1].strip() for line in output.splitlines()[2::3]] == [
        "connect_four_v3",
        "Jiu 14 x 14",
    ]


@pytest.mark.process
def test_the_records_benchmark():
    output = run_python(ROOT / "benchmarks" / "records.py", "--games", 1).stdout
    formats = [line.split("|")[1].strip() for line in output.splitlines()[2:]]
    assert formats == ["SGF", "Move lists", "TC/FC", ".jiu"]


@pytest.mark.slow
def test_the_gomoku_benchmarks():
    budget = ["--positions", 1, "--seconds", 0.01, "--depth", 2]
    output = run_python(ROOT / "benchmarks" / "gomoku_search.py", *budget).stdout
    assert "| jiumoku |" in output
    assert "| `plain` | `spiral` |" in output
    command = [ROOT / "benchmarks" / "gomoku_techniques.py", "--pairs", 2, "--nodes", 100]
    assert "| razoring |" in run_python(*command).stdout
    assert "'futility_slope': " in run_python(*command, "--tune").stdout


@pytest.mark.slow
def test_the_batch_benchmark():
    pytest.importorskip("pyspiel", reason="needs the bench extra")
    budget = ["--seconds", 0.01, "--rounds", 1, "--sizes", 64]
    output = run_python(ROOT / "benchmarks" / "batch.py", *budget).stdout
    for row in (
        "| OpenSpiel gomoku |",
        "copy-only limit",
        "| Jiu | 64 |",
        "| Filling memory only |",
    ):
        assert row in output


@pytest.mark.slow
def test_the_batch_against_another_checkout():
    budget = ["--rounds", 1, "--only", "Gomoku self-play"]
    output = run_python(ROOT / "benchmarks" / "batch_against.py", ROOT, *budget).stdout
    for row in ("steps a CPU-second |", "share of copying only |", "two threads over one |"):
        assert row in output


@pytest.mark.slow
def test_the_jiu_search_benchmark():
    budget = ["--size", 6, "--games", 2, "--nodes", 100]
    tables = ["speed", "opponents", "terms", "styles"]
    output = run_python(ROOT / "benchmarks" / "jiu_search.py", *tables, *budget).stdout
    for row in (
        "| battle | 100 |",
        "| `greedy` |",
        "| only stones |",
        "| attack against defence |",
    ):
        assert row in output


@pytest.mark.slow
def test_the_solver_benchmark(tmp_path):
    script, file = ROOT / "benchmarks" / "solver.py", tmp_path / "wins.jsonl"
    file.write_text('{"rule": "renju", "moves": "h8 a1 i8 a15 j8 o1", "plies": 3}')
    row = "| renju | 1 | 100.0% | 100.0% | 100.0% | 100.0% | 0 |"
    assert row in run_python(script, "wins", file, "--nodes", 1000).stdout
    budget = ["--sizes", 6, "--endings", 1, "--nodes", 1000]
    assert "| 6 x 6 |" in run_python(script, "jiu", *budget).stdout
    budget = ["gomoku:size=9", "--games", 2, "--limit", "nodes=500"]
    assert run_python(script, "match", *budget).stdout.endswith("| 0 |\n")


@pytest.mark.slow
def test_the_jiu_strength_benchmark():
    budget = ["--size", 8, "--games", 4, "--nodes", 100, "--sprt", 0, 50]
    output = run_python(ROOT / "benchmarks" / "jiu_strength.py", "openings", "endgames", *budget)
    assert output.stdout.count("against classical: won") == 2


@pytest.mark.slow
def test_the_teacher_benchmark():
    budget = ["--positions", 30, "--games", 2, "--nodes", 40]
    script, games = ROOT / "benchmarks" / "teacher.py", ["gomoku:size=9", "jiu:size=6"]
    rows = [line.split("|") for line in run_python(script, *games, *budget).stdout.splitlines()]
    assert [(row[1].strip(), int(row[6])) for row in rows[2:4]] == [(game, 0) for game in games]
    assert len(rows) == 9


@pytest.mark.slow
def test_the_first_use_benchmark():
    script = ROOT / "benchmarks" / "first_use.py"
    row = run_python(script, "--only", "step of Gomoku").stdout.splitlines()[-1].split("|")
    assert (row[1], len(row)) == (" first step of Gomoku ", 6)


@pytest.mark.slow
def test_the_tree_search_benchmark():
    pytest.importorskip("mctx", reason="needs the bench extra")
    budget = ["--batch", 2, "--simulations", 4, "--rounds", 1]
    script = ROOT / "benchmarks" / "tree_search.py"
    output = run_python(script, "speed", "threads", "network", *budget).stdout
    for row in ("| mctx |", "| OpenSpiel, C++ |", "| Jiu, battle | 2 | gumbel |"):
        assert row in output


@pytest.mark.slow
def test_the_transformer_trains_and_plays(tmp_path):
    pytest.importorskip("tensorboard", reason="needs the train extra")
    pytest.importorskip("onnxruntime", reason="needs the onnx extra")
    budget = ["gomoku:size=6", "--positions", 100, "--games", 10, "--jobs", 1]
    output = run_python(ROOT / "examples" / "transformer.py", *budget, cwd=tmp_path).stdout
    assert output.startswith("100 positions took")
    assert "against greedy" in output


@pytest.mark.slow
def test_the_self_play_benchmark():
    pytest.importorskip("tensorboard", reason="needs the train extra")
    output = run_python(ROOT / "benchmarks" / "self_play.py", "gomoku:size=5", "--rounds", 1).stdout
    assert all(float(cell.replace(",", "")) > 0 for cell in output.split("|")[-7:-1])


@pytest.mark.slow
def test_the_tool_for_openings_makes_a_file_that_the_balance_benchmark_plays(tmp_path):
    game, file = "gomoku:size=8", tmp_path / "even.txt"
    run_python(ROOT / "tools" / "balance_openings.py", game, file, "--count", 2)
    assert [len(line.split()) for line in file.read_text().splitlines()[2:]] == [4, 5]
    budget = ["--starts", file, "--games", 4, "--nodes", 100]
    row = run_python(ROOT / "benchmarks" / "balance.py", game, *budget).stdout.splitlines()[-1]
    assert row.startswith(f"| {game} | ")
    assert row.endswith(" | 0 |")


@pytest.mark.slow
def test_the_shipped_networks_recipe(tmp_path):
    pytest.importorskip("torch", reason="needs the train extra")
    run_python(ROOT / "tools" / "train_networks.py", "gomoku", "--out", tmp_path, "--effort", 1e-4)
    made = sorted((tmp_path / "shipped").iterdir())
    shipped = sorted((ROOT / "agents" / "data").glob("gomoku-*-distilled.npz"))

    def layout(file):
        with np.load(file) as arrays:
            weights = {name: arrays[name] for name in arrays if name != "header"}
        return file.name, {name: (array.shape, array.dtype) for name, array in weights.items()}

    assert list(map(layout, made)) == list(map(layout, shipped)) != []
