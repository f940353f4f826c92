"""The lock that keeps an approval dialog from opening while text enters the agent's prompt."""

import shlex
from contextlib import AbstractContextManager

from helpers.base.files import locked
from helpers.base.paths import Paths

LOCK_FILE = "gate.lock"


def gate_lock(paths: Paths) -> AbstractContextManager[None]:
    return locked(paths.run / LOCK_FILE)


def under_gate_lock(paths: Paths, line: str) -> str:
    """Return a shell line that runs `line` while it holds the lock."""
    return f"( flock 9 && {{ {line}; }} ) 9>>{shlex.quote(str(paths.run / LOCK_FILE))}"
