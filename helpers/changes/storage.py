"""Core keeps `.storage` in memory and writes over it, so a restored file there may not stick."""

import fcntl
import json
import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress

from helpers.base.errors import UserError
from helpers.base.paths import STORAGE, Paths
from helpers.changes.versions import Change
from helpers.ha.core import Core

RUN_LOCK = ".ha_run.lock"  # Core holds a lock on it for as long as it runs
WOULD_NOT_STICK = (
    "Home Assistant keeps it in memory and would write over it. Change it back in Home "
    "Assistant, or run `ha core stop`, this undo and `ha core start` over SSH."
)
CANNOT_TELL = (
    f"Home Assistant keeps it in memory, and with no {RUN_LOCK} here there is no telling "
    "whether it is running."
)


def is_storage_file(change: Change) -> bool:
    return change.path.startswith(STORAGE)


@contextmanager
def core_objection(paths: Paths) -> Iterator[str | None]:
    """Yield why `.storage` may not be written. With no objection, Core cannot start meanwhile."""
    with ExitStack() as stack:
        objection = None
        try:
            lock = os.open(paths.config / RUN_LOCK, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK)
            stack.callback(os.close, lock)
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            objection = WOULD_NOT_STICK
        except OSError:
            objection = CANNOT_TELL
        if objection != WOULD_NOT_STICK:
            with suppress(UserError), Core.from_environment() as core:
                core.config()  # a network share may not pass the lock on
                objection = WOULD_NOT_STICK
        yield objection


def dashboard_paths() -> dict[str, str | None]:
    """Return the files that a running Core can be given through its API, with their url_path."""
    with suppress(UserError), Core.from_environment() as core:
        dashboards = core.ws("lovelace/dashboards/list")
        stored = [board for board in dashboards if board["mode"] == "storage"]
        named = {f"{STORAGE}lovelace.{board['id']}": board["url_path"] for board in stored}
        return named if "lovelace" in named.values() else {f"{STORAGE}lovelace": None, **named}
    return {}


def save_dashboard(url_path: str | None, store: bytes) -> None:
    """Give Core a dashboard from a saved file. It writes the file before it answers."""
    try:
        config = json.loads(store)["data"]["config"]
    except (ValueError, KeyError, TypeError) as error:
        raise UserError("The saved copy is not a dashboard.") from error
    with Core.from_environment() as core:
        core.ws("lovelace/config/save", url_path=url_path, config=config)
