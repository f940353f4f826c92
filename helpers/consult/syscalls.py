"""A consultant's system call filter, through libseccomp."""

import ctypes
import errno
import os
import socket
from typing import NamedTuple

from helpers.base.errors import UserError

ALLOW, NOTIFY, ERRNO = 0x7FFF0000, 0x7FC00000, 0x00050000
MASKED_EQUAL, CONTINUE = 7, 1
# Ways around the rest of the isolation, or into state that outlives the run.
REFUSED = (
    *("unshare", "setns", "mount", "ptrace", "io_uring_setup", "keyctl", "add_key", "request_key"),
    *("shmget", "msgget", "semget", "mq_open"),
)
# Landlock lets a file's owner change these. Agents call them on their own files and must not fail.
IGNORED_AS_OWNER = (
    *("chmod", "fchmod", "fchmodat", "fchmodat2", "chown", "fchown", "lchown", "fchownat"),
    *("setxattr", "lsetxattr", "fsetxattr", "removexattr", "lremovexattr", "fremovexattr"),
    *("utime", "utimes", "futimesat", "utimensat"),
)
NEWER_THAN_LIBSECCOMP = {"fchmodat2": 452, "setxattrat": 463, "removexattrat": 466}


class Readlink(NamedTuple):
    id: int
    thread: int
    name: int  # this and the buffer are addresses in its memory
    buffer: int
    size: int


class _Comparison(ctypes.Structure):
    _fields_ = (
        *((name, ctypes.c_uint) for name in ("argument", "operator")),
        *((name, ctypes.c_uint64) for name in ("mask", "value")),
    )


class _Request(ctypes.Structure):
    _fields_ = (
        ("id", ctypes.c_uint64),
        *((name, ctypes.c_uint32) for name in ("pid", "flags", "number", "architecture")),
        ("instruction", ctypes.c_uint64),
        ("arguments", ctypes.c_uint64 * 6),
    )


class _Response(ctypes.Structure):
    _fields_ = (
        ("id", ctypes.c_uint64),
        ("value", ctypes.c_int64),
        ("error", ctypes.c_int32),
        ("flags", ctypes.c_uint32),
    )


class Filter:
    """A seccomp filter. A call with no rule is allowed; one of another architecture is fatal."""

    def __init__(self) -> None:
        try:
            self._library = ctypes.CDLL("libseccomp.so.2")
        except OSError as error:
            raise UserError(f"Consultants need the package libseccomp2: {error}") from error
        self._library.seccomp_init.restype = ctypes.c_void_p
        self._context = ctypes.c_void_p(self._library.seccomp_init(ALLOW))

    def add(self, action: int, *names: str, first_argument: int | None = None) -> None:
        condition = _Comparison(0, MASKED_EQUAL, 0xFFFFFFFF, first_argument or 0)
        for name in names:
            _check(
                self._library.seccomp_rule_add_array(
                    self._context,
                    action,
                    self._number(name),
                    first_argument is not None,
                    ctypes.byref(condition),
                )
            )

    def load(self) -> None:
        """Apply the filter to this process, and set no_new_privs."""
        _check(self._library.seccomp_load(self._context))

    def listener(self) -> int:
        return _check(self._library.seccomp_notify_fd(self._context))

    def next_readlink(self, listener: int) -> Readlink | None:
        """Return the next call, which blocks until answered, or None if its caller has died."""
        request = _Request()
        if self._library.seccomp_notify_receive(listener, ctypes.byref(request)):
            return None
        first = request.number == self._number("readlinkat")
        return Readlink(request.id, request.pid, *request.arguments[first : first + 3])

    def answer(self, listener: int, call: Readlink, result: int | None) -> None:
        """Give the call its result or, with None, let the kernel carry it out."""
        response = _Response(call.id, result or 0, 0, CONTINUE if result is None else 0)
        self._library.seccomp_notify_respond(listener, ctypes.byref(response))

    def _number(self, name: str) -> int:
        known: int = self._library.seccomp_syscall_resolve_name(name.encode())
        return NEWER_THAN_LIBSECCOMP.get(name, known)


def consultant_filter(*, in_chroot: bool) -> Filter:
    rules = Filter()
    rules.add(ERRNO | errno.EPERM, *REFUSED)
    # tmux, Docker and the SSH helper listen on such sockets, and Landlock does not guard them.
    rules.add(ERRNO | errno.EACCES, "socket", first_argument=socket.AF_UNIX)
    if in_chroot:
        rules.add(NOTIFY, "readlink", "readlinkat")
    else:
        rules.add(ERRNO, *IGNORED_AS_OWNER, "setxattrat", "removexattrat")
    return rules


def _check(result: int) -> int:
    if result < 0:
        raise OSError(-result, f"seccomp: {os.strerror(-result)}")
    return result
