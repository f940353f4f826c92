"""A config folder's past, in SQLite, so that a checkpoint is saved whole or not at all.

Every checkpoint is a numbered *step* with the files' changes since the step before. What people
see is an *entry*, such as a turn. It *claims* the changes that it made, and holds those that it
made through Core.
"""

import json
import os
import sqlite3
import time
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from hashlib import sha1
from pathlib import Path
from typing import Any, Literal, NamedTuple

from helpers.base.errors import UserError, is_damage
from helpers.base.files import locked
from helpers.base.paths import Paths
from helpers.changes import schema
from helpers.changes.blobs import Blobs
from helpers.changes.versions import Change, CoreChange, Version, joined, net

MAX_LABEL = 2_000  # far more than is shown, so that a cut cannot hide a secret from masking

# `tool` is one use of our tools outside any turn, as by another MCP client.
EntryKind = Literal["turn", "tool", "manual", "outside", "undo", "pending"]


class Entry(NamedTuple):
    id: int
    kind: EntryKind
    label: str
    time: float
    start: int  # it began after this step
    stop: int | None = None  # and ended with this one; None while it runs
    session: str = ""
    agent: str = ""
    undoes: int | None = None
    cut_off: bool = False  # interrupted or killed
    reported: bool = False  # the agent has heard how the check of this turn went


class RecordedChange(NamedTuple):
    id: int
    entry: int
    change: CoreChange


class History:
    def __init__(self, paths: Paths, database: sqlite3.Connection) -> None:
        self.paths, self.database = paths, database
        self.blobs = Blobs(folder_of(paths) / "contents.git")

    def fact(self, name: str, default: Any = None) -> Any:
        row = self.database.execute("SELECT value FROM facts WHERE name = ?", [name]).fetchone()
        return json.loads(row[0]) if row else default

    def set_fact(self, name: str, value: object) -> None:
        self.database.execute("REPLACE INTO facts VALUES (?, ?)", [name, json.dumps(value)])

    @property
    def step(self) -> int:
        """The latest step's number, which is 0 before the first checkpoint."""
        return int(self.fact("step", 0))

    def file(self, path: str) -> Version | None:
        """Return a file's version as at the latest step."""
        query = "SELECT version FROM files WHERE path = ?"
        row = self.database.execute(query, [os.fsencode(path)]).fetchone()
        return _version(row[0]) if row else None

    def files(self) -> dict[str, Version]:
        rows = self.database.execute("SELECT path, version FROM files")
        return {os.fsdecode(path): Version(*json.loads(version)) for path, version in rows}

    def add_step(self, files: dict[str, Version | None], changes: Iterable[Change]) -> int:
        step, many = self.step + 1, self.database.executemany
        self.set_fact("step", step)
        gone = [[os.fsencode(path)] for path, version in files.items() if not version]
        many("DELETE FROM files WHERE path = ?", gone)
        kept = [(os.fsencode(path), json.dumps(now)) for path, now in files.items() if now]
        many("REPLACE INTO files VALUES (?, ?)", kept)
        rows = [(step, os.fsencode(path), *map(json.dumps, sides)) for path, *sides in changes]
        many("INSERT INTO changes VALUES (?, ?, ?, ?)", rows)
        return step

    def claim(self, entry: int, paths: Iterable[str]) -> None:
        """Give an entry these files' changes in the latest step."""
        rows = [(entry, self.step, os.fsencode(path)) for path in paths]
        self.database.executemany("REPLACE INTO claims VALUES (?, ?, ?)", rows)

    def claim_all_since(self, entry: Entry) -> None:
        query = "REPLACE INTO claims SELECT ?, step, path FROM changes WHERE step > ?"
        self.database.execute(query, [entry.id, entry.start])

    def log(self, start: int = 0, stop: int | None = None) -> Iterator[Change]:
        query = "SELECT * FROM changes WHERE step > ? AND step <= ? ORDER BY step"
        rows = self.database.execute(query, [start, self.step if stop is None else stop])
        return map(_change, rows)

    def changes(self, start: int, stop: int | None = None) -> list[Change]:
        """Return one change for each file, whoever made it, from one step to another."""
        return net(self.log(start, stop))

    def changes_of(self, entry: Entry) -> list[Change]:
        """Return an entry's own changes. A file that others edited in between has several."""
        query = "SELECT changes.* FROM claims JOIN changes USING (step, path) WHERE entry = ?"
        return joined(map(_change, self.database.execute(f"{query} ORDER BY step", [entry.id])))

    def changes_to(self, endings: Iterable[str]) -> Iterator[Change]:
        """Yield every recorded change to files whose names end like this, oldest first."""
        query = "SELECT * FROM changes WHERE CAST(path AS TEXT) GLOB ? ORDER BY step"
        for ending in endings:
            yield from map(_change, self.database.execute(query, [f"*{ending}"]))

    def sharing_changes_with(self, entry: Entry) -> set[int]:
        """Return the ids of the other entries that claim one of this entry's changes."""
        query = (
            "SELECT DISTINCT other.entry FROM claims own JOIN claims other USING (step, path) "
            "WHERE own.entry = ? AND other.entry != own.entry"
        )
        return {other for (other,) in self.database.execute(query, [entry.id])}

    def add_core_changes(self, entry: int, changes: Iterable[CoreChange]) -> None:
        rows = [(entry, json.dumps(change)) for change in changes]
        self.database.executemany("INSERT INTO core_changes (entry, change) VALUES (?, ?)", rows)

    def core_changes_of(self, entry: Entry) -> list[CoreChange]:
        """Return what an entry changed through Core, and what it did that has no undo, in order."""
        query = "SELECT change FROM core_changes WHERE entry = ? ORDER BY id"
        return [CoreChange(*json.loads(row)) for (row,) in self.database.execute(query, [entry.id])]

    def core_changes_since(self, after: int, entry: int | None) -> list[RecordedChange]:
        """Return the changes through Core after the one with this id, or from this entry on."""
        query = "SELECT id, entry, change FROM core_changes WHERE id > ? OR entry >= ?"
        rows = self.database.execute(f"{query} ORDER BY entry, id", [after, entry or None])
        return [RecordedChange(id_, by, CoreChange(*json.loads(text))) for id_, by, text in rows]

    @property
    def last_core_change(self) -> int:
        return int(self.database.execute("SELECT max(id) FROM core_changes").fetchone()[0] or 0)

    def replace_core_id(self, old: str, new: str) -> None:
        """Point every recorded change at the new id of something that Core has made again."""
        self.database.execute("UPDATE core_changes SET change = replace(change, ?, ?)", [old, new])

    def entries(self) -> list[Entry]:
        """Return the entries, newest first."""
        return self._entries("TRUE")

    def running(self) -> list[Entry]:
        return self._entries("stop IS NULL")

    def newest(self) -> Entry | None:
        return next(iter(self._entries("id = (SELECT max(id) FROM entries)")), None)

    def add(self, kind: EntryKind, label: str, start: int, **fields: Any) -> Entry:
        label = label[:MAX_LABEL].encode(errors="replace").decode()
        return self.save(Entry(0, kind, label, time.time(), start, **fields))

    def save(self, entry: Entry) -> Entry:
        query = f"REPLACE INTO entries VALUES ({','.join('?' * len(entry))})"
        saved = self.database.execute(query, [entry.id or None, *entry[1:]])
        return entry._replace(id=saved.lastrowid or entry.id)

    def remove(self, entry: Entry) -> None:
        self.database.execute("DELETE FROM entries WHERE id = ?", [entry.id])
        self.database.execute("DELETE FROM claims WHERE entry = ?", [entry.id])
        self.database.execute("DELETE FROM core_changes WHERE entry = ?", [entry.id])

    def forget_steps(self, up_to: int) -> None:
        self.database.execute("DELETE FROM changes WHERE step <= ?", [up_to])

    def forget_copies(self, blobs: Iterable[str]) -> None:
        """Mark the versions with these contents as not kept."""
        rows = [[blob] for blob in blobs]
        for table, column in (("files", "version"), ("changes", "before"), ("changes", "after")):
            change = f"{column} = replace({column}, ?1, '') WHERE instr({column}, ?1)"
            self.database.executemany(f"UPDATE {table} SET {change}", rows)

    def _entries(self, condition: str) -> list[Entry]:
        rows = self.database.execute(f"SELECT * FROM entries WHERE {condition} ORDER BY id DESC")
        return [Entry(*row) for row in rows]


def folder_of(paths: Paths) -> Path:
    """Return the history's folder. One data folder may serve several config folders in turn."""
    return paths.data / "changes" / sha1(os.fsencode(paths.config)).hexdigest()[:12]


@contextmanager
def open_history(paths: Paths) -> Iterator[History]:
    """Open the history, for one user at a time. A block that ends without an error is saved."""
    folder = folder_of(paths)
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)  # it holds copies of secrets
    file = folder / "history.sqlite"
    with locked(folder / "lock"):
        try:
            with closing(schema.connect(file)) as database, database:
                yield History(paths, database)
        except sqlite3.DatabaseError as error:
            if not is_damage(error):
                raise UserError(f"The history in {folder} cannot be used: {error}.") from error
            schema.rebuild(file).close()
            raise UserError("The history was damaged, and has been repaired. Try again.") from error


def _version(text: str) -> Version | None:
    fields = json.loads(text)
    return Version(*fields) if fields else None


def _change(row: tuple[int, bytes, str, str]) -> Change:
    return Change(os.fsdecode(row[1]), _version(row[2]), _version(row[3]))
