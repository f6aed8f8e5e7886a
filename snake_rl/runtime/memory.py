"""How a process that trains or plays treats its memory."""

import ctypes
import platform


def keep_freed_memory() -> None:
    """Stop glibc handing every large tensor back to the kernel, only to fault it in again."""
    if platform.libc_ver()[0] == "glibc":
        trim_threshold, mmap_threshold = -1, -3  # from malloc.h
        libc = ctypes.CDLL(None)
        libc.mallopt(trim_threshold, 1 << 30)
        libc.mallopt(mmap_threshold, 1 << 25)
