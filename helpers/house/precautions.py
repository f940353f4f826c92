"""What comes before a restart or an update: the config check, and a backup."""

from contextlib import suppress

from helpers.base.errors import UnreachableError, UserError
from helpers.base.paths import Paths
from helpers.checks.audit import fatal_errors
from helpers.ha.backup import backup_settings, create_backup
from helpers.ha.core import Core, Json
from helpers.ha.errors import RefusedError
from helpers.ha.supervisor import Supervisor


def require_valid_config(outcome: str) -> None:
    """Raise unless the configuration passes Core's check. `outcome` begins the message."""
    try:
        problem = _config_errors()
    except UnreachableError as error:
        raise UnreachableError(f"{outcome} (--force overrides). {error}") from error
    if problem:
        summary = " ".join(problem.split())[-600:]
        raise UserError(f"{outcome}: the config check fails (--force overrides). {summary}")


def back_up_before_update(addon: str | None) -> None:
    """Back up an add-on, or else Home Assistant, with the owner's key if Core has one.

    The backup that the Supervisor's own option makes is not encrypted.
    """
    settings: Json = {}
    with Core.through_supervisor() as core:
        with suppress(UserError):  # an update may be what mends a Core that is down
            settings = backup_settings(core)
        key = settings.get("password")
        try:
            if key and settings["agent_ids"] and not addon:
                create_backup(core)
                return
            parts = {"addons": [addon]} if addon else {"homeassistant": True}
            asked = {"name": f"Before updating {addon or 'Home Assistant'}", **parts}
            Supervisor.from_environment().post(
                "/backups/new/partial", asked | ({"password": key} if key else {})
            )
        except UserError as error:
            raise UserError(f"Not updated, since the backup failed. {error}") from error


def _config_errors() -> str | None:
    """Ask Core to check the configuration or, if it cannot, the Supervisor."""
    supervisor = Supervisor.from_environment()
    with suppress(UnreachableError, RefusedError), Core.through_supervisor() as core:
        return fatal_errors(core, Paths.find())
    return supervisor.check_core()
