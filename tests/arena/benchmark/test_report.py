"""`jiumoku benchmark`, on runs whose scores are given."""

import csv
import json
import shutil
import subprocess
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest

from jiumoku import arena
from jiumoku.arena.benchmark import statistics
from jiumoku.arena.benchmark.store import Run
from jiumoku.arena.benchmark.tasks import TASKS
from jiumoku.arena.cli.main import main
from jiumoku.arena.runs.folders import BENCHMARK

RLIABLE = json.loads(Path(__file__).with_name("rliable.json").read_text())
ODD_NAME = "=[<b>&x_1 50% #$~^\\{ é 久"

pytestmark = pytest.mark.usefixtures("references")


@pytest.fixture(autouse=True)
def _few_resamples(monkeypatch, request):
    if "rliable" not in request.node.name:
        monkeypatch.setattr(statistics, "_RESAMPLES", 50)


def write(folder, method, task, scores, *, budget=None, version=None, points=5, **last):
    """A run for each score, which rises to it in a straight line."""
    task = TASKS[task]
    budget, version, unit = budget or task.budget, version or task.version, task.level_elo
    schedule = task.schedule(budget)
    for seed, final in enumerate(scores):
        records = []
        for steps in schedule[:points]:
            score = final * (steps / budget)
            fields = {"steps": steps, "simulations": 0, "score": score, "elo": score * unit}
            fields |= {"elo_low": (score - 0.1) * unit, "elo_high": (score + 0.1) * unit}
            fields |= {"consistent": True, "games": 10, "forfeits": 0, "player": "policy"}
            fields |= {"player_searches": False, "player_simulations": None, "skills": {}}
            fields |= {"skills": {"win": (seed, 10)}} | last if steps == budget else {}
            records.append(arena.BenchmarkRecord(**fields, cpu_seconds=1, evaluation_seconds=0))
        run = Run("0.3.0", task.name, version, method, seed, budget, schedule, unit, [], records)
        (folder / run.folder_name()).mkdir(parents=True)
        BENCHMARK.write_header(folder / run.folder_name(), run)
    return folder / run.folder_name() / "benchmark.json"


def printed(capsys, *arguments):
    assert main(["benchmark", *map(str, arguments)]) == 0
    text = capsys.readouterr().out
    return json.loads(text) if "--json" in arguments else text


@pytest.fixture
def mine(tmp_path):
    return tmp_path / "mine"


@pytest.fixture
def varied(mine, references):
    for task in TASKS:
        write(references, "reference", task, [0.3, 0.4, 0.5, 0.6, 0.7])
        write(mine, ODD_NAME, task, [-0.1, 0.9], simulations=1000)
    write(mine, "file", "jiu-6", [0.5], budget=1000, forfeits=2)
    arena.compare_methods(mine)
    return mine


@pytest.mark.slow
def test_the_statistics_and_arrays_are_rliables(mine, references, capsys):
    for column, task in enumerate(TASKS):
        write(mine, "ours", task, np.array(RLIABLE["ours"])[:, column].tolist())
        write(references, "theirs", task, np.array(RLIABLE["theirs"])[:, column].tolist())
    found = printed(capsys, mine, "--json")
    (improvement,) = found["improvements"]
    assert (improvement["method"], improvement["over"]) == ("ours", "theirs")
    for ours, name, theirs, noise in (
        (found["iqm"]["ours"], "score", RLIABLE["iqm"], 0.004),
        (improvement, "probability", RLIABLE["improvement"], 0.01),
    ):
        assert ours[name] == pytest.approx(theirs[0], abs=1e-12)
        assert [ours[f"{name}_low"], ours[f"{name}_high"]] == pytest.approx(theirs[1:], abs=noise)
    with np.load(mine / "benchmark-scores.npz") as scores:
        assert {name: scores[name].tolist() for name in scores} == {
            name: RLIABLE[name] for name in ("ours", "theirs")
        }
    with np.load(mine / "benchmark-curves.npz") as curves:
        assert curves["theirs"][..., 3] == pytest.approx(np.array(RLIABLE["theirs"]) / 2)


def test_a_task_has_the_mean_with_students_interval_or_one_seeds_own(mine, capsys):
    write(mine, "five", "jiu-6", [0.3, 0.4, 0.5, 0.6, 0.7])
    write(mine, "one", "jiu-6", [0.5])
    methods = printed(capsys, mine, "--json")["methods"]
    keys = "seeds", "score", "score_low", "score_high"
    five, one = ([methods[name]["jiu-6"][key] for key in keys] for name in ("five", "one"))
    assert five == pytest.approx([5, 0.5, 0.3037, 0.6963], abs=1e-4)  # t is 2.776
    assert one == pytest.approx([1, 0.5, 0.4, 0.6])
    assert methods["five"]["jiu-6"]["skills"] == {"win": 0.2}


@pytest.mark.parametrize(
    ("options", "mark", "words"),
    [
        ({}, None, ""),
        ({"steps": TASKS["jiu-6"].budget + 1000}, None, ""),
        ({"scores": [0.5] * 4}, "fewer_seeds", "4 seeds, not 5"),
        ({"budget": 1000}, "other_budget", "1,000 steps, not"),
        ({"steps": 10**6}, "other_budget", "1,000,000 steps, not"),
        ({"version": "0.9"}, "other_version", "version 0.9, not"),
        ({"simulations": 7000}, "searches", "7,000 simulations in training"),
        ({"player_searches": True, "player_simulations": 64}, "searches", "64 simulations an"),
        ({"forfeits": 1}, "forfeits", "5 games lost by an illegal action"),
    ],
)
def test_what_is_not_standard_is_marked(mine, options, mark, words):
    write(mine, "mine", "jiu-6", **{"scores": [0.5] * 5} | options)
    results = arena.compare_methods(mine)
    entry = results.summary()["methods"]["mine"]["jiu-6"]
    assert entry["marks"] == [mark] * bool(mark)
    assert entry["standard"] == (mark in (None, "searches", "forfeits"))
    assert words in str(results)
    assert words in (mine / "benchmark.html").read_text("utf-8")
    assert ("$^{" in (mine / "benchmark.tex").read_text()) == bool(mark)


@pytest.mark.parametrize(
    ("scores", "options", "verdict"),
    [
        ([0.5] * 5, {}, "mine beats weak, and trails strong"),
        ([0.9] * 5, {}, "mine beats strong and weak"),
        ([0.1, 0.1, 0.2, 0.3, 0.3], {}, "mine trails strong, and is not shown to differ from weak"),
        ([0.9] * 4, {}, "mine cannot be ranked yet"),
        ([0.9] * 5, {"budget": 10**6}, "mine cannot be ranked yet"),
        ([0.9] * 5, {"points": 4}, "No method of yours has finished every task: jiu-6"),
    ],
)
def test_the_verdict_ranks_only_standard_runs(mine, references, scores, options, verdict):
    write(references, "weak", "jiu-6", [0.2] * 5)
    write(references, "strong", "jiu-6", [0.8] * 5)
    write(mine, "mine", "jiu-6", scores, **options)
    write(
        mine, "lucky", "jiu-6", [-1 if "ranked" in verdict else 1], points=options.get("points", 5)
    )
    assert str(arena.compare_methods(mine)).startswith(f"{verdict}.\n")
    assert verdict in (mine / "benchmark.html").read_text("utf-8")


def test_of_the_references_alone_the_verdict_is_on_the_better(mine, references):
    write(references, "a", "jiu-6", [0.2] * 5)
    write(references, "b", "jiu-6", [0.8] * 5)
    assert str(arena.compare_methods(references, out=mine)).startswith("b beats a.\n")


def test_unlike_runs_are_never_pooled(mine, references, capsys):
    write(references, "ppo", "jiu-6", [0.1])
    shutil.copytree(references, mine / "copy")
    write(mine / "deep" / "er", "a", "jiu-6", [0.2])
    write(mine, "a", "jiu-6", [0.3], budget=10**6)
    write(mine, "a", "gomoku-9", [0.4], points=4)
    found = printed(capsys, mine, "--json")
    other = f"a (version {TASKS['jiu-6'].version}, 1,000,000 steps)"
    scores = {name: tasks["jiu-6"]["scores"] for name, tasks in found["methods"].items()}
    assert scores == {"a": [0.2], other: [0.3], "ppo": [0.1]}
    assert (found["iqm"], len(found["unfinished"])) == ({}, 1)
    write(mine.parent / "fresh", "ppo", "jiu-6", [0.6])
    assert list(printed(capsys, mine.parent / "fresh", "--json")["iqm"]) == ["ppo (yours)", "ppo"]


def test_the_list_has_the_references(references, capsys):
    tasks = printed(capsys, "--list", "--json")["tasks"]
    assert {name: task["references"] for name, task in tasks.items()} == {n: {} for n in TASKS}
    assert arena.make_game(tasks["jiu-14"]["game"]).options == arena.make_game("jiu").options
    write(references, "ppo", "jiu-6", [0.25, 0.5])
    assert printed(capsys, "--list", "--json")["tasks"]["jiu-6"]["references"] == {
        "ppo": [0.25, 0.5]
    }
    assert "0.38 (0.25 to 0.50)" in printed(capsys, "--list")


def test_a_name_stays_text_in_every_file(varied):
    assert "<b>" not in (varied / "benchmark.html").read_text("utf-8")
    texts = [each.text for each in ElementTree.parse(varied / "benchmark.svg").iter()]
    assert f"{ODD_NAME} (a, s)" in texts
    with (varied / "benchmark.csv").open(encoding="utf-8-sig") as file:
        rows = [row for row in csv.DictReader(file) if row["final"] == "true"]
    assert (len(rows), rows[0]["method"], rows[1]["skill_win"]) == (29, f"'{ODD_NAME}", "0.1")
    with np.load(varied / "benchmark-scores.npz") as scores:
        assert list(scores) == [ODD_NAME, "reference"]
    latex = (varied / "benchmark.tex").read_text("ascii")
    assert r"=[\textless{}b\textgreater{}\&x\_1 50\% \#\$" in latex


@pytest.mark.process
@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_the_table_compiles(varied):
    paper = r"\documentclass{article}\begin{document}\input{benchmark}\end{document}"
    (varied / "paper.tex").write_text(paper)
    command = ["pdflatex", "-interaction=nonstopmode", "paper.tex"]
    assert subprocess.run(command, cwd=varied, capture_output=True).returncode == 0


def test_the_page_fits_a_phone_and_draws_every_curve(varied, browser):
    page, problems = browser.new_page(viewport={"width": 390, "height": 800}), []
    page.on("console", lambda message: problems.append(message.text))
    page.goto((varied / "benchmark.html").as_uri())
    assert page.evaluate("document.documentElement.scrollWidth") == 390
    assert (page.locator("#plot polygon").count(), problems) == (9, [])
    page.close()


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ('"version": 1', '"version": 2', "a newer version"),
        ('"jiu-6"', '"go-9"', "task must be one of"),
        ('"score": 0.5', '"score": NaN', "score"),
        ('"steps": 8192', '"steps": 99999', "in order of their steps"),
        ("\n}", "", "must be JSON"),
    ],
)
def test_a_damaged_run_is_refused_by_name(mine, capsys, old, new, cause):
    file = write(mine, "mine", "jiu-6", [0.5])
    file.write_text(file.read_text().replace(old, new))
    assert main(["benchmark", str(mine)]) == 2
    error = capsys.readouterr().err
    assert (str(file) in error, cause in error, error.count("\n")) == (True, True, 1)


def test_a_folder_with_no_runs_or_two_of_one_seed_is_refused(mine):
    with pytest.raises(ValueError, match="no such folder"):
        arena.compare_methods(mine)
    with pytest.raises(ValueError, match="holds no run"):
        arena.compare_methods(mine.parent)
    write(mine / "a", "mine", "jiu-6", [0.5])
    write(mine / "b", "mine", "jiu-6", [0.6])
    with pytest.raises(ValueError, match="are both seed 0"):
        arena.compare_methods(mine)


def test_the_standings_and_a_run_draw_themselves_without_writing(mine):
    write(mine, "mine", "gomoku-9", [0.4, 0.6])
    standings, run = arena.compare_methods(mine), arena.Benchmark("gomoku-9", "mine", 1, out=mine)
    fresh = arena.Benchmark("gomoku-9", "mine", 2, out=mine)
    files = {file: file.stat().st_mtime_ns for file in mine.rglob("*")}
    for result, score in ((standings, "0.50"), (run, "0.60")):
        assert f"&lt;strong&gt;{score}&lt;/strong&gt;" in result._repr_html_()
        assert score in repr(result)
    assert fresh._repr_html_() is None
    assert {file: file.stat().st_mtime_ns for file in mine.rglob("*")} == files


def test_one_run_passes_no_verdict_on_its_method(mine):
    write(mine, "mine", "jiu-6", [0.5] * 5)
    assert "cannot be ranked" not in arena.compare_methods(mine)._repr_html_()
    page = arena.Benchmark("jiu-6", "mine", 4, out=mine)._repr_html_()
    assert "latest score 0.50" in page
    assert "cannot be ranked" not in page
