"""What is known of a read's output before it runs."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from helpers.guards.shell import NotPlainError

LISTING_S = 3
MAX_LISTED = 5_000
FROM_GIT = "(git)"  # in place of a file: text that may hold a secret which no file has now


class Output(NamedTuple):
    files: tuple[str, ...] = ()  # the files and folders whose lines it has whole, still unmasked
    # Those whose lines it has cut or altered, so that masking would not know a secret in them.
    cut_files: tuple[str, ...] = ()
    names: Callable[[], list[str]] | None = None  # for a list of files: all that may be in it

    def cut(self) -> "Output":
        return Output((), self.cut_files + self.files)

    def joined(self, other: "Output") -> "Output":
        return Output(self.files + other.files, self.cut_files + other.cut_files)


def run_listing(command: list[str], folder: Path) -> list[str]:
    """Run a command that was found to be a plain read, and return the names that it prints."""
    import subprocess  # few commands need it, and the agent waits for the import

    try:
        done = subprocess.run(
            command, cwd=folder, stdin=subprocess.DEVNULL, capture_output=True, timeout=LISTING_S
        )
        names = list(filter(None, re.split("[\0\n]", done.stdout.decode())))
    except (OSError, ValueError, subprocess.TimeoutExpired) as error:
        raise NotPlainError from error
    if len(names) > MAX_LISTED or (done.returncode and command[0] == "git"):
        raise NotPlainError
    return names
