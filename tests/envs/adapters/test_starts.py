import copy
import pickle
from collections import Counter

import gymnasium
import numpy as np
import pettingzoo
import pytest

from jiumoku import arena
from jiumoku.envs import Gomoku, Jiu, Positions, sample_actions, symmetries
from jiumoku.envs.records import GameRecord, RecordError, read_openings
from tests.envs.adapters.test_batch import allow_forfeits, assert_same_as_singles, every_mode
from tests.support import ROOT, both_games, env_id, every_game, random_play

GOMOKU = env_id(Gomoku)
SHIPPED = sorted((ROOT / "envs" / "data" / "balanced").glob("*.txt"))


def after(*moves, **options):
    game = Gomoku(**options)
    for move in moves:
        game.push_turn(move)
    return game


def boards_of(kind, options):
    """From all through a game: in mid-turn, and just before the end too."""
    return [game.copy() for game in random_play(kind(**options), 0)][::-7]


def first_keys(env, count):
    keys = []
    for seed in range(count):
        env.reset(seed=seed)
        keys.append(env.unwrapped.game.key())
    return keys


@both_games
def test_every_environment_begins_from_the_starts(kind):
    boards = boards_of(kind, {"size": 6})[:3]
    keys, options = {board.key() for board in boards}, {"size": 6, "starts": boards}
    for form in ("aec", "parallel"):
        assert set(first_keys(pettingzoo.make(form, env_id(kind), **options), 30)) == keys
    assert set(first_keys(gymnasium.make(env_id(kind), opponent=None, **options), 30)) == keys
    batch = gymnasium.make_vec(env_id(kind), 30, opponent=None, **options)
    batch.reset(seed=0)
    assert set(batch.positions().keys().tolist()) == keys


def test_every_form_of_starts_gives_the_same_episodes(tmp_path, monkeypatch):
    boards = [after("h8", "i9"), after("a1"), after("c3", "d4", "e5")]
    monkeypatch.chdir(tmp_path)
    (tmp_path / "balanced").write_text("h8 i9\na1\nc3 d4 e5\n")
    records = tuple(map(GameRecord.from_game, boards))
    forms = boards, Positions(boards), records, "./balanced", tmp_path / "balanced"
    drawn = [first_keys(gymnasium.make(GOMOKU, opponent=None, starts=it), 20) for it in forms]
    assert drawn == [drawn[0]] * 5
    assert set(drawn[0]) == {board.key() for board in boards}


@pytest.mark.parametrize("form", [lambda board: board, lambda board: Positions([board])])
def test_neither_play_nor_the_caller_changes_a_start(form):
    given = form(after("h8"))
    env = gymnasium.make(GOMOKU, opponent=None, starts=given)
    given.push(0 if isinstance(given, Gomoku) else [0])
    for _ in range(2):
        env.reset()
        assert env.unwrapped.game.key() == after("h8").key()
        env.step(1)


def test_the_opponent_answers_a_start_that_keeps_its_history():
    env = gymnasium.make(GOMOKU, opponent="greedy", seat=0, starts=after("h8"))
    env.reset(seed=0)
    assert (env.unwrapped.game.turns()[0], env.unwrapped.game.turn_count) == ("h8", 2)


@pytest.mark.parametrize("share", [0, 0.25])
def test_the_other_episodes_begin_as_usual_after_automatic_resets_too(share):
    options = {"starts": after("h8"), "start_share": share, "opening_turns": 4}
    batch = gymnasium.make_vec(GOMOKU, 2000, opponent=None, max_episode_steps=1, **options)
    batch.reset(seed=0)
    for _ in range(2):
        observations = batch.step(batch.action_masks().argmax(axis=1))[0]
    stones = Counter(observations[:, :2].sum(axis=(1, 2, 3)).tolist())
    assert stones[1] + stones[4] == 2000
    assert stones[1] / 2000 == pytest.approx(share, rel=0.12)


def test_a_position_given_to_reset_comes_first():
    options = {"opponent": None, "starts": after("h8")}
    env, batch = gymnasium.make(GOMOKU, **options), gymnasium.make_vec(GOMOKU, 2, **options)
    env.reset(options={"game": after("a1")})
    batch.reset(options={"game": after("a1")})
    assert {env.unwrapped.game.key(), *batch.positions().keys().tolist()} == {after("a1").key()}


@pytest.mark.sweep("renju", "formation")
@every_game
@allow_forfeits
def test_a_batch_starts_as_single_environments_do(kind, options):
    starts = {"starts": boards_of(kind, options), "start_share": 0.7, "opening_turns": 2}
    mode = gymnasium.vector.AutoresetMode.NEXT_STEP
    assert_same_as_singles(kind, mode, 120, opponent="random", **starts, **options)


@pytest.mark.sweep
@every_mode
@allow_forfeits
@pytest.mark.parametrize("opponent", [None, {"greedy": 3, "random": 1, "tactical": 0.5}])
def test_a_batch_plays_the_balanced_set_and_a_weighted_pool_alike(mode, opponent):
    options = {"starts": "balanced", "opponent": opponent, "max_episode_steps": 12}
    assert_same_as_singles(Gomoku, mode, 60, **options)


@pytest.mark.parametrize("clone", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))])
def test_a_copy_needs_no_file_and_draws_the_same_starts(clone, tmp_path):
    (file := tmp_path / "starts.txt").write_text("h8 i9\na1\nc3 d4 e5\n")
    batch = gymnasium.make_vec(GOMOKU, 8, starts=file, opponent="random", max_episode_steps=2)
    batch.reset(seed=0)
    file.unlink()
    twin, rng = clone(batch), np.random.default_rng(0)
    for _ in range(7):
        actions = sample_actions(batch.action_masks(), rng)
        np.testing.assert_equal(batch.step(actions)[:4], twin.step(actions)[:4])


@pytest.mark.parametrize("file", SHIPPED, ids=lambda file: file.stem)
def test_a_balanced_set_has_many_openings_and_is_played_with_every_side_up(file):
    header, command = file.read_text().splitlines()[:2]
    empty = arena.make_game(command.split()[3])
    openings = [opening.game() for opening in read_openings(file, empty)]
    images = [
        {turn.observation(game.observation()).tobytes() for turn in symmetries(empty)}
        for game in openings
    ]
    assert header == "# jiumoku-starts 1"
    assert len(set(map(min, images))) == len(openings) >= 100
    assert sum(game.to_play for game in openings) == len(openings) / 2
    batch = gymnasium.make_vec(
        env_id(type(empty)), 16_000, opponent=None, starts="balanced", **empty.options
    )
    assert {planes.tobytes() for planes in batch.reset(seed=0)[0]} == set().union(*images)


FIVE = after("a1", "a2", "b1", "b2", "c1", "c2", "d1", "d2", "e1")


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"starts": [Gomoku(), FIVE]}, ValueError, r"starts\[1\] is already over"),
        ({"starts": Positions([Gomoku(), FIVE])}, ValueError, r"starts\[1\] is already over"),
        ({"starts": Gomoku(size=9)}, ValueError, r"size=\(9, 9\), but the environment"),
        ({"starts": Positions([Gomoku(rule="renju")])}, ValueError, "has rule='renju', but"),
        ({"starts": [Jiu()]}, ValueError, r"starts\[0\] must be a Gomoku"),
        ({"starts": ["h8"]}, ValueError, r"starts\[0\] must be a Gomoku, not 'h8'"),
        ({"starts": []}, ValueError, "starts is empty"),
        ({"starts": Positions([Gomoku()])[:0]}, ValueError, "starts is empty"),
        ({"starts": 3}, TypeError, "boards, Positions, a file or 'balanced'"),
        ({"starts": "balance"}, ValueError, "'puzzles' or a file, and there is none at 'balance'"),
        ({"starts": ""}, ValueError, "there is none at ''"),
        ({"starts": "balanced", "size": 11}, ValueError, "only for .*15x15-freestyle.*tools/"),
        ({"starts": "balanced", "opening_turns": 2}, ValueError, "opening_turns is for the"),
        ({"starts": "balanced", "start_share": 1.5}, ValueError, "start_share must be a number"),
        ({"start_share": 0.5}, ValueError, "give those too"),
    ],
)
def test_bad_starts_are_refused_when_the_environment_is_made(options, error, message):
    for make in (gymnasium.make, gymnasium.make_vec):
        with pytest.raises(error, match=message):
            make(GOMOKU, **options)


def test_jius_set_serves_the_rules_that_matter_only_late():
    options = {"starts": "balanced", "opponent": None}
    late = {"quiet_result": "count", "quiet_limit": 30, "single_jump_ban": "none"}
    assert gymnasium.make(env_id(Jiu), **options, **late).reset()[0][:2].sum() > 8
    with pytest.raises(ValueError, match="no set for jiu-14x14-victory=double_dalian"):
        gymnasium.make(env_id(Jiu), **options, victory="double_dalian")
    with pytest.raises(ValueError, match="skip_layout is for the episodes"):
        gymnasium.make(env_id(Jiu), **options, skip_layout=True)


@pytest.mark.parametrize(
    ("text", "error", "message"),
    [
        ("# jiumoku-starts 2\nh8\n", ValueError, "only version 1 of the format"),
        ("h8\nh8 h8\n", RecordError, "line 2.*occupied"),
        ("a1 a2 b1 b2 c1 c2 d1 d2 e1\n", RecordError, "ends the game"),
    ],
)
def test_a_bad_file_is_refused(text, error, message, tmp_path):
    (tmp_path / "starts.txt").write_text(text)
    with pytest.raises(error, match=message):
        gymnasium.make(GOMOKU, starts=tmp_path / "starts.txt")


def test_starts_that_the_opponent_always_finishes_are_reported():
    four = after("a1", "a2", "b1", "b2", "c1", "c2", "d1", "d2")
    for make in (gymnasium.make, gymnasium.make_vec):
        with pytest.raises(ValueError, match="choose another seat or position"):
            make(GOMOKU, starts=four, seat=1, opponent="tactical").reset(seed=0)


@pytest.mark.parametrize("seat", ["random", 1])
def test_a_learner_with_no_set_seat_takes_the_side_to_play_in_a_puzzle(seat):
    options = {"size": 9, "starts": "puzzles", "seat": seat}
    batch, env = gymnasium.make_vec(GOMOKU, 40, **options), gymnasium.make(GOMOKU, **options)
    planes, info = batch.reset(seed=0)
    assert np.array_equal(planes, [env.reset(seed=seed)[0] for seed in range(40)])
    unanswered = gymnasium.make_vec(GOMOKU, 40, opponent=None, **options).reset(seed=0)[0]
    assert np.array_equal(planes, unanswered) == (seat == "random")
    assert set(info["seat"]) == ({0, 1} if seat == "random" else {1})
