"""The keys of paired SSH users. Only their hashes are kept."""

import hashlib
import time
from typing import Literal

import msgspec

from helpers.base.errors import UserError
from helpers.base.paths import Paths
from helpers.base.stored import read_replaceable, write_record

MAX_KEYS = 50


class Key(msgspec.Struct, frozen=True):
    id: str  # the hash
    name: str
    paired: float


class Stored(msgspec.Struct):
    format: Literal[1] = 1
    keys: list[Key] = []


def key_id(secret: str) -> str:
    return hashlib.sha256(secret.encode()).hexdigest()


class Keys:
    def __init__(self, paths: Paths) -> None:
        self._file = paths.data / "attach-keys.json"
        self.all = (read_replaceable(self._file, Stored) or Stored()).keys  # or pair again

    def __contains__(self, identifier: str) -> bool:
        return any(key.id == identifier for key in self.all)

    def add(self, identifier: str, name: str) -> None:
        if len(self.all) >= MAX_KEYS:
            raise UserError(f"{MAX_KEYS} keys are paired, which is the limit. Revoke one first.")
        self._save([*self.all, Key(identifier, name, time.time())])

    def remove(self, identifier: str) -> None:
        self._save([key for key in self.all if key.id != identifier])

    def _save(self, keys: list[Key]) -> None:
        write_record(self._file, Stored(keys=keys))
        self.all = keys
