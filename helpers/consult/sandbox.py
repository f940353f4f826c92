"""Runs one program in isolation, and ends every process that it started."""

import ctypes
import os
import select
import signal
import socket
import subprocess
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from helpers.base.errors import UserError
from helpers.consult import isolation, proc_links, system_files
from helpers.consult.isolation import Isolation
from helpers.consult.syscalls import Filter, consultant_filter

SET_PARENT_DEATH_SIGNAL, SET_CHILD_SUBREAPER = 1, 36
TICK_S = 0.25
GRACE_S = 1  # to finish writing a refreshed token


@dataclass(frozen=True)
class Sandbox:
    root: Path
    isolation: Isolation
    user: int
    scratch: Path
    programs: list[Path]
    settings: Path | None = None  # a folder of the machine's that it may read too

    def inside(self, path: Path) -> Path:
        """Return a path below the root as the consultant sees it."""
        return "/" / path.relative_to(self.root) if self.isolation.chroot else path

    def run(
        self,
        command: list[str],
        environment: dict[str, str],
        streams: tuple[IO[bytes], IO[bytes], IO[bytes]],
        should_continue: Callable[[], bool],
    ) -> int | None:
        """Run the command and return its exit code, or None if it was stopped.

        Afterwards every child of this process is killed, so it must have no others.
        """
        ctypes.CDLL(None).prctl(SET_CHILD_SUBREAPER, 1, 0, 0, 0)  # so that no daemon gets away
        rules = consultant_filter(in_chroot=self.isolation.chroot)
        ours, theirs = socket.socketpair()
        if self.isolation.chroot:
            for path in (self.scratch, *self.scratch.rglob("*")):
                os.chown(path, self.user, self.user)
        try:
            process = subprocess.Popen(
                command,
                env=environment,
                stdin=streams[0],
                stdout=streams[1],
                stderr=streams[2],
                start_new_session=True,
                preexec_fn=lambda: self._enter(rules, theirs),
            )
        except subprocess.SubprocessError as error:
            theirs.close()
            raise UserError(f"It could not be isolated: {ours.recv(500).decode()}") from error
        try:
            listeners = socket.recv_fds(ours, 1, 1)[1] if self.isolation.chroot else []
            self._supervise(process, rules, listeners, should_continue)
            if (code := process.poll()) is None:
                process.terminate()
                end = time.monotonic() + GRACE_S
                self._supervise(process, rules, listeners, lambda: time.monotonic() < end)
            return code
        finally:
            _kill_descendants()

    def _enter(self, rules: Filter, report: socket.socket) -> None:
        """Isolate the calling process: the child, between fork and exec."""
        try:
            isolation.lower_priority()
            readable = [self.inside(self.root / "config"), *system_files.network_files()]
            if self.isolation.chroot:
                isolation.landlock_version()  # its library looks for libc, which it cannot in there
                isolation.enter_chroot(self.root, self.user)
            elif self.settings and self.settings.exists():
                readable.append(self.settings)
            os.chdir(readable[0])
            isolation.drop_capabilities()
            ctypes.CDLL(None).prctl(SET_PARENT_DEATH_SIGNAL, signal.SIGKILL, 0, 0, 0)
            if self.isolation.landlock:
                isolation.apply_landlock(self.programs, readable, self.inside(self.scratch))
            rules.load()
            if self.isolation.chroot:
                socket.send_fds(report, [b"."], [rules.listener()])
        except Exception as error:
            report.send(repr(error).encode())
            raise

    def _supervise(
        self,
        process: subprocess.Popen[bytes],
        rules: Filter,
        listeners: list[int],
        should_continue: Callable[[], bool],
    ) -> None:
        """Answer the process's readlink calls until it ends or must stop."""
        next_tick = 0.0
        while process.poll() is None:
            if time.monotonic() >= next_tick:
                if not should_continue():
                    return
                next_tick = time.monotonic() + TICK_S
            waiter = select.poll()
            for listener in listeners:
                waiter.register(listener, select.POLLIN)
            for listener, event in waiter.poll(50):
                if event & select.POLLIN:
                    proc_links.answer(rules, listener, self.root, self.user, process.pid)


def _kill_descendants() -> None:
    """Kill our children, and the orphans that then become ours, until there are none."""
    with suppress(ChildProcessError):
        while True:
            for status in Path("/proc").glob("[0-9]*/stat"):
                with suppress(OSError):
                    if int(status.read_bytes().rpartition(b")")[2].split()[1]) == os.getpid():
                        os.kill(int(status.parent.name), signal.SIGKILL)
            while os.waitpid(-1, os.WNOHANG)[0]:
                pass
            time.sleep(0.01)
