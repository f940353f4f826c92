"""How a command that runs within a task puts a stored picture into that task's chat."""

import os
from contextlib import suppress
from pathlib import Path

from helpers.base.errors import UserError
from helpers.base.paths import Paths
from helpers.uploads.store import find_upload, is_image

LIST_VARIABLE = "AGENT_TERMINAL_ATTACHMENTS"
MAX_ATTACHMENTS = 20


def list_file(paths: Paths, exchange: int) -> Path:
    return paths.run / f"attachments-{exchange}"


def attach(picture: Path) -> None:
    """Add the picture to the running task's chat. Outside a task, do nothing."""
    if file := os.environ.get(LIST_VARIABLE):
        with open(file, "a") as names:
            names.write(f"{picture.name}\n")


def take_attachments(paths: Paths, exchange: int) -> list[str]:
    file, found = list_file(paths, exchange), []
    with suppress(FileNotFoundError):
        for name in file.read_text(errors="replace").split()[-MAX_ATTACHMENTS:]:
            with suppress(UserError):
                if is_image(find_upload(paths, name)):
                    found.append(name)
        file.unlink()
    return found
