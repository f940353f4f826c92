"""Offers the smallest step that makes the changes take effect, and takes it."""

from contextlib import suppress

from msgspec import Struct

from helpers.base.errors import UnreachableError, UserError
from helpers.base.paths import Paths
from helpers.changes.check import check
from helpers.changes.history import open_history
from helpers.changes.reloads import integrations
from helpers.changes.signals import announce
from helpers.changes.verdict import CheckState
from helpers.ha.backup import create_backup
from helpers.ha.core import Core
from helpers.ha.supervisor import has_supervisor
from helpers.house.action_log import log_action
from helpers.house.supervisor_requests import supervisor_request

BACKUP_ACTION = "backup.create_automatic"  # Core has it if it can back up
LOADED_LAST = ("script.reload", "automation.reload")  # they use what the others define


class Offer(Struct):
    reloads: list[str]  # actions
    restart_for: list[str]  # the parts that no reload covers
    can_reload: bool
    can_restart: bool
    can_back_up: bool


def offer(paths: Paths) -> Offer:
    """Return the ways to apply the changes, going by the latest check."""
    with open_history(paths) as history:
        state = CheckState.load(history)
    actions: set[str] = set()
    with suppress(UserError), Core.from_environment() as core:
        actions = core.action_names()
    return _offer(state, actions)


def reload(paths: Paths, *, backup_first: bool = False) -> list[str]:
    """Check, call the reloads that are due, and return them."""
    digest = check(paths).digest
    with open_history(paths) as history:
        state = CheckState.load(history)
    if state.holds_back_reloads:
        raise UserError("Nothing was reloaded: the changes fail the check.")
    if backup_first:
        _back_up(paths)
    with Core.from_environment() as core:
        offered = _offer(state, core.action_names())
        for action in offered.reloads:
            with log_action(paths, "change-desk", "change", action):
                core.call(action, slow=True)
    _mark_applied(paths, set(offered.reloads), digest)
    return offered.reloads


def restart(paths: Paths, *, backup_first: bool = False) -> None:
    verdict = check(paths)
    if verdict.status == "failed":
        raise UserError(f"Not restarted: the check fails. {verdict.issues[0]}")
    if backup_first:
        _back_up(paths)
    if has_supervisor():
        # Unless Core itself has only just checked, the Supervisor checks once more.
        is_fresh = verdict.status == "passed" and not backup_first
        supervisor_request(paths, "POST", "/core/restart", force=is_fresh)
    else:
        with (
            log_action(paths, "change-desk", "dangerous", "restart"),
            Core.from_environment() as core,
        ):
            core.config()
            with suppress(UnreachableError):  # it may be gone before it has answered
                core.call("homeassistant.restart", slow=True)
    _mark_applied(paths, None, verdict.digest)


def _back_up(paths: Paths) -> None:
    with log_action(paths, "change-desk", "change", "backup"), Core.from_environment() as core:
        create_backup(core)


def dismiss(paths: Paths) -> None:
    """Mark the changes as applied: the user has done it some other way."""
    _mark_applied(paths, None, check(paths).digest)


def _offer(state: CheckState, actions: set[str]) -> Offer:
    reloads = sorted(state.unapplied & actions, key=lambda need: (need in LOADED_LAST, need))
    others = state.unapplied - actions if actions else ()
    has_failed = not state.verdict or state.verdict.status == "failed"
    return Offer(
        reloads,
        sorted(integrations(others)),
        can_reload=bool(reloads) and not state.holds_back_reloads,
        can_restart=not has_failed and (has_supervisor() or bool(actions)),
        can_back_up=BACKUP_ACTION in actions,
    )


def _mark_applied(paths: Paths, done: set[str] | None, digest: str) -> None:
    with open_history(paths) as history:
        state = CheckState.load(history)
        state.mark_applied(done, digest)
        state.save(history)
    announce(paths)
