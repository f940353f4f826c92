"""Empty files whose times say when something last happened in the agent. Hooks touch them."""

import shlex
import time
from contextlib import suppress
from pathlib import Path
from typing import Literal

from helpers.base.paths import Paths

Mark = Literal["prompt", "tool-starts", "tool-ends"]
DIALOG_DELAY_S = 1.0  # from a tool's hook until its dialog, if it has one, is surely signalled


def mark(paths: Paths, name: Mark) -> None:
    """Note that this has just happened."""
    with suppress(OSError):
        _file(paths, name).touch()


def mark_command(paths: Paths, name: Mark) -> str:
    """Return `mark` as a shell line, for hooks that cannot wait for Python to start."""
    return f"true >{shlex.quote(str(_file(paths, name)))}"


def time_of(paths: Paths, name: Mark) -> float:
    """Return when this last happened; 0 if never."""
    try:
        return _file(paths, name).stat().st_mtime
    except OSError:
        return 0


def dialog_may_open(paths: Paths) -> bool:
    """Return whether a tool was called so lately that its dialog may yet be on its way."""
    started = time_of(paths, "tool-starts")
    return started > time_of(paths, "tool-ends") and abs(time.time() - started) < DIALOG_DELAY_S


def _file(paths: Paths, name: Mark) -> Path:
    return paths.run / f"{name}.mark"
