"""A small or read-only disk, in the tests' own mount namespace."""

import os
import subprocess
from contextlib import contextmanager, suppress


@contextmanager
def mounted(folder, options):
    subprocess.run(["mount", "-t", "tmpfs", "-o", options, "none", folder], check=True)
    try:
        yield
    finally:
        subprocess.run(["umount", "--lazy", folder], check=True)


def fill(folder):
    """Takes all the space that is left there, and returns the file that holds it."""
    filler = folder / "filler"
    with suppress(OSError), filler.open("ab", 0) as file:
        while True:
            file.write(bytes(1 << 16))
    assert os.statvfs(folder).f_bavail == 0
    return filler
