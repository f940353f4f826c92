"""Entries and changes as people read them: bounded, with secrets masked."""

import zlib
from stat import S_IMODE, S_ISLNK
from typing import Literal

from msgspec import Struct

from helpers.base.paths import STORAGE, Paths
from helpers.changes.compare import compare
from helpers.changes.history import Entry, Kind, open_history
from helpers.changes.masking import redactor_for
from helpers.changes.present import Present, is_routine
from helpers.changes.undo_plan import Plan
from helpers.changes.versions import Change, Version
from helpers.secrets.redactor import Redactor

MAX_FILES = 200  # with their lines; the others are only named
MAX_TEXT_BYTES = 32 << 20  # compared for one answer
MAX_NAMES = 5
TITLE_LENGTH = 200
UNTITLED = {
    "turn": "A turn with no prompt",
    "manual": "Checkpoint",
    "outside": "Changed outside a turn",
    "pending": "Changed since the last checkpoint",
}


class Summary(Struct):
    id: int
    kind: Kind
    title: str
    is_routine: bool
    time: float  # 0 for the changes that no checkpoint has yet
    agent: str
    state: Literal["done", "running", "cut off"]
    count: int
    names: list[str]  # the first few
    overlaps: list[int]
    revision: int  # differs whenever its changes do


class FileDiff(Struct):
    name: str
    kind: str
    notes: list[str]
    lines: list[str] = []  # those of a unified diff, from its first @@
    added: int = 0
    removed: int = 0


class Detail(Struct):
    entry: Summary
    files: list[FileDiff]


class UndoPreview(Struct):
    entry: Summary
    token: str
    steps: dict[str, str]  # what happens to each name
    conflicts: list[FileDiff]  # the later edits that would be lost
    overlaps: list[Summary]
    refused: dict[str, str]


def summarise(present: Present, entry: Entry, redactor: Redactor) -> Summary:
    changes = worth_listing(present.changes(entry))
    routine = is_routine(entry, changes)
    is_over = entry.stop is not None or entry.kind == "pending"
    was_killed = entry.kind == "undo" and not is_over
    return Summary(
        entry.id,
        entry.kind,
        "Saved by Home Assistant" if routine else title(entry, redactor),
        routine,
        entry.time,
        entry.agent,
        "cut off" if entry.cut_off or was_killed else "done" if is_over else "running",
        len(changes),
        [change.name for change in changes[:MAX_NAMES]],
        [other.id for other in present.overlapping(entry)],
        zlib.crc32(ascii(changes).encode()),
    )


def title(entry: Entry, redactor: Redactor) -> str:
    if entry.kind == "undo":
        return f"Undo of #{entry.undoes}"
    return redactor.mask_line(entry.label, TITLE_LENGTH) or UNTITLED[entry.kind]


def detail(paths: Paths, wanted: int | None) -> Detail:
    with open_history(paths) as history:
        present, redactor = Present(history), redactor_for(history)
        entry = present.entry(wanted)
        summary, changes = summarise(present, entry, redactor), present.changes(entry)
    return Detail(summary, _diffs(present, worth_listing(changes), redactor))  # holds up no turn


def preview(present: Present, plan: Plan) -> UndoPreview:
    redactor = redactor_for(present.history)
    verbs = {"created": "bring back", "deleted": "remove", "edited": "restore"}
    return UndoPreview(
        summarise(present, plan.entry, redactor),
        plan.token,
        {step.name: verbs[step.kind] for step in worth_listing(plan.steps)},
        _diffs(present, plan.conflicts, redactor),
        [summarise(present, other, redactor) for other in plan.overlapping],
        plan.refused,
    )


def worth_listing(changes: list[Change]) -> list[Change]:
    """A folder that came or went with its files goes without saying. Core's files go last."""
    parents = {change.path.rpartition("/")[0] for change in changes}
    return [
        change
        for change in sorted(changes, key=lambda change: change.path.startswith(STORAGE))
        if not (change.is_folder and change.kind != "edited" and change.path in parents)
    ]


def _diffs(present: Present, changes: list[Change], redactor: Redactor) -> list[FileDiff]:
    diffs, room = [], MAX_TEXT_BYTES
    for change in changes[:MAX_FILES]:
        diff = FileDiff(change.name, change.kind, _notes(change))
        diffs.append(diff)
        sides = change.before, change.after
        if room < 0:
            diff.notes.append("Not compared: the files above are large.")
        elif all(side.is_kept for side in sides if side):
            old, new = (present.content(change.path, side) for side in sides)
            room -= len(old) + len(new)
            found = compare(present.history.blobs, change.path, old, new, redactor)
            diff.notes += found.notes
            diff.lines, diff.added, diff.removed = found.lines, found.added, found.removed
    note = f"Not compared: only the first {MAX_FILES} files are."
    return diffs + [FileDiff(change.name, change.kind, [note]) for change in changes[MAX_FILES:]]


def _notes(change: Change) -> list[str]:
    sides = [side for side in (change.before, change.after) if side]
    types = list(dict.fromkeys(map(_type, sides)))
    modes = list(dict.fromkeys(f"{S_IMODE(side.mode):o}" for side in sides))
    if len(types) > 1:
        return [f"It was {types[0]}, and became {types[1]}."]
    notes = [f"It is {types[0]}."] if types != ["a file"] else []
    return [*notes, f"Its mode went from {modes[0]} to {modes[1]}."] if len(modes) > 1 else notes


def _type(version: Version) -> str:
    if not version.is_kept:
        return "something too large or unreadable to keep"
    return "a folder" if version.is_folder else "a symlink" if S_ISLNK(version.mode) else "a file"
