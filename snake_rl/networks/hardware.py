"""Which device and precision to compute in, and how to set up a process for it."""

from collections.abc import Iterator
from contextlib import contextmanager

import torch

from snake_rl.errors import InputError
from snake_rl.games.game import Spec


def choose_device(name: str) -> torch.device:
    if name == "auto":
        name = "cuda" if torch.cuda.is_available() else "cpu"
    if name not in ("cpu", "cuda"):
        raise InputError(f"device={name}: use auto, cpu or cuda.")
    if name == "cuda" and not torch.cuda.is_available():
        raise InputError("device=cuda: torch finds no GPU here. Use device=auto or device=cpu.")
    return torch.device(name)


def choose_dtype(precision: str, device: torch.device, spec: Spec) -> torch.dtype:
    """`auto` is bfloat16 only where it is native, since emulated it is slower than float32, and
    only for bytes, since it would round other observations to three digits."""
    if precision != "auto":
        return {"float32": torch.float32, "bfloat16": torch.bfloat16}[precision]
    if device.type == "cuda":
        native = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        features = torch.cpu.get_capabilities()
        native = bool(features.get("avx512_bf16") or features.get("amx_bf16"))
    return torch.bfloat16 if native and spec.dtype == "uint8" else torch.float32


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
