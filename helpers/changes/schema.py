"""The history's database: its tables, its upgrade from older formats, and its repair."""

import json
import sqlite3
import time
from contextlib import closing, suppress
from pathlib import Path

from helpers.base.errors import UserError, is_damage

# Each script leads from one format to the next. The first starts from nothing.
UPGRADES = (
    """
    CREATE TABLE facts (name TEXT PRIMARY KEY, value TEXT);
    CREATE TABLE files (path BLOB PRIMARY KEY, version TEXT) WITHOUT ROWID;
    CREATE TABLE changes (
        step INTEGER, path BLOB, before TEXT, after TEXT, PRIMARY KEY (step, path)
    );
    CREATE TABLE entries (
        id INTEGER PRIMARY KEY AUTOINCREMENT, kind TEXT, label TEXT, time REAL, start INTEGER,
        stop INTEGER, session TEXT, agent TEXT, undoes INTEGER, cut_off INTEGER, told INTEGER
    );
    """,
    """
    CREATE TABLE claims (
        entry INTEGER, step INTEGER, path BLOB, PRIMARY KEY (entry, step, path)
    ) WITHOUT ROWID;
    CREATE INDEX claimants ON claims (step, path);
    CREATE TABLE core_changes (id INTEGER PRIMARY KEY, entry INTEGER, change TEXT);
    CREATE INDEX core_changes_of ON core_changes (entry);
    INSERT INTO claims SELECT id, step, path FROM entries
        JOIN changes ON step > start AND (stop IS NULL OR step <= stop);
    """,
)
PAST = ("entries", "changes", "claims", "core_changes")  # of use only together
LOST_ALL = "The list of changes was damaged. It starts anew, so earlier turns cannot be undone."
LOST_NOTHING = "The list of changes was damaged, and has been repaired. No turn was lost."


def connect(file: Path) -> sqlite3.Connection:
    """Open the database in the current format, making, upgrading or repairing it as needed."""
    if file.exists() and not file.stat().st_size and any(file.parent.glob("*/objects/pack/*")):
        return rebuild(file)
    try:
        return _upgraded(file)
    except sqlite3.DatabaseError as error:
        if not is_damage(error):
            raise
        return rebuild(file)


def rebuild(file: Path) -> sqlite3.Connection:
    """Set a damaged database aside, and start one with the past entries if they can be read."""
    damaged = file.replace(file.with_suffix(".damaged"))
    file.with_name(f"{file.name}-journal").unlink(missing_ok=True)
    database, notice = _upgraded(file), LOST_ALL
    with suppress(sqlite3.DatabaseError), closing(sqlite3.connect(damaged)) as old, database:
        for table in PAST:
            for row in old.execute(f"SELECT * FROM {table} NOT INDEXED"):
                database.execute(f"INSERT INTO {table} VALUES ({','.join('?' * len(row))})", row)
        last = "SELECT 'step', coalesce(max(coalesce(stop, start)), 0) + 1 FROM entries"
        database.execute(f"INSERT INTO facts {last}")
        notice = LOST_NOTHING
    with database:
        database.execute(
            "INSERT INTO facts VALUES ('notice', ?)", [json.dumps([time.time(), notice])]
        )
    return database


def _upgraded(file: Path) -> sqlite3.Connection:
    database = sqlite3.connect(file)
    try:
        (found,) = database.execute("PRAGMA user_version").fetchone()
        if found > len(UPGRADES):
            raise UserError(f"{file.parent} was written by a newer Agent Terminal.")
        if scripts := "".join(UPGRADES[found:]):
            database.executescript(
                f"BEGIN; {scripts} PRAGMA user_version = {len(UPGRADES)}; COMMIT"
            )
    except BaseException:
        database.close()
        raise
    return database
