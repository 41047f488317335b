"""A run's records: when they fall due, what they hold, and that they last."""

import json

import pytest

from jiumoku import agents, arena
from jiumoku.arena.benchmark.tasks import TASKS
from tests.support import run_python


def begun(folder, **options):
    return arena.Benchmark("gomoku-9", "mine", out=folder, **{"budget": 160} | options)


def first_legal(observation, mask):
    return int(mask.argmax())


@pytest.mark.slow
def test_a_score_is_the_rating_over_the_levels(tmp_path):
    levels, run = agents.ladder(TASKS["gomoku-9"].empty()), begun(tmp_path)
    run.count(160)
    for level in (0, 9):
        record = run.record(f"level-{level}")
        expected = levels[level].elo / levels[TASKS["gomoku-9"].level].elo
        assert record.score == pytest.approx(expected, abs=0.08)
    assert run.records == (record,)
    examined = arena.examine(run.game, "level-9", puzzles=TASKS["gomoku-9"].puzzles, games=2)
    assert record.skills == {name: (s.solved, s.tried) for name, s in examined.skills.items()}


@pytest.mark.slow
@pytest.mark.usefixtures("short_evaluations")
class TestRecords:
    def test_the_loop_records_on_the_schedule_and_repeats(self, tmp_path):
        def records(folder):
            run = begun(folder)
            envs = run.make_vec(num_envs=8)
            _, info = envs.reset()
            while not run.is_done:
                *_, info = envs.step(info["action_mask"].argmax(axis=1))
                if run.is_due:
                    run.record(first_legal)
            return run.records

        one, other = records(tmp_path / "a"), records(tmp_path / "b")
        assert [each.steps for each in one] == [16, 24, 40, 80, 160]
        assert [(each.games, bool(each.skills)) for each in one] == [(10, False)] * 4 + [(12, True)]
        assert [each.elo for each in one] == [each.elo for each in other]
        assert begun(tmp_path / "a").is_done
        with pytest.raises(ValueError, match="has finished"):
            begun(tmp_path / "a").resume_at(0)

    def test_a_run_goes_on_from_its_last_record_or_from_a_checkpoint(self, tmp_path):
        run = begun(tmp_path)
        for _ in range(2):
            run.count(10, simulations=500)
            run.record("random")
        run.count(5)
        again = begun(tmp_path)
        assert (again.steps, again.simulations, again.records) == (20, 1000, run.records)
        again.resume_at(12)
        assert (again.simulations, len(begun(tmp_path).records)) == (500, 2)
        again.record("random")
        assert [each.steps for each in begun(tmp_path).records] == [10, 12]
        with pytest.raises(ValueError, match="another run has written"):
            run.record("random")

    def test_a_player_that_searches_is_noted(self, tmp_path):
        run = begun(tmp_path)
        for player, options, search in (
            (first_legal, {}, (False, None)),
            (first_legal, {"simulations": 50}, (True, 50)),
            ("mcts:simulations=3", {}, (True, 3)),
            ("alphabeta:nodes=1,weights=fitted", {}, (True, None)),
        ):
            record = run.record(player, **options)
            assert (record.player_searches, record.player_simulations) == search

    def test_an_illegal_action_forfeits_and_an_error_is_raised(self, tmp_path):
        run = begun(tmp_path)
        assert run.record(lambda observation, mask: -1).forfeits == 10
        with pytest.raises(ValueError, match="the player raised ValueError: invalid literal"):
            run.record(lambda observation, mask: int("e5"))
        assert len(begun(tmp_path).records) == 1


@pytest.mark.process
def test_a_killed_run_keeps_its_records(tmp_path):
    script = tmp_path / "killed.py"
    script.write_text(
        "import os\nfrom jiumoku import arena\n"
        "run = arena.Benchmark('gomoku-9', 'mine', out='.', budget=160)\n"
        "run.count(10), run.record('random'), run.count(10)\n"
        "run.record(lambda observation, mask: os._exit(0))\n"
    )
    run_python(script, cwd=tmp_path)
    assert [record.steps for record in begun(tmp_path).records] == [10]
    summary = arena.compare_methods(tmp_path).summary()
    assert "mine" not in summary["methods"]
    assert summary["unfinished"] == [{"method": "mine", "task": "gomoku-9", "seed": 0, "steps": 10}]
    assert json.loads(next(tmp_path.rglob("benchmark.json")).read_text())["version"] == 1


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"task": "gomoku"}, "task must be one of 'gomoku-9'"),
        ({"method": " "}, "method must be a name"),
        ({"method": "a\nb"}, "method must be a name"),
        ({"method": 3}, "method must be a name"),
        ({"seed": -1}, "seed must be"),
        ({"budget": 0}, "budget must be"),
    ],
)
def test_bad_arguments_are_refused_before_a_folder_is_made(tmp_path, options, cause):
    with pytest.raises(ValueError, match=cause):
        arena.Benchmark(**{"task": "jiu-6", "method": "mine", "out": tmp_path / "new"} | options)
    assert not (tmp_path / "new").exists()


def test_every_name_and_budget_has_its_own_folder_inside_out(tmp_path):
    names = "a_b", "a/b", "A_b", "../a", "\N{CJK UNIFIED IDEOGRAPH-4E45}"
    runs = [arena.Benchmark("jiu-6", n, out=tmp_path, budget=b) for n in names for b in (None, 9)]
    assert len({run.folder.name.lower() for run in runs}) == len(list(tmp_path.iterdir())) == 10


@pytest.mark.slow
@pytest.mark.usefixtures("short_evaluations")
def test_the_results_name_what_a_method_trained_against(tmp_path):
    run = begun(tmp_path)
    run.make_vec(2, opponent="level-1", seat=0, num_threads=1).set_opponent({"random": 1})
    run.record("random")
    named = "trained with opponent=level-1, seat=0; trained with opponent=random"
    assert named in str(arena.compare_methods(tmp_path))
