"""The verdicts, scales and advice of `rate`, its checkpoints, `compare` and `train`."""

import html
import io
import re
import shlex
from itertools import combinations, permutations
from math import dist
from pathlib import Path

import numpy as np
import pytest

from jiumoku import agents, arena
from jiumoku.arena.cli.main import main
from jiumoku.arena.report.page import write_report
from jiumoku.arena.report.plot import Across, Mark, Plot
from jiumoku.arena.report.terminal import describe
from jiumoku.arena.runs.runs import climb
from jiumoku.arena.series import checkpoints as of_checkpoints
from jiumoku.arena.series import comparison
from jiumoku.arena.series.checkpoints import LearningCurve, RatedCheckpoint
from jiumoku.arena.series.comparison import ComparedPlayer, Comparison
from jiumoku.arena.training.self_play.curve import conclude
from jiumoku.arena.training.self_play.store import Point, Progress
from jiumoku.envs import Gomoku, Jiu
from tests.agents.learned.samples import random_parameters
from tests.arena.report.samples import rated

STRONGER, WEAKER = (f"Training made the player {way}" for way in ("stronger", "weaker"))
UNSURE = "Training is not shown to have made the player stronger"


def rating(elo, seconds=0.001):
    return arena.LadderRating(
        "random", elo, elo - 100, elo + 100, "level-7", 10, 0, seconds, 2, None
    )


def trained(elos, first_step=0):
    curve = [
        Point(60.0 * step, step, step, elo, elo - 100, elo + 100, "level-7", 10, None, True)
        for step, elo in enumerate(elos, start=first_step)
    ]
    progress = Progress(steps=curve[-1].steps, curve=curve)
    return conclude("gomoku:size=9", Path("mine/network.npz"), progress)


def checkpoints(elos, name="net-{}.npz".format):
    rows = (RatedCheckpoint(name(n), n, rating(elo), None) for n, elo in enumerate(elos))
    return of_checkpoints.series_of(
        LearningCurve(Gomoku(9), "models", 0, tuple(rows), ())
    ).conclusion


@pytest.mark.parametrize("conclusion_of", [trained, checkpoints])
@pytest.mark.parametrize(
    ("elos", "headline", "words"),
    [
        ((50, 900, 251), STRONGER, "the rise is more than luck"),
        ((50, 100, 249), UNSURE, "any difference may be luck"),
        ((900, 699), WEAKER, "the fall is more than luck"),
        ((50, 900, 60), UNSURE, "than at the end, with +900 Elo"),
    ],
)
def test_a_rise_is_claimed_only_beyond_the_intervals(conclusion_of, elos, headline, words):
    lines = conclusion_of(elos).lines()
    assert lines[0] == f"{headline}."
    assert f"+{elos[0]} Elo" in lines[1]
    assert f"+{elos[-1]} Elo" in lines[2]
    for phrase in (words, "level-0, which plays at random", "level-20, is +2393"):
        assert phrase in " ".join(lines)


def test_a_run_whose_start_was_not_rated_says_so():
    headline, sentences, *_ = trained([1748], first_step=1)
    assert headline == "One rating cannot show whether training helps"
    assert "It was not rated before training began." in sentences


def test_checkpoints_of_different_runs_show_no_rise():
    def name(number):
        return f"{'ab'[number]}-{number}.npz"

    assert checkpoints((0, 900), name).headline == "b-1.npz is the best"
    assert checkpoints((0, 100), name).headline == "No checkpoint is shown to be the best"


def compared(elos, times):
    budgets = {"designed": (30, 300, 3000), "patterns": (30, 300, 3000), "network": (0,)}
    names = [
        (kind, it) for kind, some in (budgets | {"search": (8, 32, 128)}).items() for it in some
    ]
    players = (
        ComparedPlayer(*name, rating(elo, time), "random", False, "cpu", "run")
        for name, elo, time in zip(names, elos, times, strict=True)
    )
    return Comparison(Gomoku(9), None, 0, tuple(players))


@pytest.mark.parametrize(
    ("leads", "headline", "words"),
    [
        ({5: 150}, "No clear winner", "Their intervals overlap"),
        ({5: 500, 9: 400}, "No clear winner", "the lead may be luck"),
        ({9: 201}, "The strongest here is the network with tree search", "more than luck"),
        (
            {4: 450, 5: 500},
            "The strongest here is alpha-beta with learned patterns",
            "as strong as the first is alpha-beta with learned patterns (300 nodes), at 5.00 s",
        ),
    ],
)
def test_a_comparison_concludes_only_what_its_intervals_show(leads, headline, words):
    found = compared([2000 + leads.get(n, 0) for n in range(10)], range(1, 11))
    assert found.summary()["verdict"] == headline
    assert headline in str(found)
    assert words in str(found)


def test_no_two_texts_of_a_plot_meet_at_any_width(browser, tmp_path):
    page, path, rng = browser.new_page(), tmp_path / "page.html", np.random.default_rng(0)
    boxes = """[...document.querySelectorAll('#plot text')].map(t => t.getBoundingClientRect())
        .filter(box => box.width).map(box => [box.left, box.right, box.top + 2, box.bottom - 2])"""
    for powers in (1, 2, 4, 7):
        times = 1e-5 * 10 ** rng.uniform(0, powers, 10)
        comparison.series_of(compared(rng.normal(2000, 30, 10), times)).page().write(path)
        page.goto(path.as_uri())
        assert page.locator("#plot .label").count() >= 8
        for width in (320, 390, 600, 720, 1280):
            page.set_viewport_size({"width": width, "height": 800})
            for one, other in combinations(page.evaluate(boxes), 2):
                is_beside = one[1] <= other[0] or other[1] <= one[0]
                assert is_beside or one[3] <= other[2] or other[3] <= one[2]
            assert page.evaluate("document.documentElement.scrollWidth") == width
    page.close()


def test_a_label_is_nearer_to_its_own_point_than_to_the_next_of_its_line():
    marks = [
        Mark("a", 21, rating(3366, 1), label="30"),
        Mark("b", 26, rating(3455, 1), label="300"),
    ]
    labels = Plot("", marks, Across("", lambda x: x / 100, {}), from_random=True).labels().values()
    assert len(labels) == 2
    for label, other in permutations(labels):
        for width in (600, 1000) if label.needs_room else (200, 300, 600, 1000):
            middle = label.x * width + label.dx, label.y + label.dy
            assert dist(middle, (label.x * width, label.y)) < dist(
                middle, (other.x * width, other.y)
            )


def test_the_rate_page_explains_how_its_levels_play(open_report):
    results = rated({9: [0, 10]})
    for words in (describe(results), open_report(results).inner_text("#ladder")):
        assert "seeing 46% of the points" in words
        assert "notices each empty point only with that chance" in words
        assert "jiumoku examine" not in words  # as no command can name a Python object
    assert "Seeing" not in describe(rated({9: [0, 10]}, kind=Jiu))


@pytest.fixture
def run_advice(tmp_path, monkeypatch):
    """Runs a page's commands, which the terminal must give too, and returns their verbs."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("sys.stdin", io.StringIO())

    def run(page, text):
        blocks = re.findall(r"<pre[^>]*><code>(.*?)</code>", Path(page).read_text("utf-8"))
        printed = [line for line in text.splitlines() if line.startswith("jiumoku ")]
        assert blocks
        assert set(map(html.unescape, blocks)) <= set(printed)
        commands = [shlex.split(line)[1:] for line in printed]
        assert [main(words) for words in commands] == [0] * len(commands)
        return [verb for verb, *_ in commands]

    return run


def save(path, game, seed=0):
    Path(path).parent.mkdir(exist_ok=True)
    empty = arena.make_game(game)
    agents.save_network(path, empty, random_parameters(empty, seed=seed))


FOLDER = "my nets, it's $HOME"
both_games = pytest.mark.parametrize("game", ["gomoku:size=7", "jiu:size=6,quiet_limit=10"])


@pytest.mark.slow
@both_games
def test_the_advice_of_a_rating_runs(game, run_advice):
    results = climb(game, "level-3", games=10)
    write_report("rated.html", results)
    assert run_advice("rated.html", describe(results)) == ["examine", "agents"]


@pytest.mark.slow
def test_the_advice_on_a_rating_by_the_first_ladder_runs(run_advice):
    results = rated({3: [0, 4]}, "greedy")
    write_report("rated.html", results)
    assert run_advice("rated.html", describe(results)) == ["rate", "agents"]


@pytest.mark.slow
@both_games
def test_the_advice_on_checkpoints_runs(game, run_advice):
    for steps in (1, 2):
        save(f"{FOLDER}/net-{steps}.npz", game, steps)
    curve = arena.rate_checkpoints(game, FOLDER, games=10, out="out")
    assert run_advice("out/report.html", str(curve)) == ["examine", "rate"]


@pytest.mark.slow
@both_games
def test_the_advice_of_a_comparison_runs(game, run_advice):
    save(file := f"{FOLDER}/net.npz", game)
    found = arena.compare(game, network=file, nodes=[1], simulations=[1], games=10, out="out")
    assert run_advice("out/report.html", str(found)) == ["match"]


@pytest.mark.slow
@both_games
@pytest.mark.parametrize(("games", "last"), [("0", "rate"), ("10", "train")])
def test_the_advice_on_training_runs(game, games, last, run_advice, capsys):
    pytest.importorskip("tensorboard", reason="needs the train extra")
    sizes = ["--channels", "16", "--blocks", "1", "--simulations", "4", "--jobs", "1"]
    options = ["--out", FOLDER, "--minutes", "0.05", "--rating-games", games, *sizes]
    assert main(["train", game, *options]) == 0
    assert run_advice(f"{FOLDER}/report.html", capsys.readouterr().out) == ["play", "examine", last]
