"""Works out what an undo would do, what it would overwrite and what it cannot restore."""

import os
from collections.abc import Collection
from dataclasses import dataclass, field
from hashlib import sha1
from stat import S_IFMT

from helpers.base.errors import UserError
from helpers.changes.coverage import lineage
from helpers.changes.history import Entry
from helpers.changes.present import Present
from helpers.changes.storage import dashboard_paths, is_cores
from helpers.changes.versions import Change, Version, read_version, same


@dataclass
class Plan:
    entry: Entry
    overlapping: list[Entry]
    steps: list[Change] = field(default_factory=list)  # from what is there to what will be
    conflicts: list[Change] = field(default_factory=list)  # later edits that steps overwrite
    refused: dict[str, str] = field(default_factory=dict)  # why, by name
    dashboards: dict[str, str | None] = field(default_factory=dict)  # steps that go through Core

    @property
    def needs_consent(self) -> bool:
        return bool(self.conflicts or self.overlapping)

    @property
    def token(self) -> str:
        """Consent is given to this plan, not to one that a still later edit has altered."""
        others = [entry.id for entry in self.overlapping]
        return sha1(ascii((self.steps, self.conflicts, others)).encode()).hexdigest()


def make_plan(
    present: Present,
    wanted: int | None,
    names: Collection[str],
    storage_objection: str | None,
    *,
    keep_later: bool = False,
) -> Plan:
    entry = _target(present, wanted)
    changes = _chosen(present.changes(entry), names)
    plan = Plan(entry, present.overlapping(entry))
    if storage_objection and any(map(is_cores, changes)):
        plan.dashboards = dashboard_paths()
    becoming_folders: set[str] = set()
    for change in changes:  # sorted, so a folder comes before what is in it
        blocker = _blocker(present, change.path, becoming_folders)
        now = _now(present, change.path)
        step = Change(change.path, now, change.before)
        if same(now, change.before):
            continue
        is_conflict = not same(now, change.after) and not _is_half_swapped(change, now)
        through_core = change.path in plan.dashboards and step.kind == "edited"
        if is_cores(change) and storage_objection and not through_core:
            plan.refused[change.name] = storage_objection
        elif not all(side.is_kept for side in (now, change.before) if side):
            plan.refused[change.name] = "It is, or was, too large or unreadable: no copy is kept."
        elif blocker:
            plan.refused[change.name] = f"{blocker!r} is now a file or a symlink, not a folder."
        elif is_conflict and keep_later:
            plan.refused[change.name] = "It has a later edit, which is kept."
        else:
            plan.steps.append(step)
            if is_conflict:
                plan.conflicts.append(Change(change.path, change.after, now))
            if step.after and step.after.is_folder:
                becoming_folders.add(change.path)
    _spare_occupied_folders(present, plan)
    return plan


def _target(present: Present, wanted: int | None) -> Entry:
    """With no id, an undo that was killed is finished, not reversed."""
    newest = present.history.entries()[:1]
    if wanted is None and newest and newest[0].undoes and (newest[0].cut_off or not newest[0].stop):
        wanted = newest[0].undoes
    return present.entry(wanted)


def _chosen(changes: list[Change], names: Collection[str]) -> list[Change]:
    """The named files, all within named folders, and the deleted folders that held them."""
    if not names:
        return changes
    paths = {change.name: change.path for change in changes}
    paths |= {up: up for change in changes for up in lineage(change.path)}
    for name in names:
        if name not in paths:
            raise UserError(f"That checkpoint did not change {name}.")
    wanted = {paths[name] for name in names}
    above = {up for path in wanted for up in lineage(path)}
    return [
        change
        for change in changes
        if not wanted.isdisjoint(lineage(change.path))
        or (change.path in above and not change.after)
    ]


def _now(present: Present, path: str) -> Version | None:
    """What lies behind a symlink is not at this path."""
    return None if _blocker(present, path, ()) else read_version(present.paths.config / path)[0]


def _blocker(present: Present, path: str, becoming_folders: Collection[str]) -> str | None:
    for folder in reversed(list(lineage(path))[1:]):
        place = present.paths.config / folder
        if place.is_symlink() or (place.exists() and not place.is_dir()):
            return None if folder in becoming_folders else folder
    return None


def _is_half_swapped(change: Change, now: Version | None) -> bool:
    """A file cannot take a folder's place, or the reverse, in one step."""
    types = {S_IFMT(side.mode) for side in (change.before, change.after) if side}
    return now is None and len(types) == 2


def _spare_occupied_folders(present: Present, plan: Plan) -> None:
    """A folder goes only if all in it goes. It may hold later files, or ones that are left out."""
    going = {step.path for step in plan.steps if not step.after}
    for step in reversed(plan.steps.copy()):
        if step.before and step.before.is_folder and not (step.after and step.after.is_folder):
            inside = os.listdir(present.paths.config / step.path)
            if others := [name for name in inside if f"{step.path}/{name}" not in going]:
                plan.refused[step.name] = f"The folder also holds {min(others)!r}, so it stays."
                plan.steps.remove(step)
                plan.conflicts = [edit for edit in plan.conflicts if edit.path != step.path]
                going.discard(step.path)
