"""The network in training, and its optimisers."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import torch

from jiumoku.envs import Game
from jiumoku.envs.network import ConvNetwork

DEVICE = torch.device("cuda" if torch.cuda.is_available() else "cpu")
# bfloat16 doubles the speed where the processor has it, and is far slower where it is emulated.
HAS_BFLOAT16 = (
    torch.cuda.is_bf16_supported(including_emulation=False)
    if DEVICE.type == "cuda"
    else getattr(torch.cpu, "get_capabilities", dict)().get("avx512_bf16", False)
)
MUON_RATE, ADAM_RATE = 0.02, 0.002
MOMENTUM = 0.9
ILLEGAL = -1e9  # not infinite, so that a probability of 0 times its logarithm is 0


def tensor(array: np.ndarray) -> torch.Tensor:
    return torch.as_tensor(array, device=DEVICE)


class Policy(torch.nn.Module):
    """A `ConvNetwork` that takes an environment's arrays and keeps to their masks."""

    def __init__(self, game: Game, channels: int, blocks: int) -> None:
        super().__init__()
        shape, actions = game.observation().shape, len(game.action_mask())
        self.network = ConvNetwork(shape, actions, channels=channels, layers=1, blocks=blocks)
        self.to(DEVICE, memory_format=torch.channels_last)

    def forward(
        self, observations: np.ndarray, masks: np.ndarray
    ) -> tuple[torch.Tensor, torch.Tensor]:
        """Log-probabilities (games, actions), and values (games,) for the seat to act."""
        with torch.autocast(DEVICE.type, torch.bfloat16, enabled=HAS_BFLOAT16):
            logits, values = self.network(tensor(observations))
        logits = logits.float().masked_fill(tensor(masks) == 0, ILLEGAL)
        return logits.log_softmax(1), values.float()[:, 0]

    @torch.no_grad()
    def sample(self, observations: np.ndarray, masks: np.ndarray) -> np.ndarray:
        return draw(self(observations, masks)[0]).cpu().numpy()

    @torch.no_grad()
    def sharpen(self, factor: float) -> None:
        """Multiply the logits, which leaves the likeliest action as it was."""
        for parameter in self.network.point_logits.parameters():
            parameter.mul_(factor)
        for parameter in self.network.summary[-1].parameters():
            parameter[1:].mul_(factor)  # the first output is the value


def draw(log_probabilities: torch.Tensor) -> torch.Tensor:
    return torch.multinomial(log_probabilities.exp(), 1)[:, 0]


class Muon(torch.optim.Optimizer):
    """Momentum, with each update made orthogonal. torch.optim.Muon does not take convolutions."""

    def __init__(self, weights: Iterable[torch.Tensor]) -> None:
        super().__init__(weights, {"lr": MUON_RATE, "decay": 0.0})

    @torch.no_grad()
    def step(self) -> None:
        (group,) = self.param_groups
        for weight in group["params"]:
            velocity = self.state[weight].setdefault("velocity", torch.zeros_like(weight))
            velocity.lerp_(weight.grad, 1 - MOMENTUM)
            update = weight.grad.lerp(velocity, MOMENTUM).flatten(1)
            update /= update.norm() + 1e-7
            for _ in range(5):  # Newton-Schulz steps, which bring every singular value near to 1
                gram = update @ update.T
                update = 3.4445 * update + (2.0315 * gram @ gram - 4.7750 * gram) @ update
            weight.mul_(1 - group["lr"] * group["decay"])
            weight.sub_(update.view(weight.shape), alpha=group["lr"])


class Learner:
    """Muon for the 3 x 3 convolutions, where it needs far fewer examples, and Adam for the rest."""

    def __init__(self, policy: Policy) -> None:
        self.policy = policy
        kernels = [weight for weight in policy.parameters() if weight.shape[2:] == (3, 3)]
        others = [weight for weight in policy.parameters() if weight.shape[2:] != (3, 3)]
        self._muon = Muon(kernels)
        self._adam = torch.optim.Adam(others, ADAM_RATE, betas=(0.9, 0.99))
        self._parts = {"policy": policy, "muon": self._muon, "adam": self._adam}

    def descend(self, loss: torch.Tensor, rate: float, decay: float = 0.0) -> None:
        """One step, at a share of the full learning rates. `decay` shrinks the convolutions."""
        self.policy.zero_grad()
        loss.backward()
        for optimiser in (self._muon, self._adam):
            optimiser.param_groups[0].update(lr=rate * optimiser.defaults["lr"], decay=decay)
            optimiser.step()

    def state_dict(self) -> dict[str, Any]:
        return {name: part.state_dict() for name, part in self._parts.items()}

    def load_state_dict(self, state: Mapping[str, Any]) -> None:
        for name, part in self._parts.items():
            part.load_state_dict(state[name])
