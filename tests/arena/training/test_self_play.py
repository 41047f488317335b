"""The parts of `train` that need no PyTorch."""

import sys

import numpy as np
import pytest

from jiumoku import agents, arena
from jiumoku.agents.jiu.search.root import LEARNED_SCORE_SCALE
from jiumoku.agents.kits import kit_for
from jiumoku.agents.puzzles import has_won
from jiumoku.agents.search.scores import WIN
from jiumoku.agents.search.scoring import odds_of, values_by_score
from jiumoku.agents.tree.evaluators import Cache
from jiumoku.agents.tree.forest import Forest
from jiumoku.agents.tree.options import Options
from jiumoku.arena.training.self_play import store
from jiumoku.arena.training.self_play.endings import Endings
from jiumoku.arena.training.self_play.examples import (
    Horizon,
    ReplayBuffer,
    Step,
    Teacher,
    chances_of,
    examples_from,
    joined,
    pack,
    row_type,
    unpack,
)
from jiumoku.arena.training.self_play.games import SelfPlay, share_played_out
from jiumoku.arena.training.self_play.plan import new_plan, smaller_sides
from jiumoku.envs import Gomoku, Jiu, Positions, symmetries
from jiumoku.envs.core.game import after
from tests.agents.learned.samples import random_parameters
from tests.snort import Snort
from tests.support import slow


def indifferent(observations, masks):
    return np.zeros(masks.shape), np.zeros(len(masks))


def self_play(game, steps):
    games = SelfPlay(game, 4, 8, np.random.default_rng(0))
    parts, ended = [], 0
    for _ in range(steps // 10):
        ended += sum(games.step(Cache(indifferent)) for _ in range(10))
        parts.append(games.take_examples())
    return joined(parts), ended


def test_targets_follow_the_seat_and_stop_at_a_proof_and_at_a_games_end():
    def step(time, seat, value, proved=False, result=None, lead=np.nan):
        stones = np.array([[time + 1], [-time - 1]])
        ending = result is not None, result or 0
        columns = [0], [1], seat, [1], 1, value, proved, 10 + time, stones, lead, *ending
        return Step._make(np.array([it]) for it in columns)

    steps = [
        step(0, 1, 0.0),
        step(1, 1, 0.4),  # the same seat acts again
        step(2, 0, 1.0, proved=True),
        step(3, 1, 0.0, result=-1),
        step(4, 0, 0.2),  # of the next game, which goes on
        step(5, 1, 0.6),
    ]
    plain = Horizon(td_lambda=0.5, discount=1, share_of_lead=0.5, future=2, wait=0)
    found = examples_from(steps, 5, plain)
    np.testing.assert_allclose(found.values, [-0.35, -0.7, 1, 0.5, 0.4], atol=1e-6)
    assert found.replies.tolist() == [11, 12, 13, -1, 15]
    assert found.futures[:, 0, 0].tolist() == [-3, -4, 4, -4, 6]
    discounted = examples_from(steps, 2, plain._replace(td_lambda=1, discount=0.9))
    np.testing.assert_allclose(discounted.values, [-0.81, -0.9], atol=1e-6)
    battle = [step(0, 0, 0.0), step(1, 1, 0.0, lead=0.2), step(2, 0, 0.0, result=1, lead=0.4)]
    with_leads = examples_from(battle, 3, plain._replace(td_lambda=1))
    np.testing.assert_allclose(with_leads.values, [0.6, -0.6, 1], atol=1e-6)


def test_the_cache_changes_no_game_and_saves_evaluations():
    def counting(observations, masks):
        asked.append(len(masks))
        planes = observations[:, :2].reshape(len(masks), 2, -1)
        return np.roll(planes[:, 0], 1, axis=1) * 3, np.sin(planes[:, 1] @ np.arange(49))

    def played(evaluate):
        boards, rng = Positions([Gomoku(size=7)] * 2), np.random.default_rng(0)
        for _ in range(8):
            found = Forest(boards, Options(30, "gumbel")).search(evaluate, rng)
            boards.push(found.actions)
            cache.age()
        return found, sum(asked)

    asked, cache = [], Cache(counting)
    plain, all_asked = played(counting)
    asked.clear()
    cached, fewer = played(cache)
    np.testing.assert_equal(tuple(cached), tuple(plain))
    assert fewer < 0.9 * all_asked


def test_values_that_hardly_differ_leave_the_target_near_the_prior():
    def likeliest(scale, least_range):
        def evaluate(observations, masks):
            return np.zeros(masks.shape), -scale * observations[:, 1, 2, 2]

        forest = Forest(Positions([Gomoku(size=5)]), Options(25, "gumbel", considered=25))
        return forest.search(evaluate, np.random.default_rng(0), least_range).policies[0, 12]

    assert likeliest(0.5, 0.2) == pytest.approx(likeliest(0.001, 0), abs=0.05)
    assert likeliest(0.001, 0.2) < 0.05 < 0.5 < likeliest(0.5, 0.2)


def test_most_jiu_games_stop_early_at_the_searchs_value_and_none_in_the_layout():
    def sure_of_white(observations, masks):
        return np.zeros(masks.shape), 0.9 - 1.8 * observations[:, 6, 0, 0]

    games = SelfPlay(Jiu(size=6), 16, 2, np.random.default_rng(0))
    games._plays_out[0] = True
    for _ in range(40):
        games.step(Cache(sure_of_white))
    seen = Step._make(map(np.stack, zip(*games._steps, strict=True)))
    assert seen.ends.any(axis=0).tolist()[0] is False
    assert seen.ends.any(axis=0).sum() > 10
    assert not seen.observations[seen.ends][:, 8].any()
    np.testing.assert_allclose(seen.results[seen.ends], 0.9, atol=0.01)


def test_a_run_for_the_smallest_jiu_board_plays_every_game_out():
    game = Jiu(size=6)
    games = SelfPlay(game, 4, 2, np.random.default_rng(0), share_played_out(game))
    assert sum(games.step(Cache(indifferent)) for _ in range(60)) == 0
    assert share_played_out(Jiu(size=8)) == share_played_out(Gomoku(size=6)) < 1


def test_an_ending_is_a_capture_of_self_play_with_few_of_the_victims_stones_left():
    rows = ["OX.X..", "....X.", "OO....", "OO.XXX", "OOO.XX", "OOO.XX"]
    before = Jiu.from_diagram("/".join(rows), 0, single_jump_ban="none")
    boards, chain, rng = Positions([before]), [0, 1, 3, 10], np.random.default_rng(0)
    endings, wins = Endings(boards), 0
    for _ in range(40):
        boards[0] = before
        endings.restart(0, before)
        for action in chain:
            assert endings.draw(rng) is None
            SelfPlay._push(boards, np.array([action]))
            endings.note(boards, np.array([True]))
            if boards.to_play[0]:
                break
        ending = endings.draw(rng)
        assert 6 <= ending.stone_counts()[1] <= 9
        assert ((ending._contents() == before._contents()) | (ending._contents() == 2)).all()
        if ending.to_play == 0:
            wins += has_won(after(ending, chain), 0)
    assert 10 < wins < 32  # the others are for the victim to play, or leave it a stone to spare


def test_endings_take_a_share_of_the_boards_for_a_few_actions_each():
    games = SelfPlay(Jiu(size=8), 8, 2, np.random.default_rng(0), played_out=0)
    ended = sum(games.step(Cache(indifferent)) for _ in range(160))
    ends = np.stack([step.ends for step in games._steps])
    assert np.diff(np.flatnonzero(ends[:, 0])).max() == 8
    assert ended == ends[:, 1:].sum() + 1


def test_some_endings_under_the_traditional_victory_lose_by_the_capture():
    rng, game, reasons = np.random.default_rng(0), Jiu(10, victory="traditional"), set()
    rows = ["OX........", *["OOOO..XXXX", "OOOO.XX.XX", "OOOOO.XXXX"] * 3]
    before = Jiu.from_diagram("/".join(rows), 0, **game.options)
    for _ in range(60):
        ending = kit_for("jiu").ending(before, np.array([0, 1]), rng)
        if ending.to_play == 0 and ending.stone_counts()[1] > 10:
            outcome = after(ending, [0, 1]).outcome()
            reasons.add(outcome and (outcome.winner, outcome.reason))
    assert reasons == {None, (1, "survived")}


def test_an_even_crowded_game_stops_and_the_next_has_the_most_even_opening():
    def by_stones(observations, masks):
        return np.zeros(masks.shape), observations[:, :2].sum(axis=(1, 2, 3)) / 200

    games = SelfPlay(Gomoku(size=5), 16, 2, np.random.default_rng(0))
    for _ in range(30):
        games.step(Cache(by_stones))
    seen = Step._make(map(np.stack, zip(*games._steps, strict=True)))
    stones = seen.observations[:, :, :2].sum(axis=(2, 3, 4))
    assert np.median(stones[seen.ends]) == 11  # and its last action makes 45% of 25
    assert stones.max() > 20
    assert stones[1:][seen.ends[:-1]].mean() < 2.5 < 3.5 < stones[0].mean()


@pytest.mark.parametrize(
    ("game", "sides"),
    [
        (Gomoku(rule="renju"), (9, 11)),
        (Gomoku(size=10), ()),
        (Gomoku(size=(7, 20)), ()),
        (Jiu(), (6, 8, 10)),
        (Jiu(size=(8, 12), victory="formation"), (6, 8)),
        (Jiu(size=6), ()),
        (Snort(12), ()),
    ],
    ids=repr,
)
def test_the_smaller_boards_fit_in_the_game_and_have_its_rules(game, sides):
    assert smaller_sides(game) == sides
    plan = new_plan(game, None, {"smaller_sides": sides})
    for stage, side in enumerate(sides):
        assert plan.board(stage).options == game.options | {"size": (side, side)}
        assert not plan.is_outgrown(stage, 0.1, 100_000)
        assert plan.is_outgrown(stage, 0.65, 0)
        assert plan.is_outgrown(stage, 0.1, 500_000)
    assert plan.board(len(sides)).options == game.options
    assert not plan.is_outgrown(len(sides), 1, 10**9)


@pytest.mark.parametrize(
    "game",
    [Gomoku(size=(7, 8), rule="renju"), Jiu(size=6, quiet_limit=10), slow(Snort(5))],
    ids=repr,
)
def test_self_play_gives_legal_targets_that_survive_packing(game):
    examples, ended = self_play(game, 100)
    assert ended > 0
    assert len(examples.values) == 4 * (100 - Horizon.of(game).wait)
    assert not examples.policies[examples.masks == 0].any()
    np.testing.assert_allclose(examples.policies.sum(axis=1), 1, atol=1e-5)
    assert -1 <= examples.values.min() < 0 < examples.values.max() <= 1
    assert len(set(examples.policy_weights)) == 2  # of quick searches, and of full ones
    for column, kept in zip(examples, unpack(game, pack(game, examples)), strict=True):
        np.testing.assert_allclose(kept, column, atol=1e-3)


def test_a_win_by_the_target_is_one_by_the_solver():
    examples, _ = self_play(Gomoku(size=8), 60)
    won = examples.take(examples.values == 1)
    assert len(won.values) > 10
    for planes, policy in zip(won.observations[:10], won.policies, strict=False):
        seat = 1 - int(planes[3, 0, 0])
        symbols = np.array(list(".XO"))[planes[seat] + 2 * planes[1 - seat]]
        game = Gomoku.from_diagram("/".join(map("".join, symbols)), to_play=seat)
        game.push(policy.argmax())
        assert (game.outcome() or agents.solve(game)).winner == seat


def test_a_symmetry_turns_every_target_with_its_board():
    game = Gomoku(size=7)
    examples, _ = self_play(game, 40)
    turned = examples.turned(symmetries(game))
    assert len({it.tobytes() for it in examples.take([9] * 8).turned(symmetries(game))[0]}) == 8
    stones, rows = (
        turned.observations[:, :2].reshape(-1, 2, 49),
        np.flatnonzero(turned.replies >= 0),
    )
    assert (turned.masks == 1 - stones.sum(axis=1)).all()
    assert not turned.policies[turned.masks == 0].any()
    assert (turned.futures >= stones).all()
    assert (turned.futures - stones)[rows, 1, turned.replies[rows]].all()


def numbered_rows(game, numbers):
    rows = np.zeros(len(numbers), row_type(game))
    rows["values"] = numbers
    return rows


def test_only_the_latest_positions_are_drawn(monkeypatch):
    monkeypatch.setattr(f"{ReplayBuffer.__module__}._LARGEST_WINDOW", 10)
    game, rng = Gomoku(size=5), np.random.default_rng(0)
    replay = ReplayBuffer(game)
    replay.add(numbered_rows(game, range(7)))
    assert set(replay.draw(64, 10, rng).values) == set(range(7))
    replay.add(numbered_rows(game, range(7, 13)))
    assert set(replay.draw(64, 5, rng).values) == set(range(8, 13))


def test_stored_positions_are_pruned_and_a_damaged_file_is_passed_over(tmp_path):
    game = Gomoku(size=5)
    for end in (10, 20, 30, 40):
        store.write_rows(tmp_path, numbered_rows(game, range(end - 10, end)), end)
    first, second = store.keep_rows(tmp_path, 15, 30)
    assert sorted((tmp_path / "replay").iterdir()) == [first, second]
    assert store.read_rows(second, row_type(game))["values"].tolist() == list(range(20, 30))
    with pytest.warns(UserWarning, match="not this game's"):
        assert len(store.read_rows(second, row_type(Gomoku(size=6)))) == 0
    first.write_bytes(first.read_bytes()[:-50])
    with pytest.warns(UserWarning, match="is damaged.* goes on without it"):
        assert len(store.read_rows(first, row_type(game))) == 0


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("--minutes 0", "minutes must be a number from"),
        ("--minutes nan", "minutes must be a number from"),
        ("--positions 5", "not allowed with argument --minutes"),
        ("--device cuda:x", "device must be 'cpu', 'cuda', 'cuda:N' or 'mps'"),
        ("--channels 1000", "channels must be a whole number from 1 to 256"),
        ("--simulations 1", "simulations must be"),
        ("--seed -1", "seed must be"),
        ("--rating-games 3", "games must be"),
        ("--jobs 0", "jobs must be"),
        ("--address head:6379", 'needs the backend "ray"'),
        ("--data-share 0.3", "needs a data set"),
        ("--data nowhere", "there is no such folder"),
        ("--network nowhere.npz", "there is none at"),
        ("--network games.txt", "this is not a network file"),
        ("--network jiu.npz", "the network is for Jiu, not Gomoku"),
        ("--network gomoku.npz --channels 8", "has 4 channels and 1 block"),
        ("--network gomoku.npz --blocks 0", "has 4 channels and 1 block"),
    ],
)
def test_bad_input_is_named_and_leaves_nothing(command, tmp_path, flags, cause):
    for name, game in {"gomoku": Gomoku(size=6), "jiu": Jiu(size=6)}.items():
        agents.save_network(f"{name}.npz", game, random_parameters(game))
    assert cause in command(f"train gomoku --out run --minutes 1 {flags}", status=2)
    assert not (tmp_path / "run").exists()


@pytest.mark.parametrize(
    ("budget", "cause"),
    [
        ({}, "either minutes or positions"),
        ({"minutes": 1, "positions": 1}, "either minutes or positions"),
        ({"positions": 0}, "positions must be a whole number from 1"),
        ({"positions": 1.5}, "positions must be a whole number from 1"),
    ],
)
def test_there_is_one_budget(tmp_path, budget, cause):
    with pytest.raises(ValueError, match=cause):
        arena.train("gomoku", tmp_path / "run", **budget)


def test_without_pytorch_the_extra_is_named(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    monkeypatch.delitem(sys.modules, "jiumoku.arena.training.self_play.devices", raising=False)
    with pytest.raises(ImportError, match=r"jiumoku\[train\]"):
        arena.train("gomoku", tmp_path / "run", 1)
    assert not (tmp_path / "run").exists()


@pytest.mark.parametrize("game", ["gomoku:size=7", "jiu:size=6"])
def test_a_teachers_targets_favour_its_best_action_and_follow_its_score(game, tmp_path):
    arena.dataset(game, 300, tmp_path, nodes=30, jobs=1)
    teacher = Teacher(arena.Dataset(tmp_path))
    teacher._symmetries = teacher._symmetries[:1]
    rows = teacher.data[teacher._choose(64, np.random.default_rng(0))]
    found = teacher.draw(64, np.random.default_rng(0))
    np.testing.assert_equal(found.observations, rows["observations"])
    np.testing.assert_allclose(found.policies.sum(axis=1), 1, atol=1e-5)
    assert not found.policies[rows["masks"] == 0].any()
    favourites = found.policies[np.arange(len(found.values)), rows["actions"]]
    np.testing.assert_equal(favourites, found.policies.max(axis=1))
    best = np.nanmax(rows["scores"], axis=1)
    assert (np.diff(found.values[np.argsort(best)]) >= 0).all()
    np.testing.assert_equal(np.sign(found.values), np.sign(best))
    assert abs(found.values).max() <= 1


def test_a_position_is_drawn_more_the_more_its_choice_matters():
    rows = np.zeros(5, [("scores", np.float32, 3)])
    rows["scores"] = [
        [0.5, 0.5, 0.5],  # any action will do
        [0.5, np.nan, np.nan],  # there is no choice
        [0.5, 0.2, 0.2],
        [0.5, -0.1, -0.1],
        [1.0, 0.4, 0.4],  # a win at once
    ]
    np.testing.assert_allclose(chances_of(rows), [0.1, 0.1, 1, 2, 0.3], atol=1e-5)


def test_a_jiu_score_is_read_back_as_the_lead_that_gave_it():
    leads = np.array([-40, -1, 0, 3, 90])
    scores = values_by_score(LEARNED_SCORE_SCALE)[WIN + 100 * leads]
    found = kit_for("jiu").stones_to_half_a_win * odds_of(scores)
    np.testing.assert_allclose(found, leads, atol=1e-3)
