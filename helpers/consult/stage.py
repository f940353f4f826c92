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


def stages_of(paths: Paths) -> Path:
    return paths.cache / "consult/stages"


@contextmanager
def new_stage(paths: Paths) -> Iterator[tuple[Path, int]]:
    """The root of a jail, and the descriptor that keeps it from being swept."""
    sweep(paths)
    with locked(stages_of(paths).with_suffix(".lock")):
        stages_of(paths).mkdir(mode=0o700, exist_ok=True)
        root = Path(tempfile.mkdtemp(dir=stages_of(paths)))
        hold = os.open(root, os.O_DIRECTORY)
        fcntl.flock(hold, fcntl.LOCK_SH)
    umask = os.umask(0o022)  # other users must be able to read what is put here
    try:
        root.chmod(0o755)
        (root / "config").mkdir()
        (root / "scratch").mkdir()
        yield root, hold
    finally:
        os.umask(umask)
        os.close(hold)
        sweep(paths)


def sweep(paths: Paths) -> None:
    """Removes every stage that nobody holds, those left by a power cut too."""
    with locked(stages_of(paths).with_suffix(".lock")):
        for root in stages_of(paths).glob("*"):
            probe = os.open(root, os.O_DIRECTORY)
            with suppress(BlockingIOError):
                fcntl.flock(probe, fcntl.LOCK_EX | fcntl.LOCK_NB)
                # Not rmtree: a consultant may have nested folders very deep, or closed them.
                subprocess.run(["chmod", "-fR", "u+rwX", root / "scratch"])
                subprocess.run(["rm", "-rf", root])
            os.close(probe)
