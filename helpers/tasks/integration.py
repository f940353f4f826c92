"""Puts our integration into the config folder, and tells it where the add-on is."""

import socket
from pathlib import Path
from typing import Literal

from helpers.base.files import write_in_config
from helpers.base.paths import Paths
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


def announce(port: int, token: str) -> None:
    """The Supervisor keeps this, and repeats it to Core at each of Core's starts."""
    config = {"host": socket.gethostname(), "port": port, "token": token}
    Supervisor.from_environment().post(
        "/discovery", {"service": "agent_terminal", "config": config}
    )


def _files(paths: Paths) -> list[tuple[Path, bytes]]:
    """The manifest last: without it, Core ignores a first install that was cut off."""
    files = [file for file in SOURCE.rglob("*") if file.suffix in (".py", ".json", ".yaml")]
    files.sort(key=lambda file: file.name == "manifest.json")
    return [(paths.config / FOLDER / file.relative_to(SOURCE), file.read_bytes()) for file in files]
