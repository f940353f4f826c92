"""The history together with what is on the disk now. Looking takes no checkpoint."""

import math
from functools import cached_property
from typing import Literal

from helpers.base.errors import UserError
from helpers.changes.calls import load_calls, makers_of
from helpers.changes.checkpoints import is_storage_only
from helpers.changes.history import Entry, History
from helpers.changes.reloads import matters_to_core
from helpers.changes.versions import Change, Version, blob_of, joined, net, read_version
from helpers.changes.working_tree import WorkingTree, read_working_tree

PENDING = 0  # the id of the changes since the latest checkpoint
PARTLY = "partly"  # the label of an undo that left something

UndoneState = Literal["", "partly", "fully"]


class NothingChangedError(UserError):
    """There is no latest change."""


def is_routine(entry: Entry, changes: list[Change]) -> bool:
    """Tell whether an entry is only Core saving its own state, as it does all day."""
    return entry.kind in ("outside", "pending") and is_storage_only(changes)


class HistoryView:
    def __init__(self, history: History) -> None:
        self.history, self.paths = history, history.paths
        self._unsaved: dict[str, bytes] = {}

    @cached_property
    def tree(self) -> WorkingTree:
        return read_working_tree(self.history)

    @cached_property
    def recorded(self) -> list[Entry]:
        return self.history.entries()

    @cached_property
    def entries(self) -> list[Entry]:
        """All entries, newest first. Unrecorded changes that no call has made stand alone."""
        pending = Entry(PENDING, "pending", "", 0, self.history.step)
        return [pending, *self.recorded] if self.changes(pending) else self.recorded

    def entry(self, wanted: int | None) -> Entry:
        if wanted is None:
            if latest := self.latest():
                return latest
            raise NothingChangedError("No changes have been recorded.")
        for entry in self.entries if wanted == PENDING else self.recorded:
            if entry.id == wanted:
                return entry
        raise UserError(f"There is no checkpoint {wanted}; `agent-terminal changes list` has them.")

    def latest(self) -> Entry | None:
        """Return the newest change, passing over what Core wrote by itself if there is another."""
        cores_own = None
        for entry in sorted(
            self.entries, key=lambda one: -(math.inf if one.stop is None else one.stop)
        ):
            changes = self.changes(entry)
            if is_routine(entry, changes):
                cores_own = cores_own or entry
            elif changes or self.history.core_changes_of(entry):
                return entry
        return cores_own

    def changes(self, entry: Entry) -> list[Change]:
        """Return an entry's own changes to files, with those that no checkpoint has yet."""
        recorded = self.history.changes_of(entry)
        if entry.stop is not None:
            return recorded
        calls = load_calls(self.history)
        own = (c for c in self.tree.changes if entry.id in (makers_of(c.path, calls) or {PENDING}))
        return joined([*recorded, *own])

    def changes_since(self, step: int) -> list[Change]:
        """Return everybody's changes."""
        return net([*self.history.changes(step), *self.tree.changes])

    @property
    def has_unrecorded_settings(self) -> bool:
        """Whether a file that Core reads has changed since the latest checkpoint."""
        return any(matters_to_core(change.path) for change in self.tree.changes)

    def may_break(self, entry: Entry) -> bool:
        """Tell whether an entry changed anything that the check looks at."""
        in_files = any(matters_to_core(change.path) for change in self.changes(entry))
        return in_files or any(one.may_break for one in self.history.core_changes_of(entry))

    def overlapping(self, entry: Entry) -> list[Entry]:
        """Return the turns whose commands ran at the same time, and may have made its changes."""
        others = self.history.sharing_changes_with(entry) if entry.kind in ("turn", "tool") else ()
        return [one for one in self.recorded if one.id in others and one.kind in ("turn", "tool")]

    def undone(self, entry: Entry) -> UndoneState:
        """Tell how far an entry has been undone, and not redone since."""
        labels = {
            undo.label for undo in self._undos.get(entry.id, ()) if self.undone(undo) != "fully"
        }
        return "fully" if "" in labels else "partly" if labels else ""

    def is_undo(self, entry: Entry) -> bool:
        """Tell an undo from a redo, which is the undo of an undo."""
        target = next((one for one in self.recorded if one.id == entry.undoes), None)
        return entry.kind == "undo" and not (target and self.is_undo(target))

    def origin_of(self, undo: Entry) -> int | None:
        """Return the id of the entry that an undo or a redo is about in the end."""
        target = next((one for one in self.recorded if one.id == undo.undoes), None)
        return self.origin_of(target) if target and target.undoes else undo.undoes

    def hold(self, content: bytes, like: Version) -> Version:
        """Return a version with a content that is neither on the disk nor saved."""
        self._unsaved[blob := blob_of(content)] = content
        return like._replace(blob=blob)

    def content(self, path: str, version: Version | None) -> bytes:
        """Return a version's content: from the disk if it is there."""
        if not version or not version.blob:
            return b""
        if version.blob in self._unsaved:
            return self._unsaved[version.blob]
        on_disk, content = read_version(self.paths.config / path)
        if on_disk and on_disk.blob == version.blob:
            return content
        return self.history.blobs.read([version.blob])[version.blob]

    def contents(self, blobs: set[str]) -> dict[str, bytes]:
        """Return many saved or held contents at once."""
        return self.history.blobs.read(blobs - self._unsaved.keys() - {""}) | self._unsaved

    @cached_property
    def _undos(self) -> dict[int | None, list[Entry]]:
        undos: dict[int | None, list[Entry]] = {}
        for entry in self.recorded:
            undos.setdefault(entry.undoes, []).append(entry)
        return undos
