"""A headless agent's process: JSON lines in and out, and an end to all that it started."""

import json
import os
import signal
import subprocess
import threading
from collections import deque
from contextlib import suppress
from queue import Empty, SimpleQueue
from typing import IO, Self

from helpers.agents.headless import Json
from helpers.base.errors import UserError
from helpers.base.paths import Paths

PARTING_S = 5  # for it to save its conversation
# What would make it take itself for part of the terminal, or of the agent that started the task.
NOT_INHERITED = ("TMUX", "TMUX_PANE", "CLAUDECODE", "CODEX_THREAD_ID")


class AgentProcess:
    def __init__(self, paths: Paths, command: list[str], variables: dict[str, str]) -> None:
        inherited = {name: value for name, value in os.environ.items() if name not in NOT_INHERITED}
        self._process = subprocess.Popen(
            # It goes when we do, and before Core does if memory runs out.
            ["setpriv", "--pdeathsig", "TERM", "choom", "-n", "500", "--", *command],
            env=inherited | variables,
            cwd=paths.config,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            start_new_session=True,
        )
        self._lines = SimpleQueue[bytes]()
        self._complaints = deque[bytes](maxlen=5)
        threading.Thread(target=self._pump, args=[self._process.stdout], daemon=True).start()
        self._listener = threading.Thread(
            target=self._complaints.extend, args=[self._process.stderr], daemon=True
        )
        self._listener.start()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, failure: object, *_: object) -> None:
        assert self._process.stdin
        if failure:
            self._process.terminate()
        with suppress(OSError):
            self._process.stdin.close()
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(PARTING_S)
        with suppress(ProcessLookupError):
            os.killpg(self._process.pid, signal.SIGKILL)
        self._process.wait()

    def write(self, message: Json) -> None:
        assert self._process.stdin
        with suppress(BrokenPipeError):  # `read` says why
            self._process.stdin.write(json.dumps(message).encode() + b"\n")
            self._process.stdin.flush()

    def read(self, seconds: float) -> Json | None:
        """Return its next message; None if it says nothing in that time."""
        try:
            line = self._lines.get(timeout=seconds)
        except Empty:
            return None
        if not line:
            self._listener.join(1)
            said = b"".join(self._complaints).decode(errors="replace").strip()
            raise UserError(f"The agent ended early, with status {self._process.wait()}.\n\n{said}")
        return json.loads(line) if line.startswith(b"{") else None

    def has_ended(self) -> bool:
        return self._process.poll() is not None

    def _pump(self, output: IO[bytes]) -> None:
        for line in output:
            self._lines.put(line)
        self._lines.put(b"")
