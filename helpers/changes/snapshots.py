"""The home as it is, and as it was before some changes, for the check to compare."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory

from helpers.base.files import locked
from helpers.base.paths import Paths
from helpers.changes import reloads
from helpers.changes.history import open_history
from helpers.changes.mirror import build_mirror
from helpers.changes.verdict import blobs_of
from helpers.changes.versions import Change, CoreChange
from helpers.changes.view import HistoryView
from helpers.references.configuration import Configuration
from helpers.references.documents import Document, stored_dashboard
from helpers.references.names import Name

MEMORY_DISK = "/dev/shm"  # so that the check works on a full disk


@dataclass(eq=False)
class ConfigSnapshot:
    """The files at one time."""

    configuration: Configuration
    blobs: dict[str, str]

    @cached_property
    def digests(self) -> dict[str, str]:
        return reloads.digests(self.configuration.root, self.blobs)


class Snapshots:
    def __init__(self, paths: Paths, scratch: Path) -> None:
        self.paths, self._scratch = paths, scratch
        self._made: dict[tuple[Change, ...], ConfigSnapshot] = {}

    @property
    def now(self) -> ConfigSnapshot:
        return self.without([])

    def at(self, step: int) -> ConfigSnapshot:
        with open_history(self.paths) as history:
            changes = HistoryView(history).changes_since(step)
        return self.without(changes)

    def without(self, changes: list[Change]) -> ConfigSnapshot:
        key = tuple(change for change in changes if reloads.matters_to_core(change.path))
        if key not in self._made:
            folder = self._scratch / str(len(self._made)) if key else self.paths.config
            with open_history(self.paths) as history:
                blobs = blobs_of(view := HistoryView(history))
                if key:
                    build_mirror(view, changes, folder)
            blobs |= {change.path: change.before.blob if change.before else "" for change in key}
            self._made[key] = ConfigSnapshot(Configuration(folder), blobs)
        return self._made[key]


@contextmanager
def snapshots(paths: Paths) -> Iterator[Snapshots]:
    """Give snapshots to one user at a time, so that a slow check cannot overwrite a later one."""
    disk = MEMORY_DISK if os.access(MEMORY_DISK, os.W_OK) else paths.run
    with (
        locked(paths.run / "check.lock"),
        TemporaryDirectory(prefix="agent-terminal-check-", dir=disk) as scratch,
    ):
        yield Snapshots(paths, Path(scratch))


def stored_before(stored: list[Document], changes: Sequence[CoreChange]) -> list[Document]:
    """Return Core's dashboards, helpers and energy settings as they were before these changes."""
    documents = {document[:2]: document for document in stored}
    for kind, key, _, before, *_ in reversed(changes):
        if kind == "dashboard_content":
            key = key if ("dashboard", key) in documents else key or "lovelace"
            documents["dashboard", key] = stored_dashboard(key, before)
        elif kind == "energy" and ("energy", "") in documents:
            documents["energy", ""] = documents["energy", ""]._replace(value=before)
        elif kind == "config_entry" and (helper := documents.get(("helper", key))):
            documents["helper", key] = helper._replace(value=before and before.get("options"))
    return list(documents.values())


def names_removed_by(change: CoreChange) -> set[Name]:
    """Return the names that a change through Core has taken away."""
    before, after = change.before or {}, change.after or {}
    names: set[Name] = {("entity" if "." in name else "device", name) for name in change.removed}
    if change.kind == "entity" and before:
        if before["entity_id"] != after.get("entity_id") or after.get("disabled_by"):
            names.add(("entity", before["entity_id"]))
    elif change.kind in ("area", "floor", "label") and not after:
        names.add((change.kind, change.key))  # type: ignore[arg-type]
    return names
