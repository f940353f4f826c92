"""Carries out an undo, between two checkpoints of its own, so that it can be undone in turn.

Each file is replaced in one step. Killed half way, it can be run again or reversed.
"""

import os
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from stat import S_IMODE, S_ISLNK
from typing import NamedTuple

from helpers.base.errors import UserError
from helpers.base.files import temporary_beside, write_atomic
from helpers.base.paths import Paths
from helpers.changes.checkpoints import take_step
from helpers.changes.diffs import UndoPreview, preview
from helpers.changes.history import History, open_history
from helpers.changes.present import Present
from helpers.changes.storage import core_objection, is_cores, save_dashboard
from helpers.changes.survey import record
from helpers.changes.undo_plan import Plan, make_plan
from helpers.changes.versions import Change, Version, read_version, same


class Request(NamedTuple):
    id: int | None = None  # by default, the latest change
    files: Collection[str] = ()  # by default, all
    keep_later: bool = False  # leave files that were edited later as they are


class Outcome(NamedTuple):
    id: int  # the undo's own entry
    restored: list[str]
    refused: dict[str, str]


class NeedsConsentError(UserError):
    """Nothing was done: the user must see the preview first."""


def preview_undo(paths: Paths, request: Request) -> UndoPreview:
    with _planned(paths, request) as (present, plan):
        return preview(present, plan)


def undo(paths: Paths, request: Request, consent: str | None = None) -> Outcome:
    """`consent` is the token of the preview that the user has seen. A clean undo needs none."""
    with _planned(paths, request) as (present, plan):
        if consent != plan.token and (consent or plan.needs_consent):
            raise NeedsConsentError("Nothing was undone: there are edits that you have not seen.")
        if not plan.steps:
            reasons = [f"{name}: {why}" for name, why in list(plan.refused.items())[:3]]
            raise UserError(" ".join(["Nothing to undo.", *reasons]))
        history = present.history
        contents = history.blobs.read({step.after.blob for step in plan.steps if step.after} - {""})
        take_step(history)
        undone = plan.entry.id or history.entries()[0].id  # pending changes have just got an id
        entry = history.add("undo", "", history.step, undoes=undone)
        history.database.commit()
        _carry_out(history, plan, contents)
        record(history)
        history.save(entry._replace(stop=history.step))
    done = [step for step in plan.steps if step.name not in plan.refused]
    return Outcome(entry.id, [step.name for step in done], plan.refused)


@contextmanager
def _planned(paths: Paths, request: Request) -> Iterator[tuple[Present, Plan]]:
    with open_history(paths) as history:
        present = Present(history)
        id_, files, keep_later = request
        plan = make_plan(present, id_, files, None, keep_later=keep_later)
        if not any(map(is_cores, plan.steps)):
            yield present, plan
            return
        with core_objection(paths) as objection:
            yield present, make_plan(present, id_, files, objection, keep_later=keep_later)


def _carry_out(history: History, plan: Plan, contents: dict[str, bytes]) -> None:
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
