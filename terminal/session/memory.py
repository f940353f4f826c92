"""Keeps the server small after a busy spell. glibc would hold on to the memory."""

import ctypes
import gc

M_MMAP_THRESHOLD, M_ARENA_MAX = -3, -8  # from malloc.h
_libc = ctypes.CDLL(None)
_is_glibc = hasattr(_libc, "malloc_trim")


def tune_malloc() -> None:
    gc.freeze()  # what has been imported stays, so collections need not look at it
    if _is_glibc:
        _libc.mallopt(M_MMAP_THRESHOLD, 128 << 10)
        _libc.mallopt(M_ARENA_MAX, 1)


def trim_heap() -> None:
    gc.collect()  # viewers that have left are cycles, and an idle server never gets to them
    if _is_glibc:
        _libc.malloc_trim(0)
