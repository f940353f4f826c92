"""What the session keeps across reboots, in `session/*.json`. Hooks import this, so it is light."""

import json
from contextlib import suppress

from helpers.agents.events import Conversation
from helpers.base.files import write_atomic
from helpers.base.paths import Paths

FORMAT = 1


def remember(paths: Paths, name: str, **values: str) -> None:
    """Save the values under this name. A failure is ignored: it must not stop the terminal."""
    if recall(paths, name) != values:
        with suppress(OSError):
            content = json.dumps({"format": FORMAT, "values": values}).encode()
            write_atomic(paths.data / "session" / f"{name}.json", content)


def recall(paths: Paths, name: str) -> dict[str, str]:
    try:
        return dict(json.loads((paths.data / "session" / f"{name}.json").read_bytes())["values"])
    except (OSError, ValueError, KeyError, TypeError):
        return {}


def remember_conversation(paths: Paths, agent: str, conversation: Conversation) -> None:
    remember(paths, agent, **conversation._asdict(), folder=str(paths.config))


def last_conversation(paths: Paths, agent: str) -> Conversation | None:
    match recall(paths, agent):
        case {"id": key, "file": file, "folder": folder} if folder == str(paths.config):
            return Conversation(key, file)
    return None
