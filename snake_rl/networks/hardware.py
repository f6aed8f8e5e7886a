"""Which device and precision to compute in, and how to set up a process for it."""

from collections.abc import Iterator
from contextlib import contextmanager

import torch

from snake_rl.errors import InputError
from snake_rl.games.game import Spec
from snake_rl.networks.processor import uses_bfloat16


def choose_device(name: str) -> torch.device:
    if name == "auto":
        name = "cuda" if torch.cuda.is_available() else "cpu"
    if name not in ("cpu", "cuda"):
        raise InputError(f"device={name}: use auto, cpu or cuda.")
    if name == "cuda" and not torch.cuda.is_available():
        raise InputError("device=cuda: torch finds no GPU here. Use device=auto or device=cpu.")
    return torch.device(name)


def choose_dtype(precision: str, device: torch.device, spec: Spec) -> torch.dtype:
    on_gpu = device.type == "cuda"
    native = torch.cuda.is_bf16_supported(including_emulation=False) if on_gpu else None
    return torch.bfloat16 if uses_bfloat16(precision, spec, native) else torch.float32


@contextmanager
def computing(threads: int) -> Iterator[None]:
    """Torch's settings for training, undone afterwards: the process may be the user's."""
    usual = torch.get_num_threads()
    torch.set_num_threads(threads)
    torch.set_flush_denormal(True)
    try:
        yield
    finally:
        torch.set_flush_denormal(False)
        torch.set_num_threads(usual)
