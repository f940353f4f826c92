"""Keeps the server small after it has read a long history. glibc would hold on to the memory."""

import ctypes

M_MMAP_THRESHOLD, M_ARENA_MAX = -3, -8  # from malloc.h
_libc = ctypes.CDLL(None)
_is_glibc = hasattr(_libc, "malloc_trim")


def be_frugal() -> None:
    if _is_glibc:
        _libc.mallopt(M_MMAP_THRESHOLD, 128 << 10)
        _libc.mallopt(M_ARENA_MAX, 1)


def give_back() -> None:
    if _is_glibc:
        _libc.malloc_trim(0)
