"""`train` with a user's model."""

import json
import shutil

import numpy as np
import pytest

from jiumoku import agents, arena
from jiumoku.agents.learned.network import sample_observations
from jiumoku.arena.cli.main import main
from jiumoku.arena.training.self_play import store
from jiumoku.envs import Jiu

torch = pytest.importorskip("torch", reason="needs the train extra")
pytest.importorskip("tensorboard", reason="needs the train extra")
onnxruntime = pytest.importorskip("onnxruntime", reason="needs the onnx extra")

from torch import nn  # noqa: E402

from jiumoku.arena.training.self_play import models, trainer  # noqa: E402

pytestmark = pytest.mark.slow

GAME = "gomoku:size=6"
TINY = {"simulations": 4, "rating_games": 0, "jobs": 1, "device": "cpu"}

SOURCE = """
import torch
from torch import nn

class Awkward(nn.Module):
    def __init__(self, shape, actions):
        super().__init__()
        self.first, self.norm = nn.LazyLinear(16), nn.BatchNorm1d(16)
        self.tied, self.again, self.frozen, self.unused = (nn.Linear(16, 16) for _ in range(4))
        self.again.weight = self.tied.weight
        self.frozen.requires_grad_(False)
        self.dropout, self.last = nn.Dropout(0.2), nn.Linear(16, actions + 1)
        self.register_buffer("order", torch.randperm(16), persistent=False)
        self.register_buffer("floor", torch.tensor(-torch.inf).expand(16))
        self.register_buffer("calls", torch.tensor(0))

    def forward(self, planes):
        if self.training:
            self.calls = self.calls + 1
        hidden = self.norm(self.first(planes.flatten(1))).maximum(self.floor)[:, self.order]
        outputs = self.last(self.dropout(self.frozen(self.again(self.tied(hidden).relu()))))
        return outputs[:, 1:], outputs[:, :1].tanh()
"""


class Small(nn.Module):
    def __init__(self, shape, actions, spoil=None):
        super().__init__()
        self.layer, self.spoil = nn.Linear(int(np.prod(shape)), actions + 1), spoil

    def forward(self, planes):
        outputs = self.layer(planes.flatten(1))
        answer = outputs[:, 1:], outputs[:, 0].tanh()
        return self.spoil(self, *answer) if self.spoil else answer


def spoiled(spoil):
    return lambda shape, actions: Small(shape, actions, spoil)


def checkpoint(folder):
    found = {}
    store.read_checkpoint(folder, found.update)
    return found


@pytest.mark.process
def test_an_awkward_model_in_a_file_trains_repeatably_and_plays_as_it_was_trained(
    tmp_path, monkeypatch, capsys
):
    (file := tmp_path / "mine.py").write_text(SOURCE)
    game, target = Jiu(size=6), f"{file}:Awkward"
    flags = "--simulations=4", "--jobs=2", "--positions=900", "--device=cpu", f"--model={target}"
    first = ["train", "jiu:size=6", f"--out={tmp_path / 'a'}", "--rating-games=0", "--json"]
    assert main([*first, *flags]) == 0
    made, state = json.loads(capsys.readouterr().out), checkpoint(tmp_path / "a")
    monkeypatch.setattr(trainer, "SECONDS_A_CHECKPOINT", 0.1)
    torch.manual_seed(1)
    arena.train(game, tmp_path / "b", positions=900, model=target, **TINY | {"jobs": 2})
    np.testing.assert_equal(checkpoint(tmp_path / "b"), state)

    names = {}
    exec(SOURCE, names)
    model = models.new_model(store.read_plan(tmp_path / "a"), names["Awkward"]).model
    for name, tensor in models.tensors_of(model).items():
        trained = state[f"average.model.{name}"]
        is_constant = name.startswith(("frozen", "unused", "order", "floor"))
        assert np.array_equal(trained, tensor) == is_constant, name
        tensor.copy_(torch.from_numpy(trained))
    assert model.calls == made["steps"]
    planes = agents.with_hints(game, sample_observations(game))
    logits, values = (part.detach().numpy() for part in model(torch.from_numpy(planes)))
    leads = (planes[:, 0] - planes[:, 1]).sum((1, 2))
    found = onnxruntime.InferenceSession(made["network"]).run(None, {"planes": planes})
    assert leads.any()
    np.testing.assert_allclose(found[0], logits, atol=1e-4)
    expected = np.tanh(np.arctanh(values[:, 0]) + 7 / 36 * leads)
    np.testing.assert_allclose(found[1], expected, atol=1e-3)


def test_a_loaded_modules_lead_in_stones_is_counted_once():
    game = Jiu(size=8)
    model = models.OwnModel(game, lambda *_: agents.load_module(game))
    planes = torch.from_numpy(agents.with_hints(game, sample_observations(game)))
    planes[:, 1, 0] = 0  # so that the mover leads
    values = model(planes, models.stone_value(game)).raw_values.tanh()
    torch.testing.assert_close(values, agents.load_module(game)(planes)[1], atol=1e-3, rtol=0)


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    folder, data = tmp_path_factory.mktemp("finished"), tmp_path_factory.mktemp("data")
    arena.dataset(GAME, 50, data, nodes=10, jobs=1)
    options = TINY | {"rating_games": 10, "data": data}
    return folder, arena.train(GAME, folder, positions=300, model=Small, **options)


@pytest.fixture
def run(finished, tmp_path):
    return shutil.copytree(finished[0], tmp_path / "run")


def test_it_learns_from_a_data_set_is_rated_and_resumes(finished, run):
    made = finished[1]
    assert made["teacher_steps"] > 0
    assert [point["positions"] for point in made["curve"]] == [0, 300]
    assert "onnx:path=" in (run / "report.html").read_text("utf-8")
    assert not (run / "network.npz").exists()
    more = arena.train(GAME, run, positions=400, model=spoiled(None), **TINY)
    assert more["steps"] > made["steps"]
    assert (run / "network.onnx").read_bytes() != (finished[0] / "network.onnx").read_bytes()


@pytest.mark.parametrize(
    ("model", "cause"),
    [
        (None, r"with a model of [\d,]+ parameters.*: give that"),
        (lambda *sizes: nn.Sequential(Small(*sizes)), "a different run, with a model of"),
        (spoiled(lambda _, logits, values: (logits.relu(), values)), "give other answers"),
    ],
)
def test_another_model_is_refused(run, model, cause):
    before = {file: file.read_bytes() for file in run.glob("*.*")}
    with pytest.raises(ValueError, match=cause):
        arena.train(GAME, run, positions=400, model=model, **TINY)
    assert before == {file: file.read_bytes() for file in run.glob("*.*")}


@pytest.mark.parametrize(
    ("model", "cause"),
    [
        (spoiled(lambda _, x, v: x), r"must return two tensors, \(logits, values\), not \(Tensor"),
        (spoiled(lambda _, x, v: (x[:, 1:], v)), r"logits must have the shape \(\d+, 36\), not"),
        (spoiled(lambda _, x, v: (x, x)), "values must have the shape"),
        (spoiled(lambda _, x, v: (x, v - 3)), "must be in the range -1 to 1, but one is -"),
        (spoiled(lambda _, x, v: (x * torch.nan, v)), "returned a logit that is NaN"),
        (spoiled(lambda _, x, v: 1 / 0), "the model raised ZeroDivisionError"),
        (spoiled(lambda _, x, v: (x + torch.randn_like(x), v)), "must not depend on chance"),
        (lambda *sizes: Small(*sizes).requires_grad_(False), "no parameter to train"),
        (lambda shape, actions: None, "expected a PyTorch module, not NoneType"),
        (nn.Identity(), r"must be a function make\(shape, actions\)"),
        ("nowhere:make", "No module named 'nowhere'"),
    ],
)
def test_a_bad_model_is_named_and_leaves_no_run(tmp_path, model, cause):
    with pytest.raises(ValueError, match=cause):
        arena.train(GAME, tmp_path, positions=100, model=model, **TINY)
    assert not store.FORMAT.is_in(tmp_path)


def nan_gradient(model, logits, values):
    return (logits + (0 * logits).sqrt() if model.training else logits), values


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda m, x, v: (x, v * torch.nan if m.training else v), "but one is NaN"),
        (lambda m, x, v: (x, v + 2 * m.training), "must be in the range -1 to 1"),
        (lambda m, x, v: (x[:, m.training :], v), "logits must have the shape"),
        (lambda m, x, v: (x, v + 2 * (not m.training and x.shape[0] > 20)), "must be in the range"),
        (nan_gradient, "NaN"),
    ],
)
def test_a_later_fault_is_named_and_leaves_the_checkpoint(run, monkeypatch, spoil, cause):
    monkeypatch.setattr(trainer, "SECONDS_A_CHECKPOINT", 0)
    monkeypatch.setattr(models.OwnModel, "as_onnx", lambda model: network)  # which takes seconds
    before, network = checkpoint(run), (run / "network.onnx").read_bytes()
    with pytest.raises(ValueError, match=cause):
        arena.train(GAME, run, positions=900, model=spoiled(spoil), **TINY)
    np.testing.assert_equal(checkpoint(run), before)
