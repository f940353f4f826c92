"""A small or read-only disk, in the tests' own mount namespace."""

import subprocess
from contextlib import contextmanager


@contextmanager
def mounted(folder, options):
    subprocess.run(["mount", "-t", "tmpfs", "-o", options, "none", folder], check=True)
    try:
        yield
    finally:
        subprocess.run(["umount", "--lazy", folder], check=True)
