"""Making data sets, and reading them."""

import json
import pickle
import shutil
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest
from filelock import FileLock

from jiumoku import agents, arena
from jiumoku.arena.cli.main import main
from jiumoku.arena.runs import folders
from jiumoku.arena.training.dataset import games, shards
from jiumoku.envs import symmetries
from tests.support import run_python, run_without_network

GAME = "gomoku:size=6"
VERSION_1 = Path(__file__).with_name("version-1")


@pytest.fixture
def small_shards(monkeypatch):
    monkeypatch.setattr(shards, "SHARD_ROWS", 50)


def make(folder, positions=230, game=GAME, **options):
    return arena.dataset(game, positions, folder, **{"nodes": 50, "jobs": 1, **options})


def files(folder):
    return {path.name: path.read_bytes() for path in folder.glob("[!.]*")}


def column(folder, name):
    return np.concatenate([np.load(path)[name] for path in sorted(folder.glob("*.npz"))])


@pytest.mark.sweep("renju", "jiu")
@pytest.mark.parametrize("game", ["gomoku:size=7x9,rule=renju", "gomoku:size=5", "jiu:size=6"])
def test_rows_are_distinct_and_describe_their_boards(tmp_path, small_shards, game):
    assert make(tmp_path, 620, game)["positions"] == 620
    data = arena.Dataset(tmp_path)
    rows, boards = data[:], data.positions(slice(None))
    assert len(data) == len(boards) == len(set(boards.keys())) == 620
    expected = {
        "observations": boards.observations(),
        "masks": boards.action_masks(),
        "scores": agents.score_actions(boards, 50),
        "actions": np.nanargmax(rows["scores"], axis=1),
    }
    for name, values in expected.items():
        np.testing.assert_array_equal(rows[name], values, strict=True)
        np.testing.assert_array_equal(column(tmp_path, name), values, strict=True)
    np.testing.assert_array_equal(column(tmp_path, "keys"), boards.keys(), strict=True)

    assert boards.game(0).key() == data.game.key()
    twins = {
        min(it.observation(planes).tobytes() for it in symmetries(boards.game(index)))
        for index, planes in enumerate(rows["observations"])
    }
    assert len(twins) == 620
    phases = {boards.game(index).phase for index in range(620)}
    assert phases >= ({"place", "select", "move", "remove"} if "jiu" in game else {"place"})


@pytest.mark.sweep("gomoku")
@pytest.mark.parametrize("game", ["gomoku:size=6", "jiu:size=6"])
def test_a_result_is_for_the_seat_that_acts(tmp_path, monkeypatch, game):
    played, play = [], games._play_game
    monkeypatch.setattr(games, "_play_game", lambda *a: played.append(play(*a)) or played[-1])
    make(tmp_path, 400, game)
    data = arena.Dataset(tmp_path)
    rows, seats = data[:], data.positions(slice(None)).to_play
    for number, seat, result in zip(rows["games"], seats, rows["results"], strict=True):
        assert result == {None: 0, seat: 1, 1 - seat: -1}[played[number].outcome().winner]
    assert {*rows["results"]} >= {-1, 1}


def test_extending_and_mending_give_the_files_of_one_run(tmp_path, small_shards):
    whole, folder = tmp_path / "whole", tmp_path / "in" / "steps"
    make(whole)
    assert [make(folder, count)["added"] for count in (1, 50, 71, 230, 230)] == [1, 49, 21, 159, 0]
    assert files(folder) == files(whole)

    (folder / "shard-00000.npz").unlink()
    shutil.copy(folder / "shard-00003.npz", folder / "shard-00002.npz")
    (folder / "shard-00004.npz").write_bytes(files(whole)["shard-00004.npz"][:-40])
    with pytest.raises(ValueError, match=r"there is none at .*shard-00000.npz.* will mend it"):
        arena.Dataset(folder)
    with pytest.warns(UserWarning, match="It is made again") as warned:
        assert make(folder)["added"] == 130
    assert len(warned) == 3
    assert files(folder) == files(whole)

    make(tmp_path / "other", seed=1)
    assert len({*column(tmp_path / "other", "keys")} & {*column(whole, "keys")}) < 20


@pytest.mark.sweep("2", "3")
@pytest.mark.parametrize("writes", range(6))
def test_it_resumes_from_a_stop_before_any_write(tmp_path, small_shards, monkeypatch, writes):
    whole, folder, left, write = tmp_path / "a", tmp_path / "b", [writes], shards.replace_file
    make(whole, 130)
    make(folder, 20)

    def write_or_stop(*arguments):
        left[0] -= 1
        if left[0] == -1:
            raise KeyboardInterrupt
        write(*arguments)

    for module in (shards, folders):
        monkeypatch.setattr(module, "replace_file", write_or_stop)
    with pytest.raises(KeyboardInterrupt):
        make(folder, 130)
    assert len(arena.Dataset(folder)[:]["actions"]) == (20, 50, 100)[writes // 2]
    make(folder, 130)
    assert files(folder) == files(whole)


@pytest.mark.slow
def test_a_killed_command_resumes_on_other_jobs(tmp_path):
    folder = tmp_path / "killed"
    command = ["-c", "from jiumoku.arena.cli.main import main; main()", "dataset", GAME]
    command += ["--nodes", "50", "--out", folder, "--positions"]
    with subprocess.Popen([sys.executable, *command, "1000000", "--jobs", "2"]) as process:
        while process.poll() is None and not (folder / "shard-00000.npz").exists():
            time.sleep(0.01)
        process.kill()
    count = json.loads((folder / "dataset.json").read_text())["positions"] + 5000
    printed = run_python(*command, count, "--jobs", 3, "--json").stdout
    assert json.loads(printed)["positions"] == count
    make(tmp_path / "whole", count)
    assert files(folder) == files(tmp_path / "whole")


@pytest.mark.slow
def test_ray_writes_the_same_files(tmp_path):
    pytest.importorskip("ray", reason="needs the ray extra")
    make(tmp_path / "local", 600)
    call = f"arena.dataset({GAME!r}, 600, 'ray', nodes=50, jobs=2, backend='ray')"
    run_without_network("-c", f"from jiumoku import arena; {call}", cwd=tmp_path)
    assert files(tmp_path / "ray") == files(tmp_path / "local")


def test_a_damaged_shard_is_refused_or_reads_the_same(tmp_path):
    make(tmp_path, 5)
    path, rng = tmp_path / "shard-00000.npz", np.random.default_rng(0)
    whole, expected, refusals = path.read_bytes(), arena.Dataset(tmp_path)[:], []
    for place in rng.integers(len(whole), size=150):
        path.write_bytes(whole[:place] + bytes([whole[place] ^ 0x55]) + whole[place + 1 :])
        try:
            np.testing.assert_equal(arena.Dataset(tmp_path)[:], expected)
        except ValueError as error:
            refusals.append(str(error))
    assert len(refusals) > 50
    assert all(it.startswith(f"{path}: ") for it in refusals)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([GAME, "--out", "data", "--seed", "1"], "seed 0 in place of 1"),
        ([GAME, "--out", "data", "--nodes", "60"], "nodes 50 in place of 60"),
        (["jiu", "--out", "data"], "holds a different run, with game"),
        ([GAME, "--out", "data", "--positions", "9"], "already holds 10 positions"),
        ([GAME, "--out", "."], "has a data, but no dataset.json"),
        ([GAME, "--out", "data/dataset.json"], "is not a folder"),
        ([GAME, "--out", ""], "empty"),
        ([GAME, "--out", "new", "--positions", "0"], "positions must be a whole number"),
        ([GAME, "--out", "new", "--jobs", "0"], "jobs must be a whole number"),
        ([GAME, "--out", "new", "--seed", "-1"], "seed must be a whole number"),
        (["chess", "--out", "new"], "unknown game"),
    ],
)
def test_bad_input_gets_one_message_and_changes_nothing(
    tmp_path, monkeypatch, capsys, arguments, message
):
    monkeypatch.chdir(tmp_path)
    make("data", 10)
    before = files(tmp_path / "data")
    capsys.readouterr()
    assert main(["dataset", "--positions", "20", "--nodes", "50", *arguments]) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert message in line
    assert files(tmp_path / "data") == before
    assert [path.name for path in tmp_path.iterdir()] == ["data"]


def test_a_commands_output_cannot_replace_a_shard(tmp_path, capsys):
    shard = shutil.copytree(VERSION_1, tmp_path / "data") / "shard-00000.npz"
    assert main(["match", GAME, "random", "random", "--report", str(shard)]) == 2
    assert "it is the shard-00000.npz of the run" in capsys.readouterr().err
    assert files(shard.parent) == files(VERSION_1)


@pytest.mark.filterwarnings("ignore:.*begun by jiumoku 0.0.1")
def test_another_version_adds_to_a_data_set_only_with_the_same_teacher(tmp_path, monkeypatch):
    make(tmp_path, 30)
    header, score = tmp_path / "dataset.json", agents.score_actions
    header.write_text(json.dumps(json.loads(header.read_text()) | {"package_version": "0.0.1"}))
    assert make(tmp_path, 40)["added"] == 10
    before = files(tmp_path)
    monkeypatch.setattr(agents, "score_actions", lambda *given, **more: score(*given, **more) / 2)
    assert make(tmp_path, 40)["added"] == 0
    with pytest.raises(ValueError, match=r"0\.0\.1, whose teacher gives other labels"):
        make(tmp_path, 50)
    assert files(tmp_path) == before


def test_two_runs_cannot_share_a_folder(tmp_path):
    with FileLock(tmp_path / ".lock"), pytest.raises(ValueError, match="another run is writing"):
        make(tmp_path)


def test_the_command_prints_figures_and_the_function_shows_progress(tmp_path, capsys):
    assert main(["dataset", GAME, "--positions", "30", "--out", str(tmp_path), "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["positions"] == 30
    arena.dataset(GAME, 45, tmp_path, progress=True)
    assert "45/45" in capsys.readouterr().err


def test_version_1_is_read_and_a_newer_one_is_refused(tmp_path):
    data = arena.Dataset(VERSION_1)
    boards = data.positions(slice(None))
    assert (len(data), data.game.size) == (12, (6, 6))
    assert np.array_equal(boards.keys(), column(VERSION_1, "keys"))
    assert np.array_equal(boards.observations(), data[:]["observations"])

    header = json.loads((VERSION_1 / "dataset.json").read_text())
    (tmp_path / "dataset.json").write_text(json.dumps({**header, "version": 2}))
    with pytest.raises(ValueError, match="newer version"):
        arena.Dataset(tmp_path)


@pytest.mark.process
def test_the_reader_is_a_sequence_of_copies_that_pickles_and_needs_no_torch():
    data = arena.Dataset(VERSION_1)
    data[3]["scores"][:] = data[2:5]["scores"][:] = 7
    copy = pickle.loads(pickle.dumps(data))
    np.testing.assert_equal(list(copy), list(arena.Dataset(VERSION_1)))
    assert len(list(copy)) == 12
    assert data[-1]["observations"].shape == data.game.observation_shape
    assert data[[1, 1]]["masks"].shape == (2, data.game.action_count)
    assert [len(data.positions(it)) for it in (3, [], [5, 0])] == [1, 0, 2]
    script = f"from jiumoku import arena; arena.Dataset({str(VERSION_1)!r})[0]"
    run_python("-c", f"import sys; {script}; assert 'torch' not in sys.modules")


@pytest.mark.slow
@pytest.mark.parametrize("start", ["fork", "spawn"])
def test_a_dataloader_shuffles_it_in_worker_processes(start):
    torch = pytest.importorskip("torch", reason="needs PyTorch")
    data = arena.Dataset(VERSION_1)
    options = {"shuffle": True, "num_workers": 2, "multiprocessing_context": start}
    batches = list(torch.utils.data.DataLoader(data, 5, **options))
    found = torch.cat([batch["observations"] for batch in batches]).numpy()
    assert sorted(map(bytes, found)) == sorted(map(bytes, data[:]["observations"]))
    assert [batches[0][name].dtype for name in ("scores", "actions", "results")] == [
        torch.float32,
        torch.int64,
        torch.int8,
    ]
