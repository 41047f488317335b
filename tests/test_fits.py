"""The tool that fits weights and patterns, judged on positions that it was not fitted to."""

# ruff: noqa: E402  the tool imports PyTorch

import json

import numpy as np
import pytest

torch = pytest.importorskip("torch", reason="needs PyTorch")

from jiumoku import agents, arena
from jiumoku.agents import Weights
from jiumoku.agents.gomoku.engine import GomokuEngine
from jiumoku.agents.gomoku.explanation import Explanation
from jiumoku.agents.jiu.engine import JiuEngine
from jiumoku.agents.jiu.evaluation import knowledge as jiu_knowledge
from jiumoku.agents.jiu.evaluation.nnue import Accumulator, network_lead
from jiumoku.envs import Jiu
from jiumoku.envs.compiled.structs import copy_structs
from jiumoku.envs.jiu.position import BY_TRADITION, PLACE, Position
from tests.support import ROOT, run_python
from tools.fit import gomoku, gomoku_games, jiu, jiu_games
from tools.fit.__main__ import main
from tools.fit.gomoku_points import Gather, Points, Pool, Weigh
from tools.fit.rounds import RECIPES
from tools.fit.self_play import Returns, Turns, td_targets
from tools.fit.training import mean_losses, train

DATA = ROOT / "agents" / "data"
TINY = ["--positions", "200", "--nodes", "50", "--epochs", "1"]


def fitted(game, kind, positions, nodes, steps, teacher=None):
    """A model that has learned, and positions that it has not seen, on which both losses fell."""
    torch.manual_seed(0)
    recipe, rng = RECIPES[game, kind], np.random.default_rng(0)
    games, model = recipe.self_play(teacher, nodes, 0, rng), recipe.model()
    seen, unseen = games.collect(positions), games.collect(positions // 5)
    model.standardise(seen)
    before = mean_losses(model, unseen)
    train(model, seen, 1024 * steps, rng)
    assert (mean_losses(model, unseen) < 0.97 * before).all()
    return model.requires_grad_(False), unseen


def score_against(opponent, game, engine, games=20):
    player = agents.make("alphabeta:nodes=200", seed=0)
    player._engines[game.partition(":")[0]] = engine
    return arena.match(game, player, opponent, games=games).score().score


def test_targets_blend_later_values_up_to_a_cut_and_pass_over_forced_turns():
    returns = Returns(np.array([0, np.nan, 0.4, -0.8, 0.5, np.nan]), 0.5)
    targets = td_targets(returns, np.arange(6) % 2, np.arange(6) == 3)
    assert targets == pytest.approx([0.3, -0.6, 0.6, -0.8, 0.5, np.nan], nan_ok=True)


def test_discounted_targets_fade_to_the_present_lead():
    returns = Returns(np.array([0, -400]), 1, np.array([100, -200]), 0.5)
    assert td_targets(returns, np.arange(2), np.zeros(2)).tolist() == [200, -300]


@pytest.mark.slow
def test_the_solver_labels_wins_that_the_search_misses():
    rng = np.random.default_rng(0)
    plain, proving = (gomoku_games.ForWeights(None, 1, nodes, rng) for nodes in (0, 10_000))
    starts = plain.collect(200).positions(gomoku.POSITION)
    next(proving.games())  # which sets up its table
    found, proved = (
        sum(1 in games.play(copy_structs(start[None]), 1).targets for start in starts)
        for games in (plain, proving)
    )
    assert proved > found + 10


@pytest.mark.slow
def test_gomokus_weights_learn_and_the_engine_reads_and_plays_them(tmp_path):
    model, unseen = fitted("gomoku", "weights", 4000, 300, 60)
    model.save(file := tmp_path / "weights.json")
    weights, designed = Weights.load(file), Weights("gomoku")
    changed = {name.partition(".")[0] for name in designed if weights[name] != designed[name]}
    assert changed >= {"own", "opposing", "attack", "defence", "after_own", "after_opposing"}

    exact = gomoku_games.DEFLATION * model.value.weights()
    saved = torch.tensor([float(weights[name]) for name in model.value.names])
    is_off = (saved - exact).abs() > 0.5
    assert np.compress(is_off, model.value.names).tolist() == ["tempo"]
    turns, features = gomoku.describe(unseen)
    model.value.designed, model.value.changes[:] = saved, 0
    scores = gomoku_games.UNITS_PER_LOGIT * model(turns, features)[0].numpy()
    read = [Explanation(row[None], weights).score for row in turns.positions(gomoku.POSITION)]
    assert scores == pytest.approx(read, abs=0.01)
    assert score_against("greedy", "gomoku", GomokuEngine(weights), games=40) > 0.6


@pytest.mark.slow
def test_gomokus_patterns_learn_and_the_engine_reads_and_plays_them(tmp_path):
    model, unseen = fitted("gomoku", "patterns", 10_000, 200, 50)
    model.save(file := tmp_path / "patterns.npz")
    turns, features = gomoku.describe(unseen)
    values, logits = model(turns, features)
    listed = features.ranks != gomoku.UNLISTED
    owners, actions = features.owners[listed], features.actions[listed]
    learned = gomoku_games.UNITS_PER_LOGIT * logits.numpy()[listed]
    learned -= float(model.skips[1]) * features.ranks[listed]

    weights, score_gaps, rank_gaps = Weights.shipped("gomoku", "fitted"), [], []
    for index, row in enumerate(turns.positions(gomoku.POSITION)[:500]):
        plain, seen = Explanation(row[None], weights), Explanation(row[None], weights, file)
        score = sum(term.score for term in seen.terms())
        score_gaps.append(gomoku.SCORE_SCALE * float(values[index]) - score)
        ranks = seen._ranks - float(model.skips[1]) * plain._ranks
        rank_gaps += [*(learned[owners == index] - ranks[actions[owners == index]])]
    assert features.has_fouls[:500].any()
    assert np.abs(score_gaps).max() < 10  # from rounding the features
    assert np.abs(rank_gaps).mean() < 0.05 * learned.std()
    assert score_against("greedy", "gomoku", GomokuEngine(None, patterns=file), games=40) > 0.6

    (heir := gomoku.Learned()).start_from(file)
    assert mean_losses(heir, unseen) == pytest.approx(mean_losses(model, unseen), rel=0.01)


@pytest.mark.slow
def test_gomokus_sparse_steps_have_pytorchs_own_gradients():
    rng, weights = np.random.default_rng(0), torch.randn(3, 32, requires_grad=True)
    factors, lists = torch.randn(9, 16, requires_grad=True), rng.integers(9, size=(2, 20, 5))
    owners, rows = rng.integers(3, size=50), rng.integers(20, size=(50, 4))
    points = Points(owners.astype(np.uint32), rows.astype(np.uint16))
    table = torch.cat([Gather.apply(factors, each) for each in lists], 1)
    ours = torch.cat([Pool.apply(table, points, 3).ravel(), Weigh.apply(table, points, weights)])
    sums = torch.cat([factors[each].sum(1) for each in lists], 1)[rows].sum(1).relu()
    pooled = torch.stack([sums[owners == owner].sum(0) for owner in range(3)])
    plain = torch.cat([pooled.ravel(), (sums * weights[owners]).sum(1)])
    found, wanted = (
        torch.autograd.grad(x.square().sum(), [factors, weights]) for x in (ours, plain)
    )
    torch.testing.assert_close(found, wanted, rtol=1e-3, atol=0.1)


@pytest.mark.slow
def test_jius_weights_learn_in_every_group_and_keep_the_stone_as_the_unit(tmp_path):
    model, _ = fitted("jiu", "weights", 3000, 200, 40)
    model.save(file := tmp_path / "weights.json")
    weights, designed = Weights.load(file), Weights("jiu")
    changed = {name.partition(".")[0] for name in designed if weights[name] != designed[name]}
    assert changed >= {"layout", "battle", "order_step", "order_remove"}
    assert (weights["stones"], "stones" in changed) == (100, False)
    assert score_against("tactical", "jiu", JiuEngine(weights), games=10) > 0.6


@pytest.mark.slow
def test_the_ranks_that_jius_fit_reads_do_not_depend_on_earlier_searches():
    games, model = jiu_games.ForWeights(None, 200, 0, np.random.default_rng(0)), jiu.Classical()
    turns = games.collect(200)
    losses = mean_losses(model, turns)
    games.collect(50)
    assert mean_losses(model, turns).tolist() == losses.tolist()
    assert losses[1] < np.log(30)  # the designed hints beat a guess among 30 moves


@pytest.mark.slow
def test_jius_fit_finds_weights_that_were_planted():
    planted = Weights("jiu", {"lone_stones": -90, "edge_stones": 40})
    teacher = agents.evaluating.AlphaBetaAgent(nodes=1, weights=planted)
    player, games = agents.make("tactical", seed=0), []
    while len(games) < 1500:
        game = Jiu()
        while not game.outcome() and (game.phase == "place" or min(game.stone_counts()) > 20):
            games += [game.copy()] * (game.phase == "select")
            game.push(player.act(game))
    scores = np.array([sum(term.score for term in teacher.analyse(game).terms) for game in games])
    states = np.array([np.frombuffer(game._structs.tobytes(), np.uint8) for game in games])
    nothing = np.full((len(games), 2), -1, np.int16)
    turns = Turns(states, nothing, nothing, np.tanh(scores / (2 * jiu_games.SCORE_SCALE)))
    model = jiu.Classical()
    train(model, turns.pick(np.tile(np.arange(len(games)), 20)), 400_000, np.random.default_rng(0))
    found = model.battle.rounded()
    for name in ("lone_stones", "edge_stones", "battle.free_stones"):
        assert found[name] == pytest.approx(planted[name], abs=10)  # it is drawn to the designed
    assert np.abs(model(turns).detach().numpy() - scores).mean() < 0.05 * scores.std()


@pytest.mark.slow
def test_jius_patterns_learn_and_the_engine_reads_and_plays_them(tmp_path):
    model, unseen = fitted("jiu", "patterns", 15_000, 100, 100, DATA / "jiu-patterns-1.npz")
    model.save(file := tmp_path / "patterns.npz")
    patterns, shipped = map(jiu_knowledge.load_patterns, (str(file), "jiu-patterns-1.npz"))
    assert {name: (array.shape, array.dtype) for name, array in patterns.items()} == {
        name: (array.shape, array.dtype) for name, array in shipped.items()
    }
    assert patterns["sequences"].any()

    knowledge = jiu_knowledge.arrange(Weights("jiu"), "neutral")
    network = jiu_knowledge.teach(knowledge, patterns, jiu_knowledge.ALL_LEARNED)[0]["network"]
    positions = unseen.positions(Position.dtype)
    read = [network_lead(Accumulator.zeros()[0], network, position) for position in positions]
    gaps, in_layout = np.abs(model(unseen).numpy() - read), positions["phase"] == PLACE
    assert max(gaps[in_layout].mean(), gaps[~in_layout].mean()) < 10  # of 100 to a stone
    assert score_against("tactical", "jiu", JiuEngine(None, patterns=str(file)), games=10) > 0.6


@pytest.mark.slow
def test_a_fine_tuning_plays_by_the_given_rules_and_begins_from_its_teacher(tmp_path):
    teacher, spec = DATA / "jiu-patterns-1.npz", "jiu:size=8,victory=traditional"
    options = [*TINY, "--rounds", "1", "--teacher", str(teacher), "--fine-tune", "0.001"]
    main([spec, "patterns", str(tmp_path), *options])
    positions = np.load(tmp_path / "games-1-1.npz")["states"].view(Position.dtype)
    assert {*positions["rows"].flat} == {8}
    assert {*positions["victory"].flat} == {BY_TRADITION}
    tuned, shipped = map(jiu_knowledge.load_patterns, (tmp_path / "patterns-1.npz", teacher))
    for name in shipped:
        assert tuned[name] == pytest.approx(shipped[name], abs=0.01), name


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ("gomoku:rule=renju", "takes no options"),
        ("jiu:size=8x10", "needs a square board"),
        ("jiu:victory=formation", "does not use patterns under these rules"),
    ],
)
@pytest.mark.slow
def test_a_game_that_cannot_be_fitted_is_refused(spec, message, tmp_path, capsys):
    with pytest.raises(SystemExit, match="2"):
        main([spec, "patterns", str(tmp_path), *TINY])
    assert message in capsys.readouterr().err


@pytest.mark.slow
@pytest.mark.parametrize(("game", "kind"), RECIPES)
def test_a_stopped_fit_resumes_to_the_same_files(game, kind, tmp_path, capsys):
    command = [game, kind, str(tmp_path), *TINY, "--proof-nodes", "20", "--rounds", "2"]
    main(command)
    whole = {path.name: path.read_bytes() for path in tmp_path.iterdir()}
    for path in [*tmp_path.glob("*-2.*"), tmp_path / "games-2-1.npz"]:
        path.unlink()
    capsys.readouterr()
    main(command)
    assert [line[:7] for line in capsys.readouterr().out.splitlines()] == ["Round 2", "The res"]
    assert {path.name: path.read_bytes() for path in tmp_path.iterdir()} == whole


@pytest.mark.slow
def test_two_processes_make_the_same_weights_as_one(tmp_path):
    options = [*TINY, "--rounds", "1"]
    main(["gomoku", "weights", str(tmp_path / "one"), *options])
    command = ["-m", "tools.fit", "gomoku", "weights", tmp_path / "two", *options, "--jobs", 2]
    run_python(*command, cwd=ROOT)
    one, two = ((tmp_path / name / "weights-1.json").read_text() for name in ("one", "two"))
    assert json.loads(one) == json.loads(two)


@pytest.mark.slow
def test_other_settings_folders_and_teachers_are_refused_and_nothing_changes(tmp_path, capsys):
    options, run, new = [*TINY, "--rounds", "1"], tmp_path / "run", tmp_path / "new"
    main(["gomoku", "weights", str(run), *options])
    files = {path: path.read_bytes() for path in run.iterdir()}
    for kind, folder, more, message in (
        ("weights", run, ["--nodes", 60], "this fit has nodes 50, not 60"),
        ("patterns", run, [], "this fit has kind weights, not patterns"),
        ("weights", new, ["--fine-tune", 0.1], "--fine-tune is for patterns"),
        ("weights", tmp_path, [], "is not a fit's folder"),
        ("weights", new, ["--positions", 0], "positions must be a whole number"),
        ("weights", new, ["--teacher", DATA / "jiu-fitted.json"], "are for jiu, not gomoku"),
        ("patterns", new, ["--teacher", DATA / "jiu-patterns-1.npz"], "not a file of patterns"),
    ):
        with pytest.raises(SystemExit, match="2"):
            main(["gomoku", kind, str(folder), *options, *map(str, more)])
        assert message in capsys.readouterr().err
    assert {path: path.read_bytes() for path in tmp_path.glob("*/*")} == files
