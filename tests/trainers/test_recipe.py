"""The training recipe on a tiny budget, and its networks as NumPy plays them."""

import csv
import runpy
import subprocess
import sys
import time

import numpy as np
import pytest

from jiumoku import agents, arena
from jiumoku.agents.learned.files import load_network
from jiumoku.envs import Gomoku
from tests.agents.learned.samples import positions
from tests.support import ROOT, both_games, play_out

torch = pytest.importorskip("torch", reason="needs PyTorch")

from jiumoku.envs.network import ConvNetwork  # noqa: E402

SCRIPT = ROOT / "examples" / "recipe" / "train.py"
TINY = ["--channels", 8, "--blocks", 1, "--nodes", 20, "--rating-games", 10]


@pytest.fixture
def train(tmp_path, monkeypatch):
    """Runs the script in this process, which saves importing PyTorch again."""
    monkeypatch.syspath_prepend(SCRIPT.parent)

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", list(map(str, [SCRIPT, "--out", tmp_path, *arguments])))
        runpy.run_path(str(SCRIPT), run_name="__main__")

    return run


def read_log(folder):
    return list(csv.DictReader((folder / "log.csv").read_text().splitlines()))


@both_games
@pytest.mark.parametrize(("layers", "blocks"), [(1, 2), (3, 0)])
def test_numpy_computes_what_pytorch_does(kind, layers, blocks, tmp_path):
    game = kind(size=(6, 8))
    _, observations, masks = positions(game)
    torch.manual_seed(0)
    network = ConvNetwork(observations.shape[1:], masks.shape[1], 5, layers, blocks)
    for parameter in network.parameters():
        torch.nn.init.normal_(parameter, 0.02, 0.2)  # some start at zero, and would hide a fault
    agents.save_network(tmp_path / "n.npz", game, network.state_dict())
    expected = network(torch.from_numpy(observations))[0].detach().numpy()
    assert expected.std(axis=0).min() > 1e-3
    np.testing.assert_allclose(
        load_network(tmp_path / "n.npz").logits(observations), expected, atol=1e-4
    )


def test_it_trains_jiu_under_any_rules(train, tmp_path):
    game = "jiu:size=6x8,victory=formation,formations=goldfish+lhasa,quiet_limit=10"
    train(game, *TINY, "--minutes", 0.02, "--ppo-share", 0.5, "--ratings", 1)
    assert [row["stage"] for row in read_log(tmp_path)] == ["imitation", "ppo"]
    players = [f"learned:path={tmp_path / name}" for name in ("network.npz", "imitation.npz")]
    score = arena.match(game, *players, games=2).score()
    assert score.forfeits == score.opponent_forfeits == 0


def test_a_killed_run_resumes(train, tmp_path):
    arguments = ["gomoku:size=7", *TINY, "--minutes", 0.05]
    with subprocess.Popen(map(str, [sys.executable, SCRIPT, "--out", tmp_path, *arguments])) as run:
        while not (tmp_path / "log.csv").exists():
            assert run.poll() is None
            time.sleep(0.01)
        run.kill()
    before = read_log(tmp_path)
    train(*arguments)
    after = read_log(tmp_path)
    assert len(before) < len(after)
    assert after[: len(before)] == before
    assert [row["stage"] for row in after] == ["imitation", "imitation", "ppo", "ppo"]
    assert np.diff([int(row["positions"]) for row in after]).min() > 0
    first, last = (np.load(tmp_path / name) for name in ("imitation.npz", "network.npz"))
    with first, last:
        assert (first["blocks.0.first.weight"] != last["blocks.0.first.weight"]).any()
    agents.make(f"learned:path={tmp_path / 'network.npz'}").act(Gomoku(size=7))

    train(*arguments)  # a finished run has nothing left to do
    assert read_log(tmp_path) == after
    with pytest.raises(SystemExit, match="holds a run with channels=8, not 9"):
        train(*arguments, "--channels", 9)


def test_it_learns_the_searchs_choices(monkeypatch):
    monkeypatch.syspath_prepend(SCRIPT.parent)
    from imitation import Imitation
    from learner import Learner, Policy

    torch.manual_seed(0)
    game, steps = Gomoku(size=7), 60
    learner = Learner(Policy(game, channels=16, blocks=1))
    stage = Imitation(game, learner, 20, np.random.default_rng(0))
    for step in range(steps):
        stage.step(step / steps)
    learner.policy.sharpen(100)
    player = agents.from_policy(learner.policy.sample, batched=True)
    wins = 0
    for seed in range(20):  # as the second player, where random play wins fewer than half
        wins += play_out(game.copy(), [agents.make("random", seed=seed), player]).outcome()[0] == 1
    assert wins >= 18


def test_bad_input_gets_one_message(train, tmp_path, capsys):
    with pytest.raises(SystemExit, match="error: unknown game 'go'"):
        train("go")
    with pytest.raises(SystemExit):
        train("gomoku", "--minutes", "nan")
    assert "--minutes: must be from" in capsys.readouterr().err
    (tmp_path / "checkpoint.pt").write_text("damaged")
    with pytest.raises(SystemExit, match=r"checkpoint\.pt is damaged"):
        train("gomoku")
