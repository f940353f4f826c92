"""Puts our integration into the config folder, and tells it where the add-on is."""

import socket
from pathlib import Path
from typing import Literal

from helpers.base.files import write_in_config
from helpers.base.paths import Paths
from helpers.base.stored import stored_secret
from helpers.ha.supervisor import Supervisor

FOLDER = "custom_components/agent_terminal"
SOURCE = Path(__file__).parents[2] / FOLDER


def is_present(paths: Paths) -> bool:
    return (paths.config / FOLDER / "manifest.json").exists()


def state(paths: Paths) -> Literal["missing", "different", "installed"]:
    if not is_present(paths):
        return "missing"
    same = (file.is_file() and file.read_bytes() == ours for file, ours in _files(paths))
    return "installed" if all(same) else "different"


def install(paths: Paths) -> None:
    for file, content in _files(paths):
        write_in_config(paths.config, file, content)


def token(paths: Paths) -> str:
    return stored_secret(paths.data / "integration-token")


def announce(paths: Paths, port: int) -> None:
    """Tell the Supervisor where we are. It repeats this to Core at each of Core's starts."""
    config = {"host": socket.gethostname(), "port": port, "token": token(paths)}
    Supervisor.from_environment().post(
        "/discovery", {"service": "agent_terminal", "config": config}
    )


def _files(paths: Paths) -> list[tuple[Path, bytes]]:
    """Return the files, the manifest last: without it, Core ignores an unfinished install."""
    files = [file for file in SOURCE.rglob("*") if file.suffix in (".py", ".json", ".yaml")]
    files.sort(key=lambda file: file.name == "manifest.json")
    return [(paths.config / FOLDER / file.relative_to(SOURCE), file.read_bytes()) for file in files]
