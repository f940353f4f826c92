"""There is one server per data folder. It holds a lock, which dies with it."""

import fcntl
import os
import struct
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from helpers.base.errors import UserError
from helpers.base.paths import SESSION_CONFIG_LINK, Paths
from terminal.session.tmux import Tmux, TmuxError

FLOCK = struct.Struct("hhqqi4x")  # struct flock on 64-bit Linux


@contextmanager
def only_server(paths: Paths) -> Iterator[None]:
    paths.data.mkdir(mode=0o700, parents=True, exist_ok=True)
    paths.run.mkdir(mode=0o700, exist_ok=True)
    with (paths.run / "server.lock").open("ab") as lock:
        try:
            fcntl.lockf(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except OSError as error:
            raise UserError(
                f"A server (pid {server_pid(paths)}) is already using {paths.data}."
                " Stop it, or give this one another --data-dir."
            ) from error
        yield


def server_pid(paths: Paths) -> int | None:
    """Return who holds the lock. The kernel is asked, so the answer is never stale."""
    try:
        with (paths.run / "server.lock").open("rb") as lock:
            query = FLOCK.pack(fcntl.F_WRLCK, os.SEEK_SET, 0, 0, 0)
            kind, *_, pid = FLOCK.unpack(fcntl.fcntl(lock, fcntl.F_GETLK, query))
    except FileNotFoundError:
        return None
    return None if kind == fcntl.F_UNLCK else int(pid)


def tie_to_config(tmux: Tmux) -> None:
    """Link to the config folder, for commands run from elsewhere. A session keeps its own."""
    link = tmux.paths.data / SESSION_CONFIG_LINK
    if link.resolve() == tmux.paths.config:
        return
    with suppress(TmuxError):
        if link.is_symlink() and tmux.layout().panes:
            raise UserError(
                f"An agent is still working on {link.resolve()}. End it with `agent-terminal stop`,"
                " or give this server another --data-dir."
            )
    with suppress(OSError):  # on a full disk, the environment still says which it is
        link.unlink(missing_ok=True)
        link.symlink_to(tmux.paths.config)
