"""Has Core make a backup as it makes its automatic ones: with the owner's key and retention."""

import time

from helpers.base.errors import UserError
from helpers.ha.core import Core, Json

MAX_WAIT_S = 3_600
MAX_PAUSE_S = 5  # each look makes Core ask every backup location
NOT_SET_UP = (
    "No backup was made: Home Assistant has no encryption key or no location for backups. "
    "Set them up under Settings, System, Backups."
)


def backup_settings(core: Core) -> Json:
    settings: Json = core.ws("backup/config/info")["config"]["create_backup"]
    return settings


def create_backup(core: Core) -> None:
    """Make a backup and wait for it. A single request would outlast the Supervisor's proxy."""
    settings = backup_settings(core)
    if not settings["password"] or not settings["agent_ids"]:
        raise UserError(NOT_SET_UP)
    core.ws("backup/generate_with_automatic_settings")
    deadline, pause = time.monotonic() + MAX_WAIT_S, 0.1
    while (info := core.ws("backup/info"))["state"] != "idle":
        if time.monotonic() > deadline:
            raise UserError(
                "The backup has not ended after an hour; see Settings, System, Backups."
            )
        time.sleep(pause := min(pause * 1.5, MAX_PAUSE_S))
    if (outcome := info["last_action_event"])["state"] != "completed":
        raise UserError(f"The backup failed ({outcome['reason']}); see Settings, System, Backups.")
