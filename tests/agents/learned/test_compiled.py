"""The compiled forward pass, against NumPy's."""

import itertools
import json
import os
import pickle
from dataclasses import replace

import numpy as np
import pytest

from jiumoku import agents
from jiumoku.agents.learned import compiled
from jiumoku.agents.learned.compiled import CompiledNetwork, QuantisedNetwork
from jiumoku.agents.learned.evaluator import read_network, write_network
from jiumoku.agents.learned.network import Conventions, Network, input_shape
from jiumoku.envs import Gomoku, Jiu
from jiumoku.envs.compiled.numba_internals import processor
from tests.agents.learned.samples import positions, random_parameters
from tests.support import play_out, run_python

KINDS = CompiledNetwork, QuantisedNetwork


def parameters_of(game, channels, layers=1, blocks=1, planes=None):
    """Small enough that the values are not all at their limits."""
    found, planes = {}, planes or input_shape(game)[0]
    for number in range(max(layers, blocks, 1)):
        sample = {
            name: (values - 0.05) * 2 / channels**0.5 / (3 if values.ndim == 4 else 1)
            for name, values in random_parameters(game, channels, number, planes).items()
        }
        for name, values in sample.items():
            if name.startswith("blocks"):
                found |= {name.replace("0", str(number)): values} if number < blocks else {}
            elif number == 0:
                found[name] = values
        for part in ("weight", "bias") if 0 < number < layers else ():
            found[f"convolutions.{number}.{part}"] = sample[f"blocks.0.first.{part}"]
    return found


@pytest.mark.parametrize(
    ("game", "channels", "layers", "blocks", "conventions"),
    [
        (Gomoku(size=9), 32, 1, 3, Conventions.trained()),
        (Gomoku(size=(5, 22)), 17, 2, 1, Conventions.trained()),
        (Gomoku(size=7), 8, 3, 0, Conventions.trained()),
        (Jiu(size=6), 12, 1, 2, Conventions.trained(0.1)),
        (Jiu(size=(8, 10)), 48, 1, 0, Conventions.trained(0.1)),
        (Gomoku(size=7), 8, 2, 1, Conventions.plain()),
        (Jiu(size=6), 12, 1, 1, replace(Conventions.plain(0.1), value="clip")),
    ],
)
@pytest.mark.parametrize("kind", KINDS)
def test_it_computes_what_numpy_does(kind, game, channels, layers, blocks, conventions):
    planes = input_shape(game, conventions.hints)[0]
    parameters = parameters_of(game, channels, layers, blocks, planes)
    observations = positions(game)[1]
    observations = observations[:: len(observations) // 8]
    logits, values = Network(game, parameters, conventions).evaluate(observations)
    assert min(logits.std(axis=0).min(), values.std()) > 1e-4
    network = kind(game, parameters, conventions)
    assert network.depth == (layers, blocks)
    found = network.evaluate(observations)
    tolerance = 1e-5 if kind is CompiledNetwork else 0.002 * np.abs(logits).max()
    np.testing.assert_allclose(found[0], logits, atol=tolerance)
    np.testing.assert_allclose(found[1], values, atol=tolerance)
    # Nor does the rest of the batch change a bit of it.
    np.testing.assert_equal(network.evaluate(observations[-1:]), [it[-1:] for it in found])


@pytest.mark.parametrize("channels", [2, 256])
def test_the_largest_terms_and_sums_overflow_no_integer(channels):
    """Features just under a change of step, and weights of one size, in the worst patterns."""
    game, conventions = Gomoku(size=8), Conventions.plain()
    parameters = parameters_of(game, channels, layers=2, blocks=0, planes=4)
    parameters = {name: np.zeros_like(values) for name, values in parameters.items()}
    parameters["convolutions.0.weight"][:, 0, 1, 1] = 1819.9 / 1024
    parameters["point_logits.weight"][0, :2, 0, 0] = 1, -1
    lines = [(1, 1, 1, 1, 1), (1, -1, -1, 1, 1), (1, 1, -1, 1, 1), (1, 1, -1, -1, 1)]
    observations = np.zeros((len(lines) ** 2, *game.observation_shape), np.int8)
    observations[:, 0, 2:7, 2:7] = [np.outer(*pair) > 0 for pair in itertools.product(lines, lines)]
    for signs in ((1, 1, 1), (1, -1, 1), (0, 1, 0)):
        parameters["convolutions.1.weight"][:2] = [[np.outer(signs, signs) * s] for s in (1, -1)]
        exact = CompiledNetwork(game, parameters, conventions).evaluate(observations)[0]
        found = QuantisedNetwork(game, parameters, conventions).evaluate(observations)[0]
        np.testing.assert_allclose(found, exact, rtol=0.04, atol=1e-3 * exact.max())


@pytest.mark.parametrize("game", [Gomoku(size=9), Jiu(size=8)])
def test_quantising_a_shipped_network_changes_little(game):
    exact = agents.load_network(game, network="distilled").network_for(game)
    observations = positions(game)[1][:100]
    logits, values = exact.evaluate(observations)
    found = QuantisedNetwork(game, exact.parameters(), exact.conventions).evaluate(observations)
    assert np.std(found[0] - logits) < 0.005 * logits.std()
    assert np.abs(found[1] - values).max() < 0.02


@pytest.mark.process
@pytest.mark.parametrize("features", ["", "+avx2"])
def test_quantised_answers_are_the_same_on_other_processors(tmp_path, features):
    if features not in processor()[1]:
        pytest.skip(f"this processor lacks {features}")
    game, file = Gomoku(size=(7, 11)), tmp_path / "question"
    network = QuantisedNetwork(game, parameters_of(game, 40, 2, 2), Conventions.trained())
    observations = positions(game)[1]
    file.write_bytes(pickle.dumps((network, observations)))
    program = (
        "import pickle, sys; network, observations = pickle.load(open(sys.argv[1], 'rb'));"
        "print([part.tolist() for part in network.evaluate(observations)])"
    )
    other = os.environ | {"NUMBA_CPU_NAME": "generic", "NUMBA_CPU_FEATURES": features}
    answer = json.loads(run_python("-c", program, file, env=other).stdout)
    assert answer == [part.tolist() for part in network.evaluate(observations)]


@pytest.mark.parametrize("kind", KINDS)
def test_read_only_arrays_need_no_other_kernel(kind):
    """As Ray hands them to its workers."""
    game, buffers = Gomoku(size=6), []
    network = kind(game, parameters_of(game, 4), Conventions.trained())
    observations = positions(game)[1]
    expected, signatures = network.evaluate(observations), set(compiled._forward._entries)
    sent = pickle.dumps((network, observations), 5, buffer_callback=buffers.append)
    network, observations = pickle.loads(sent, buffers=map(bytes, buffers))
    assert not observations.flags.writeable
    np.testing.assert_equal(network.evaluate(observations), expected)
    assert set(compiled._forward._entries) == signatures


def test_a_file_keeps_its_kind_of_arithmetic(tmp_path):
    game, file = Jiu(size=6), tmp_path / "network.npz"
    observations, plain = positions(game)[1][:50], parameters_of(game, 8, planes=len(game.planes))
    for arithmetic, kind, parameters, conventions in (
        ("numpy", Network, plain, Conventions.plain(0.1)),
        ("winograd", CompiledNetwork, parameters_of(game, 8), Conventions.trained(0.1)),
        ("int16", QuantisedNetwork, parameters_of(game, 8), Conventions.trained(0.1)),
    ):
        expected = kind(game, parameters, conventions).evaluate(observations)
        write_network(file, kind(game, parameters, conventions))
        with np.load(file) as arrays:
            assert json.loads(arrays["header"].item())["arithmetic"] == arithmetic
            np.testing.assert_equal({name: arrays[name] for name in parameters}, parameters)
        evaluate = agents.load_network(game, file)
        np.testing.assert_equal(evaluate(observations, None), expected)
        np.testing.assert_equal(pickle.loads(pickle.dumps(evaluate))(observations, None), expected)
    agents.save_network(file, game, plain)
    assert type(read_network(file)) is CompiledNetwork


@pytest.mark.parametrize("factor", [1e30, 1e-40, 0])
@pytest.mark.parametrize("kind", KINDS)
def test_a_network_with_extreme_weights_still_moves_legally(tmp_path, kind, factor):
    game = Gomoku(size=6)
    extreme = {name: factor * values for name, values in parameters_of(game, 4).items()}
    network = kind(game, extreme, Conventions.trained())
    assert all(np.isfinite(part).all() for part in network.evaluate(positions(game)[1]))
    write_network(tmp_path / "extreme.npz", network)
    specs = [f"learned:path={tmp_path / 'extreme.npz'},simulations={count}" for count in (0, 4)]
    assert play_out(game, list(map(agents.make, specs))).outcome()


def test_other_shapes_never_reach_the_kernel():
    game = Gomoku(size=6)
    network = CompiledNetwork(game, parameters_of(game, 4), Conventions.trained())
    with pytest.raises(ValueError, match=r"must be shaped \(n, 4, 6, 6\)"):
        network.evaluate(np.zeros((1, 4, 9, 9)))
