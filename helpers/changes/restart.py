"""Restarts Home Assistant. If it does not come back whole, puts back what last ran."""

import time
from contextlib import suppress

from helpers.base.errors import UnreachableError, UserError
from helpers.base.paths import Paths
from helpers.changes import reloads
from helpers.changes.history import open_history
from helpers.changes.loaded import core_started
from helpers.changes.repair import set_notice
from helpers.changes.snapshots import snapshots
from helpers.changes.undo import restore_files
from helpers.changes.verdict import CheckState
from helpers.ha.core import Core
from helpers.ha.supervisor import has_supervisor
from helpers.house.action_log import log_action
from helpers.house.supervisor_requests import supervisor_request

MAX_SILENCE_S = 300  # a Pi takes a minute or two to answer again
MAX_START_S = 1_800
ASK_EVERY_S = 0.5
RESTORED = "Put back the last configuration that ran"


def restart_or_recover(paths: Paths, *, is_checked: bool) -> None:
    """Restart, and wait until Core runs. Otherwise recover once, and raise what happened."""
    if not (failure := _restart(paths, is_checked=is_checked)):
        return
    story = f"After the restart, Home Assistant {failure}."
    if entry := _put_back(paths):
        story += (
            " The last configuration that ran has been put back. "
            f"To have your changes again, undo entry {entry} in Change Desk."
        )
        _tell(paths, story)  # now, since the next restart may fail as well
        try:
            again = _restart(paths, is_checked=True)
        except UserError as error:
            again = f"could not be restarted: {str(error).rstrip('.')}"
        story += f" Home Assistant then {again or 'started, and is running'}."
    _tell(paths, story)
    with suppress(UserError), Core.from_environment() as core:
        note = {"notification_id": "agent_terminal_restart", "title": "Agent Terminal"}
        core.call("persistent_notification.create", note | {"message": story})
    raise UserError(story)


def _restart(paths: Paths, *, is_checked: bool) -> str:
    """Return what went wrong, if anything. Raise if the restart never began."""
    started = core_started(paths)
    if has_supervisor():
        try:
            supervisor_request(paths, "POST", "/core/restart", force=is_checked)  # it waits
        except UserError:
            if core_started(paths) == started and _config():
                raise
        return _wait_for_core(paths, None)
    with log_action(paths, "change-desk", "dangerous", "restart"), Core.from_environment() as core:
        core.config()
        with suppress(UnreachableError):  # it may be gone before it has answered
            core.call("homeassistant.restart", slow=True)
    return _wait_for_core(paths, started)


def _wait_for_core(paths: Paths, former_start: float | None) -> str:
    """Wait until Core runs. With `former_start`, wait first until that one has gone."""
    begun = answered = time.monotonic()
    while (now := time.monotonic()) < min(answered + MAX_SILENCE_S, begun + MAX_START_S):
        config = _config()
        if not config or core_started(paths) != former_start:
            former_start = None
        if config and former_start is None:
            if config.get("recovery_mode"):
                return "started in recovery mode"
            if config["state"] == "RUNNING":
                return ""
            answered = now
        time.sleep(ASK_EVERY_S)
    if _config():  # it is slow, and not broken
        raise UserError("Home Assistant has not finished restarting. Nothing was put back.")
    return "did not come back"


def _config() -> dict[str, object] | None:
    with suppress(UserError), Core.from_environment() as core:
        return core.config()
    return None


def _put_back(paths: Paths) -> int | None:
    """Restore the files that Core reads, and return the entry that did it, if any differ."""
    with open_history(paths) as history:
        loaded = CheckState.load(history).loaded
    if not loaded:
        return None
    with snapshots(paths) as past:
        sides = past.at(loaded.step).configuration, past.now.configuration
        read = {one.loader.name_of(file) for one in sides for file in one.loader.files}
    folders = tuple(reloads.BY_FOLDER)
    return restore_files(
        paths, loaded.step, lambda path: path in read or path.startswith(folders), RESTORED
    )


def _tell(paths: Paths, story: str) -> None:
    with open_history(paths) as history:
        set_notice(history, story)
