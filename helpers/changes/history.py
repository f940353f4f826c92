"""A config folder's past, in SQLite, so that a checkpoint is saved whole or not at all.

Every checkpoint is a numbered *step* with the changes since the step before. What people see is
an *entry*: a labelled range of steps. Ranges may overlap, as turns do.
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

from helpers.base.errors import UserError
from helpers.base.files import locked
from helpers.base.paths import Paths
from helpers.changes.blobs import Blobs
from helpers.changes.versions import Change, Version, net

FORMAT = 1
SCHEMA = f"""
BEGIN;
CREATE TABLE facts (name TEXT PRIMARY KEY, value TEXT);
CREATE TABLE files (path BLOB PRIMARY KEY, version TEXT) WITHOUT ROWID;
CREATE TABLE changes (step INTEGER, path BLOB, before TEXT, after TEXT, PRIMARY KEY (step, path));
CREATE TABLE entries (
    id INTEGER PRIMARY KEY AUTOINCREMENT, kind TEXT, label TEXT, time REAL, start INTEGER,
    stop INTEGER, session TEXT, agent TEXT, undoes INTEGER, cut_off INTEGER, told INTEGER
);
PRAGMA user_version = {FORMAT};
COMMIT;
"""
MAX_LABEL = 2_000  # far more than is shown, so that a cut cannot hide a secret from masking

Kind = Literal["turn", "manual", "outside", "undo", "pending"]


class Entry(NamedTuple):
    id: int
    kind: Kind
    label: str
    time: float
    start: int  # it covers the steps after this one
    stop: int | None = None  # up to this one; None while it runs
    session: str = ""
    agent: str = ""
    undoes: int | None = None
    cut_off: bool = False  # interrupted or killed
    told: bool = False  # the agent has heard of a failed check in this turn


class History:
    def __init__(self, paths: Paths, database: sqlite3.Connection) -> None:
        self.paths, self.database = paths, database
        self.blobs = Blobs(folder_of(paths) / "contents.git")

    def fact(self, name: str, default: Any = None) -> Any:
        row = self.database.execute("SELECT value FROM facts WHERE name = ?", [name]).fetchone()
        return json.loads(row[0]) if row else default

    def note(self, name: str, value: object) -> None:
        self.database.execute("REPLACE INTO facts VALUES (?, ?)", [name, json.dumps(value)])

    @property
    def step(self) -> int:
        """0 before the first checkpoint."""
        return int(self.fact("step", 0))

    def file(self, path: str) -> Version | None:
        """As at the latest step."""
        query = "SELECT version FROM files WHERE path = ?"
        row = self.database.execute(query, [os.fsencode(path)]).fetchone()
        return _version(row[0]) if row else None

    def files(self) -> dict[str, Version]:
        rows = self.database.execute("SELECT path, version FROM files")
        return {os.fsdecode(path): Version(*json.loads(version)) for path, version in rows}

    def add_step(self, files: dict[str, Version | None], changes: Iterable[Change]) -> int:
        step, many = self.step + 1, self.database.executemany
        self.note("step", step)
        gone = [[os.fsencode(path)] for path, version in files.items() if not version]
        many("DELETE FROM files WHERE path = ?", gone)
        kept = [(os.fsencode(path), json.dumps(now)) for path, now in files.items() if now]
        many("REPLACE INTO files VALUES (?, ?)", kept)
        rows = [(step, os.fsencode(path), *map(json.dumps, sides)) for path, *sides in changes]
        many("INSERT INTO changes VALUES (?, ?, ?, ?)", rows)
        return step

    def log(self, start: int = 0, stop: int | None = None) -> Iterator[Change]:
        query = "SELECT * FROM changes WHERE step > ? AND step <= ? ORDER BY step"
        rows = self.database.execute(query, [start, self.step if stop is None else stop])
        return map(_change, rows)

    def changes(self, start: int, stop: int | None = None) -> list[Change]:
        return net(self.log(start, stop))

    def changes_to(self, endings: Iterable[str]) -> Iterator[Change]:
        """Every recorded change to files whose names end like this, oldest first."""
        query = "SELECT * FROM changes WHERE CAST(path AS TEXT) GLOB ? ORDER BY step"
        for ending in endings:
            yield from map(_change, self.database.execute(query, [f"*{ending}"]))

    def entries(self) -> list[Entry]:
        """Newest first."""
        return [Entry(*row) for row in self.database.execute("SELECT * FROM entries ORDER BY -id")]

    def running(self) -> list[Entry]:
        query = "SELECT * FROM entries WHERE stop IS NULL ORDER BY -id"
        return [Entry(*row) for row in self.database.execute(query)]

    def add(self, kind: Kind, label: str, start: int, **fields: Any) -> Entry:
        label = label[:MAX_LABEL].encode(errors="replace").decode()
        return self.save(Entry(0, kind, label, time.time(), start, **fields))

    def save(self, entry: Entry) -> Entry:
        query = f"REPLACE INTO entries VALUES ({','.join('?' * len(entry))})"
        saved = self.database.execute(query, [entry.id or None, *entry[1:]])
        return entry._replace(id=saved.lastrowid or entry.id)

    def remove(self, entry: Entry) -> None:
        self.database.execute("DELETE FROM entries WHERE id = ?", [entry.id])

    def forget_steps(self, up_to: int) -> None:
        self.database.execute("DELETE FROM changes WHERE step <= ?", [up_to])


def folder_of(paths: Paths) -> Path:
    """One data folder may serve several config folders in turn."""
    return paths.data / "changes" / sha1(os.fsencode(paths.config)).hexdigest()[:12]


@contextmanager
def open_history(paths: Paths) -> Iterator[History]:
    """For one user at a time. What the block does is saved when it ends without an error."""
    folder = folder_of(paths)
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)  # it holds copies of secrets
    with locked(folder / "lock"):
        try:
            with closing(sqlite3.connect(folder / "history.sqlite")) as database, database:
                history = History(paths, database)
                (version,) = database.execute("PRAGMA user_version").fetchone()
                if not version:
                    history.blobs.create()
                    database.executescript(SCHEMA)
                elif version != FORMAT:
                    raise UserError(f"{folder} was written by a newer Agent Terminal.")
                yield history
        except sqlite3.DatabaseError as error:
            damaged = not isinstance(error, sqlite3.OperationalError)
            advice = " Remove that folder to start a new history." if damaged else ""
            raise UserError(f"The history in {folder} cannot be used: {error}.{advice}") from error


def _version(text: str) -> Version | None:
    fields = json.loads(text)
    return Version(*fields) if fields else None


def _change(row: tuple[int, bytes, str, str]) -> Change:
    return Change(os.fsdecode(row[1]), _version(row[2]), _version(row[3]))
