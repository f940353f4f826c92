"""Reads and writes our own JSON files, as their typed records."""

from contextlib import suppress
from pathlib import Path
from typing import TypeVar

import msgspec

from helpers.base.errors import UserError
from helpers.base.files import write_atomic

T = TypeVar("T")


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
