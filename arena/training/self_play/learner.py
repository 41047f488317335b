"""The network in PyTorch, with the heads and norms that only training uses, and its steps.

Batch normalisation is folded into the weights of the network that plays. Without it, the first few
hundred steps leave most blocks with no unit that ever fires.
"""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager

import numpy as np

from jiumoku.agents.learned.compiled import QuantisedNetwork
from jiumoku.agents.learned.network import Conventions, Network, input_shape, inputs_from
from jiumoku.agents.tree.evaluators import Evaluator
from jiumoku.arena.support.games import make_game
from jiumoku.arena.training.self_play.examples import Examples
from jiumoku.arena.training.self_play.plan import Plan, stone_value
from jiumoku.arena.training.self_play.store import Progress
from jiumoku.envs import Game
from jiumoku.envs.compiled.structs import Array
from jiumoku.envs.support.checks import needs_extra

with needs_extra("train"):
    import torch
    from torch import nn
    from torch.nn import functional

    from jiumoku.envs.network import ConvNetwork, _Block

_RATE, _DECAY = 4e-3, 0.02
# The optimisers' moments are not saved, so a resumed run warms up again.
_WARM_UP_STEPS = 20
# Of the losses, by a batch's source. A teacher's values have little noise.
_WEIGHTS = {
    "self_play": {"policy": 1.0, "value": 2.0, "reply": 0.2, "future": 2.0},
    "teacher": {"policy": 1.0, "regret": 0.5, "value": 10.0},
}
# Paying for its regret makes a policy surer than it should be, and a search then tries too few
# actions. So a lesson is learned with larger logits, and the network keeps the plain ones.
_LOGIT_FACTORS = {"self_play": 1.0, "teacher": 1.5}
# What plays is an average over about this share of the steps so far, which is less noisy.
_SHARE_AVERAGED, _MOST_AVERAGED = 0.03, 300
_WORST_SHORTFALL = 20  # in logits
_ILLEGAL = -1e4
_FIRST = "network.convolutions.0.weight"
# Such a CPU learns about 1.5 times as fast in that type. Others only emulate it, slowly.
_HAS_FAST_BFLOAT16 = bool(torch.cpu.get_capabilities().get("avx512_bf16"))

_MOMENTUM = 0.95
# A polynomial that pushes every singular value towards 1, and how often it is applied.
_A, _B, _C, _NEWTON_SCHULZ_STEPS = 3.4445, -4.775, 2.0315, 5
_SIZE_OF_ADAMS_STEP = 0.2  # so that one learning rate suits both

_EPSILON = 1e-5
_FEEDERS = {"first_norm": ("first", "context"), "second_norm": ("second",)}


class Muon:
    """Momentum, with each layer's step made orthogonal. It needs far fewer steps than Adam.

    It is for weights of one shape, which are stacked so that a step is a few large products.
    PyTorch's own takes no convolutions, and computes in bfloat16, which most CPUs do slowly.
    """

    def __init__(self, weights: Sequence[torch.Tensor], decay: float) -> None:
        self._weights, self._decay = weights, decay
        self._momentum: torch.Tensor | float = 0.0

    @torch.no_grad()
    def step(self, rate: float) -> None:
        if not (found := [weight.grad for weight in self._weights if weight.grad is not None]):
            return
        gradients = torch.stack(found).flatten(2)
        self._momentum = _MOMENTUM * self._momentum + gradients
        steps = gradients + _MOMENTUM * self._momentum
        steps /= torch.linalg.matrix_norm(steps, keepdim=True) + 1e-12
        for _ in range(_NEWTON_SCHULZ_STEPS):
            square = steps @ steps.mT
            steps = _A * steps + (_B * square + _C * square @ square) @ steps
        size = rate * _SIZE_OF_ADAMS_STEP * steps.shape[2] ** 0.5
        for weight, step in zip(self._weights, steps, strict=True):
            weight.mul_(1 - rate * self._decay).sub_(step.view(weight.shape), alpha=size)


class _Norm(nn.Module):
    """It starts as the identity, so that an earlier network's weights keep their meaning."""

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

    def forward(self, sums: torch.Tensor) -> torch.Tensor:
        if self.training and not self.is_fitted:
            self._fit(sums.detach().float())
        statistics = self.mean, self.variance, self.weight, self.bias
        return functional.batch_norm(sums, *statistics, self.training, eps=_EPSILON)

    @torch.no_grad()
    def _fit(self, sums: torch.Tensor) -> None:
        variance, mean = torch.var_mean(sums, (0, 2, 3))
        self.variance.copy_(variance)
        self.weight.copy_((variance + _EPSILON).sqrt())
        self.mean.copy_(mean)
        self.bias.copy_(mean)
        self.is_fitted.fill_(1)


class _NormalisedBlock(_Block):
    def __init__(self, channels: int) -> None:
        super().__init__(channels)
        self.first_norm, self.second_norm = _Norm(channels), _Norm(channels)

    def forward(self, features: torch.Tensor) -> torch.Tensor:
        hidden = self.first_norm(self.first_sums(features)).relu_()
        result: torch.Tensor = self.second_norm(self.second(hidden)).add_(features).relu_()
        return result


def folded(state: Mapping[str, torch.Tensor]) -> dict[str, torch.Tensor]:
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


def choose_device(wanted: str | None) -> str:
    if wanted == "cuda" and not torch.cuda.is_available():
        raise ValueError("the device is 'cuda', but PyTorch finds no CUDA device")
    return wanted or ("cuda" if torch.cuda.is_available() else "cpu")


@contextmanager
def threads_limited(count: int) -> Iterator[None]:
    before = torch.get_num_threads()
    torch.set_num_threads(count)
    try:
        yield
    finally:
        torch.set_num_threads(before)


class _Model(nn.Module):
    def __init__(self, game: Game, channels: int, layers: int, blocks: int) -> None:
        super().__init__()
        shape, actions = input_shape(game), game.action_count
        self.network = ConvNetwork(shape, actions, channels=channels, layers=layers, blocks=blocks)
        self.auxiliary = nn.Conv2d(channels, 3, 1)  # the reply, and each side's future stones

    def forward(self, planes: torch.Tensor, price: float) -> tuple[torch.Tensor, ...]:
        """Logits, values before their `tanh`, and the auxiliary logits as (batch, 3, points)."""
        with torch.autocast("cpu", torch.bfloat16, enabled=_HAS_FAST_BFLOAT16):
            features = self.network.trunk(planes)
        features = features.float()  # the heads must tell close values apart
        logits, heads = self.network.heads(features)
        leads = (planes[:, 0] - planes[:, 1]).sum((1, 2))
        return logits, heads[:, 0] + price * leads, self.auxiliary(features).flatten(2)


def _tensors(arrays: Mapping[str, Array]) -> dict[str, torch.Tensor]:
    return {name: torch.from_numpy(values) for name, values in arrays.items()}


def evaluator_on(device: str, network: Network) -> Evaluator:
    """Self-play's evaluator where there is a GPU."""
    model = _Model(network.game, network.channels, *network.depth)
    model.network.load_state_dict(_tensors(network.parameters()))
    model.to(device)

    @torch.no_grad()
    def evaluate(observations: Array, masks: Array) -> tuple[Array, Array]:
        planes = torch.from_numpy(inputs_from(network.game, observations)).to(device)
        logits, values, _ = model(planes, network.conventions.stone_value)
        return logits.cpu().numpy(), values.tanh().cpu().numpy()

    return evaluate


class Learner:
    def __init__(self, plan: Plan, device: str) -> None:
        self._game, self._device, self._steps = make_game(plan.game), device, 0
        with torch.random.fork_rng([]):
            torch.default_generator.manual_seed(plan.seed)
            model = _Model(self._game, plan.channels, plan.layers, 0)
            model.network.blocks.extend(_NormalisedBlock(plan.channels) for _ in range(plan.blocks))
        self._model = model.to(device)
        self._weights = model.state_dict()
        self._averages = {name: values.clone() for name, values in self._weights.items()}
        square = plan.channels, plan.channels, 3, 3
        hidden = [weight for weight in model.parameters() if weight.shape == square]
        others = [weight for weight in model.parameters() if weight.shape != square]
        self._muon = Muon(hidden, _DECAY)
        self._adam = torch.optim.AdamW(others, betas=(0.9, 0.99), weight_decay=_DECAY, fused=True)

    def start_from(self, earlier: Network) -> None:
        given = {f"network.{name}": values for name, values in earlier.parameters().items()}
        first = given[_FIRST]  # which may have no weights for the hints
        missing = input_shape(self._game)[0] - first.shape[1]
        given[_FIRST] = np.pad(first, ((0, 0), (0, missing), (0, 0), (0, 0)))
        taken = {
            f"{part}.{name}": values for part in self._parts() for name, values in given.items()
        }
        self.restore(self.state() | taken)

    def state(self) -> dict[str, Array]:
        return {name: values.cpu().numpy().copy() for name, values in self._state().items()}

    @torch.no_grad()
    def restore(self, state: Mapping[str, Array]) -> None:
        for name, tensor in self._state().items():
            found = state.get(name)
            if found is None or found.shape != tensor.shape or found.dtype != np.float32:
                raise ValueError(f"{name} must be float32 shaped {tuple(tensor.shape)}")
            tensor.copy_(torch.from_numpy(found))

    def network(self) -> QuantisedNetwork:
        """The average, which refuses to be made if training has diverged."""
        parameters = {
            name.removeprefix("network."): values.cpu().numpy()
            for name, values in folded(self._averages).items()
            if name.startswith("network.")
        }
        return QuantisedNetwork(
            self._game, parameters, Conventions.trained(stone_value(self._game))
        )

    def step(
        self, source: str, batch: Examples, game: Game, share_of_rate: float, progress: Progress
    ) -> dict[str, float]:
        """Learn from a batch of `game`'s positions. Returns the losses."""
        # Once there are games of its own, they alone set the norms: a teacher's board may differ.
        self._model.train(source == "self_play" or not progress.positions)
        weights, every = _WEIGHTS[source], self._losses(batch, game, _LOGIT_FACTORS[source])
        losses = {name: loss for name, loss in every.items() if name in weights}
        self._model.zero_grad()
        torch.autograd.backward(
            torch.stack([weights[name] * loss for name, loss in losses.items()]).sum()
        )
        self._steps += 1
        rate = _RATE * share_of_rate * min(1, self._steps / _WARM_UP_STEPS)
        self._adam.param_groups[0]["lr"] = rate
        self._adam.step()
        self._muon.step(rate)
        span = 1 + min(progress.steps * _SHARE_AVERAGED, _MOST_AVERAGED)
        for name, average in self._averages.items():
            average.lerp_(self._weights[name], 1 / span)
        return dict(zip(losses, torch.stack(list(losses.values())).tolist(), strict=True))

    def _losses(self, batch: Examples, game: Game, factor: float) -> dict[str, torch.Tensor]:
        columns = inputs_from(game, batch.observations), *batch[1:]
        planes, masks, policies, weights, values, replies, futures = (
            torch.from_numpy(column).to(self._device, torch.float32) for column in columns
        )
        logits, raw_values, auxiliary = self._model(planes, stone_value(game))
        logits = (factor * logits).masked_fill(masks == 0, _ILLEGAL)
        cross_entropies = functional.cross_entropy(logits, policies, reduction="none")
        # The likeliest best action may be a gamble, so a choice pays for how far it falls short.
        shortfalls = (policies.amax(1, keepdim=True) / policies).log().clamp(max=_WORST_SHORTFALL)
        regrets = (logits.softmax(1) * shortfalls).sum(1)
        losses = {
            "policy": (weights * cross_entropies).sum() / weights.sum(),
            "regret": (weights * regrets).sum() / weights.sum(),
            # The chance of a win is sigmoid(2 x) where the value is tanh(x).
            "value": functional.binary_cross_entropy_with_logits(2 * raw_values, (1 + values) / 2),
        }
        points = auxiliary.shape[2]
        if (is_known := (replies >= 0) & (replies < points)).any():
            known, stones = auxiliary[is_known], futures[is_known, :, :points]
            losses["reply"] = functional.cross_entropy(known[:, 0], replies[is_known].long())
            losses["future"] = functional.binary_cross_entropy_with_logits(known[:, 1:], stones)
        return losses

    def _parts(self) -> dict[str, Mapping[str, torch.Tensor]]:
        return {"latest": self._weights, "average": self._averages}

    def _state(self) -> dict[str, torch.Tensor]:
        parts = self._parts().items()
        return {
            f"{part}.{name}": values for part, tensors in parts for name, values in tensors.items()
        }
