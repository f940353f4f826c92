"""What the session keeps across reboots, in `session/*.json`."""

from contextlib import suppress
from pathlib import Path

from msgspec import Struct

from helpers.agents.events import Conversation
from helpers.base.paths import Paths
from helpers.base.stored import read_replaceable, write_record


class SavedValues(Struct):
    values: dict[str, str]
    format: int = 1


def remember(paths: Paths, name: str, **values: str) -> None:
    """Save the values under this name. A failure is ignored: it must not stop the terminal."""
    if recall(paths, name) != values:
        with suppress(OSError):
            write_record(_file(paths, name), SavedValues(values))


def recall(paths: Paths, name: str) -> dict[str, str]:
    """Return the values saved under this name; none if the file is missing or damaged."""
    with suppress(OSError):
        if saved := read_replaceable(_file(paths, name), SavedValues):
            return saved.values
    return {}


def remember_conversation(paths: Paths, agent: str, conversation: Conversation) -> None:
    remember(paths, agent, **conversation._asdict(), folder=str(paths.config))


def last_conversation(paths: Paths, agent: str) -> Conversation | None:
    match recall(paths, agent):
        case {"id": key, "file": file, "folder": folder} if folder == str(paths.config):
            return Conversation(key, file)
    return None


def _file(paths: Paths, name: str) -> Path:
    return paths.data / "session" / f"{name}.json"
