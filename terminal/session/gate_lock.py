"""The lock that keeps an approval dialog from opening while text enters the agent's prompt."""

from contextlib import AbstractContextManager

from helpers.base.files import locked
from helpers.base.paths import Paths

LOCK_FILE = "gate.lock"


def gate_lock(paths: Paths) -> AbstractContextManager[None]:
    return locked(paths.run / LOCK_FILE)


def under_gate_lock(paths: Paths, command: list[str]) -> list[str]:
    """Return a command that runs `command` while it holds the lock."""
    return ["flock", str(paths.run / LOCK_FILE), *command]
