"""Emulates the links in /proc/self, which the agents need: an add-on cannot mount it in a chroot.

Each readlink in a chroot comes here, and a process is told where its own program and open files
are. The isolation does not rest on this: it tells nothing else, and only as the consultant's user.
"""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from helpers.consult.syscalls import Filter

OWN_LINK = re.compile(rb"/proc/(?:self|thread-self)/(exe|cwd|fd/\d+)\0")


def answer(rules: Filter, listener: int, root: Path, user: int, main_process: int) -> None:
    """Answer the next readlink call if it is for /proc/self, or else pass it to the kernel."""
    if not (call := rules.next_readlink(listener)):
        return
    result = None
    with suppress(OSError, OverflowError):
        with _acting_as(user), open(f"/proc/{call.thread}/mem", "r+b", buffering=0) as memory:
            if link := OWN_LINK.match(os.pread(memory.fileno(), 64, call.name)):
                name = link[1].decode()
                destination = (
                    os.readlink(f"/proc/{call.thread}/{name}").removeprefix(str(root)) or "/"
                )
                result = os.pwrite(
                    memory.fileno(), os.fsencode(destination)[: call.size], call.buffer
                )
        is_main = os.path.exists(f"/proc/{main_process}/task/{call.thread}")
        if link and name.startswith("fd/") and is_main:  # Claude Code goes on to search through it
            mirror = root / "proc/self" / name
            mirror.parent.mkdir(parents=True, exist_ok=True)
            mirror.unlink(missing_ok=True)
            mirror.symlink_to(destination)
    rules.answer(listener, call, result)


@contextmanager
def _acting_as(user: int) -> Iterator[None]:
    """Switch to the consultant's user, since an add-on's root may not look into its processes."""
    group = os.getegid()
    os.setegid(user)
    os.seteuid(user)
    try:
        yield
    finally:
        os.seteuid(0)
        os.setegid(group)
