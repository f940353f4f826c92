"""Offers the smallest step that makes the changes take effect, takes it, and confirms it."""

import time
from contextlib import suppress

from msgspec import Struct
from msgspec.structs import replace

from helpers.base.errors import UserError
from helpers.base.paths import Paths
from helpers.changes.check import check, checking
from helpers.changes.confirm import changed_entities, not_working
from helpers.changes.history import open_history
from helpers.changes.loaded import note_reload, note_start
from helpers.changes.reloads import integrations
from helpers.changes.restart import restart_or_recover
from helpers.changes.snapshots import snapshots
from helpers.changes.verdict import CheckState
from helpers.checks.running import ITEM_KINDS
from helpers.ha.backup import create_backup
from helpers.ha.core import Core
from helpers.ha.supervisor import has_supervisor
from helpers.house.action_log import log_action
from helpers.references.definitions import Definition

BACKUP_ACTION = "backup.create_automatic"  # Core has it if it can back up
LOADED_LAST = ("script.reload", "automation.reload")  # they use what the others define


class Offer(Struct):
    reloads: list[str]  # actions
    restart_for: list[str]  # the parts that no reload covers
    can_reload: bool
    can_restart: bool
    can_back_up: bool


class Applied(Struct):
    reloads: list[str]  # the actions that were called
    not_working: list[str]  # what changed, and is not loaded or not available all the same


def offer(paths: Paths) -> Offer:
    """Return the ways to apply the changes, going by the latest check."""
    with open_history(paths) as history:
        state = CheckState.load(history)
    actions: set[str] = set()
    with suppress(UserError), Core.from_environment() as core:
        actions = core.action_names()
    # An automation that has been broken for a year is no reason not to reload the others.
    is_held_back = not state.verdict or bool(state.verdict.new_errors)
    has_failed = not state.verdict or state.verdict.status == "failed"
    reloads = sorted(actions.intersection(state.due), key=lambda one: (one in LOADED_LAST, one))
    return Offer(
        reloads,
        sorted(integrations(set(state.due) - actions)) if actions else [],
        can_reload=bool(reloads) and not is_held_back,
        can_restart=not has_failed and (has_supervisor() or bool(actions)),
        can_back_up=BACKUP_ACTION in actions,
    )


def reload(paths: Paths, *, backup_first: bool = False) -> Applied:
    """Check, call the reloads that are due, and see that what changed works."""
    with checking(paths) as (verdict, comparison):
        if verdict.new_errors:
            raise UserError(f"Nothing was reloaded: the check fails. {verdict.new_errors[0]}")
        if not comparison.home:
            raise UserError(f"Nothing was reloaded. {verdict.unchecked}")
        changed, actions = changed_entities(comparison), offer(paths).reloads
    if backup_first:
        _back_up(paths)
    with Core.from_environment() as core, snapshots(paths) as past:
        for action in actions:
            moment = time.time()
            with log_action(paths, "change-desk", "change", action):
                core.call(action, slow=True)
            note_reload(past, action, moment)
    reloaded = integrations(actions)
    return _confirm(
        paths, actions, [one for one in changed if {one.platform, one.domain} & reloaded]
    )


def restart(paths: Paths, *, backup_first: bool = False) -> Applied:
    """Check, restart, and see that what changed works. If Core does not come back, put it back."""
    with checking(paths, is_thorough=True) as (verdict, comparison):
        if verdict.status == "failed":
            raise UserError(f"Not restarted: the check fails. {verdict.issues[0]}")
        changed = changed_entities(comparison) if comparison.home else []
    if backup_first:
        _back_up(paths)
    moment = time.time()
    # Unless Core itself has only just checked, the Supervisor checks once more.
    restart_or_recover(paths, is_checked=verdict.status == "passed" and not backup_first)
    with snapshots(paths) as past:
        loaded = note_start(past, moment)
        with open_history(paths) as history:
            replace(CheckState.load(history), loaded=loaded).save(history)
    return _confirm(paths, [], changed)


def is_due(paths: Paths) -> bool:
    """Check, and tell whether anything may still have to be reloaded."""
    with suppress(UserError):  # an undo stands in a folder that cannot be checked too
        is_unknown = bool(check(paths).unchecked)
        with open_history(paths) as history:
            return is_unknown or bool(CheckState.load(history).due)
    return True


def on_loaded_elsewhere(paths: Paths, times: dict[str, float]) -> None:
    """Take note of when Core made some reloads, and renew the verdict if it may have changed."""
    with snapshots(paths) as past:
        for action in times.keys() - {"", *(f"{kind}.reload" for kind in ITEM_KINDS)}:
            note_reload(past, action, times[action])
    with open_history(paths) as history:
        state = CheckState.load(history)
    if not state.verdict or "" in times or state.verdict.unchecked or state.due:
        check(paths)


def _confirm(paths: Paths, actions: list[str], changed: list[Definition]) -> Applied:
    with Core.from_environment() as core:
        faults = not_working(core, changed)
    check(paths)
    stale = [action for action in offer(paths).reloads if action in actions]
    return Applied(actions, faults + [f"{action} left something as it was" for action in stale])


def _back_up(paths: Paths) -> None:
    with log_action(paths, "change-desk", "change", "backup"), Core.from_environment() as core:
        create_backup(core)
