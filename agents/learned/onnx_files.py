"""Networks in ONNX files, from any framework, played through ONNX Runtime."""

import functools
import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import msgspec
import numpy as np

from jiumoku.agents.learned.network import (
    AnyNetwork,
    Conventions,
    input_shape,
    inputs_from,
    sample_observations,
    stated_game,
)
from jiumoku.agents.tree.evaluators import checked_answer
from jiumoku.envs.compiled.structs import Array
from jiumoku.envs.core.game import Game
from jiumoku.envs.core.kinds import game_shaped, name_of
from jiumoku.envs.support.checks import check_format, needs_extra
from jiumoku.envs.support.files import FilePath, parse_json, read_bytes
from jiumoku.envs.support.paths import as_path

os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")  # or importing it reports to Microsoft
with needs_extra("onnx"):
    import onnx
    import onnxruntime

FORMAT, VERSION = "jiumoku-onnx", 1
MAX_BYTES = 1 << 30
_METADATA_KEY = "jiumoku"
_SEARCH_DEFAULTS = ("value_scale", "solver_nodes", "symmetries")
_ROWS_AT_ONCE = 128  # so that a huge batch takes little memory
_INPUT_TYPES = {
    "tensor(float)": "float32",
    "tensor(double)": "float64",
    "tensor(float16)": "float16",
    **{f"tensor({u}int{bits})": f"{u}int{bits}" for u in ("", "u") for bits in (8, 16, 32, 64)},
}


def with_header(model: onnx.ModelProto, game: Game, conventions: Conventions) -> bytes:
    header: dict[str, Any] = {"format": FORMAT, "version": VERSION, "game": name_of(type(game))}
    header |= {"options": game.options}
    header |= {name: getattr(conventions, name) for name in _SEARCH_DEFAULTS}
    model.metadata_props.add(key=_METADATA_KEY, value=json.dumps(header))
    return bytes(model.SerializeToString())


def read_model(path: FilePath) -> bytes:
    """The file's bytes or, if it keeps its weights in other files, those of one that has all."""
    data = read_bytes(path, MAX_BYTES)
    with _blaming(f"{path}: not an ONNX file, or a damaged one"):
        model = onnx.load_model_from_string(data)
        if not model.graph.output:
            raise ValueError("it has no graph")
    size = model.ByteSize()
    with _blaming(f"{path}: cannot read the weights that it keeps in another file"):
        onnx.load_external_data_for_model(model, str(as_path(path).parent))
        if model.ByteSize() > MAX_BYTES:
            raise ValueError(f"they are over the limit of {MAX_BYTES:,} bytes")
    return data if model.ByteSize() == size else bytes(model.SerializeToString())


@contextmanager
def _blaming(fault: str) -> Iterator[None]:
    """The errors of ONNX, its runtime and Protobuf have no base class but this."""
    try:
        yield
    except Exception as error:
        raise ValueError(f"{fault}: {' '.join(str(error).split()):.400}") from None


class OnnxNetwork(AnyNetwork):
    """Without our header, it serves any game whose shapes it fits."""

    def __init__(self, model: bytes, name: str) -> None:
        self._model, self._name = model, name
        self.game, self.conventions = None, Conventions.plain()
        self._fitted: dict[tuple[int, ...], tuple[Game, bool]] = {}
        inputs, outputs = self._session.get_inputs(), self._session.get_outputs()
        if len(inputs) != 1 or len(outputs) != 2:
            raise ValueError(
                f"{name} must have one input, the planes (n, planes, rows, columns), and two "
                f"outputs, the logits (n, actions) and the values (n,), but it has the inputs "
                f"{_listed(inputs)} and the outputs {_listed(outputs)}"
            )
        self._input, self._shape = inputs[0].name, _sizes(inputs[0])
        if inputs[0].type not in _INPUT_TYPES:
            raise ValueError(f"{name} must take floats or integers, not {inputs[0].type}")
        self._type = _INPUT_TYPES[inputs[0].type]
        if text := self._session.get_modelmeta().custom_metadata_map.get(_METADATA_KEY):
            with _blaming(f"{name} has a bad header"):
                self._take_header(parse_json(text, "it"))

    def _take_header(self, header: Any) -> None:
        check_format(header, FORMAT, VERSION, "it")
        self.game = stated_game(header)
        stated = {name: header[name] for name in _SEARCH_DEFAULTS if name in header}
        self.conventions = msgspec.convert(vars(self.conventions) | stated, Conventions)

    def __getstate__(self) -> dict[str, Any]:
        state = {name: value for name, value in vars(self).items() if name != "_session"}
        return state | {"_fitted": {}}

    @functools.cached_property
    def _session(self) -> onnxruntime.InferenceSession:
        options = onnxruntime.SessionOptions()
        # Games run side by side, and a pool of threads would not survive a fork.
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        options.log_severity_level = 4  # errors are raised, and need not be printed too
        with _blaming(f"ONNX Runtime cannot load {self._name}"):
            return onnxruntime.InferenceSession(
                self._model, options, ["CPUExecutionProvider"], enable_fallback=False
            )

    def prepare(self, game: Game) -> None:
        """Refuse a game that the input does not fit, or for which the outputs are wrong."""
        if game.observation_shape in self._fitted:
            return
        fitting = [hints for hints in (False, True) if self._takes(input_shape(game, hints))]
        if not fitting:
            plain, hinted = (_shown((None, *input_shape(game, hints))) for hints in (False, True))
            raise ValueError(
                f"{self._name} takes an input shaped {_shown(self._shape)}, but one for this "
                f"{type(game).__name__} must be shaped {plain}, or {hinted} with hints"
            )
        observations = sample_observations(game)
        self._run(game, inputs_from(game, observations, fitting[0]))
        self._fitted[game.observation_shape] = game.copy(), fitting[0]

    def _takes(self, shape: tuple[int, ...]) -> bool:
        if len(self._shape) != 1 + len(shape):
            return False
        return all(own in (None, size) for own, size in zip(self._shape[1:], shape, strict=True))

    def evaluate(self, observations: Array) -> tuple[Array, Array]:
        if (shape := observations.shape[1:]) not in self._fitted:
            self.prepare(game_shaped(shape))  # no rule changes the hints
        game, hints = self._fitted[shape]
        return self._run(game, inputs_from(game, observations, hints))

    def _run(self, game: Game, planes: Array) -> tuple[Array, Array]:
        games, fixed = len(planes), self._shape[0]
        logits, values = np.empty((games, game.action_count), np.float32), np.empty(games, "f4")
        for start in range(0, games, fixed or _ROWS_AT_ONCE):
            piece = planes[start : start + (fixed or _ROWS_AT_ONCE)].astype(self._type, copy=False)
            rows = slice(start, start + len(piece))
            filled = np.resize(piece, (fixed, *piece.shape[1:])) if fixed else piece
            answer = self._answer(filled, game.action_count)
            logits[rows], values[rows] = (part[: len(piece)] for part in answer)
        return np.nan_to_num(logits, copy=False), values.clip(-1, 1)

    def _answer(self, planes: Array, actions: int) -> tuple[Array, Array]:
        with _blaming(f"{self._name} fails on an input shaped {planes.shape}"):
            outputs = self._session.run(None, {self._input: planes})
        # The logits are the larger, and a value that was squeezed in a batch of one has no axis.
        logits, values = sorted(map(np.atleast_1d, outputs), key=np.size, reverse=True)
        with _blaming(f"{self._name} answers wrongly for a batch of {len(planes)}"):
            return checked_answer((logits, values), len(planes), actions, "its graph")


def _sizes(tensor: Any) -> tuple[int | None, ...]:
    """None for an axis that may have any."""
    return tuple(size if isinstance(size, int) and size > 0 else None for size in tensor.shape)


def _shown(shape: tuple[int | None, ...]) -> str:
    return f"({', '.join(str(size or 'n') for size in shape)})"


def _listed(tensors: list[Any]) -> str:
    return f"[{', '.join(f'{each.name:.40} {_shown(_sizes(each))}' for each in tensors[:6])}]"
