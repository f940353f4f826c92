"""Tasks in SQLite, through which the server, the command line and the worker also talk."""

import logging
import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Literal

import msgspec

from helpers.base.errors import UserError, is_damage
from helpers.base.files import locked
from helpers.base.paths import Paths
from helpers.tasks.records import Exchange, Task, database_file, news_folder

log = logging.getLogger(__name__)

FORMAT = 1
SCHEMA = f"""
PRAGMA journal_mode = WAL;
BEGIN IMMEDIATE;
CREATE TABLE IF NOT EXISTS tasks (
    id TEXT PRIMARY KEY, agent TEXT, title TEXT, status TEXT, created REAL, updated REAL,
    session TEXT
);
CREATE INDEX IF NOT EXISTS by_creation ON tasks (created, status);
CREATE INDEX IF NOT EXISTS by_update ON tasks (updated, status);
CREATE INDEX IF NOT EXISTS by_status ON tasks (status, updated);
CREATE TABLE IF NOT EXISTS exchanges (
    number INTEGER PRIMARY KEY AUTOINCREMENT, task TEXT REFERENCES tasks ON DELETE CASCADE,
    status TEXT, body BLOB
);
CREATE INDEX IF NOT EXISTS by_task ON exchanges (task);
CREATE INDEX IF NOT EXISTS active ON exchanges (number) WHERE status IN ('queued', 'running');
-- Until its result has been announced. `input` is the unmasked prompt, until it has been sent.
CREATE TABLE IF NOT EXISTS pending (
    number INTEGER PRIMARY KEY REFERENCES exchanges ON DELETE CASCADE, input TEXT
);
PRAGMA user_version = {FORMAT};
COMMIT;
"""
Order = Literal["created_asc", "updated_desc"]
ORDERS = {"created_asc": "created", "updated_desc": "updated DESC"}


class Store:
    def __init__(self, database: sqlite3.Connection) -> None:
        self._run = database.execute

    def task(self, task_id: str) -> Task:
        if row := self._run("SELECT * FROM tasks WHERE id = ?", [task_id]).fetchone():
            return Task(*row)
        raise UserError(f"There is no task {task_id[:40]!r}.")

    def page(self, status: str | None, order: Order, limit: int, offset: int) -> list[Task]:
        where, values = _having(status)
        query = f"SELECT * FROM tasks {where} ORDER BY {ORDERS[order]} LIMIT ? OFFSET ?"
        return [Task(*row) for row in self._run(query, [*values, limit, offset])]

    def count(self, status: str | None = None) -> int:
        where, values = _having(status)
        return int(self._run(f"SELECT count(*) FROM tasks {where}", values).fetchone()[0])

    def add_task(self, task: Task) -> None:
        self._run("INSERT INTO tasks VALUES (?, ?, ?, ?, ?, ?, ?)", msgspec.structs.astuple(task))

    def remove_task(self, task_id: str) -> None:
        self._run("DELETE FROM tasks WHERE id = ?", [task_id])

    def set_session(self, task_id: str, session: str) -> None:
        self._run("UPDATE tasks SET session = ? WHERE id = ?", [session, task_id])

    def exchange(self, number: int) -> Exchange:
        return self._exchanges("number = ?", number)[0]

    def exchanges(self, task_id: str) -> list[Exchange]:
        return self._exchanges("task = ? ORDER BY number", task_id)

    def latest(self, task_id: str) -> Exchange:
        return self._exchanges("task = ? ORDER BY number DESC LIMIT 1", task_id)[0]

    def active(self) -> list[Exchange]:
        """Return the queued and running exchanges, in the queue's order."""
        return self._exchanges("status IN ('queued', 'running') ORDER BY number")

    def unannounced(self, most: int) -> list[Exchange]:
        ended = "status NOT IN ('queued', 'running')"
        return self._exchanges(f"number IN (SELECT number FROM pending) AND {ended} LIMIT ?", most)

    def mark_announced(self, exchange: Exchange) -> None:
        self._run("DELETE FROM pending WHERE number = ?", [exchange.number])

    def add_exchange(self, exchange: Exchange, unmasked: str) -> None:
        added = self._run("INSERT INTO exchanges (task) VALUES (?)", [exchange.task_id])
        exchange.number = added.lastrowid or 0
        self._run("INSERT INTO pending VALUES (?, ?)", [exchange.number, unmasked])
        self.save(exchange)

    def take_input(self, exchange: Exchange) -> str:
        key = [exchange.number]
        (text,) = self._run("SELECT input FROM pending WHERE number = ?", key).fetchone()
        self._run("UPDATE pending SET input = '' WHERE number = ?", key)
        return str(text)

    def save(self, exchange: Exchange) -> None:
        """Save a task's latest exchange. Earlier ones never change."""
        values = [exchange.status, msgspec.json.encode(exchange), exchange.number]
        self._run("UPDATE exchanges SET status = ?, body = ? WHERE number = ?", values)
        latest = [exchange.status, time.time(), exchange.task_id]
        self._run("UPDATE tasks SET status = ?, updated = ? WHERE id = ?", latest)

    def _exchanges(self, condition: str, *values: object) -> list[Exchange]:
        rows = self._run(f"SELECT body FROM exchanges WHERE {condition}", values)
        return [msgspec.json.decode(body, type=Exchange) for (body,) in rows]


def _having(status: str | None) -> tuple[str, list[str]]:
    return ("WHERE status = ?", [status]) if status else ("", [])


@contextmanager
def open_store(paths: Paths, *, write: bool = False) -> Iterator[Store]:
    """Open one transaction. What the block does is saved when it ends without an error."""
    file = database_file(paths)
    file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    try:
        with closing(_connect(file)) as database:
            database.executescript("PRAGMA foreign_keys = ON; PRAGMA secure_delete = ON")
            database.execute("BEGIN IMMEDIATE" if write else "BEGIN")
            yield Store(database)
            database.execute("COMMIT")
            if database.total_changes:
                _signal_change(paths)
    except sqlite3.DatabaseError as error:
        if is_damage(error):
            raise UserError(_set_aside(file)) from error
        raise UserError(f"The tasks in {file} cannot be used: {error}.") from error


def _connect(file: Path) -> sqlite3.Connection:
    """Open the database. One that is damaged from its first page is replaced at once."""
    database = sqlite3.connect(file, timeout=30, isolation_level=None)
    try:
        (version,) = database.execute("PRAGMA user_version").fetchone()
        if not version:
            with locked(file.with_name("creation.lock")):  # a switch to WAL does not wait
                database.executescript(SCHEMA)
        elif version != FORMAT:
            raise UserError(f"{file} was written by a newer Agent Terminal.")
    except BaseException as error:
        database.close()
        if not is_damage(error):
            raise
        log.warning(_set_aside(file))
        return _connect(file)
    return database


def _set_aside(file: Path) -> str:
    """Move a damaged database out of the way, and return what to say of it."""
    damaged = file.with_suffix(".damaged")
    for ending in ("", "-wal", "-shm"):
        with suppress(FileNotFoundError):
            Path(f"{file}{ending}").replace(f"{damaged}{ending}")
    return f"The list of tasks was damaged, and starts anew. The old one is kept as {damaged}."


@contextmanager
def changing(paths: Paths, number: int) -> Iterator[Exchange]:
    with open_store(paths, write=True) as store:
        yield (exchange := store.exchange(number))
        store.save(exchange)


def _signal_change(paths: Paths) -> None:
    news_folder(paths).mkdir(mode=0o700, parents=True, exist_ok=True)
    (news_folder(paths) / "news").write_bytes(b".")
