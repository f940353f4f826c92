"""Runs `diff` and `git merge-file` on texts in memory, so that they work on a full disk.

Python's difflib can take minutes on a long file.
"""

import os
import subprocess
from contextlib import ExitStack

from helpers.base.errors import UserError


def unified_diff(old: bytes, new: bytes) -> bytes:
    return _run(["diff", "-a", "-u"], old, new)


def merge_lines(base: bytes, ours: bytes, theirs: bytes, winner: str) -> bytes:
    """Merge two versions of a text. `winner`, ours or theirs, settles collisions."""
    return _run(["git", "merge-file", "--stdout", f"--{winner}"], ours, base, theirs)


def _run(command: list[str], *texts: bytes) -> bytes:
    with ExitStack() as stack:
        files = [stack.enter_context(open(os.memfd_create("text"), "wb")) for _ in texts]
        for file, text in zip(files, texts, strict=True):
            file.write(text)
            file.flush()
        numbers = [file.fileno() for file in files]
        done = subprocess.run(
            [*command, *(f"/proc/self/fd/{number}" for number in numbers)],
            pass_fds=numbers,
            capture_output=True,
            env={"PATH": os.environ.get("PATH", os.defpath), "GIT_CONFIG_NOSYSTEM": "1"},
            cwd="/",
        )
    if done.returncode not in (0, 1):
        raise UserError(f"{command[0]} failed: {done.stderr.decode(errors='replace').strip()}")
    return done.stdout
