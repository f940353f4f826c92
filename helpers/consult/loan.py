"""Lends a consultant its sign-in, and takes back a refreshed token: the old one stops working."""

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


class Loan:
    def __init__(self, consultant: Consultant, home: Path) -> None:
        self._consultant, self._real = consultant, consultant.cli.credentials()
        self._copy = home / self._real.relative_to(consultant.cli.home())
        self._lent: Tokens = {}
        if not self._real.exists():
            return
        try:
            whole = dict(json.loads(self._real.read_text(encoding="utf-8-sig")))
        except (ValueError, TypeError) as error:
            raise UserError(f"{self._real} is not valid. Sign in again.") from error
        lent = {key: whole[key] for key in consultant.lent_keys or whole if key in whole}
        write_atomic(self._copy, json.dumps(lent).encode(), durable=False)
        self._lent = self._tokens(lent)

    def secrets(self) -> list[tuple[str, str]]:
        return [("token", value) for value in self._lent.values() if isinstance(value, str)]

    def take_back(self) -> None:
        """Only tokens, only in their old shape, and never over a newer sign-in or a sign-out."""
        with suppress(OSError, ValueError, RecursionError):
            returned = self._tokens(json.loads(self._read_copy()))
            fresh = {field: returned.get(field) for field in self._lent}
            if fresh == self._lent or not all(map(_is_like, fresh.values(), self._lent.values())):
                return
            real = json.loads(self._real.read_text(encoding="utf-8-sig"))
            if self._tokens(real) == self._lent:
                for (*parents, name), value in fresh.items():
                    reduce(getitem, parents, real)[name] = value
                write_atomic(self._real.resolve(), json.dumps(real, indent=2).encode())
                self._lent = fresh

    def _read_copy(self) -> bytes:
        """The consultant owns the folder, and may have put a symlink or a pipe on the way."""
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


def _is_like(new: object, old: object) -> bool:
    if isinstance(old, str):
        return isinstance(new, str) and bool(TOKEN.fullmatch(new))
    return type(new) in (int, float) and isinstance(new, int | float) and 0 < new < 1e15
