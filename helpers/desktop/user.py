"""The unprivileged user that the app runs as."""

import os
import subprocess
from pathlib import Path

from helpers.base.errors import UserError
from helpers.base.paths import Paths

NAME = "desktop"
ID = 61_023  # fixed, since its files outlast the container; and unlike any other add-on's users
AS_USER = ("setpriv", f"--reuid={ID}", f"--regid={ID}", "--clear-groups", "--no-new-privs")


def prepare_user(paths: Paths) -> Path:
    """Make the user, shut it out of our folders, and return its home."""
    home = paths.data / "desktop"
    if not _succeeds("id", NAME):
        _succeeds("groupadd", f"--gid={ID}", NAME)
        _succeeds("useradd", f"--uid={ID}", f"--gid={ID}", "-M", f"--home-dir={home}", NAME)
    home.mkdir(mode=0o700, exist_ok=True)
    os.chown(home, ID, ID)
    # Anyone may read a config folder. An add-on has neither namespaces nor Landlock, so it takes
    # an entry in each folder's access list, which changes nothing for other users.
    _succeeds("setfacl", f"--modify=user:{ID}:x", paths.data)
    for place in {paths.config, *paths.other_folders, *paths.data.iterdir()} - {home}:
        if _can_use(place):
            _succeeds("setfacl", f"--modify=user:{ID}:-", place)
            if _can_use(place):
                raise UserError(f"The app could not be kept out of {place}, so it was not started.")
    return home


def _can_use(place: Path) -> bool:
    return _succeeds(*AS_USER, "sh", "-c", 'test -r "$0" || test -x "$0"', place)


def _succeeds(*command: str | Path) -> bool:
    return not subprocess.run(command, capture_output=True).returncode
