"""A network as a PyTorch module that knows its conventions, and any module's way into ONNX."""

import copy
import io
import logging
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr, suppress
from typing import Any, Self

import numpy as np

from jiumoku.agents.learned.compiled import CompiledNetwork
from jiumoku.agents.learned.network import (
    Conventions,
    Network,
    Origin,
    input_shape,
    inputs_from,
    sample_observations,
)
from jiumoku.agents.tree.evaluators import checked_answer
from jiumoku.envs.compiled.structs import Array
from jiumoku.envs.core.game import Game
from jiumoku.envs.support.checks import needs_extra

with needs_extra("train"):
    import torch
    from torch import nn

    from jiumoku.envs.network import ConvNetwork

_TOLERANCE = 1e-3


class NetworkModule(ConvNetwork):
    """A `ConvNetwork` whose values are those that its file plays by.

    Its `state_dict()` has one entry more, `_extra_state`, which holds the conventions as bytes.
    """

    def __init__(
        self, game: Game, conventions: Conventions, *, channels: int, layers: int, blocks: int = 0
    ) -> None:
        shape = input_shape(game, conventions.hints)
        super().__init__(shape, game.action_count, channels=channels, layers=layers, blocks=blocks)
        self._planes, self._hinted_planes = shape[0], input_shape(game)[0]
        self.origin = Origin(conventions, CompiledNetwork.arithmetic)

    @classmethod
    def of(cls, network: Network) -> Self:
        layers, blocks = network.depth
        sizes = {"channels": network.channels, "layers": layers, "blocks": blocks}
        with torch.random.fork_rng([]):  # the weights that it draws are replaced
            module = cls(network.game, network.conventions, **sizes)
        state = {name: torch.from_numpy(values) for name, values in network.parameters().items()}
        module.load_state_dict(state, strict=False)
        module.origin = Origin.of(network)
        return module

    def forward(self, planes: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        """Logits (n, actions), with no mask, and values (n,), from -1 to 1 for the seat to act."""
        # The hints come last, so one that reads none can be given them all the same.
        logits, head = super().forward(self._read(planes))
        conventions = self.origin.conventions
        values = with_lead(head[:, 0], planes, conventions.stone_value)
        return logits, values.tanh() if conventions.value == "tanh" else values.clamp(-1, 1)

    def _read(self, planes: torch.Tensor) -> torch.Tensor:
        return planes[:, : self._planes] if planes.shape[1] == self._hinted_planes else planes

    def get_extra_state(self) -> torch.Tensor:
        # A tensor, so that it outlives whatever copies, moves and stores a state_dict's values.
        return torch.tensor(list(self.origin.encoded()))

    def set_extra_state(self, state: Any) -> None:
        self.origin = Origin.decoded(state)


def with_lead(heads: torch.Tensor, planes: torch.Tensor, stone_value: float) -> torch.Tensor:
    """Values (n,) before they are bounded: each head plus the mover's lead in stones."""
    return heads + stone_value * (planes[:, 0].float() - planes[:, 1].float()).sum((1, 2))


def on_the_cpu(module: object) -> nn.Module:
    """A copy, in float32 and ready to play."""
    if not isinstance(module, nn.Module):
        raise TypeError(f"expected a PyTorch module, not {type(module).__name__}")
    # A result that it has kept, such as an attention map, cannot be copied with its history.
    held = (each for part in module.modules() for each in vars(part).values())
    memo = {id(each): each.detach() for each in held if torch.is_tensor(each) and not each.is_leaf}
    return copy.deepcopy(module, memo).to("cpu", torch.float32).eval()


def answer_of(module: Any, planes: Array) -> Any:
    with torch.no_grad():
        return module(torch.from_numpy(planes))


def agree(first: Any, second: Any) -> bool:
    """Two pairs of logits and values, to within rounding."""
    return all(
        np.size(ours) == np.size(theirs)
        and np.allclose(ours.ravel(), theirs.ravel(), _TOLERANCE, _TOLERANCE)
        for ours, theirs in zip(map(_finite, first), map(_finite, second), strict=True)
    )


def _finite(numbers: Any) -> Array:
    return np.nan_to_num(np.asarray(numbers, np.float32))


def computes(module: nn.Module, network: Network) -> bool:
    """Whether it does what its parameters say, which one with its own `forward` may not."""
    planes = inputs_from(network.game, sample_observations(network.game), network.conventions.hints)
    ours, answer = NetworkModule.of(network), answer_of(on_the_cpu(module), planes)
    forward = ours if isinstance(module, NetworkModule) else super(NetworkModule, ours).forward
    is_pair = isinstance(answer, tuple | list) and len(answer) == 2
    return is_pair and agree(answer, answer_of(forward, planes))


def reads_hints(game: Game, module: nn.Module, choices: list[bool]) -> bool:
    """The first of the choices with which it runs."""
    observations, faults = sample_observations(game), []
    for hints in choices:
        planes = inputs_from(game, observations, hints)
        try:
            answer_of(module, planes)
        except Exception as error:
            faults.append(f"on {planes.shape}, with{'out' * (not hints)} hints, {error!r:.300}")
        else:
            return hints
    raise ValueError(f"the module must take this game's planes, but raises {' and '.join(faults)}")


def exported(game: Game, module: nn.Module, conventions: Conventions) -> bytes:
    """One ONNX file, checked against the module, which must be `on_the_cpu`."""
    from jiumoku.agents.learned.onnx_files import OnnxNetwork, with_header

    observations = sample_observations(game)
    planes = inputs_from(game, observations, conventions.hints)
    rows, actions = len(planes), game.action_count
    expected = checked_answer(answer_of(module, planes), rows, actions, "the module")

    def checked(example: Array) -> bytes:
        data = with_header(_traced(module, example), game, conventions)
        (network := OnnxNetwork(data, "the export")).prepare(game)
        alone = network.evaluate(observations[-1:]), [part[-1:] for part in expected]
        if not (agree(network.evaluate(observations), expected) and agree(*alone)):
            raise ValueError(
                "the export does not answer as the module does, whose answer for a position must "
                "not depend on chance, on earlier calls or on the rest of the batch"
            )
        return data

    with suppress(ValueError):
        return checked(planes[-2:])
    return checked(planes[-1:])  # as for a module that loops over its batch


def _traced(module: nn.Module, example: Array) -> Any:
    """The ONNX model, for a batch of any size unless the example is of one."""
    with needs_extra("onnx"):
        from onnx_ir.passes.common import ClearMetadataAndDocStringPass

    try:
        with _quietly():
            program = torch.onnx.export(
                nn.Sequential(module),  # whose one argument is named, as a wrapper's may not be
                (torch.from_numpy(example),),
                input_names=["planes"],
                output_names=["logits", "values"],
                dynamic_shapes=({0: torch.export.Dim.AUTO},) if len(example) > 1 else None,
                verbose=False,
            )
    except torch.onnx.OnnxExporterError as error:
        cause = str(error.__cause__ or error).strip().partition("\n")[0]
        raise ValueError(f"PyTorch cannot export the module to ONNX: {cause:.500}") from error
    assert program is not None
    ClearMetadataAndDocStringPass()(program.model)  # it names the source's folders and lines
    return program.model_proto


@contextmanager
def _quietly() -> Iterator[None]:
    """The exporter warns of its own deprecations, and prints the graph when it fails."""
    before = logging.root.manager.disable
    logging.disable(logging.ERROR)
    try:
        with warnings.catch_warnings(action="ignore"), redirect_stderr(io.StringIO()):
            yield
    finally:
        logging.disable(before)
