"""Process-wide settings without which a replay of large photos goes over its 150 MB."""

import ctypes
import platform

import cv2

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD, _M_ARENA_MAX = -1, -3, -8  # from glibc's malloc.h
_RECYCLED_BYTES = 5 * 2**20  # enough for a photo's file


def tune_allocator() -> None:
    """Call before starting worker threads. The daemon has none, and fits its limit without."""
    cv2.setNumThreads(1)  # whole shots are spread over the cores instead
    if platform.libc_ver()[0] == "glibc":
        mallopt = ctypes.CDLL(None).mallopt
        mallopt(_M_ARENA_MAX, 1)  # a heap for each thread costs up to 15 MB
        # Left alone, these rise to the largest block freed, and up to 20 MB more stays resident.
        mallopt(_M_MMAP_THRESHOLD, _RECYCLED_BYTES)
        mallopt(_M_TRIM_THRESHOLD, 2 * _RECYCLED_BYTES)
