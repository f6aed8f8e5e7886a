"""numba kernels with a disk cache that cannot go stale."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, cast

import numba
from filelock import FileLock
from platformdirs import user_cache_path

from snake_rl.version import source_hash

_CONFIG: Any = numba.config  # its settings are made at run time

# numba only notices a change to a kernel's own file, not to the functions and constants it uses.
CACHE = Path(_CONFIG.CACHE_DIR or user_cache_path("snake-rl")) / source_hash()

# Without numba's runtime, taking a row of an array counts no references. The price is that
# kernels cannot allocate, so they write into arrays that the caller passes.
_OPTIONS: dict[str, Any] = {"_nrt": False, "error_model": "numpy"}


def kernel[F: Callable[..., Any]](function: F, *, nogil: bool = False) -> F:
    """Compile a function that Python calls. It checks no bounds: validate before calling."""
    usual = _CONFIG.CACHE_DIR
    _CONFIG.CACHE_DIR = str(CACHE)
    try:
        return cast(F, numba.njit(cache=True, nogil=nogil, **_OPTIONS)(function))
    finally:
        _CONFIG.CACHE_DIR = usual


def concurrent_kernel[F: Callable[..., Any]](function: F) -> F:
    """A kernel that several threads can run at once."""
    return kernel(function, nogil=True)


def inlined[F: Callable[..., Any]](function: F) -> F:
    """Compile a function that only kernels call."""
    return cast(F, numba.njit(forceinline=True, **_OPTIONS)(function))


@kernel
def wake() -> None:
    """The first kernel that a process calls takes half a second longer than any other."""


def compile_once(name: str, exercise: Callable[[], object]) -> None:
    """Call `exercise`, which uses some kernels. If it has never run on this node, other
    processes wait for it and then read the cache, instead of all compiling the same code."""
    done = CACHE / f"{name}.compiled"
    try:
        if not done.exists():
            with FileLock(CACHE / f"{name}.lock"):
                if not done.exists():
                    exercise()
                    done.touch()
    except OSError:
        pass  # a read-only home: numba finds another place for its cache
    exercise()
