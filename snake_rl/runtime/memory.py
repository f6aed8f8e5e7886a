"""How a process that trains or plays treats its memory."""

import ctypes
import gc
import os
import platform

from snake_rl.config.schema import Config
from snake_rl.errors import InputError


def keep_freed_memory() -> None:
    """Stop glibc handing every large tensor back to the kernel, only to fault it in again."""
    if platform.libc_ver()[0] == "glibc":
        trim_threshold, mmap_threshold = -1, -3  # from malloc.h
        libc = ctypes.CDLL(None)
        libc.mallopt(trim_threshold, 1 << 30)
        libc.mallopt(mmap_threshold, 1 << 25)


def settle() -> None:
    """Call once a process that is ours alone has started up. Torch and numba leave nearly a million
    objects, which the garbage collector would otherwise go through again and again."""
    gc.collect()
    gc.freeze()


def machine_memory() -> int:
    return os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")


def require_room(config: Config) -> None:
    """For the replay, on the machine that the learner is on."""
    if (needed := config.algo.memory(config.env.spec)) > (memory := machine_memory()) / 3:
        raise InputError(
            f"the replay would grow to {needed / 1e9:.1f} GB, and a checkpoint copies it twice. "
            f"The learner's machine has {memory / 1e9:.0f} GB: use a smaller algo.window."
        )
