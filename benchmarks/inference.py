"""A network's microseconds a position on one core: our two kernels, PyTorch and ONNX Runtime.

Then how far the int16 kernel's answers are from the float32 one's, with the shipped weights.
It needs PyTorch and the onnx extra. To keep our kernels and PyTorch from using AVX-512, set:

    NUMBA_CPU_NAME=znver1 NUMBA_CPU_FEATURES=+avx2,+fma,+bmi,+bmi2,+lzcnt,+popcnt
    ATEN_CPU_CAPABILITY=avx2 ONEDNN_MAX_CPU_ISA=AVX2

ONNX Runtime has no such setting, and uses all that the processor has.
"""

import argparse
import inspect
import itertools
import json
import logging
import os
import subprocess
import tempfile
import time
import warnings
from pathlib import Path

import numpy as np
import torch
from threadpoolctl import threadpool_limits

from jiumoku import agents, arena
from jiumoku.agents.learned.compiled import CompiledNetwork, QuantisedNetwork
from jiumoku.envs.network import ConvNetwork

os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # read when it is imported
import onnxruntime
from onnxruntime import quantization

GAMES = ["gomoku:size=9", "gomoku", "jiu:size=8", "jiu"]
NETWORK = "distilled"
BATCHES = [1, 4, 64]
# ONNX Runtime's fastest counts: of two formats, with all operations quantised or only the trunk's.
INT8_SETTINGS = list(itertools.product(quantization.QuantFormat, (None, ["Conv", "Add", "Relu"])))


class Calibration(quantization.CalibrationDataReader):
    def __init__(self, planes):
        self.batches = iter([{"planes": planes}])

    def get_next(self):
        return next(self.batches, None)


def onnx_sessions(module, planes):
    """In float32, and then statically quantised with each of the settings."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    with tempfile.TemporaryDirectory() as folder, warnings.catch_warnings(action="ignore"):
        plain, int8 = Path(folder, "plain.onnx"), Path(folder, "int8.onnx")
        named = {"input_names": ["planes"], "dynamic_axes": {"planes": {0: "batch"}}}
        torch.onnx.export(module, (torch.from_numpy(planes),), plain, dynamo=False, **named)
        quantization.quant_pre_process(plain, plain, skip_symbolic_shape=True)
        yield onnxruntime.InferenceSession(plain, options)
        for layout, operations in INT8_SETTINGS:
            quantization.quantize_static(
                plain,
                int8,
                Calibration(planes),
                quant_format=layout,
                op_types_to_quantize=operations,
                per_channel=True,
                activation_type=quantization.QuantType.QUInt8,
            )
            yield onnxruntime.InferenceSession(int8, options)


def contenders(game, observations):
    """Functions from observations to logits and values. Each works out the hints too."""
    shipped = agents.load_network(game, network=NETWORK).network_for(game)
    parameters, planes = shipped.parameters(), agents.with_hints(game, observations)
    layers, blocks = shipped.depth
    module = ConvNetwork(
        planes.shape[1:], game.action_count, channels=shipped.channels, layers=layers, blocks=blocks
    ).requires_grad_(False)
    module.load_state_dict({name: torch.from_numpy(array) for name, array in parameters.items()})
    for kind in (QuantisedNetwork, CompiledNetwork):
        yield kind(game, parameters, shipped.conventions).evaluate
    yield lambda batch: module(torch.from_numpy(agents.with_hints(game, batch)))
    for session in onnx_sessions(module.eval(), planes):
        yield lambda batch, run=session.run: run(None, {"planes": agents.with_hints(game, batch)})


def log_policy(logits, masks):
    return torch.from_numpy(np.where(masks, logits, -1e9)).double().log_softmax(-1).numpy()


def positions(empty, count):
    """Observations and masks, from games in which the shipped network samples its actions."""
    evaluate, rng, game, seen = (
        agents.load_network(empty, network=NETWORK),
        np.random.default_rng(0),
        empty.copy(),
        [],
    )
    while len(seen) < count:
        seen.append((game.observation(), game.action_mask()))
        logits = log_policy(evaluate(*(part[None] for part in seen[-1]))[0][0], seen[-1][1])
        game.push(np.argmax(logits + rng.gumbel(size=len(logits))))
        game = empty.copy() if game.outcome() else game
    order = rng.permutation(count)
    return [np.array(part)[order] for part in zip(*seen, strict=True)]


def microseconds(evaluate, batch, seconds):
    start, calls = time.process_time(), 0
    while (spent := time.process_time() - start) < seconds or not calls:
        evaluate(batch)
        calls += 1
    return 1e6 * spent / (calls * len(batch))


TIMER = f"""
import json, sys, time, numpy as np
from jiumoku import agents, arena
{inspect.getsource(microseconds)}
for spec, batch, seconds in map(json.loads, sys.stdin):
    evaluate = agents.load_network(arena.make_game(spec), network={NETWORK!r})
    print(microseconds(lambda x: evaluate(x, None), np.array(batch, np.int8), seconds), flush=True)
"""


def microseconds_in(timer, spec, batch, seconds):
    print(json.dumps([spec, batch.tolist(), seconds]), file=timer.stdin, flush=True)
    return float(timer.stdout.readline())


def differences(ours, exact, masks):
    policy, true = log_policy(ours[0], masks), log_policy(exact[0], masks)
    agreement, errors = np.mean(policy.argmax(1) == true.argmax(1)), np.abs(ours[1] - exact[1])
    divergence = np.mean(np.sum(np.exp(true) * (true - policy), axis=1))
    return f"{agreement:.1%} | {divergence:.1e} | {errors.mean():.4f} | {errors.max():.4f}"


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("--seconds", type=float, default=0.03, help="for each measurement")
    parser.add_argument("--rounds", type=int, default=5, help="of which the median is shown")
    parser.add_argument("--positions", type=int, default=2000, help="to compare the answers on")
    parser.add_argument("--release", metavar="PYTHON", help="one with another release, to time too")
    arguments, accuracy, pipe = parser.parse_args(), [], subprocess.PIPE
    command, seconds = [arguments.release, "-P", "-c", TIMER], arguments.seconds
    timers = [subprocess.Popen(command, stdin=pipe, stdout=pipe, text=True)] if command[0] else []
    torch.set_num_threads(1)
    threadpool_limits(1)
    logging.disable(logging.WARNING)  # the quantiser's advice
    print(
        "| Network | Batch | `int16` | `winograd` | PyTorch | ONNX Runtime | in int8 |"
        + " Release |" * len(timers)
    )
    print("|---|" + "--:|" * (6 + len(timers)))
    for spec in GAMES:
        game = arena.make_game(spec)
        observations, masks = positions(game, max(arguments.positions, *BATCHES))
        sample = observations[: max(BATCHES)]
        rivals = list(contenders(game, sample))
        logits = [np.asarray(evaluate(sample)[0]) for evaluate in rivals]
        np.testing.assert_allclose(logits[2:4], [logits[1]] * 2, atol=1e-3)
        assert all(np.corrcoef(found.flat, logits[1].flat)[0, 1] > 0.9 for found in logits)
        for size in BATCHES:
            times = [
                [microseconds(evaluate, sample[:size], seconds) for evaluate in rivals]
                + [microseconds_in(timer, spec, sample[:size], seconds) for timer in timers]
                for _ in range(arguments.rounds)
            ]
            medians = np.median(times, axis=0)
            shown = *medians[:4], min(medians[4 : len(rivals)]), *medians[len(rivals) :]
            cells = " | ".join(f"{median:,.0f}" for median in shown)
            print(f"| `{spec}` | {size} | {cells} |")
        answers = (evaluate(observations) for evaluate in rivals[:2])
        accuracy.append(f"| `{spec}` | {differences(*answers, masks)} |")
    print("\n| Network | Same best action | KL divergence | Mean error of a value | Largest |")
    print("|---|--:|--:|--:|--:|", *accuracy, sep="\n")
    for timer in timers:
        timer.communicate()


if __name__ == "__main__":
    main()
