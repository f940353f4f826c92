"""Reads and writes our own state files: typed JSON records, and secrets."""

import os
import re
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

import msgspec

from helpers.base.errors import UserError
from helpers.base.files import locked, write_atomic

SECRET_BYTES = 24
# Printable, and not one byte over and over: a power cut can leave a file full of NUL or 0xFF.
SOUND_SECRET = re.compile(rb"(?!(.)\1*\Z)[ -~]{%d,}" % SECRET_BYTES)
T = TypeVar("T")
Record = TypeVar("Record", bound=msgspec.Struct)


def read_record(file: Path, kind: type[T]) -> T | None:
    """Return the record, or None if there is no such file. People edit some of these by hand."""
    try:
        return msgspec.json.decode(file.read_text(encoding="utf-8-sig"), type=kind)
    except FileNotFoundError:
        return None
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise UserError(f"{file} is not valid: {error}. Mend or remove it.") from error


def read_replaceable(file: Path, kind: type[T]) -> T | None:
    """Return a record that can be made again, or None if its file is missing or damaged."""
    with suppress(UserError):
        return read_record(file, kind)
    return None


def write_record(file: Path, record: object, *, durable: bool = True) -> None:
    """Replace the file with the record, in one step."""
    write_atomic(file, msgspec.json.encode(record) + b"\n", durable=durable)


def updated(record: Record, change: msgspec.Struct) -> Record:
    """Return a copy of the record, with those of its fields that `change` sets."""
    values = {name: getattr(change, name, msgspec.UNSET) for name in record.__struct_fields__}
    given = {name: value for name, value in values.items() if value is not msgspec.UNSET}
    return msgspec.structs.replace(record, **given)


def stored_secret(file: Path) -> str:
    """Return the random secret in this file, which is made if it is missing or damaged."""
    with locked(file.with_name("secrets.lock")):
        if not file.exists() or not SOUND_SECRET.fullmatch(file.read_bytes().strip()):
            write_atomic(file, os.urandom(SECRET_BYTES).hex().encode())
        return file.read_text().strip()
