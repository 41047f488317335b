"""A model's steps of learning, and the running average of its weights, which is what plays.

A step reads nothing back from the device, so a GPU works while the next batch is drawn.
"""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence

import numpy as np

from jiumoku.agents.external.loading import blamed_on
from jiumoku.agents.learned.compiled import QuantisedNetwork
from jiumoku.agents.learned.evaluator import encode_network
from jiumoku.agents.learned.module import agree
from jiumoku.agents.learned.network import Network, input_shape, inputs_from, sample_observations
from jiumoku.arena.support.games import make_game
from jiumoku.arena.training.self_play.devices import on_device, seeded
from jiumoku.arena.training.self_play.examples import Examples
from jiumoku.arena.training.self_play.models import (
    ModelEvaluator,
    compiled,
    copy_into,
    new_model,
    tensors_of,
    unfolded,
)
from jiumoku.arena.training.self_play.own_model import OwnModel, check_extremes
from jiumoku.arena.training.self_play.plan import Maker, Plan, stone_value
from jiumoku.arena.training.self_play.store import Progress
from jiumoku.envs import Game
from jiumoku.envs.compiled.structs import Array
from jiumoku.envs.support.checks import needs_extra

with needs_extra("train"):
    import torch
    from torch.nn import functional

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

_MOMENTUM = 0.95
# A polynomial that pushes every singular value towards 1, and how often it is applied.
_A, _B, _C, _NEWTON_SCHULZ_STEPS = 3.4445, -4.775, 2.0315, 5
_SIZE_OF_ADAMS_STEP = 0.2  # so that one learning rate suits both


class Muon:
    """Momentum, with each layer's step made orthogonal. It needs far fewer steps than Adam.

    Weights of one shape are stacked, so that a step is a few large products. PyTorch's own takes
    no convolutions, and computes in bfloat16, which most CPUs do slowly.
    """

    def __init__(self, weights: Sequence[torch.Tensor], decay: float) -> None:
        self._decay, self._momenta = decay, dict[torch.Size, torch.Tensor]()
        self._groups = defaultdict[torch.Size, list[torch.Tensor]](list)
        for weight in weights:
            self._groups[weight.shape].append(weight)

    @torch.no_grad()
    def step(self, rate: float) -> None:
        for shape, weights in self._groups.items():
            found = [torch.zeros_like(each) if each.grad is None else each.grad for each in weights]
            gradients = torch.stack(found).flatten(2)
            momentum = self._momenta[shape] = _MOMENTUM * self._momenta.get(shape, 0) + gradients
            steps = _orthogonalised(gradients + _MOMENTUM * momentum).reshape(-1, *shape)
            size = rate * _SIZE_OF_ADAMS_STEP * max(gradients.shape[1:]) ** 0.5
            pairs = zip(weights, steps.unbind(), strict=True)
            if used := [(weight, step) for weight, step in pairs if weight.grad is not None]:
                moved, moves = map(list, zip(*used, strict=True))
                torch._foreach_mul_(moved, 1 - rate * self._decay)
                torch._foreach_sub_(moved, moves, alpha=size)


def _orthogonalised(matrices: torch.Tensor) -> torch.Tensor:
    if matrices.shape[1] > matrices.shape[2]:  # so that the squares are small
        return _orthogonalised(matrices.mT).mT
    matrices = matrices / (torch.linalg.matrix_norm(matrices, keepdim=True) + 1e-12)
    for _ in range(_NEWTON_SCHULZ_STEPS):
        square = matrices @ matrices.mT
        matrices = _A * matrices + (_B * square + _C * square @ square) @ matrices
    return matrices


def _can_be_averaged(tensor: torch.Tensor) -> bool:
    """Not a counter, nor a mask with infinities."""
    return tensor.is_floating_point() and bool(tensor.isfinite().all())


class Learner:
    def __init__(self, plan: Plan, device: str, make: Maker | None = None) -> None:
        self._game, self._device, self._steps = make_game(plan.game), device, 0
        self._seed, self._model = plan.seed, new_model(plan, make).to(device)
        self._weights = tensors_of(self._model)
        self._averages = {name: values.clone() for name, values in self._weights.items()}
        hidden = self._model.hidden_weights()
        others = [{"params": [x for x in self._model.parameters() if x not in set(hidden)]}]
        self._muon = Muon(hidden, _DECAY)
        self._adam = torch.optim.AdamW(others, betas=(0.9, 0.99), weight_decay=_DECAY, fused=True)
        self._extremes, self._unread = list[torch.Tensor](), list[dict[str, torch.Tensor]]()
        self._losses = defaultdict[str, list[float]](list)
        # A user's model is known by its answers for a few positions, which a checkpoint keeps.
        self._player, self._sample = None, dict[str, torch.Tensor]()
        self._averaged = list(self._averages)
        if make is not None:
            self._player = ModelEvaluator(plan, "cpu", make)
            self._averaged = [name for name, x in self._averages.items() if _can_be_averaged(x)]
            self._sample["observations"] = torch.from_numpy(sample_observations(self._game)[-3:])
            self._sample |= self._answers()

    def start_from(self, earlier: Network) -> None:
        given = {f"network.{name}": x for name, x in unfolded(earlier.parameters()).items()}
        # A random head would send its errors down into what the network knows.
        given["auxiliary.weight"] = np.zeros(self._weights["auxiliary.weight"].shape, np.float32)
        first = given[_FIRST]  # which may have no weights for the hints
        missing = input_shape(self._game)[0] - first.shape[1]
        given[_FIRST] = np.pad(first, ((0, 0), (0, missing), (0, 0), (0, 0)))
        taken = {
            f"{part}.{name}": values for part in self._parts() for name, values in given.items()
        }
        self.restore(self.state() | taken)

    def state(self) -> dict[str, Array]:
        """It refuses to be made if training has diverged."""
        self._read_losses()
        for name in self._averaged:
            if not self._averages[name].isfinite().all():
                raise ValueError(f"training has diverged: {name} holds NaN or an infinity")
        self._sample |= self._answers()
        return self._arrays(self._state())

    def restore(self, state: Mapping[str, Array]) -> None:
        copy_into(self._state(), state)

    def answers_as_restored(self) -> bool:
        """Which another model with weights of the same shapes does not."""
        found = self._answers()
        return agree(found.values(), [self._sample[name] for name in found])

    def exported(self, game: Game | None = None) -> bytes:
        """The file that plays on the run's board, or on another."""
        if self._player and isinstance(self._player.model, OwnModel):
            self._player.load(self.averages())
            return self._player.model.as_onnx()
        return encode_network(self.network(game))

    def averages(self) -> dict[str, Array]:
        """For a `ModelEvaluator`."""
        return self._arrays(self._averages)

    def network(self, game: Game | None = None) -> QuantisedNetwork:
        self._read_losses()
        return compiled(game or self._game, self._averages)

    def take_losses(self) -> dict[str, list[float]]:
        """Those since the last call, by their source and name."""
        self._read_losses()
        losses, self._losses = self._losses, defaultdict(list)
        return losses

    def step(
        self, source: str, batch: Examples, game: Game, share_of_rate: float, progress: Progress
    ) -> None:
        """Learn from a batch of `game`'s positions."""
        # Once there are games of its own, they alone set our norms: a teacher's board may differ.
        self._model.train(source == "self_play" or not progress.positions or bool(self._player))
        with seeded(self._seed + 1 + progress.steps):  # for dropout
            weights, every = _WEIGHTS[source], self._losses_on(batch, game, _LOGIT_FACTORS[source])
        losses = {name: loss for name, loss in every.items() if name in weights}
        total = torch.stack([weights[name] * loss for name, loss in losses.items()]).sum()
        self._model.zero_grad()
        with blamed_on("the backward pass"):
            torch.autograd.backward(total)
        self._steps += 1
        rate = _RATE * share_of_rate * min(1, self._steps / _WARM_UP_STEPS)
        self._adam.param_groups[0]["lr"] = rate
        self._adam.step()
        self._muon.step(rate)
        self._average(1 + min(progress.steps * _SHARE_AVERAGED, _MOST_AVERAGED))
        self._unread.append({f"{source}/{name}_loss": x.detach() for name, x in losses.items()})

    def _average(self, span: float) -> None:
        if self._player:  # a user's model may replace its buffers
            self._weights = tensors_of(self._model)
        latest, averages = dict(self._weights), [self._averages[x] for x in self._averaged]
        torch._foreach_lerp_(averages, [latest.pop(name) for name in self._averaged], 1 / span)
        self._averages |= latest

    def _answers(self) -> dict[str, torch.Tensor]:
        if not self._player:
            return {}
        self._player.load(self.averages())
        answer = self._player.on_board(self._game, self._sample["observations"].numpy())
        return dict(zip(("logits", "values"), map(torch.tensor, answer), strict=True))

    def _losses_on(self, batch: Examples, game: Game, factor: float) -> dict[str, torch.Tensor]:
        columns = inputs_from(game, batch.observations), *batch[1:]
        planes, masks, policies, weights, values, replies, futures = (
            on_device(column, self._device) for column in columns
        )
        logits, raw_values, auxiliary, extremes = self._model(planes, stone_value(game))
        if extremes is not None:
            self._extremes.append(extremes)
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
        if auxiliary is None:
            return losses
        points = auxiliary.shape[2]
        # By weights, since picking rows would wait for the device to count them.
        is_known = (replies >= 0) & (replies < points)
        shares = is_known / is_known.sum().clamp(min=1)
        targets = (replies * is_known).long()
        of_replies = functional.cross_entropy(auxiliary[:, 0], targets, reduction="none")
        of_futures = functional.binary_cross_entropy_with_logits(
            auxiliary[:, 1:], futures[:, :, :points], reduction="none"
        )
        return losses | {"reply": shares @ of_replies, "future": shares @ of_futures.mean((1, 2))}

    def _read_losses(self) -> None:
        """For many steps at once, as it waits for the device. Weights leave only after it."""
        if self._extremes:
            check_extremes(torch.stack(self._extremes))
            self._extremes.clear()
        if not self._unread:
            return
        names, tensors = zip(*(pair for step in self._unread for pair in step.items()), strict=True)
        for name, loss in zip(names, torch.stack(tensors).tolist(), strict=True):
            if not math.isfinite(loss):
                raise ValueError(f"training has diverged: {name} is {loss}")
            self._losses[name].append(loss)
        self._unread.clear()

    def _arrays(self, tensors: Mapping[str, torch.Tensor]) -> dict[str, Array]:
        self._read_losses()
        return {name: values.cpu().numpy().copy() for name, values in tensors.items()}

    def _parts(self) -> dict[str, Mapping[str, torch.Tensor]]:
        return {"latest": self._weights, "average": self._averages}

    def _state(self) -> dict[str, torch.Tensor]:
        parts = (self._parts() | {"sample": self._sample}).items()
        return {
            f"{part}.{name}": values for part, tensors in parts for name, values in tensors.items()
        }
