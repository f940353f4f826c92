"""Gives a consultant a copy of its sign-in, and saves a refreshed token: the old one expires."""

import json
import os
import re
from contextlib import suppress
from functools import reduce
from operator import getitem
from pathlib import Path
from typing import Any

from helpers.agents.consultant import Consultant
from helpers.agents.sign_in import MAX_CREDENTIALS_BYTES
from helpers.base.errors import UserError
from helpers.base.files import write_atomic

TOKEN = re.compile(r"[\w.~+/=:-]{1,16000}", re.ASCII)  # or a date
Tokens = dict[tuple[str, ...], object]


class CredentialCopy:
    def __init__(self, consultant: Consultant, home: Path) -> None:
        self._consultant, self._real = consultant, consultant.cli.credentials()
        self._copy = home / self._real.relative_to(consultant.cli.home())
        self._synced: Tokens = {}
        if not self._real.exists():
            return
        try:
            whole = dict(json.loads(self._real.read_text(encoding="utf-8-sig")))
        except (ValueError, TypeError) as error:
            raise UserError(f"{self._real} is not valid. Sign in again.") from error
        copied = {key: whole[key] for key in consultant.credential_keys or whole if key in whole}
        write_atomic(self._copy, json.dumps(copied).encode(), durable=False)
        self._synced = self._tokens(copied)

    def secrets(self) -> list[tuple[str, str]]:
        return [("token", value) for value in self._synced.values() if isinstance(value, str)]

    def sync_refreshed_token(self) -> None:
        """Copy refreshed tokens, if well formed, to the real file, unless that has changed too."""
        with suppress(OSError, ValueError, RecursionError):
            returned = self._tokens(json.loads(self._read_copy()))
            fresh = {field: returned.get(field) for field in self._synced}
            if fresh == self._synced or not all(
                map(_has_same_shape, fresh.values(), self._synced.values())
            ):
                return
            real = json.loads(self._real.read_text(encoding="utf-8-sig"))
            if self._tokens(real) == self._synced:
                for (*parents, name), value in fresh.items():
                    reduce(getitem, parents, real)[name] = value
                write_atomic(self._real.resolve(), json.dumps(real, indent=2).encode())
                self._synced = fresh

    def _read_copy(self) -> bytes:
        """Read the copy, refusing a symlink or pipe that the consultant may have put there."""
        descriptor = os.open(self._copy, os.O_PATH | os.O_NOFOLLOW)
        try:
            opened = Path(f"/proc/self/fd/{descriptor}")
            if opened.readlink() != self._copy or not opened.is_file():
                raise ValueError(self._copy)
            with opened.open("rb") as file:
                return file.read(MAX_CREDENTIALS_BYTES)
        finally:
            os.close(descriptor)

    def _tokens(self, document: Any) -> Tokens:
        found = {}
        for field in self._consultant.token_fields:
            with suppress(LookupError, TypeError):
                if (value := reduce(getitem, field, document)) is not None:
                    found[field] = value
        return found


def _has_same_shape(new: object, old: object) -> bool:
    if isinstance(old, str):
        return isinstance(new, str) and bool(TOKEN.fullmatch(new))
    return type(new) in (int, float) and isinstance(new, int | float) and 0 < new < 1e15
