"""Entries and changes as people read them: bounded, with secrets masked."""

import zlib
from stat import S_IMODE, S_ISLNK
from typing import Literal

from msgspec import Struct

from helpers.base.paths import STORAGE, Paths
from helpers.changes.compare import compare
from helpers.changes.core import wording
from helpers.changes.history import Entry, EntryKind, open_history
from helpers.changes.masking import redactor_for
from helpers.changes.undo_plan import UndoPlan
from helpers.changes.versions import Change, CoreChange, Version
from helpers.changes.view import HistoryView, UndoneState, is_routine
from helpers.ha.yaml_text import dump
from helpers.secrets.redactor import Redactor

MAX_FILES = 200  # with their lines; the others are only named
MAX_TEXT_BYTES = 32 << 20  # compared for one answer
MAX_NAMES = 5
TITLE_LENGTH = 200
UNTITLED = {
    "turn": "A turn with no prompt",
    "tool": "Through our tools",
    "manual": "Checkpoint",
    "outside": "Changed outside a turn",
    "pending": "Changed since the last checkpoint",
}


class Summary(Struct):
    id: int
    kind: EntryKind
    title: str
    is_routine: bool
    time: float  # 0 for the changes that no checkpoint has yet
    agent: str
    state: Literal["done", "running", "cut off"]
    undone: UndoneState
    count: int  # of files, things in Home Assistant, and actions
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
    settings: list[FileDiff]  # what it changed through Core, by name
    irreversible: list[str]


class UndoPreview(Struct):
    entry: Summary
    token: str
    steps: dict[str, str]  # what happens to each name
    conflicts: list[FileDiff]  # the later edits that would be lost
    overlaps: list[Summary]
    refused: dict[str, str]
    irreversible: list[str]

    @property
    def is_in_doubt(self) -> bool:
        """Whether the user should see this before anything is done."""
        return (
            bool(self.conflicts or self.overlaps or self.refused) or self.entry.state == "running"
        )


def summarise(view: HistoryView, entry: Entry, redactor: Redactor) -> Summary:
    changes, core = worth_listing(view.changes(entry)), view.history.core_changes_of(entry)
    through_core = [
        *(one.title for one in wording.merged_by_item(core)),
        *wording.irreversible(core),
    ]
    names = list(dict.fromkeys([*(change.name for change in changes), *through_core]))
    routine = is_routine(entry, changes)
    is_over = entry.stop is not None or entry.kind == "pending"
    was_killed = entry.kind == "undo" and not is_over
    return Summary(
        entry.id,
        entry.kind,
        "Saved by Home Assistant" if routine else title(view, entry, redactor),
        routine,
        entry.time,
        entry.agent,
        "cut off" if entry.cut_off or was_killed else "done" if is_over else "running",
        view.undone(entry),
        len(names),
        [
            redactor.mask_line(name, TITLE_LENGTH) if name in through_core else name
            for name in names[:MAX_NAMES]
        ],
        [other.id for other in view.overlapping(entry)],
        zlib.crc32(ascii((changes, core)).encode()),
    )


def title(view: HistoryView, entry: Entry, redactor: Redactor) -> str:
    if entry.kind != "undo":
        return redactor.mask_line(entry.label, TITLE_LENGTH) or UNTITLED[entry.kind]
    if view.is_undo(entry):
        return f"Undo of #{view.origin_of(entry)}"
    return f"Redo of #{view.origin_of(entry)}"


def detail(paths: Paths, wanted: int | None) -> Detail:
    with open_history(paths) as history:
        view, redactor = HistoryView(history), redactor_for(history)
        entry = view.entry(wanted)
        summary, changes = summarise(view, entry, redactor), view.changes(entry)
        core = history.core_changes_of(entry)
    return Detail(  # with the history closed, so that it holds up no turn
        summary,
        _diffs(view, worth_listing(changes), redactor),
        [_core_diff(change, redactor) for change in wording.merged_by_item(core)],
        list(map(redactor.mask, wording.irreversible(core))),
    )


def preview(view: HistoryView, plan: UndoPlan) -> UndoPreview:
    redactor = redactor_for(view.history)
    verbs = {"created": "bring back", "deleted": "remove", "edited": "restore"}
    core_steps = {
        redactor.mask(step.title): verbs[step.verb]
        for step in wording.merged_by_item(plan.core.steps)
    }
    return UndoPreview(
        summarise(view, plan.entry, redactor),
        plan.token,
        {step.name: verbs[step.kind] for step in worth_listing(plan.steps)} | core_steps,
        _diffs(view, plan.conflicts, redactor)
        + [_core_diff(one, redactor) for one in plan.core.conflicts],
        [summarise(view, other, redactor) for other in plan.overlapping],
        redactor.mask_data(plan.refused),
        list(map(redactor.mask, plan.irreversible)),
    )


def worth_listing(changes: list[Change]) -> list[Change]:
    """Drop each folder that came or went with its files, and put Core's files last."""
    parents = {change.path.rpartition("/")[0] for change in changes}
    return [
        change
        for change in sorted(changes, key=lambda change: change.path.startswith(STORAGE))
        if not (change.is_folder and change.kind != "edited" and change.path in parents)
    ]


def _diffs(view: HistoryView, changes: list[Change], redactor: Redactor) -> list[FileDiff]:
    diffs, room = [], MAX_TEXT_BYTES
    for change in changes[:MAX_FILES]:
        diff = FileDiff(change.name, change.kind, _notes(change))
        diffs.append(diff)
        sides = change.before, change.after
        if room < 0:
            diff.notes.append("Not compared: the files above are large.")
        elif all(side.is_kept for side in sides if side):
            old, new = (view.content(change.path, side) for side in sides)
            room -= len(old) + len(new)
            found = compare(change.path, old, new, redactor)
            diff.notes += found.notes
            diff.lines, diff.added, diff.removed = found.lines, found.added, found.removed
    note = f"Not compared: only the first {MAX_FILES} files are."
    return diffs + [FileDiff(change.name, change.kind, [note]) for change in changes[MAX_FILES:]]


def _core_diff(change: CoreChange, redactor: Redactor) -> FileDiff:
    """Describe a change through Core: in sentences, or as a diff of its YAML where it is large."""
    name = redactor.mask(change.title)
    if change.before and change.after and change.kind not in wording.SHOWN_AS_DIFF:
        before, after = map(redactor.mask_data, (change.before, change.after))
        return FileDiff(
            name, "edited", wording.sentences(name, before, after) or ["A secret changed."]
        )
    old, new = (dump(side).encode() if side else b"" for side in (change.before, change.after))
    return FileDiff(name, change.verb, *compare("", old, new, redactor))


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
        return "something of which no copy is kept"
    return "a folder" if version.is_folder else "a symlink" if S_ISLNK(version.mode) else "a file"
