"""The folder of one consultation. Its lock dies with the last process that works in it."""

import fcntl
import os
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from helpers.base.files import locked
from helpers.base.paths import Paths


def workdirs_of(paths: Paths) -> Path:
    return paths.cache / "consult/stages"


@contextmanager
def new_workdir(paths: Paths) -> Iterator[tuple[Path, int]]:
    """Make a consultation's folder. Yield it and the descriptor whose lock marks it as in use."""
    remove_stale_workdirs(paths)
    with locked(workdirs_of(paths).with_suffix(".lock")):
        workdirs_of(paths).mkdir(mode=0o700, exist_ok=True)
        root = Path(tempfile.mkdtemp(dir=workdirs_of(paths)))
        lock_fd = os.open(root, os.O_DIRECTORY)
        fcntl.flock(lock_fd, fcntl.LOCK_SH)
    umask = os.umask(0o022)  # other users must be able to read what is put here
    try:
        root.chmod(0o755)
        (root / "config").mkdir()
        (root / "scratch").mkdir()
        yield root, lock_fd
    finally:
        os.umask(umask)
        os.close(lock_fd)
        remove_stale_workdirs(paths)


def remove_stale_workdirs(paths: Paths) -> None:
    """Remove every work folder that nobody has locked, those left by a power cut too."""
    with locked(workdirs_of(paths).with_suffix(".lock")):
        for root in workdirs_of(paths).glob("*"):
            probe = os.open(root, os.O_DIRECTORY)
            with suppress(BlockingIOError):
                fcntl.flock(probe, fcntl.LOCK_EX | fcntl.LOCK_NB)
                # Not rmtree: a consultant may have nested folders very deep, or closed them.
                subprocess.run(["chmod", "-fR", "u+rwX", root / "scratch"])
                subprocess.run(["rm", "-rf", root])
            os.close(probe)
