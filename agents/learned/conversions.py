"""Networks into PyTorch and out of it. Importing this file does not import PyTorch."""

from collections.abc import Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np

from jiumoku.agents.learned.compiled import CompiledNetwork
from jiumoku.agents.learned.evaluator import ARITHMETICS, load_network, write_network
from jiumoku.agents.learned.network import Conventions, Network, Origin, input_shape
from jiumoku.envs.compiled.structs import Array
from jiumoku.envs.core.game import Game, as_game
from jiumoku.envs.support.checks import flag, one_of
from jiumoku.envs.support.files import FilePath, write_atomically
from jiumoku.envs.support.paths import writable_file

if TYPE_CHECKING:
    from torch import nn

_ORIGIN_KEY = "_extra_state"
_FLOATS = CompiledNetwork.arithmetic
_OTHER_DOOR = "agents.export_onnx saves a module of any other kind"


def load_module(
    game: Game, path: FilePath | None = None, *, network: str | None = None
) -> "nn.Module":
    """A shipped network, or the one in a file, as a PyTorch module on the CPU.

    It is a `ConvNetwork` that remembers what its values mean and its search's defaults, and so does
    its `state_dict()`, in the entry `_extra_state`. `save_network` and `export_onnx` keep them.

    Args:
        game: any board with the size and rules to play.
        path: a .npz file from `save_network` or `jiumoku train`.
        network: in place of a path, a shipped one's name, as for `load_network`.

    Returns:
        A module from the planes of `with_hints` to every action's logit (n, actions) and values
        (n,), from -1 to 1 for the seat that acts. A network that reads no hints, such as
        "imitation", takes the observations alone too.

    Raises:
        ValueError: if the network was trained for another size or rule, or the file is damaged.
    """
    from jiumoku.agents.learned.module import NetworkModule

    found = load_network(game, path, network=network).network_for(game)
    if not isinstance(found, Network):
        raise ValueError(f"{path}: an ONNX file cannot become a module, but load_network plays it")
    return NetworkModule.of(found)


def save_network(
    path: FilePath,
    game: Game,
    parameters: "nn.Module | Mapping[str, Any]",
    *,
    stone_value: float | None = None,
    arithmetic: str | None = None,
) -> None:
    """Write the file that `learned:path=FILE` plays on the fast kernel, without PyTorch.

    Args:
        path: replaced in one step, so that a crash leaves the old file or the new.
        game: any board with the size and rules that the network was trained for.
        parameters: a module from `load_module` or a `ConvNetwork`, on any device, or its
            `state_dict()`, whose values may be NumPy arrays. The number of its input planes tells
            whether it reads hints.
        stone_value: for a `ConvNetwork` that learned to predict rewards for stones, that reward.
            The value is then the `tanh` of the head plus the mover's lead at that price. Otherwise
            it is the head, clipped to the range from -1 to 1. Both are for the seat that acts.
        arithmetic: "winograd" answers as the module does, to within float32's rounding. "int16" is
            about 1.7 times as fast, and may choose otherwise among actions that are nearly tied.
            "numpy" is slow, but compiles nothing. By default a loaded module keeps its file's
            ("numpy" only until its weights change), and any other gets "winograd".

    Raises:
        ValueError: if it has another architecture, for which there is `export_onnx`.
    """
    # Through a network, so that no file is written that could not be played.
    network = _network_of(as_game(game), _uncompiled(parameters), stone_value, arithmetic)
    write_network(path, network)


def _network_of(
    game: Game, given: Any, stone_value: float | None = None, arithmetic: str | None = None
) -> Network:
    is_module = hasattr(given, "state_dict")
    if not isinstance(state := given.state_dict() if is_module else given, Mapping):
        raise TypeError(f"expected a module or its state_dict(), not {type(given).__name__}")
    arrays = {name: _as_array(values) for name, values in state.items() if name != _ORIGIN_KEY}
    if _ORIGIN_KEY in state:
        origin = Origin.decoded(state[_ORIGIN_KEY])
        if stone_value not in (None, own := origin.conventions.stone_value):
            raise ValueError(f"this network has its own stone_value, {own}, not {stone_value!r}")
    else:
        plain = Conventions.plain(0 if stone_value is None else stone_value)
        origin = Origin(replace(plain, hints=_reads_hints(game, arrays)), _FLOATS)
    try:
        network = Network(game, arrays, origin.conventions)
    except ValueError as error:
        raise ValueError(f"{error} ({_OTHER_DOOR})") from None
    if is_module:
        from jiumoku.agents.learned.module import computes

        if not computes(given, network):
            raise ValueError(f"the module does not answer as a ConvNetwork does ({_OTHER_DOOR})")
    if arithmetic is None:
        # The slow one is kept only for its rounding, and a changed network has no moves to keep.
        is_slow, is_changed = origin.arithmetic == "numpy", origin.checksum != network.checksum()
        arithmetic = _FLOATS if is_slow and is_changed else origin.arithmetic
    kind = ARITHMETICS[one_of("arithmetic", arithmetic, ARITHMETICS)]
    return kind(game, arrays, origin.conventions)


def _reads_hints(game: Game, arrays: Mapping[str, Array]) -> bool:
    first = arrays.get("convolutions.0.weight")
    plain, hinted = len(game.planes), input_shape(game)[0]
    planes = first.shape[1] if first is not None and first.ndim == 4 else plain
    if planes not in (plain, hinted):
        raise ValueError(
            f"convolutions.0.weight must be floats shaped for the game's {plain} planes, or for "
            f"{hinted} with hints, not for {planes}"
        )
    return bool(planes != plain)


def _uncompiled(module: Any) -> Any:
    """What `torch.compile` wrapped."""
    return getattr(module, "_orig_mod", module)


def _as_array(values: Any) -> Array:
    return np.asarray(values.detach().cpu().float() if hasattr(values, "detach") else values)


def export_onnx(
    path: FilePath, game: Game, module: "nn.Module", *, hints: bool | None = None
) -> None:
    """Write any PyTorch module as the one file that `onnx:path=FILE` plays. It needs that extra.

    A copy is exported, in `eval` mode, and the file is checked against it before it is written.
    Both compute in float32, so they may choose otherwise than a network's file in "int16" among
    actions that are nearly tied.

    Args:
        path: replaced in one step, so that a crash leaves the old file or the new.
        game: any board with the size and rules that the module was trained for.
        module: from float32 planes (n, planes, rows, columns) to logits (n, actions) and values
            (n,) or (n, 1), from -1 to 1 for the seat that acts. A `ConvNetwork`'s are clipped to
            that range, as by `save_network`.
        hints: whether it reads the planes of `with_hints`, or the observations alone. By default
            it gets the hints if it can take them.

    Raises:
        ValueError: if its inputs or outputs are wrong, or PyTorch cannot export it.
    """
    from jiumoku.agents.learned.module import NetworkModule, exported, on_the_cpu, reads_hints
    from jiumoku.envs.network import ConvNetwork

    game, target, module = as_game(game), writable_file(path), on_the_cpu(_uncompiled(module))
    if type(module) is ConvNetwork:
        module = NetworkModule.of(_network_of(game, module)).eval()
    conventions, choices = Conventions.plain(), [True, False]
    if isinstance(module, NetworkModule):
        conventions, choices = module.origin.conventions, [module.origin.conventions.hints]
    choices = choices if hints is None else [flag("hints", hints)]
    conventions = replace(conventions, hints=reads_hints(game, module, choices))
    write_atomically(target, exported(game, module, conventions))
