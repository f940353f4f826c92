"""The transcript's files: `logs/terminal.log` and its numbered backups."""

import os
import re
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, suppress
from itertools import islice, pairwise
from pathlib import Path

from helpers.base.files import locked, write_atomic
from helpers.base.options import Options
from helpers.base.paths import Paths
from helpers.secrets.redactor import Redactor

ESCAPES = re.compile(r"\x1b\[[0-?]*[ -/]*[@-~]|[\x00-\x08\x0b-\x1f\x7f-\x9f]")
MASKED_WITH = "transcript-masked-with"  # in the cache: the fingerprint of the secrets
POLL_S = 0.2


def log_path(paths: Paths) -> Path:
    return paths.logs / "terminal.log"


def read_all(paths: Paths) -> bytes:
    """Return the whole transcript, oldest line first, masked with the secrets as they are now."""
    mask_again(paths, Redactor.for_home(paths))
    with _lock(paths):
        return b"".join(file.read_bytes() for file in _files(paths))


def mask_again(paths: Paths, redactor: Redactor) -> None:
    """Rewrite the files if the secrets have changed, since an entry may be older than a secret."""
    fingerprint = str(redactor.fingerprint).encode()
    with _lock(paths):
        if _masked_with(paths) == fingerprint:
            return
        for file in _files(paths):
            text = file.read_bytes().decode(errors="replace")
            if (masked := redactor.mask(text)) != text:
                write_atomic(file, masked.encode())
        with suppress(OSError):  # then it is done again next time
            write_atomic(paths.cache / MASKED_WITH, fingerprint, durable=False)


def follow(paths: Paths) -> Iterator[bytes]:
    """Yield the lines that are appended from now on, across rotations and rewrites."""
    path = log_path(paths)
    lines = path.read_bytes().count(b"\n") if path.exists() else 0
    masked_with = _masked_with(paths)
    while True:
        while not path.exists():
            time.sleep(POLL_S)
        with path.open("rb") as file:
            lines, is_current = sum(1 for _ in islice(file, lines)), True
            while is_current:
                time.sleep(POLL_S)
                with _lock(paths):
                    is_current = path.exists() and os.path.samestat(
                        path.stat(), os.fstat(file.fileno())
                    )
                    before, masked_with = masked_with, _masked_with(paths)
                yield (more := file.read())
                lines += more.count(b"\n")
        if before == masked_with:  # it was rotated; a rewritten file has the same lines
            lines = 0


def _files(paths: Paths) -> list[Path]:
    """Return the files that exist, the oldest first. Strays such as `.1.gz` are not ours."""
    path = log_path(paths)
    backups = [
        file
        for file in paths.logs.glob(f"{path.name}.*")
        if file.stem == path.name and file.suffix[1:].isdecimal()
    ]
    backups.sort(key=lambda file: -int(file.suffix[1:]))
    return [file for file in [*backups, path] if file.is_file()]


def _masked_with(paths: Paths) -> bytes:
    with suppress(OSError):
        return (paths.cache / MASKED_WITH).read_bytes()
    return b""


def _lock(paths: Paths) -> AbstractContextManager[None]:
    return locked(paths.run / "transcript.lock")


class TranscriptLog:
    def __init__(self, paths: Paths, options: Options) -> None:
        self._paths, self._path = paths, log_path(paths)
        self._max_bytes = options.transcript_max_kib << 10
        self._backups = options.transcript_backups
        self._last_source = ""

    def append(self, source: str, text: str, redactor: Redactor) -> None:
        """Mask the text and append it, under a heading if its source is a new one."""
        text = redactor.mask(ESCAPES.sub("", text)).strip("\n")
        if not text.strip():
            return
        if source != self._last_source:
            text = f"\n[{time.strftime('%Y-%m-%d %H:%M:%S')}] {source}\n{text}"
        rest = f"{text}\n".encode(errors="replace")[-self._max_bytes * (self._backups + 1) :]
        self._path.parent.mkdir(mode=0o700, exist_ok=True)
        with _lock(self._paths):
            while rest := self._write_what_fits(rest):
                self._rotate()
        self._last_source = source

    def forget_source(self) -> None:
        """Start the next entry with a heading, since another process may have written."""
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
