import math
from importlib import import_module
from itertools import islice

import numpy as np
import pytest

from jiumoku.agents import Weights
from jiumoku.agents.evaluating import AlphaBetaAgent
from jiumoku.agents.kits import KITS
from jiumoku.arena.runs.openings import generate_openings
from jiumoku.arena.support.games import make_game
from jiumoku.arena.training.tuning.experiment import Check
from jiumoku.arena.training.tuning.scaling import Scaling, choose_patterns
from jiumoku.arena.training.tuning.trials import Trial, TrialHost, TrialTask
from jiumoku.envs import Gomoku, Jiu
from jiumoku.envs.compiled.streams import new_streams
from jiumoku.envs.core.verbs import plan_turn

PEAK = np.array([0.4, -0.3, 0.0, 0.0])


def test_factors_multiply_where_patterns_overlap_and_stop_at_the_limit():
    start = Weights("gomoku")
    scaling = Scaling(start, ["own.*", "*.five | tempo", "winning"])
    weights = scaling.weights([math.log(2), math.log(3), 400])
    assert [weights[name] / start[name] for name in ("own.five", "own.foul", "tempo")] == [6, 2, 3]
    assert (weights["winning"], weights["threatened"]) == (10_000, start["threatened"])
    assert scaling.weights([0, 0, 0]) == start


@pytest.mark.parametrize("game", KITS)
def test_every_default_pattern_can_change_the_designed_weights(game):
    assert choose_patterns(Weights(game), None) == list(KITS[game].tuned_patterns)


def test_a_default_pattern_is_left_out_if_its_weights_are_all_zero():
    chosen = choose_patterns(Weights("jiu", {"stones": 0}), None)
    assert set(KITS["jiu"].tuned_patterns) - set(chosen) == {"stones"}
    with pytest.raises(ValueError, match="starting weights are all 0"):
        choose_patterns(Weights("jiu", dict.fromkeys(Weights("jiu"), 0)), None)


@pytest.mark.parametrize("empty", [Gomoku(8), Jiu(6)], ids=["gomoku", "jiu"])
def test_a_trial_has_the_results_of_the_same_games_played_one_by_one(empty):
    sides = [Weights.shipped(type(empty).__name__.lower(), it) for it in ("fitted", "designed")]
    openings, places = list(islice(generate_openings(empty, 0), 12)), range(11, 1, -1)
    trial = TrialHost(openings, 30).play(TrialTask(0, (), *sides, places, seed=7))

    players, expected = [AlphaBetaAgent(nodes=30, weights=weights) for weights in sides], ""
    for number in range(2 * len(places)):
        game, seat = openings[places[number // 2]].game(), number % 2
        stream = new_streams(7 + number)
        while not (outcome := game.outcome()):
            player = players[game.to_play != seat]
            actions = plan_turn(player._play_turns, game._structs, stream)
            for action in actions:
                game.push(action)
        expected += {seat: "W", 1 - seat: "L", None: "D"}[outcome.winner]
    assert trial.results == expected
    assert len(set(expected)) > 1


def test_a_check_counts_pairs_and_not_games():
    split = Check.from_trials([Trial(0, (), "WL" * 40), Trial(1, (), "WWDD")])
    swept = Check.from_trials([Trial(0, (), "WWLL" * 20), Trial(1, (), "WWDD")])
    assert (split.games, split.wins, split.draws, split.losses) == (84, 42, 2, 40)
    assert split.score == swept.score == 43 / 84
    assert swept.elo_low < split.elo_low < 0 < split.elo < split.elo_high < swept.elo_high


def search_a_hill(method, candidates, factors=4):
    """Games are coin tosses, whose bias is best at PEAK. The last factor makes no difference."""
    coins, tried = np.random.default_rng(0), []

    def play(candidates):
        chances = 0.8 * np.exp(-(((candidates - PEAK[:factors])[:, :3]) ** 2).sum(axis=1))
        tosses = [coins.choice(["W", "L"], 50, p=[chance, 1 - chance]) for chance in chances]
        tried.extend(candidates)
        return [Trial(0, tuple(it), "".join(c)) for it, c in zip(candidates, tosses, strict=True)]

    module = import_module(f"jiumoku.arena.training.tuning.{method}")
    answer = module.search(play, factors, candidates, np.random.default_rng(0))
    assert len(tried) == module.candidates_tried(candidates)
    return answer


@pytest.mark.parametrize("factors", [1, 4])
@pytest.mark.parametrize("method", ["network", "evolution"])
def test_each_method_climbs_a_noisy_hill_without_the_global_generator(extra, method, factors):
    before = np.random.get_state()[1].copy(), np.random.get_state()[2]
    answer = search_a_hill(method, 303, factors)
    assert answer.log_factors[:3] == pytest.approx(PEAK[:factors][:3], abs=0.15)
    np.testing.assert_equal(np.random.get_state()[1:3], before)


def test_the_networks_error_lies_between_the_noise_and_guessing(extra):
    fit = search_a_hill("network", 300).fit
    assert fit.noise_floor == pytest.approx(math.sqrt(0.21 / 50), rel=0.1)
    assert 0.9 * fit.noise_floor < fit.held_out_error < 0.6 * fit.error_of_mean


@pytest.mark.sweep("jiu")
@pytest.mark.parametrize(("game", "nodes", "games"), [("gomoku", 300, 200), ("jiu", 100, 20)])
def test_the_shipped_tuned_weights_beat_the_designed_ones(game, nodes, games):
    openings = list(islice(generate_openings(make_game(game), 1), games // 2))
    task = TrialTask(
        0, (), Weights.shipped(game, "tuned"), Weights(game), range(games // 2), seed=1
    )
    assert Check.from_trials([TrialHost(openings, nodes).play(task)]).score_low > 0.5
