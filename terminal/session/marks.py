"""Small files through which hooks, tmux and the server tell each other things. Kept light."""

import json
import shlex
from contextlib import AbstractContextManager, suppress
from pathlib import Path
from typing import NamedTuple

from helpers.base.files import locked, write_atomic
from helpers.base.paths import Paths

FORMAT = 1
GATE_LOCK = "gate.lock"


class Conversation(NamedTuple):
    id: str
    file: str


def signal_folder(paths: Paths) -> Path:
    """Any change in here makes the server look at the session again."""
    return paths.run / "signals"


def gate_lock(paths: Paths) -> AbstractContextManager[None]:
    """Held while text enters the prompt, and by the hooks that precede an approval dialog."""
    return locked(paths.run / GATE_LOCK)


def mark(paths: Paths, name: str) -> None:
    """Notes that something has just happened."""
    with suppress(OSError):
        _file(paths, name).touch()


def mark_command(paths: Paths, *names: str, at_gate: bool = False) -> str:
    """`mark` for a hook on every tool call, which cannot wait for Python to start."""
    lock = ["flock", str(paths.run / GATE_LOCK)] if at_gate else []
    touch = shlex.join([*lock, "touch", *(str(_file(paths, name)) for name in names)])
    return f"cat >/dev/null; {touch} || true"


def time_of(paths: Paths, name: str) -> float:
    """When that last happened; 0 if never."""
    try:
        return _file(paths, name).stat().st_mtime
    except OSError:
        return 0


def remember(paths: Paths, name: str, **values: str) -> None:
    """Keeps a fact across reboots. Failing to must not stop the terminal."""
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


def _file(paths: Paths, name: str) -> Path:
    return paths.run / f"{name}.mark"
