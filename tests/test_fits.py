"""The tools that fit the shipped weights, judged on positions that they were not fitted to."""

import importlib

import numpy as np
import pytest
from scipy.special import expit

from jiumoku import agents, arena
from jiumoku.agents import Weights
from jiumoku.agents.evaluating import AlphaBetaAgent
from jiumoku.agents.gomoku.explanation import Explanation
from jiumoku.envs import Jiu
from tests.support import ROOT, run_python

pytestmark = pytest.mark.slow


@pytest.fixture
def tool(monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "tools")
    return importlib.import_module


def test_the_gomoku_fit_learns_the_searchs_moves_and_scores_from_nothing(tool):
    fit, designed, rng = tool("fit_gomoku"), Weights("gomoku"), np.random.default_rng(0)
    samples = [sample for _ in range(150) for sample in fit.play(designed, 500, rng)]
    found = {}
    for names, method in ((fit.VALUE_NAMES, fit.fit_values), (fit.RANK_NAMES, fit.fit_ranks)):
        values = method(samples, np.zeros(len(names))) * fit.UNITS_PER_LOGIT
        found |= {
            name: round(it) for name, it in zip(names, values, strict=True) if name in designed
        }

    judge, weights, rows = agents.make("alphabeta:nodes=2000", seed=0), Weights("gomoku", found), []
    while len(rows) < 300:
        game = fit.scatter(rng, "freestyle")
        while len(game.history) < 20 and not (analysis := judge.analyse(game)).ends_in:
            seen, best = Explanation(game.structs, weights), analysis.line[0][0]
            heat, score = seen.heat(), sum(term.score for term in seen.terms())
            rows.append((max(heat, key=heat.get) == best, score, analysis.score))
            game.push(best)
    agrees, *scores = np.transpose(rows)
    assert agrees.mean() > 0.3  # of some 200 points
    assert np.corrcoef(scores)[0, 1] > 0.6


def test_the_gomoku_fit_writes_weights_that_play_well(tmp_path):
    file = tmp_path / "weights.json"
    run_python(ROOT / "tools" / "fit_gomoku.py", file, "--games", 40, "--nodes", 200)
    fitted, designed = Weights.load(file), Weights("gomoku")
    changed = {name.partition(".")[0] for name in designed if fitted[name] != designed[name]}
    assert changed >= {"own", "opposing", "attack", "defence"}
    player = f"alphabeta:nodes=200,weights={file}"
    assert arena.match("gomoku", player, "greedy", games=40).score().score > 0.6


def test_the_jiu_fit_finds_weights_that_were_planted(tool):
    planted = Weights("jiu", {"lone_stones": -90, "edge_stones": 40})
    teacher, player = AlphaBetaAgent(nodes=1, weights=planted), agents.make("tactical", seed=0)
    games = []
    while len(games) < 1500:
        game = Jiu()
        while not game.outcome() and (game.phase == "place" or min(game.stone_counts()) > 20):
            games += [game.copy()] * (game.phase == "select")
            game.push(player.act(game))
    scores = [sum(term.score for term in teacher.analyse(game).terms) for game in games]
    playing = tool("jiu_self_play")
    chances = expit(np.array(scores) / playing.SCORE_SCALE)
    parts = [playing.Samples(game.structs, chances[[n]]) for n, game in enumerate(games)]
    fitted = tool("fit_jiu_weights").fit_evaluator(playing.join(parts * 20), in_layout=False)
    for name in ("lone_stones", "edge_stones", "battle.free_stones"):
        assert fitted[name] == pytest.approx(planted[name], abs=10)  # it is drawn to the designed


def test_the_jiu_fit_writes_every_group_and_keeps_the_stone_as_the_unit(tmp_path):
    file = tmp_path / "weights.json"
    run_python(ROOT / "tools" / "fit_jiu_weights.py", file, "--rounds", 1, "--games", 8)
    fitted, designed = Weights.load(file), Weights("jiu")
    changed = {name.partition(".")[0] for name in designed if fitted[name] != designed[name]}
    assert changed >= {"layout", "battle", "order_step", "order_remove"}
    assert (fitted["stones"], "stones" in changed) == (100, False)
