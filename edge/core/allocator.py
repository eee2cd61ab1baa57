"""Settings of the whole process that keep the vision code within its memory."""

import ctypes
import platform

import cv2

_GLIBC = ctypes.CDLL(None) if platform.libc_ver()[0] == "glibc" else None
_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD, _M_ARENA_MAX = -1, -3, -8  # from its malloc.h
_RECYCLED_BYTES = 5 * 2**20  # enough for a photo's file


def tune_allocator() -> None:
    cv2.setNumThreads(1)  # whole shots are spread over the cores instead
    if _GLIBC:
        _GLIBC.mallopt(_M_ARENA_MAX, 1)  # a heap for each thread would hoard 15 MB
        # Left alone, it pages the same blocks in anew for each shot, and then keeps huge ones.
        _GLIBC.mallopt(_M_MMAP_THRESHOLD, _RECYCLED_BYTES)
        _GLIBC.mallopt(_M_TRIM_THRESHOLD, 2 * _RECYCLED_BYTES)


def release_memory() -> None:
    """Before the cameras work again, so that their memory does not come on top of a used heap."""
    if _GLIBC:
        _GLIBC.malloc_trim(0)
