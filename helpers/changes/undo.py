"""Carries out an undo, between two checkpoints of its own, so that it can be undone in turn.

Each file is replaced in one step. Killed half way, it can be run again or reversed.
"""

import os
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager, nullcontext, suppress
from pathlib import Path
from stat import S_IMODE, S_ISLNK
from typing import NamedTuple

from msgspec import Struct

from helpers.base.errors import UserError
from helpers.base.files import temporary_beside, write_atomic
from helpers.base.paths import Paths
from helpers.changes.calls import Call, load_calls, save_calls
from helpers.changes.checkpoints import add_step, close, take_step
from helpers.changes.core.undo import CorePlan, reverse
from helpers.changes.diffs import UndoPreview, preview
from helpers.changes.history import History, open_history
from helpers.changes.orphans import removing_orphans
from helpers.changes.reloads import matters_to_core
from helpers.changes.storage import core_objection, is_storage_file, save_dashboard
from helpers.changes.undo_plan import UndoPlan, make_plan
from helpers.changes.versions import Change, Version, read_version, same
from helpers.changes.view import PARTLY, HistoryView
from helpers.changes.working_tree import save_contents
from helpers.secrets.redactor import Redactor


class UndoRequest(NamedTuple):
    id: int | None = None  # by default, the latest change
    files: Collection[str] = ()  # or things in Home Assistant, by name; by default, all
    keep_later: bool = False  # leave as it is whatever has a later edit that collides


class UndoResult(Struct):
    id: int  # the undo's own entry
    restored: list[str]
    refused: dict[str, str]
    irreversible: list[str]
    is_redo: bool
    needs_reload: bool


class NeedsConsentError(UserError):
    """Nothing was done: the user must see the preview first."""


def preview_undo(paths: Paths, request: UndoRequest) -> UndoPreview:
    with _planned(paths, request) as (view, plan):
        return preview(view, plan)


def undo(paths: Paths, request: UndoRequest, consent: str | None = None) -> UndoResult:
    """Undo an entry. `consent` is the token of the preview; a clean undo needs none."""
    with _planned(paths, request) as (view, plan):
        if consent != plan.token and (consent or plan.needs_consent):
            raise NeedsConsentError("Nothing was undone: there are edits that you have not seen.")
        if not plan.steps and not plan.core.steps:
            raise _failure("Nothing to undo.", plan.refused)
        history, is_redo = view.history, view.is_undo(plan.entry)
        contents = view.contents({step.after.blob for step in plan.steps if step.after})
        take_step(history)
        undone = plan.entry.id or history.entries()[0].id  # pending changes have just got an id
        entry = history.add("undo", PARTLY, history.step, undoes=undone)
        files = tuple(step.path for step in plan.steps)
        save_calls(history, [*load_calls(history), Call(entry.id, "", "undo", files=files)])
        history.database.commit()
        if plan.core.steps:  # first, since removing an item's YAML may remove its entity
            plan.refused |= reverse(history, plan.core, entry)
        with removing_orphans(paths) if any(map(matters_to_core, files)) else nullcontext():
            _write_files(history, plan, contents)
        add_step(history, save_contents(history))
        close(history, entry._replace(label="" if plan.is_whole and not plan.refused else PARTLY))
        changed = bool(history.changes_of(entry) or history.core_changes_of(entry))
        if not changed:
            history.remove(entry)
    mask = Redactor.for_home(paths).mask_data
    restored = [step.name for step in plan.steps if step.name not in plan.refused]
    items = dict.fromkeys(step.title for step in plan.core.steps if step.title not in plan.refused)
    if not changed:
        raise _failure("Nothing was undone.", mask(plan.refused))
    needs_reload = any(map(matters_to_core, restored))
    return UndoResult(
        entry.id,
        restored + mask([*items]),
        mask(plan.refused),
        mask(plan.irreversible),
        is_redo,
        needs_reload,
    )


def restore_files(
    paths: Paths, step: int, is_wanted: Callable[[str], bool], label: str
) -> int | None:
    """Make some files as they were at a step, whoever has changed them. Return the new entry."""
    with open_history(paths) as history:
        take_step(history)
        view = HistoryView(history)
        changes = [
            one for one in history.changes(step) if is_wanted(one.path) and not one.is_folder
        ]
        steps = [Change(path, after, before) for path, before, after in changes]
        if not (steps := [one for one in steps if not one.after or one.after.is_kept]):
            return None
        entry = history.add("manual", label, history.step)
        plan = UndoPlan(entry, [], CorePlan(), [], is_whole=True, steps=steps)
        _write_files(history, plan, view.contents({one.after.blob for one in steps if one.after}))
        take_step(history, owners_entry=entry)
        history.claim_all_since(entry)
        return close(history, entry).id


def _failure(headline: str, refused: dict[str, str]) -> UserError:
    return UserError(
        " ".join([headline, *(f"{name}: {why}" for name, why in [*refused.items()][:3])])
    )


@contextmanager
def _planned(paths: Paths, request: UndoRequest) -> Iterator[tuple[HistoryView, UndoPlan]]:
    with open_history(paths) as history:
        view = HistoryView(history)
        id_, files, keep_later = request
        plan = make_plan(view, id_, files, None, keep_later=keep_later)
        if not any(map(is_storage_file, plan.steps)):
            yield view, plan
            return
        with core_objection(paths) as objection:
            yield view, make_plan(view, id_, files, objection, keep_later=keep_later)


def _write_files(history: History, plan: UndoPlan, contents: dict[str, bytes]) -> None:
    config = history.paths.config

    @contextmanager
    def attempting(step: Change) -> Iterator[Path]:
        try:
            yield config / step.path
        except (OSError, UserError) as error:
            plan.refused[step.name] = f"{getattr(error, 'strerror', None) or error}"

    def remaining() -> list[Change]:
        return [step for step in plan.steps if step.name not in plan.refused]

    for step in reversed(plan.steps):
        if step.before and _must_go_first(step.before, step.after):
            with attempting(step) as place:
                _verify(history, step.path, step.before)
                place.rmdir() if step.before.is_folder else place.unlink()
    for step in remaining():
        if step.after:
            with attempting(step) as place:
                is_there = step.before and not _must_go_first(step.before, step.after)
                _verify(history, step.path, step.before if is_there else None)
                if step.path in plan.dashboards:
                    save_dashboard(plan.dashboards[step.path], contents[step.after.blob])
                else:
                    _put(place, step.after, contents.get(step.after.blob, b""))
    for step in reversed(remaining()):  # last, since a folder may be one that forbids writing
        if step.after and step.after.is_folder:
            with attempting(step) as place:
                place.chmod(S_IMODE(step.after.mode))


def _must_go_first(there: Version, wanted: Version | None) -> bool:
    return not wanted or there.is_folder != wanted.is_folder


def _verify(history: History, path: str, expected: Version | None) -> None:
    place = history.paths.config / path
    if place.parent.resolve() != place.parent:
        raise UserError("It lies behind a symlink.")
    if not same(read_version(place)[0], expected):
        raise UserError("It was edited while the undo ran, and that edit is kept.")


def _put(place: Path, version: Version, content: bytes) -> None:
    place.parent.mkdir(parents=True, exist_ok=True)
    if version.is_folder:
        place.mkdir(S_IMODE(version.mode) | 0o700, exist_ok=True)
    elif S_ISLNK(version.mode):
        draft = temporary_beside(place)
        draft.symlink_to(os.fsdecode(content))
        draft.replace(place)
    else:
        write_atomic(place, content, S_IMODE(version.mode))
    stat = place.lstat()
    if (stat.st_uid, stat.st_gid) != (version.uid, version.gid):
        with suppress(PermissionError):
            os.chown(place, version.uid, version.gid, follow_symlinks=False)
            if not S_ISLNK(version.mode):
                place.chmod(S_IMODE(version.mode))  # a new owner clears the set-id bits
