"""Checkpoints of any kind, through the user's loader."""

import json
import threading
from pathlib import Path

import pytest

from jiumoku import agents, arena
from jiumoku.arena.series.checkpoint_files import find_checkpoints
from jiumoku.envs import Gomoku
from tests.arena.series.test_checkpoints import GAME, save

CLUTTER = (
    "config.yaml args.json train.log README README.md .hidden.pt events.out.tfevents.17.vm.0 "
    "progress.csv net.onnx.data curve_100.png train.py slurm-77.out logs/a.pt"
)
LOADER = """
import suffix

def load(path):
    return "level-%d" % int(path.read_text() + suffix.TEXT)
"""


def make_files(folder, names):
    for name in names.split():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text("3")


@pytest.mark.parametrize(
    ("names", "others", "steps"),
    [
        (
            "ckpt_000100.pt epoch=3-step=500.ckpt model-5000.pth best.pt",
            "ckpt_000100.json eval_500.txt version_0/a params.pkl",
            [100, 500, 5000, None],
        ),
        ("q_10.mine q_20.mine q.mine", "", [10, 20, None]),
        ("checkpoint_10 checkpoint_1.5k", "checkpoint", [10, 1500]),
        ("weights-1.json best.json", "", [1, None]),
        ("checkpoint_000002/state", "params.pkl", [2]),
        ("net_1.npz net_2.onnx", "eval_1.json version_0/a", [1, 2]),
    ],
)
def test_a_loader_gets_the_checkpoints_and_nothing_that_lies_beside(names, others, steps, tmp_path):
    make_files(tmp_path, f"{names} {others} {CLUTTER}")
    found, left_out = find_checkpoints(tmp_path, Gomoku(7), has_loader=True)
    assert [each.file.name for each in found] == [name.split("/")[0] for name in names.split()]
    assert [(each.steps, each.spec) for each in found] == [(count, None) for count in steps]
    assert left_out == []


def test_our_own_kinds_need_no_loader_beside_others(tmp_path):
    save(tmp_path / "net-1.npz")
    make_files(tmp_path, "net-2.pt net-3.npz")
    found, _ = find_checkpoints(tmp_path, Gomoku(7), has_loader=True)
    assert [bool(each.spec) for each in found] == [True, False, False]
    with pytest.warns(UserWarning, match="such as net-2.pt, write a function"):
        assert len(find_checkpoints(tmp_path, Gomoku(7))[0]) == 1


def test_without_a_loader_the_message_shows_how(command):
    make_files(Path(), "nets/model-5.pth nets/config.json")
    assert "model-5.pth, write a function" in (message := command(f"rate {GAME} nets", status=2))
    assert "--load mine.py:load" in message
    assert "LOADER,path=nets/model-5.pth" in command(f"rate {GAME} nets/model-5.pth", status=2)


@pytest.mark.process
def test_onnx_files_are_rated_beside_a_loaders_and_the_page_says_so(command):
    pytest.importorskip("onnxruntime")
    pytest.importorskip("onnxscript")
    make_files(Path(), "nets/net_1.pt nets/net_3.onnx")
    save("net.npz")
    module = agents.load_module(Gomoku(7), path="net.npz")
    agents.export_onnx("nets/net_2.onnx", Gomoku(7), module)
    with pytest.warns(UserWarning, match="left out nets/net_3.onnx: not an ONNX file"):
        curve = arena.rate_checkpoints(GAME, "nets", load=lambda path: "level-3", games=10)
    assert (
        curve.checkpoints[1].rating.elo
        == arena.rate(GAME, "onnx:path=nets/net_2.onnx", games=10).elo
    )
    assert "1 file needed no loader" in str(curve)


@pytest.mark.process
def test_a_loader_resumes_and_notices_what_has_changed(command):
    def runs(flags=""):
        line = f"rate {GAME} nets --load loader.py:load --games 10 --out out --json {flags}"
        return json.loads(command(line))

    make_files(Path(), "nets/ckpt_1.pt")
    Path("loader.py").write_text(LOADER)
    Path("suffix.py").write_text("TEXT = ''")
    (first,) = runs("--jobs 2")["checkpoints"]
    assert first["elo"] == arena.rate(GAME, "level-3", games=10).elo

    Path("nets/ckpt_2.pt").write_text("torn")
    with pytest.warns(UserWarning, match="left out"):  # which the command prints
        found = arena.rate_checkpoints(GAME, "nets", load="loader.py:load", games=10, out="out")
    assert found.summary()["checkpoints"] == [first]
    assert found.left_out[0].startswith("nets/ckpt_2.pt: the loader raised ValueError: invalid")

    Path("nets/ckpt_2.pt").unlink()
    Path("suffix.py").write_text("TEXT = ' '")
    (second,) = runs()["checkpoints"]
    Path("nets/ckpt_1.pt").write_text("9")
    (third,) = runs()["checkpoints"]
    assert len({each["run"] for each in (first, second, third)}) == 3
    assert third["elo"] > second["elo"] == first["elo"]


@pytest.mark.process
def test_a_function_may_load_a_folder_into_a_player_that_no_pickle_holds(tmp_path):
    def load(path):
        lock, place = threading.Lock(), int((path / "state").read_text())
        return lambda observation, mask: lock and mask.nonzero()[0][place % mask.sum()]

    make_files(tmp_path, "step_10/state")
    curve = arena.rate_checkpoints(GAME, tmp_path, load=load, games=10, out=tmp_path / "out")
    assert [(each.steps, each.rating.forfeits) for each in curve.checkpoints] == [(10, 0)]
    assert "jiumoku examine" not in str(curve)


@pytest.mark.process
def test_a_loader_that_cannot_be_imported_is_blamed_once(command):
    make_files(Path(), "nets/1.pt nets/2.pt")
    message = command(f"rate {GAME} nets --load nowhere:load --out out", status=2)
    assert message.startswith("jiumoku: error: the loader nowhere:load cannot be used")
    assert not Path("out").exists()
