"""Runs one program inside the walls, and ends everything that it started."""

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
from helpers.consult import kit, own_links, walls
from helpers.consult.syscalls import Filter, consultant_filter

SET_PARENT_DEATH_SIGNAL, SET_CHILD_SUBREAPER = 1, 36
TICK_S = 0.25
GRACE_S = 1  # to finish writing a refreshed token


@dataclass(frozen=True)
class Cell:
    root: Path
    walls: walls.Walls
    user: int
    scratch: Path
    programs: list[Path]

    def inside(self, path: Path) -> Path:
        """What the consultant calls a path below the root."""
        return "/" / path.relative_to(self.root) if self.walls.jail else path

    def run(
        self,
        command: list[str],
        environment: dict[str, str],
        streams: tuple[IO[bytes], IO[bytes], IO[bytes]],
        should_go_on: Callable[[], bool],
    ) -> int | None:
        """The exit code, or None if it was stopped. For a process with no other children."""
        ctypes.CDLL(None).prctl(SET_CHILD_SUBREAPER, 1, 0, 0, 0)  # so that no daemon gets away
        rules, (ours, theirs) = consultant_filter(jailed=self.walls.jail), socket.socketpair()
        if self.walls.jail:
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
            listeners = socket.recv_fds(ours, 1, 1)[1] if self.walls.jail else []
            self._attend(process, rules, listeners, should_go_on)
            if (code := process.poll()) is None:
                process.terminate()
                end = time.monotonic() + GRACE_S
                self._attend(process, rules, listeners, lambda: time.monotonic() < end)
            return code
        finally:
            _end_descendants()

    def _enter(self, rules: Filter, report: socket.socket) -> None:
        try:
            walls.step_back()
            readable = [self.inside(self.root / "config"), *kit.network_files()]
            if self.walls.jail:
                walls.landlock_version()  # its library looks for libc, which it cannot in there
                walls.enter_jail(self.root, self.user)
            os.chdir(readable[0])
            walls.drop_capabilities()
            ctypes.CDLL(None).prctl(SET_PARENT_DEATH_SIGNAL, signal.SIGKILL, 0, 0, 0)
            if self.walls.landlock:
                walls.raise_landlock(self.programs, readable, self.inside(self.scratch))
            rules.load()
            if self.walls.jail:
                socket.send_fds(report, [b"."], [rules.listener()])
        except Exception as error:
            report.send(repr(error).encode())
            raise

    def _attend(
        self,
        process: subprocess.Popen[bytes],
        rules: Filter,
        listeners: list[int],
        should_go_on: Callable[[], bool],
    ) -> None:
        next_tick = 0.0
        while process.poll() is None:
            if time.monotonic() >= next_tick:
                if not should_go_on():
                    return
                next_tick = time.monotonic() + TICK_S
            waiter = select.poll()
            for listener in listeners:
                waiter.register(listener, select.POLLIN)
            for listener, event in waiter.poll(50):
                if event & select.POLLIN:
                    own_links.answer(rules, listener, self.root, self.user, process.pid)


def _end_descendants() -> None:
    """The children of each that dies become ours, until there are none."""
    with suppress(ChildProcessError):
        while True:
            for status in Path("/proc").glob("[0-9]*/stat"):
                with suppress(OSError):
                    if int(status.read_bytes().rpartition(b")")[2].split()[1]) == os.getpid():
                        os.kill(int(status.parent.name), signal.SIGKILL)
            while os.waitpid(-1, os.WNOHANG)[0]:
                pass
            time.sleep(0.01)
