"""The transcript's files: `logs/terminal.log` and its numbered backups."""

import os
import re
import time
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path

from helpers.base.options import Options
from helpers.base.paths import Paths
from helpers.secrets.redactor import Redactor

ESCAPES = re.compile(r"\x1b\[[0-?]*[ -/]*[@-~]|[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def log_path(paths: Paths) -> Path:
    return paths.logs / "terminal.log"


def read_all(paths: Paths) -> bytes:
    """The whole transcript, oldest line first."""
    path = log_path(paths)
    backups = sorted(
        path.parent.glob(f"{path.name}.[0-9]*"), key=lambda file: -int(file.suffix[1:])
    )
    return b"".join(file.read_bytes() for file in [*backups, path] if file.exists())


def follow(paths: Paths) -> Iterator[bytes]:
    """What is appended from now on, across rotations."""
    path = log_path(paths)
    skip_existing = path.exists()
    while True:
        while not path.exists():
            time.sleep(0.2)
        with path.open("rb") as file:
            file.seek(0, os.SEEK_END if skip_existing else os.SEEK_SET)
            skip_existing = False
            while path.exists() and os.path.samestat(path.stat(), os.fstat(file.fileno())):
                yield file.read()
                time.sleep(0.2)
            yield file.read()


class TranscriptLog:
    def __init__(self, paths: Paths, options: Options) -> None:
        self._path = log_path(paths)
        self._max_bytes = options.transcript_max_kib << 10
        self._backups = options.transcript_backups
        self._last_source = ""

    def append(self, source: str, text: str, redactor: Redactor) -> None:
        text = redactor.mask(ESCAPES.sub("", text)).strip("\n")
        if not text.strip():
            return
        if source != self._last_source:
            text = f"\n[{time.strftime('%Y-%m-%d %H:%M:%S')}] {source}\n{text}"
        rest = f"{text}\n".encode(errors="replace")[-self._max_bytes * (self._backups + 1) :]
        self._path.parent.mkdir(mode=0o700, exist_ok=True)
        while rest := self._write_what_fits(rest):
            self._rotate()
        self._last_source = source

    def forget_source(self) -> None:
        """Another process may have written since."""
        self._last_source = ""

    def _write_what_fits(self, data: bytes) -> bytes:
        with open(os.open(self._path, os.O_WRONLY | os.O_CREAT | os.O_APPEND, 0o600), "ab") as file:
            used = file.tell()
            cut = len(data)
            if used + cut > self._max_bytes:
                whole_lines = data.rfind(b"\n", 0, max(0, self._max_bytes - used)) + 1
                cut = whole_lines or (0 if used else self._max_bytes)
            file.write(data[:cut])
        return data[cut:]

    def _rotate(self) -> None:
        files = [self._path, *(Path(f"{self._path}.{n + 1}") for n in range(self._backups))]
        files[-1].unlink(missing_ok=True)
        for newer, older in reversed(list(pairwise(files))):
            if newer.exists():
                newer.rename(older)
