"""Networks as PyTorch modules, and their ways back into files."""

import copy
import io
import logging
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from jiumoku import agents
from jiumoku.agents.learned.compiled import CompiledNetwork, QuantisedNetwork
from jiumoku.agents.learned.evaluator import read_network, write_network
from jiumoku.agents.learned.network import Conventions, Network, input_shape
from jiumoku.envs import Gomoku, Jiu
from tests.agents.learned.samples import positions, random_parameters

pytestmark = pytest.mark.slow
torch = pytest.importorskip("torch", reason="needs the train extra")
from torch import nn  # noqa: E402

from jiumoku.envs.network import ConvNetwork  # noqa: E402

GAME = Gomoku(6)
SHIPPED = [(game, "distilled") for game in (Gomoku(9), Jiu(8), Gomoku(), Jiu())]
SHIPPED += [(Gomoku(), "imitation"), (Jiu(), "imitation")]


@pytest.fixture(autouse=True)
def _in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    torch.manual_seed(0)


@pytest.fixture
def _with_onnx():
    pytest.importorskip("onnxscript", reason="needs the onnx extra")


def view_of(game, count=12):
    """Positions from all through a game, with their observations and masks."""
    games, observations, masks = positions(game)
    some = slice(None, None, max(1, len(games) // count))
    return games[some], observations[some], masks[some]


def assert_alike(game, module, evaluate, hints=True, bound=lambda values: values):
    _, observations, masks = view_of(game)
    planes = agents.with_hints(game, observations) if hints else observations.astype(np.float32)
    with torch.no_grad():
        logits, values = module(torch.from_numpy(planes))
    found = evaluate(observations, masks)
    np.testing.assert_allclose(found[0], logits, atol=1e-3)
    np.testing.assert_allclose(found[1], bound(values).ravel(), atol=1e-4)


def stated(file):
    network = read_network(file)
    return network.arithmetic, network.conventions, network.checksum()


def conv_network(game=GAME, hints=False, kind=ConvNetwork):
    module = kind(input_shape(game, hints), game.action_count, channels=4, layers=1, blocks=1)
    module.summary[2].weight.data *= 30  # so that clipping matters
    return module


@pytest.mark.parametrize(("game", "name"), SHIPPED)
def test_a_shipped_module_answers_as_its_file_and_is_saved_back_whole(game, name):
    module = agents.load_module(game, network=name)
    evaluate = agents.load_network(game, network=name)
    assert_alike(game, module, evaluate)
    agents.save_network("again.npz", game, module)
    again = agents.load_network(game, "again.npz")
    np.testing.assert_equal(again(*view_of(game)[1:]), evaluate(*view_of(game)[1:]))
    assert again.network_for(game).conventions == evaluate.network_for(game).conventions


@pytest.mark.usefixtures("_with_onnx")
@pytest.mark.parametrize(("game", "name"), SHIPPED[:2])
def test_a_shipped_network_keeps_its_moves_through_a_module_and_onnx(game, name):
    agents.save_network("net.npz", game, agents.load_module(game, network=name))
    agents.export_onnx("net.onnx", game, agents.load_module(game, "net.npz"))
    for options in ("", ",sample=true", ",simulations=16", ",simulations=8,method=gumbel"):
        specs = f"learned:network={name}", "learned:path=net.npz", "onnx:path=net.onnx"
        players = [agents.make(spec + options, seed=1) for spec in specs]
        shipped, *others = [list(map(each.act, view_of(game, 8)[0])) for each in players]
        assert others == [shipped, shipped]
    shipped, exported = (
        agents.load_network(game, network=name),
        agents.load_network(game, "net.onnx"),
    )
    assert exported.search_options() == shipped.search_options()
    assert exported.value_scale(game) == shipped.value_scale(game)


def through_a_file(state):
    torch.save(state, file := io.BytesIO())
    return torch.load(io.BytesIO(file.getvalue()), weights_only=True)


@pytest.mark.parametrize("kind", [Network, CompiledNetwork, QuantisedNetwork])
@pytest.mark.parametrize(
    "form",
    [
        lambda module: copy.deepcopy(module).double(),
        lambda module: through_a_file(module.state_dict()),
        lambda module: {name: values.numpy() for name, values in module.state_dict().items()},
        lambda module: {name: (each + each) / 2 for name, each in module.state_dict().items()},
    ],
)
def test_every_form_of_a_loaded_module_keeps_its_conventions_and_arithmetic(kind, form):
    game, conventions = Jiu(6), replace(Conventions.trained(0.03), hints=False)
    write_network("old.npz", kind(game, random_parameters(game), conventions))
    agents.save_network("new.npz", game, form(agents.load_module(game, "old.npz")))
    assert stated("new.npz") == stated("old.npz")


def test_a_state_dict_brings_its_conventions_into_another_module():
    for name, price in (("first.npz", 0.1), ("second.npz", 0)):
        agents.save_network(name, GAME, random_parameters(GAME), stone_value=price)
    first, second = agents.load_module(GAME, "first.npz"), agents.load_module(GAME, "second.npz")
    second.load_state_dict(first.state_dict())
    assert_alike(GAME, second, agents.load_network(GAME, "first.npz"))
    with pytest.raises(ValueError, match=r"its own stone_value, 0\.1, not 0\.2"):
        agents.save_network("third.npz", GAME, first, stone_value=0.2)
    with pytest.raises(ValueError, match="_extra_state must stay"):
        agents.save_network("third.npz", GAME, first.state_dict() | {"_extra_state": torch.ones(3)})


def test_a_fine_tuned_network_plays_what_it_learned_on_the_fast_kernel():
    module = agents.load_module(Gomoku(), network="imitation")
    planes = torch.from_numpy(Gomoku().observation()[None])
    optimiser = torch.optim.Adam(module.parameters(), 1e-2)
    for _ in range(20):
        optimiser.zero_grad()
        (-module(planes)[0].log_softmax(1)[0, 0]).backward()
        optimiser.step()
    agents.save_network("tuned.npz", Gomoku(), module.state_dict())
    assert agents.make("learned:path=tuned.npz").act(Gomoku()) == 0
    assert stated("tuned.npz")[0] == "winograd"


@pytest.mark.parametrize("game", [GAME, Jiu(6)])
@pytest.mark.parametrize("hints", [False, True])
def test_ones_own_conv_network_is_clipped_and_gets_the_fast_kernel(game, hints):
    module = conv_network(game, hints)
    for given in (module, module.state_dict()):
        agents.save_network("own.npz", game, given)
        evaluate = agents.load_network(game, "own.npz")
        assert_alike(game, module, evaluate, hints, lambda values: values.clamp(-1, 1))
        assert stated("own.npz")[0] == "winograd"


@pytest.mark.parametrize("arithmetic", ["numpy", "winograd", "int16"])
def test_an_arithmetic_that_is_asked_for_replaces_the_files(arithmetic):
    agents.save_network("old.npz", GAME, conv_network(), arithmetic="int16")
    agents.save_network("new.npz", GAME, agents.load_module(GAME, "old.npz"), arithmetic=arithmetic)
    assert stated("new.npz") == (arithmetic, *stated("old.npz")[1:])
    with pytest.raises(ValueError, match=r"arithmetic must be .*int16"):
        agents.save_network("new.npz", GAME, conv_network(), arithmetic="int8")


@pytest.mark.usefixtures("_with_onnx")
def test_the_export_of_a_network_in_int16_differs_only_among_near_ties():
    module = agents.load_module(game := Gomoku(9))
    agents.save_network("net.npz", game, module, arithmetic="int16")
    agents.export_onnx("net.onnx", game, agents.load_module(game, "net.npz"))
    games, observations, masks = positions(game)
    logits = np.where(masks, agents.load_network(game, "net.npz")(observations, masks)[0], -np.inf)
    moves = list(map(agents.make("onnx:path=net.onnx").act, games))
    np.testing.assert_allclose(logits[range(len(games)), moves], logits.max(1), atol=0.05)


def test_loading_and_saving_leave_pytorchs_random_numbers_alone():
    before = torch.get_rng_state()
    agents.save_network("net.npz", Gomoku(9), agents.load_module(Gomoku(9)))
    assert torch.equal(torch.get_rng_state(), before)


class Transformer(nn.Module):
    def __init__(self, planes):
        super().__init__()
        self.embed = nn.Sequential(nn.Conv2d(planes, 8, 1), nn.BatchNorm2d(8))
        self.layer = nn.TransformerEncoderLayer(8, 2, 8, dropout=0.5, batch_first=True)
        self.heads = nn.Linear(8, 2)

    def forward(self, planes):
        logits, values = self.heads(self.layer(self.embed(planes).flatten(2).mT)).unbind(2)
        return logits, values.mean(1, keepdim=True).tanh()


class Spoilt(nn.Conv2d):
    def __init__(self, planes, spoil):
        super().__init__(planes, 2, 1)
        self.spoil = spoil

    def forward(self, planes):
        logits, values = super().forward(planes).flatten(2).unbind(1)
        return self.spoil(logits, values.mean(1).tanh())


class WithTanh(ConvNetwork):
    def forward(self, planes):
        logits, values = super().forward(planes)
        return logits, values.tanh()


def test_a_conv_network_for_other_planes_is_refused():
    with pytest.raises(ValueError, match="4 planes, or for 24 with hints, not for 15"):
        agents.save_network("net.npz", GAME, conv_network(Jiu(6)))


@pytest.mark.parametrize("make", [lambda: Transformer(4), lambda: conv_network(kind=WithTanh)])
def test_another_architecture_is_sent_to_onnx(make):
    with pytest.raises(ValueError, match="export_onnx"):
        agents.save_network("net.npz", GAME, make())
    assert not Path("net.npz").exists()


@pytest.mark.usefixtures("_with_onnx")
def test_an_export_is_one_quiet_file_that_leaves_the_module_as_it_was(tmp_path, capfd):
    module = Transformer(24)
    module.heads.eval()
    modes, state = [each.training for each in module.modules()], copy.deepcopy(module.state_dict())
    agents.export_onnx("net.onnx", GAME, module)
    assert (capfd.readouterr(), logging.root.manager.disable) == (("", ""), 0)
    assert [each.training for each in module.modules()] == modes
    torch.testing.assert_close(module.state_dict(), state, rtol=0, atol=0)
    assert [file.name for file in tmp_path.iterdir()] == ["net.onnx"]
    assert b"test_modules" not in Path("net.onnx").read_bytes()
    batch = (
        pytest.importorskip("onnx").load("net.onnx").graph.input[0].type.tensor_type.shape.dim[0]
    )
    assert batch.dim_param
    assert_alike(GAME, module.eval(), agents.load_network(GAME, "net.onnx"))
    with pytest.raises(ValueError, match="rule='freestyle', not rule='renju'"):
        agents.load_network(Gomoku(6, rule="renju"), "net.onnx")
    with pytest.raises(ValueError, match="cannot become a module"):
        agents.load_module(GAME, "net.onnx")


class Looping(nn.Module):
    def __init__(self):
        super().__init__()
        self.heads = nn.Linear(144, 37)

    def forward(self, *inputs):
        self.last = torch.stack([self.heads(planes.flatten()) for planes in inputs[0]])
        return self.last[:, 1:], self.last[:, 0].tanh()


@pytest.mark.usefixtures("_with_onnx")
def test_a_compiled_module_that_loops_over_its_batch_and_keeps_a_result_is_exported():
    (module := Looping())(torch.zeros(1, 4, 6, 6))
    agents.export_onnx("net.onnx", GAME, torch.compile(module, backend="eager"))
    assert_alike(GAME, module, agents.load_network(GAME, "net.onnx"), hints=False)


@pytest.mark.usefixtures("_with_onnx")
def test_a_conv_network_is_exported_as_it_is_saved():
    agents.export_onnx("net.onnx", GAME, module := conv_network())
    evaluate = agents.load_network(GAME, "net.onnx")
    assert_alike(GAME, module, evaluate, False, lambda values: values.clamp(-1, 1))


@pytest.mark.usefixtures("_with_onnx")
@pytest.mark.parametrize(
    ("planes", "spoil", "cause"),
    [
        (5, None, r"on \(7, 24, 6, 6\), with hints, .* and on \(7, 4, 6, 6\), without hints"),
        (4, lambda logits, values: logits, r"must return \(logits, values\)"),
        (4, lambda logits, values: (logits[:, 1:], values), r"shape \(7, 36\), not \(7, 35\)"),
        (4, lambda logits, values: (logits, values + 3), "range -1 to 1"),
        (4, lambda logits, values: (logits * torch.nan, values), "logit that is NaN"),
        (4, lambda logits, values: (logits - logits.mean(), values), "rest of the batch"),
        (4, lambda logits, values: (logits if values[0] > 0 else -logits, values), "cannot export"),
    ],
)
def test_a_refused_export_leaves_the_old_file(planes, spoil, cause, capfd):
    Path("net.onnx").write_text("old")
    with pytest.raises(ValueError, match=cause):
        agents.export_onnx("net.onnx", GAME, Spoilt(planes, spoil))
    assert (Path("net.onnx").read_text(), capfd.readouterr()) == ("old", ("", ""))
