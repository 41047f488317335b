"""The compiled forward pass, against NumPy's."""

import json
import pickle
from dataclasses import replace

import numpy as np
import pytest

from jiumoku import agents
from jiumoku.agents.learned.compiled import CompiledNetwork
from jiumoku.agents.learned.evaluator import read_network, write_network
from jiumoku.agents.learned.network import Conventions, Network, input_shape
from jiumoku.envs import Gomoku, Jiu
from tests.agents.learned.samples import positions, random_parameters
from tests.support import play_out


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
def test_it_computes_what_numpy_does(game, channels, layers, blocks, conventions):
    planes = input_shape(game, conventions.hints)[0]
    parameters = parameters_of(game, channels, layers, blocks, planes)
    observations = positions(game)[1]
    observations = observations[:: len(observations) // 8]
    logits, values = Network(game, parameters, conventions).evaluate(observations)
    assert min(logits.std(axis=0).min(), values.std()) > 1e-4
    network = CompiledNetwork(game, parameters, conventions)
    assert network.depth == (layers, blocks)
    found = network.evaluate(observations)
    np.testing.assert_allclose(found[0], logits, atol=1e-5)
    np.testing.assert_allclose(found[1], values, atol=1e-5)
    # Nor does the rest of the batch change a bit of it.
    np.testing.assert_equal(network.evaluate(observations[-1:]), [it[-1:] for it in found])


def test_a_file_keeps_its_kind_of_arithmetic(tmp_path):
    game, file = Jiu(size=6), tmp_path / "network.npz"
    observations, plain = positions(game)[1][:50], parameters_of(game, 8, planes=len(game.planes))
    for arithmetic, kind, parameters, conventions in (
        ("numpy", Network, plain, Conventions.plain(0.1)),
        ("winograd", CompiledNetwork, parameters_of(game, 8), Conventions.trained(0.1)),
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
    assert type(read_network(file)) is Network


def test_a_network_that_overflows_still_moves_legally(tmp_path):
    game = Gomoku(size=6)
    huge = {name: 1e30 * values for name, values in parameters_of(game, 4).items()}
    write_network(tmp_path / "huge.npz", CompiledNetwork(game, huge, Conventions.trained()))
    specs = [f"learned:path={tmp_path / 'huge.npz'},simulations={count}" for count in (0, 4)]
    assert play_out(game, list(map(agents.make, specs))).outcome()


def test_other_shapes_never_reach_the_kernel():
    game = Gomoku(size=6)
    network = CompiledNetwork(game, parameters_of(game, 4), Conventions.trained())
    with pytest.raises(ValueError, match=r"must be shaped \(n, 4, 6, 6\)"):
        network.evaluate(np.zeros((1, 4, 9, 9)))
