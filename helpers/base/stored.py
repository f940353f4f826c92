"""Reads our own JSON files, as their typed records."""

from contextlib import suppress
from pathlib import Path
from typing import TypeVar

import msgspec

from helpers.base.errors import UserError

T = TypeVar("T")


def read_record(file: Path, kind: type[T]) -> T | None:
    """None if there is no such file. People edit some of these by hand."""
    try:
        return msgspec.json.decode(file.read_text(encoding="utf-8-sig"), type=kind)
    except FileNotFoundError:
        return None
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise UserError(f"{file} is not valid: {error}. Mend or remove it.") from error


def read_replaceable(file: Path, kind: type[T]) -> T | None:
    """For what can be made again, so that a damaged file is as good as none."""
    with suppress(UserError):
        return read_record(file, kind)
    return None
