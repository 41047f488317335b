"""ONNX files that no PyTorch wrote, against the same sums in NumPy."""

import hashlib
import json
import pickle
from pathlib import Path

import gymnasium
import numpy as np
import pytest

from jiumoku import agents, arena
from jiumoku.envs import Gomoku, Jiu, Positions
from tests.agents.learned.samples import positions
from tests.support import run_without_network

onnx = pytest.importorskip("onnx", reason="needs the onnx extra")

GAME, SPEC = Gomoku(6), "onnx:path=net.onnx"
HEADER = {"format": "jiumoku-onnx", "version": 1, "game": "gomoku", "options": {"size": 6}}


@pytest.fixture(autouse=True)
def _in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def write(
    game=GAME,
    *,
    hints=False,
    batch="n",
    dtype="float32",
    outputs=("p", "v"),
    bound="Tanh",
    factor=1.0,
    actions=None,
    shape=None,
    header=None,
    seed=0,
    **saving,
):
    """A linear network, as net.onnx. Returns its logits and values as a function."""

    def planes(observations):
        return agents.with_hints(game, observations) if hints else observations

    own = planes(game.observation()[None]).shape[1:]
    rng, helper = np.random.default_rng(seed), onnx.helper
    policy = rng.normal(size=(np.prod(own), actions or game.action_count)).astype(np.float32)
    value = factor * rng.normal(0, 0.2, (np.prod(own), 1)).astype(np.float32)
    nodes = [
        helper.make_node("Cast", ["x"], ["floats"], to=onnx.TensorProto.FLOAT),
        helper.make_node("Flatten", ["floats"], ["flat"]),
        helper.make_node("MatMul", ["flat", "policy"], ["p"]),
        helper.make_node("MatMul", ["flat", "value"], ["head"]),
        helper.make_node(bound, ["head"], ["v"]),
        helper.make_node("Squeeze", ["v"], ["squeezed"]),
    ]
    kind = helper.np_dtype_to_tensor_dtype(np.dtype(dtype))
    graph = helper.make_graph(
        nodes,
        "linear",
        [helper.make_tensor_value_info("x", kind, [batch, *(shape or own)])],
        [helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, None) for name in outputs],
        [onnx.numpy_helper.from_array(*pair) for pair in ((policy, "policy"), (value, "value"))],
    )
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 13)], ir_version=8)
    if header:
        helper.set_model_props(model, {"jiumoku": json.dumps(header)})
    Path("net.data").unlink(missing_ok=True)
    onnx.save(model, "net.onnx", location="net.data", size_threshold=0, **saving)

    def expected(observations, masks=None):
        flat = planes(observations).reshape(len(observations), -1).astype(np.float32)
        return flat @ policy, np.tanh(flat @ value)[:, 0]

    return expected


@pytest.mark.parametrize("game", [GAME, Jiu(6)], ids=["gomoku", "jiu"])
@pytest.mark.parametrize(
    "form",
    [
        {},
        {"hints": True},
        {"batch": 1, "outputs": ("squeezed", "p")},
        {"batch": 4, "outputs": ("p", "squeezed")},
        {"batch": None, "outputs": ("v", "p")},
        *({"dtype": dtype, "hints": True} for dtype in ("float16", "float64", "int8", "int64")),
        {"save_as_external_data": True},
    ],
    ids=str,
)
def test_any_form_of_file_gives_its_logits_and_values(game, form):
    expected = write(game, **form)
    games, *view = positions(game)
    logits, values = agents.load_network(game, "net.onnx")(*view)
    np.testing.assert_allclose(logits, expected(*view)[0], atol=1e-3)
    np.testing.assert_allclose(values, expected(*view)[1], atol=1e-4)
    best = np.where(view[1], expected(*view)[0], -np.inf).argmax(1)
    assert list(map(agents.make(SPEC).act, games[:20])) == best[:20].tolist()


def test_a_file_with_no_header_serves_any_rule_that_it_fits():
    write(shape=(4, "rows", "columns"))
    renju = Gomoku(6, rule="renju")
    assert agents.make(SPEC).act(renju) in renju.legal_actions()
    with pytest.raises(ValueError, match=r"fails on an input shaped \(7, 4, 9, 9\)"):
        agents.make(SPEC).act(Gomoku(9))


@pytest.mark.parametrize(
    ("form", "cause"),
    [
        ({"game": Gomoku(7)}, r"shaped \(n, 4, 7, 7\).* \(n, 4, 6, 6\), or \(n, 24, 6, 6\) with"),
        ({"game": Jiu(6)}, r"shaped \(n, 15, 6, 6\), but one for this Gomoku"),
        ({"shape": (6, 6, 4)}, r"shaped \(n, 6, 6, 4\), but"),
        ({"shape": (144,)}, r"shaped \(n, 144\), but"),
        ({"dtype": "bool"}, r"floats or integers, not tensor\(bool\)"),
        ({"outputs": ("p",)}, r"two outputs, the logits \(n, actions\).*outputs \[p \(n, 36\)\]"),
        ({"outputs": ("p", "v", "head")}, "two outputs"),
        ({"actions": 37}, r"logits must have the shape \(7, 36\), not \(7, 37\)"),
        ({"outputs": ("v", "head")}, "logits must have the shape"),
        ({"bound": "Identity", "factor": 100}, "values must be in the range -1 to 1"),
        ({"factor": np.nan}, "one is NaN"),
        ({"bound": "Nonesuch"}, "cannot load .*Nonesuch"),
        ({"header": HEADER | {"options": {"size": 6, "rule": "renju"}}}, "for rule='renju'"),
        ({"header": HEADER | {"version": 2}}, "newer version of jiumoku"),
        ({"header": HEADER | {"value_scale": 7}}, "value_scale must be"),
        ({"header": ["text"]}, "bad header"),
    ],
)
def test_a_wrong_file_is_refused_before_it_plays(form, cause):
    write(**form)
    with pytest.raises(ValueError, match=cause) as refusal:
        agents.make(SPEC).prepare(GAME)
    assert "the network in net.onnx" in str(refusal.value)


@pytest.mark.parametrize("kept", [0, 10, 5000])
def test_a_damaged_file_is_refused(kept):
    write()
    Path("net.onnx").write_bytes(Path("net.onnx").read_bytes()[:kept])
    with pytest.raises(ValueError, match=r"net\.onnx: not an ONNX file, or a damaged one"):
        agents.make(SPEC)


def test_weights_in_another_file_must_be_there_but_travel_in_a_pickle():
    write(hints=True, save_as_external_data=True)
    games, *view = positions(GAME)
    agent, evaluate = agents.make(SPEC), agents.load_network(GAME, "net.onnx")
    moves, pickled = list(map(agent.act, games)), pickle.dumps((agent, evaluate))
    Path("net.data").unlink()
    agent, copy = pickle.loads(pickled)
    assert list(map(agent.act, games)) == moves
    np.testing.assert_equal(copy(*view), evaluate(*view))
    with pytest.raises(ValueError, match=r"weights that it keeps in another file.*net\.data"):
        agents.make(SPEC)


@pytest.mark.slow
def test_it_searches_as_the_same_function_does():
    expected, batch = write(hints=True), Positions(positions(GAME)[0][1:9])
    found, theirs = (
        agents.tree_search(batch, evaluate, simulations=16, seed=0)
        for evaluate in (agents.load_network(GAME, "net.onnx"), expected)
    )
    np.testing.assert_allclose(found.policies, theirs.policies, atol=1e-3)


@pytest.mark.process
@pytest.mark.parametrize("mode", ["vector_entry_point", "async"])
@pytest.mark.parametrize("options", ["", ",simulations=4"])
def test_it_is_a_batchs_opponent(mode, options):
    write(batch=1)
    agent, replies = agents.make(SPEC + options, seed=0), []
    agent.act(GAME)  # so that a worker inherits a session that has run
    for opponent in (SPEC + options, agent):
        envs = gymnasium.make_vec("jiumoku/Gomoku-v0", 2, mode, size=6, opponent=opponent, seat=0)
        envs.reset(seed=0)
        replies.append(envs.step(np.array([3, 20]))[0])
        envs.close()
    np.testing.assert_equal(*replies)
    for action, observation in zip((3, 20), replies[0], strict=True):
        (game := GAME.copy()).push(action)
        assert np.flatnonzero(observation[1]).tolist() == [agents.make(SPEC + options).act(game)]


@pytest.mark.process
def test_a_run_knows_it_by_its_bytes_and_those_of_its_weights():
    def match(games, out):
        return arena.match(GAME, SPEC, "random", games=games, jobs=1, out=out)

    write()
    assert match(2, "whole").score().forfeits == 0
    digest = hashlib.sha256(Path("net.onnx").read_bytes()).hexdigest()
    assert digest in Path("whole/run.json").read_text()
    write(save_as_external_data=True)
    graph = Path("net.onnx").read_bytes()
    assert (match(2, "parts").score().forfeits, match(4, "parts").score().games) == (0, 4)
    write(save_as_external_data=True, seed=1)
    assert Path("net.onnx").read_bytes() == graph
    with pytest.raises(ValueError, match="its file 'path' has changed"):
        match(6, "parts")


@pytest.mark.process
def test_it_plays_the_same_games_on_ray_with_weights_in_another_file(tmp_path):
    pytest.importorskip("ray", reason="needs the ray extra")
    write(hints=True, save_as_external_data=True)
    code = f"""if True:
        from jiumoku import arena
        players = {SPEC!r}, {SPEC + ",simulations=4"!r}
        for backend in ("local", "ray"):
            run = arena.match("gomoku:size=6", *players, games=2, jobs=1, backend=backend)
            print([(game.reason, game.actions) for game in run.games])
    """
    local, on_ray = run_without_network("-c", code, cwd=tmp_path).stdout.splitlines()
    assert (on_ray, local.count("five")) == (local, 2)


@pytest.mark.process
def test_it_is_examined_as_the_same_function_is():
    expected = write(game := Gomoku(9), hints=True)

    def policy(observation, mask):
        return np.where(mask, expected(observation[None])[0][0], -np.inf).argmax()

    def misses(player):
        found = arena.examine(game, player, puzzles=4, games=2)
        assert not found.forfeits
        return [each.miss.played for skill in found.skills.values() for each in skill.failures]

    assert misses(SPEC) == misses(policy) != []


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore")  # PyTorch's, of its own deprecations
@pytest.mark.parametrize("dynamo", [False, True])
def test_what_pytorchs_own_exporters_write_is_played(dynamo):
    torch = pytest.importorskip("torch", reason="needs the train extra")

    class Linear(torch.nn.Linear):
        def forward(self, planes):
            outputs = super().forward(planes.flatten(1))
            return outputs[:, 1:], outputs[:, 0].tanh()

    module, (_, observations, masks) = Linear(144, 37).eval(), positions(GAME)
    planes = torch.from_numpy(observations).float()
    torch.onnx.export(module, (planes[:1],), "net.onnx", dynamo=dynamo)
    found = agents.load_network(GAME, "net.onnx")(observations, masks)
    for ours, theirs in zip(found, module(planes), strict=True):
        np.testing.assert_allclose(ours, theirs.detach(), atol=1e-4)
