"""What is trained, in PyTorch: our network with the parts that only training uses, or a user's.

Our batch normalisation is folded into the weights of the network that plays. Without it, the first
few hundred steps leave most blocks with no unit that ever fires.
"""

from collections.abc import Mapping

import numpy as np

from jiumoku.agents.learned.compiled import QuantisedNetwork
from jiumoku.agents.learned.module import with_lead
from jiumoku.agents.learned.network import Conventions, input_shape, inputs_from
from jiumoku.arena.support.games import make_game
from jiumoku.arena.training.self_play.devices import (
    fast_precision,
    on_device,
    seeded,
    threads_limited,
)
from jiumoku.arena.training.self_play.own_model import Outputs, OwnModel, check_extremes
from jiumoku.arena.training.self_play.plan import Maker, Plan, stone_value
from jiumoku.envs import Game
from jiumoku.envs.compiled.structs import Array
from jiumoku.envs.support.checks import needs_extra

with needs_extra("train"):
    import torch
    from torch import nn
    from torch.nn import functional

    from jiumoku.envs.network import ConvNetwork, _Block

_EPSILON = 1e-5
_TRAINED_SIZE, _LEAST_SCALE = 0.3, 1e-3  # a weight's root mean square after 20,000 steps
_FEEDERS = {"first_norm": ("first", "context"), "second_norm": ("second",)}


class _Norm(nn.Module):
    """It starts as a product with `weight`, so that an earlier network keeps its meaning."""

    mean: torch.Tensor
    variance: torch.Tensor
    is_fitted: torch.Tensor

    def __init__(self, channels: int) -> None:
        super().__init__()
        self.weight = nn.Parameter(torch.ones(channels))
        self.bias = nn.Parameter(torch.zeros(channels))
        self.register_buffer("mean", torch.zeros(channels))
        self.register_buffer("variance", torch.full((channels,), 1 - _EPSILON))
        self.register_buffer("is_fitted", torch.zeros(()))
        self._has_trained = False  # since reading the buffer waits for the device

    def forward(self, sums: torch.Tensor) -> torch.Tensor:
        if self.training and not self._has_trained:
            self._has_trained = True
            if not self.is_fitted:
                self._fit(sums.detach().float())
        statistics = self.mean, self.variance, self.weight, self.bias
        return functional.batch_norm(sums, *statistics, self.training, eps=_EPSILON)

    @torch.no_grad()
    def _fit(self, sums: torch.Tensor) -> None:
        variance, mean = torch.var_mean(sums, (0, 2, 3))
        self.variance.copy_(variance)
        self.mean.copy_(mean)
        self.bias.add_(self.weight * mean)
        self.weight.mul_((variance + _EPSILON).sqrt())
        self.is_fitted.fill_(1)


class _NormalisedBlock(_Block):
    def __init__(self, channels: int) -> None:
        super().__init__(channels)
        self.first_norm, self.second_norm = _Norm(channels), _Norm(channels)

    def forward(self, features: torch.Tensor) -> torch.Tensor:
        hidden = self.first_norm(self.first_sums(features)).relu_()
        result: torch.Tensor = self.second_norm(self.second(hidden)).add_(features).relu_()
        return result


def _folded(state: Mapping[str, torch.Tensor]) -> dict[str, torch.Tensor]:
    """The weights with which plain blocks compute what the normalised ones do."""
    plain = {name: values for name, values in state.items() if "_norm." not in name}
    for norm in [name.removesuffix(".variance") for name in state if name.endswith(".variance")]:
        block, _, kind = norm.rpartition(".")
        scale = state[f"{norm}.weight"] / (state[f"{norm}.variance"] + _EPSILON).sqrt()
        layers = [f"{block}.{layer}" for layer in _FEEDERS[kind]]
        for name in [f"{layer}.{part}" for layer in layers for part in ("weight", "bias")]:
            plain[name] = scale.view(-1, *[1] * (state[name].ndim - 1)) * state[name]
        plain[f"{layers[0]}.bias"] += state[f"{norm}.bias"] - scale * state[f"{norm}.mean"]
    return plain


def unfolded(plain: Mapping[str, Array]) -> dict[str, Array]:
    """The same network, with its blocks' weights as large as training leaves them.

    Folding shrinks some twentyfold, and steps of the usual size would wipe out what they know.
    """
    state = dict(plain)
    for block in [name.removesuffix(".first.weight") for name in plain if ".first.w" in name]:
        for kind, layers in _FEEDERS.items():
            sizes = np.sqrt((plain[f"{block}.{layers[0]}.weight"] ** 2).mean(axis=(1, 2, 3)))
            scale = state[f"{block}.{kind}.weight"] = (sizes / _TRAINED_SIZE).clip(_LEAST_SCALE)
            for name in [f"{block}.{x}.{part}" for x in layers for part in ("weight", "bias")]:
                state[name] = (plain[name].T / scale).T
    return state


class Model(nn.Module):
    def __init__(self, game: Game, plan: Plan) -> None:
        super().__init__()
        shape, actions, channels = input_shape(game), game.action_count, plan.channels
        self.network = ConvNetwork(shape, actions, channels=channels, layers=plan.layers)
        self.auxiliary = nn.Conv2d(channels, 3, 1)
        self.network.blocks.extend(_NormalisedBlock(channels) for _ in range(plan.blocks))

    def forward(self, planes: torch.Tensor, price: float) -> Outputs:
        with fast_precision(planes.device):
            features = self.network.trunk(planes)
        features = features.float()  # the heads must tell close values apart
        logits, heads = self.network.heads(features)
        raw_values = with_lead(heads[:, 0], planes, price)
        return Outputs(logits, raw_values, self.auxiliary(features).flatten(2))

    def hidden_weights(self) -> list[nn.Parameter]:
        square = self.auxiliary.in_channels, self.auxiliary.in_channels, 3, 3
        return [weight for weight in self.parameters() if weight.shape == square]


def new_model(plan: Plan, make: Maker | None) -> Model | OwnModel:
    game = make_game(plan.game)
    with seeded(plan.seed):
        return Model(game, plan) if make is None else OwnModel(game, make)


def tensors_of(model: nn.Module) -> dict[str, torch.Tensor]:
    """Its own memory, not a copy. A tensor that it uses twice is there once."""
    named = *model.named_parameters(), *model.named_buffers()
    return {name: tensor.detach() for name, tensor in named}


def copy_into(tensors: Mapping[str, torch.Tensor], arrays: Mapping[str, Array]) -> None:
    for name, tensor in tensors.items():
        found, kind = arrays.get(name), str(tensor.dtype).removeprefix("torch.")
        if found is None or found.shape != tensor.shape or found.dtype != kind:
            raise ValueError(f"{name} must be {kind} shaped {tuple(tensor.shape)}")
        tensor.copy_(torch.from_numpy(np.array(found)))  # Ray's arrays are read-only


def compiled(game: Game, tensors: Mapping[str, torch.Tensor]) -> QuantisedNetwork:
    """What plays on a CPU. It refuses to be made if training has diverged."""
    parameters = {
        name.removeprefix("network."): values.cpu().numpy()
        for name, values in _folded(tensors).items()
        if name.startswith("network.")
    }
    return QuantisedNetwork(game, parameters, Conventions.trained(stone_value(game)))


class ModelEvaluator:
    """Self-play's evaluator in PyTorch. New weights are copied into its one model."""

    def __init__(self, plan: Plan, device: str, make: Maker | None = None) -> None:
        self._device = device
        self.model = new_model(plan, make).to(device).eval()

    def load(self, arrays: Mapping[str, Array]) -> None:
        copy_into(tensors_of(self.model), arrays)

    def on_board(
        self, game: Game, observations: Array, masks: Array | None = None
    ) -> tuple[Array, Array]:
        with torch.no_grad(), threads_limited(1):
            planes = on_device(inputs_from(game, observations), self._device)
            outputs = self.model(planes, stone_value(game))
            if outputs.extremes is not None:
                check_extremes(outputs.extremes)
            return outputs.logits.cpu().numpy(), outputs.raw_values.tanh().cpu().numpy()
