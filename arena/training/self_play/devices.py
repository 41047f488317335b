"""Where PyTorch computes: the device, its threads and its random numbers."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager

from jiumoku.envs.compiled.structs import Array
from jiumoku.envs.support.checks import needs_extra

with needs_extra("train"):
    import torch

# Such a CPU learns about 1.5 times as fast in that type. Others only emulate it, slowly.
_HAS_FAST_BFLOAT16 = bool(torch.cpu.get_capabilities().get("avx512_bf16"))


def choose_device(wanted: str | None) -> str:
    """By default the first CUDA card that this build of PyTorch can run, or else the CPU."""
    if wanted:
        if fault := _fault(wanted):
            raise ValueError(fault)
        return wanted
    for device in [f"cuda:{number}" for number in range(torch.cuda.device_count())]:
        if not (fault := _fault(device)):
            return device
        warnings.warn(fault, stacklevel=2)
    return "cpu"


def _fault(device: str) -> str | None:
    """A card that is too old for the build is listed, and fails only when it computes."""
    if device.startswith("cuda") and not torch.cuda.is_available():
        return f"the device is {device!r}, but PyTorch finds no CUDA device"
    try:
        torch.ones(1, device=device).tanh().item()
    except RuntimeError as error:
        cause = str(error).partition("\n")[0].partition(". ")[0]
        return f"PyTorch cannot compute on {device!r}: {cause}"
    return None


def fast_precision(device: torch.device) -> torch.autocast:
    """Bfloat16 where the processor has it."""
    if device.type == "cuda":
        return torch.autocast("cuda", torch.bfloat16, torch.cuda.is_bf16_supported(False))
    return torch.autocast("cpu", torch.bfloat16, _HAS_FAST_BFLOAT16)


def on_device(values: Array, device: str) -> torch.Tensor:
    """As float32. From pinned memory, a copy does not wait for a card's earlier work."""
    tensor = torch.from_numpy(values).float()
    if device.startswith("cuda"):
        return tensor.pin_memory().to(device, non_blocking=True)
    return tensor.to(device)


@contextmanager
def threads_limited(count: int) -> Iterator[None]:
    before = torch.get_num_threads()
    torch.set_num_threads(count)
    try:
        yield
    finally:
        torch.set_num_threads(before)


@contextmanager
def seeded(seed: int) -> Iterator[None]:
    """The CPU's random numbers follow the seed, and the caller's go on afterwards."""
    with torch.random.fork_rng([]):
        torch.default_generator.manual_seed(seed)
        yield
