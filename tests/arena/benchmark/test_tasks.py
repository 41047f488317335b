"""What a task fixes, and that its batch never shows the starts of its evaluations."""

import copy
import hashlib
from dataclasses import astuple

import gymnasium
import numpy as np
import pytest

from jiumoku import arena
from jiumoku.arena.benchmark.standings import Standings
from jiumoku.arena.benchmark.store import read_references
from jiumoku.arena.benchmark.tasks import SEEDS, TASKS
from jiumoku.envs import Gomoku, sample_actions, symmetries
from tests.support import ROOT

SIGNATURES = {
    "gomoku-9": "b3b009b3c8d1",
    "gomoku-15": "8fede0f9f7dc",
    "jiu-6": "2a44d86a9f60",
    "jiu-14": "b1c62a3df834",
}


@pytest.fixture
def run(tmp_path):
    return arena.Benchmark("gomoku-9", "mine", out=tmp_path)


def images(task):
    """Of its starts, worked out from their moves."""
    for start in TASKS[task].starts:
        for symmetry in symmetries(start.game()):
            game = TASKS[task].empty()
            for action in symmetry.action(np.array(start.actions)).tolist():
                game.push(action)
            yield game


@pytest.mark.slow
@pytest.mark.parametrize("name", TASKS)
def test_a_task_changes_only_with_its_revision(name, tmp_path):
    """If this fails, undo the change, or give the task a new revision and new references."""
    task, envs = TASKS[name], arena.Benchmark(name, "mine", out=tmp_path).make_vec(16)
    settings = astuple(task), task.schedule(task.budget), [start.actions for start in task.starts]
    digest, (_, info) = hashlib.sha256(repr(settings).encode()), envs.reset(seed=0)
    for step in range(100):
        masks = info["action_mask"]
        observations, *_, info = envs.step(
            (masks.cumsum(1) > step % masks.sum(1).clip(1)[:, None]).argmax(1)
        )
        digest.update(observations.tobytes())
    assert digest.hexdigest()[:12] == SIGNATURES[name]


def test_the_references_are_shipped_whole():
    runs = read_references()
    assert len(runs) == 2 * SEEDS * len(TASKS)
    entries = [entry for own in Standings(runs).entries.values() for entry in own.values()]
    assert [entry for entry in entries if not entry.is_standard] == []


@pytest.mark.parametrize("mode", ["NextStep", "SameStep", "Disabled"])
def test_play_that_heads_for_a_held_out_start_is_cut_short(run, mode):
    games = list(images("gomoku-9"))
    moves, hidden = np.array([game.history for game in games]), {g.key() for g in games}
    envs = run.make_vec(len(games), opponent=None, autoreset_mode=mode)
    envs.reset()
    for ply in range(3):
        before = envs.positions().observations()
        observations, rewards, terminated, truncated, info = envs.step(moves[:, ply])
        assert hidden.isdisjoint(envs.positions().keys().tolist())
        assert (truncated.tolist(), terminated.any()) == ([ply == 2] * len(games), False)
    assert not rewards.any()
    assert (
        np.stack(info["final_obs"]) if mode == "SameStep" else observations
    ).tolist() == before.tolist()
    if mode == "NextStep":
        assert not envs.step(moves[:, 2])[0][:, :2].any()


@pytest.mark.parametrize("mode", ["NextStep", "SameStep"])
@pytest.mark.parametrize("options", [{"opening_turns": 3}, {"opening_turns": 2, "seat": 1}])
def test_no_observation_is_a_start_that_the_plain_batch_does_show(run, mode, options):
    hidden = {game.observation().tobytes() for game in images("gomoku-9")}
    options = options | {"opponent": "random", "autoreset_mode": mode, "max_episode_steps": 1}

    def shown(envs):
        rng, (seen, info) = np.random.default_rng(0), envs.reset(seed=0)
        for _ in range(8):
            yield from (each.tobytes() in hidden for each in seen)
            seen, *_, info = envs.step(sample_actions(info["action_mask"], rng))

    assert any(shown(gymnasium.make_vec("jiumoku/Gomoku-v0", 1024, size=9, **options)))
    assert not any(shown(run.make_vec(1024, **options)))


def test_an_opponents_reply_cannot_make_one(run):
    start = TASKS["gomoku-9"].starts[0].actions

    def replaying(observation, mask):
        return start[int(observation[:2].sum())]

    envs = run.make_vec(1, opponent=replaying, seat=1)
    first, _ = envs.reset()
    last, _, _, truncated, _ = envs.step(np.array([start[1]]))
    assert (last.tolist(), truncated.tolist()) == (first.tolist(), [True])


def test_a_held_out_start_cannot_be_given(run):
    start = TASKS["gomoku-9"].starts[0].game()
    with pytest.raises(ValueError, match="keeps this start for its evaluations"):
        run.make_vec(2, opponent=None).reset(options={"game": start})
    envs = run.make_vec(64, opponent=None, starts=[start, Gomoku(size=9)])
    assert not envs.reset()[0][:, :2].any()


@pytest.mark.slow
@pytest.mark.parametrize("task", ["gomoku-9", "jiu-6"])
def test_every_game_of_a_rating_begins_from_a_held_out_start(task, tmp_path):
    run, firsts = arena.Benchmark(task, "mine", out=tmp_path), []

    class Spy:
        def reset(self, seed=None):
            pass

        def prepare(self, game):
            firsts.append(game.observation())

        def act(self, game):
            return game.legal_actions()[0]

    games = run.record(Spy()).games
    assert run.is_held_out(np.array(firsts)).tolist() == [False] + [True] * games  # after a trial
    assert run.is_held_out(np.array([game.observation() for game in images(task)])).all()


def test_the_batch_counts_its_steps_and_keeps_to_the_task(run):
    envs = run.make_vec(8, mask_in_observation=True)
    seen, _ = envs.reset()
    envs.step(seen["action_mask"].argmax(axis=1))
    with pytest.raises(ValueError, match="8"):
        envs.step(np.zeros(3, int))
    assert run.steps == 8
    for option in ({"size": 7}, {"rule": "renju"}):
        with pytest.raises(ValueError, match="fixes the size and rules"):
            run.make_vec(8, **option)
    with pytest.raises(TypeError, match="would not count its steps"):
        copy.deepcopy(envs)


def test_the_runs_seed_seeds_its_batches(tmp_path):
    def first(seed):
        run = arena.Benchmark("gomoku-9", "mine", seed, out=tmp_path)
        return [run.make_vec(4, opponent=None, opening_turns=4).reset()[0].tolist() for _ in "ab"]

    assert first(0) == first(0)
    assert len({str(game) for batch in first(0) + first(1) for game in batch}) == 16


def test_the_manual_gives_the_tasks_as_they_are():
    page = (ROOT / "docs" / "benchmark.md").read_text("utf-8")
    for task in TASKS.values():
        assert f"| `{task.name}` | `{task.game}` | {task.budget:,} | `level-{task.level}` |" in page
        assert f"of {task.final_games} games" in page
        assert f"of {task.early_games} games" in page
