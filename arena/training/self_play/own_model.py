"""A user's model, with the interface that the learner has to ours, and its way into ONNX."""

import hashlib
from typing import Any, NamedTuple

from jiumoku.agents.external.loading import blamed_on
from jiumoku.agents.learned.module import NetworkModule, exported, on_the_cpu, with_lead
from jiumoku.agents.learned.network import (
    Conventions,
    input_shape,
    inputs_from,
    sample_observations,
)
from jiumoku.agents.tree.evaluators import checked_answer
from jiumoku.arena.training.self_play.plan import Maker, stone_value
from jiumoku.envs import Game
from jiumoku.envs.support.archives import MAX_ARRAYS, MAX_BYTES
from jiumoku.envs.support.checks import needs_extra

with needs_extra("train"):
    import torch
    from torch import nn

_WHO = "the model"
_SHORT_OF_ONE = 0.9999  # where atanh is finite
_NARROWEST_HIDDEN = 16  # a narrower layer is a head, or reads few inputs
# A checkpoint has each tensor twice.
_MOST_TENSORS, _MOST_BYTES = MAX_ARRAYS // 2 - 10, MAX_BYTES // 2 - (1 << 20)


class Outputs(NamedTuple):
    logits: torch.Tensor
    raw_values: torch.Tensor
    """Before their `tanh`, with the lead in stones."""
    auxiliary: torch.Tensor | None = None
    """Our network's logits (batch, 3, points) of the reply, and of each side's future stones."""
    extremes: torch.Tensor | None = None
    """Of a user's model, for `check_extremes`."""


def check_extremes(extremes: torch.Tensor) -> None:
    """The largest logit and the range of the values of one batch, or of a stack of them."""
    found = extremes.cpu().numpy().reshape(-1, 3)
    answer = found[:, :1].repeat(2, axis=0), found[:, 1:].ravel()
    checked_answer(answer, 2 * len(found), 1, _WHO)


class OwnModel(nn.Module):
    def __init__(self, game: Game, make: Maker) -> None:
        super().__init__()
        self._game = game
        if isinstance(make, nn.Module) or not callable(make):
            raise ValueError(
                f"model must be a function make(shape, actions), not a {type(make).__name__}"
            )
        with blamed_on("making the model"):
            self.model = on_the_cpu(make(input_shape(game), game.action_count))
        planes = torch.from_numpy(inputs_from(game, sample_observations(game)))
        with torch.no_grad():  # which also gives lazy layers their shapes
            check_extremes(self(planes, 0).extremes)
        for buffer in self.buffers():  # one that is expanded could not be written to
            buffer.data = buffer.contiguous()

    def forward(self, planes: torch.Tensor, price: float) -> Outputs:
        with blamed_on(_WHO):
            answer = self.model(planes)
        logits, values = _shaped(answer, planes.shape[0], self._game.action_count)
        extremes = torch.stack([logits.max(), values.min(), values.max()]).detach()
        if isinstance(self.model, NetworkModule):  # whose values count the lead already
            price -= self.model.origin.conventions.stone_value
        raw_values = with_lead((_SHORT_OF_ONE * values.clamp(-1, 1)).atanh(), planes, price)
        return Outputs(logits, raw_values, extremes=extremes)

    def hidden_weights(self) -> list[nn.Parameter]:
        tables = {each.weight for each in self.modules() if isinstance(each, nn.Embedding)}
        matrices = [each for each in self.parameters() if each.ndim > 1 and each not in tables]
        return [each for each in matrices if min(each.flatten(1).shape) >= _NARROWEST_HIDDEN]

    def layout(self) -> str:
        """What a folder knows it by. A checkpoint also knows it by its answers."""
        tensors: dict[str, torch.Tensor] = dict(self.named_parameters())
        count = sum(weight.numel() for weight in tensors.values())
        if not any(weight.requires_grad for weight in tensors.values()):
            raise ValueError("the model has no parameter to train")
        tensors |= self.named_buffers()
        if len(tensors) > _MOST_TENSORS or sum(x.nbytes for x in tensors.values()) > _MOST_BYTES:
            raise ValueError(
                f"the model may have at most {_MOST_TENSORS} tensors, of {_MOST_BYTES >> 20} MiB"
            )
        shapes = sorted((name, *tensor.shape) for name, tensor in tensors.items())
        return (
            f"{count:,} parameters, layout {hashlib.sha256(ascii(shapes).encode()).hexdigest():.12}"
        )

    def as_onnx(self) -> bytes:
        conventions = Conventions.trained(stone_value(self._game))
        return exported(self._game, _Player(self, conventions.stone_value).eval(), conventions)


def _shaped(answer: Any, rows: int, actions: int) -> tuple[torch.Tensor, torch.Tensor]:
    parts = answer if isinstance(answer, tuple | list) else [answer]
    if len(parts) != 2 or not all(map(torch.is_tensor, parts)):
        found = ", ".join(type(part).__name__ for part in parts[:5])
        raise ValueError(f"the model must return two tensors, (logits, values), not ({found})")
    logits, values = parts
    values = values if values.ndim else values[None]  # a batch of one may be squeezed
    for name, part, shapes in (
        ("logits", logits, [(rows, actions)]),
        ("values", values, [(rows,), (rows, 1)]),
    ):
        if tuple(part.shape) not in shapes:
            raise ValueError(
                f"the model's {name} must have the shape {shapes[0]}, not {tuple(part.shape)}"
            )
    return logits.float(), values.float().flatten()


class _Player(nn.Module):
    """Its values are those that were trained, with the lead in stones."""

    def __init__(self, model: OwnModel, price: float) -> None:
        super().__init__()
        self.model, self._price = model, price

    def forward(self, planes: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        outputs = self.model(planes, self._price)
        return outputs.logits, outputs.raw_values.tanh()
