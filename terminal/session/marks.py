"""Empty files whose times say when something last happened in the agent. Hooks touch them."""

from contextlib import suppress
from pathlib import Path
from typing import Literal

from helpers.base.paths import Paths

Mark = Literal["prompt", "tool-starts", "tool-called", "tool-ends"]


def mark(paths: Paths, name: Mark) -> None:
    """Note that this has just happened."""
    with suppress(OSError):
        _file(paths, name).touch()


def mark_command(paths: Paths, *names: Mark) -> list[str]:
    """Return `mark` as a command, for hooks that cannot wait for Python to start."""
    return ["touch", *(str(_file(paths, name)) for name in names)]


def time_of(paths: Paths, name: Mark) -> float:
    """Return when this last happened; 0 if never."""
    try:
        return _file(paths, name).stat().st_mtime
    except OSError:
        return 0


def _file(paths: Paths, name: Mark) -> Path:
    return paths.run / f"{name}.mark"
