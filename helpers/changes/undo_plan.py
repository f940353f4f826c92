"""Works out what an undo would do, what it would overwrite and what it cannot restore."""

import os
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from hashlib import sha1
from itertools import groupby
from stat import S_IFMT, S_ISREG

from helpers.base.errors import UserError
from helpers.changes.core.undo import CorePlan, plan_reversal
from helpers.changes.core.wording import irreversible
from helpers.changes.coverage import self_and_parents
from helpers.changes.history import Entry
from helpers.changes.merge import Merged
from helpers.changes.merge_files import merge_file
from helpers.changes.storage import dashboard_paths, is_storage_file
from helpers.changes.versions import Change, CoreChange, Version, read_version, same
from helpers.changes.view import HistoryView

NO_COPY = "No copy is kept: it is or was too large or unreadable, or the copy was lost."


@dataclass
class UndoPlan:
    entry: Entry
    overlapping: list[Entry]
    core: CorePlan
    irreversible: list[str]
    is_whole: bool  # else only some files were asked for
    steps: list[Change] = field(default_factory=list)  # from what is there to what will be
    conflicts: list[Change] = field(default_factory=list)  # later edits that steps overwrite
    refused: dict[str, str] = field(default_factory=dict)  # why, by name
    dashboards: dict[str, str | None] = field(default_factory=dict)  # steps that go through Core

    @property
    def needs_consent(self) -> bool:
        return bool(self.conflicts or self.core.conflicts or self.overlapping)

    @property
    def token(self) -> str:
        """Names this plan, so that consent does not pass to one that a later edit has altered."""
        others = [entry.id for entry in self.overlapping]
        return sha1(ascii((self.steps, self.conflicts, self.core, others)).encode()).hexdigest()


def make_plan(
    view: HistoryView,
    wanted: int | None,
    names: Collection[str],
    storage_objection: str | None,
    *,
    keep_later: bool = False,
) -> UndoPlan:
    entry = _target(view, wanted)
    all_files, all_core = view.changes(entry), view.history.core_changes_of(entry)
    changes, core_changes = _chosen(all_files, all_core, names)
    core = plan_reversal(
        view.paths, [one for one in core_changes if one.kind], keep_later=keep_later
    )
    is_whole = (changes, core_changes) == (all_files, all_core)
    plan = UndoPlan(entry, view.overlapping(entry), core, irreversible(core_changes), is_whole)
    plan.refused |= core.refused
    if storage_objection and any(map(is_storage_file, changes)):
        plan.dashboards = dashboard_paths()
    becoming_folders: set[str] = set()
    for step, conflict in reversed_files(view, changes):  # a folder comes before what is in it
        blocker = _blocker(view, step.path, becoming_folders)
        through_core = step.path in plan.dashboards and step.kind == "edited"
        if is_storage_file(step) and storage_objection and not through_core:
            plan.refused[step.name] = storage_objection
        elif not all(side.is_kept for side in (step.before, step.after) if side):
            plan.refused[step.name] = NO_COPY
        elif blocker:
            plan.refused[step.name] = f"{blocker!r} is now a file or a symlink, not a folder."
        elif conflict and keep_later:
            plan.refused[step.name] = "It has a later edit, which is kept."
        else:
            plan.steps.append(step)
            plan.conflicts += [conflict] if conflict else []
            if step.after and step.after.is_folder:
                becoming_folders.add(step.path)
    _spare_occupied_folders(view, plan)
    return plan


def reversed_files(
    view: HistoryView, changes: list[Change]
) -> Iterator[tuple[Change, Change | None]]:
    """Yield for each file the step that takes these changes back, and the later edit that is lost.

    A later edit that does not collide with them is kept.
    """
    for path, chain in groupby(changes, lambda change: change.path):
        now = None if _blocker(view, path, ()) else read_version(view.paths.config / path)[0]
        wanted, lost = now, None
        for change in reversed(list(chain)):
            kept, wanted = _reversed(view, change, wanted)
            if not same(kept, wanted):
                lost = lost or Change(
                    path, wanted if _is_mergeable(change, kept) else change.after, kept
                )
        if not same(now, wanted):
            yield Change(path, now, wanted), lost


def _reversed(view: HistoryView, change: Change, now: Version | None) -> Merged[Version | None]:
    """Return a file with one change taken back: where later edits win, and where they lose."""
    if same(now, change.after) or same(now, change.before) or _is_half_swapped(change, now):
        return Merged(change.before, change.before)
    if not (now and change.before and change.after and _is_mergeable(change, now)):
        return Merged(now, change.before)
    base, ours, theirs = (
        view.content(change.path, side) for side in (change.after, now, change.before)
    )
    like = now._replace(mode=change.before.mode) if now.mode == change.after.mode else now
    return Merged(*(view.hold(text, like) for text in merge_file(change.path, base, ours, theirs)))


def _is_mergeable(change: Change, now: Version | None) -> bool:
    return all(side and side.blob and S_ISREG(side.mode) for side in (*change[1:], now))


def _target(view: HistoryView, wanted: int | None) -> Entry:
    """Return the entry to undo. With no id, an undo that was killed is finished, not reversed."""
    newest = view.history.newest()
    if wanted is None and newest and newest.undoes and (newest.cut_off or not newest.stop):
        wanted = newest.undoes
    return view.entry(wanted)


def _chosen(
    changes: list[Change], core: list[CoreChange], names: Collection[str]
) -> tuple[list[Change], list[CoreChange]]:
    """Return what is named, all in named folders, and the deleted folders above those."""
    if not names:
        return changes, core
    paths = {change.name: change.path for change in changes}
    paths |= {up: up for change in changes for up in self_and_parents(change.path)}
    items = {change.title: change[:2] for change in core if change.kind}
    if unknown := set(names) - paths.keys() - items.keys():
        raise UserError(f"That checkpoint did not change {min(unknown)}.")
    wanted = {paths[name] for name in names if name in paths}
    above = {up for path in wanted for up in self_and_parents(path)}
    files = [
        change
        for change in changes
        if not wanted.isdisjoint(self_and_parents(change.path))
        or (change.path in above and not change.after)
    ]
    return files, [change for change in core if change[:2] in map(items.get, names)]


def _blocker(view: HistoryView, path: str, becoming_folders: Collection[str]) -> str | None:
    """Return the file or symlink that stands where a folder above this path should."""
    for folder in reversed(list(self_and_parents(path))[1:]):
        place = view.paths.config / folder
        if place.is_symlink() or (place.exists() and not place.is_dir()):
            return None if folder in becoming_folders else folder
    return None


def _is_half_swapped(change: Change, now: Version | None) -> bool:
    """Tell whether an undo was killed while it swapped a file and a folder."""
    types = {S_IFMT(side.mode) for side in (change.before, change.after) if side}
    return now is None and len(types) == 2


def _spare_occupied_folders(view: HistoryView, plan: UndoPlan) -> None:
    """Keep a folder unless all in it goes. It may hold later files, or ones that are left out."""
    going = {step.path for step in plan.steps if not step.after}
    for step in reversed(plan.steps.copy()):
        if step.before and step.before.is_folder and not (step.after and step.after.is_folder):
            inside = os.listdir(view.paths.config / step.path)
            if others := [name for name in inside if f"{step.path}/{name}" not in going]:
                plan.refused[step.name] = f"The folder also holds {min(others)!r}, so it stays."
                plan.steps.remove(step)
                plan.conflicts = [edit for edit in plan.conflicts if edit.path != step.path]
                going.discard(step.path)
