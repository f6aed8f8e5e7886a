"""What this machine's processor can do, found out without importing torch."""

from functools import cache

from numba.core.codegen import get_host_cpu_features

from snake_rl.games.game import Spec


@cache
def has(feature: str) -> bool:
    """By LLVM's name for it."""
    return f"+{feature}" in get_host_cpu_features().split(",")


def uses_bfloat16(precision: str, spec: Spec, native: bool | None = None) -> bool:
    """`auto` does only where it is `native`, as by default on this processor, since emulated it is
    slower than float32; and only for bytes, since it would round others to three digits."""
    if precision != "auto":
        return precision == "bfloat16"
    if native is None:
        native = has("avx512bf16") or has("amx-bf16")
    return native and spec.dtype == "uint8"
