"""Files in `run/signals` by which the page learns of the latest change, and of a failure."""

from contextlib import suppress
from pathlib import Path

from helpers.base.paths import Paths

NO_REASON = "The disk may be full."  # so full that the reason could not be written


def _signal_file(paths: Paths) -> Path:
    """Return the file that is written whenever the line under the terminal may have changed."""
    return paths.run / "signals/changes"


def last_announcement(paths: Paths) -> str:
    with suppress(OSError):
        return str(_signal_file(paths).stat().st_mtime_ns)
    return ""


def announce(paths: Paths) -> None:
    with suppress(OSError):
        _signal_file(paths).parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        _signal_file(paths).write_bytes(b"")  # a mere touch does not wake the server


def report_problem(paths: Paths, problem: str | None) -> None:
    """Note why checkpoints fail, or with None that they work."""
    file = paths.run / "no-checkpoints"
    if problem is None and not file.exists():
        return
    with suppress(OSError):
        paths.run.mkdir(mode=0o700, parents=True, exist_ok=True)
        file.unlink() if problem is None else file.write_text(problem, errors="replace")
    announce(paths)


def current_problem(paths: Paths) -> str:
    """Return why the latest checkpoint failed, or nothing if it did not."""
    with suppress(OSError):
        reason = (paths.run / "no-checkpoints").read_text().removeprefix("No checkpoints: ")
        return f"No checkpoints are being taken, so changes cannot be undone. {reason or NO_REASON}"
    return ""
