"""Reverses an entry's changes through Core, newest first, keeping what was changed since."""

from dataclasses import dataclass, field

from helpers.base.errors import UserError
from helpers.base.paths import Paths
from helpers.changes.core import catalog
from helpers.changes.core.recorder import RecordingCore
from helpers.changes.core.resources import Item
from helpers.changes.history import Entry, History
from helpers.changes.merge import Merged, merge
from helpers.changes.versions import CoreChange
from helpers.ha.core import Core, Json

GONE = "It no longer exists."
KEPT = "It has a later change, which is kept."


@dataclass
class CorePlan:
    changes: list[CoreChange] = field(default_factory=list)  # those to reverse, newest first
    steps: list[CoreChange] = field(default_factory=list)  # from what is there to what will be
    conflicts: list[CoreChange] = field(default_factory=list)  # the later changes that are lost
    refused: dict[str, str] = field(default_factory=dict)  # why, by title


def plan_reversal(paths: Paths, changes: list[CoreChange], *, keep_later: bool) -> CorePlan:
    """Work out what reversing these changes would do to Core as it is now."""
    plan = CorePlan()
    if not changes:
        return plan
    try:
        with Core.from_environment() as core:
            _simulate(core, paths, plan, changes, keep_later)
    except UserError as error:
        return CorePlan(refused=dict.fromkeys((change.title for change in changes), str(error)))
    return plan


def reverse(history: History, plan: CorePlan, undo: Entry) -> dict[str, str]:
    """Carry out a plan, recording it with the entry `undo`. Return what failed, by title."""

    def record(change: CoreChange) -> None:
        if change.kind:
            history.add_core_changes(undo.id, [change])
            history.database.commit()

    failed, agreed, rest = {}, {conflict[:2] for conflict in plan.conflicts}, plan.changes[::-1]
    with Core.from_environment() as core:
        recording = RecordingCore(core, history.paths, record)
        while rest:
            change = rest.pop()
            try:
                key = reverse_change(recording, history.paths, change, force=change[:2] in agreed)
            except UserError as error:
                failed[change.title] = str(error)
                continue
            if key != change.key:
                history.replace_core_id(change.key, key)
                rest = [one.with_id(change.key, key) for one in rest]
    return failed


def reverse_change(
    core: RecordingCore, paths: Paths, change: CoreChange, *, force: bool = False
) -> str:
    """Take one change back, and return the item's key. `force` overrides a later edit."""
    resource = catalog.resource_of_kind(paths, change.kind)
    item = resource.read(core.unrecorded, change.key, change.after)
    now = item and item.settings
    if now is None and change.before and change.after:
        raise UserError(GONE)
    wanted = _reversed(change, now)
    if wanted.collides and not force:
        raise UserError("It was changed while the undo ran, and that change is kept.")
    if wanted.theirs == now:
        return change.key
    return core.write(change._replace(before=now, after=wanted.theirs))


def _simulate(
    core: Core, paths: Paths, plan: CorePlan, changes: list[CoreChange], keep_later: bool
) -> None:
    states: dict[tuple[str, str], Json | None] = {}
    if keys := {change.key for change in changes if change.kind == catalog.DEVICES.kind}:
        devices = (item for item in catalog.DEVICES.all(core) if item.key in keys)
        states |= {(catalog.DEVICES.kind, item.key): item.settings for item in devices}
    for change in reversed(changes):
        if change[:2] not in states:
            item = catalog.resource_of_kind(paths, change.kind).read(core, change.key, change.after)
            states[change[:2]] = item and item.settings
        now = states[change[:2]]
        if now is None and change.before and change.after:
            if change.kind != "entity" or all(step.before for step in plan.steps):
                plan.refused[change.title] = GONE
                continue
            now = change.after  # it comes back with its helper
        wanted = _reversed(change, now)
        lost = [change._replace(before=wanted.theirs, after=wanted.ours)] if wanted.collides else []
        if now and wanted.theirs is None:
            lost += _later_uses(core, change, now, states)
        if lost and keep_later:
            plan.refused[change.title] = KEPT
        elif wanted.theirs != now:
            plan.changes.append(change)
            plan.steps.append(change._replace(before=now, after=wanted.theirs))
            plan.conflicts += lost
            states[change[:2]] = wanted.theirs


def _reversed(change: CoreChange, now: Json | None) -> Merged[Json | None]:
    return merge(change.after, now, change.before)


def _later_uses(
    core: Core, change: CoreChange, now: Json, states: dict[tuple[str, str], Json | None]
) -> list[CoreChange]:
    """Return what removing an item would take from others, beyond what the plan does."""
    uses = []
    for resource, item in catalog.dependents(
        core, change.kind, Item(change.key, change.title, now)
    ):
        if (settings := states.get((resource.kind, item.key), item.settings)) is None:
            continue
        rest = {
            name: value
            for name, value in settings.items()
            if not catalog.refers_to(value, change.key)
        }
        if resource is catalog.CONTENT or rest != settings:
            without = None if resource is catalog.CONTENT else rest
            uses.append(CoreChange(resource.kind, item.key, item.title, without, settings))
    return uses
