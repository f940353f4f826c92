"""What a path held at some moment, and a change from one such version to another."""

import os
from collections.abc import Iterable
from hashlib import sha1
from pathlib import Path
from stat import S_ISDIR, S_ISLNK
from typing import NamedTuple

from helpers.changes.coverage import MAX_FILE_BYTES, can_keep


class Version(NamedTuple):
    mode: int  # the type and the permissions, as stat gives them
    blob: str  # git's name for the content; empty for a folder, or where no copy was kept
    uid: int
    gid: int

    @property
    def is_folder(self) -> bool:
        return S_ISDIR(self.mode)

    @property
    def is_kept(self) -> bool:
        return bool(self.blob) or self.is_folder


class Change(NamedTuple):
    path: str
    before: Version | None  # None where there was nothing
    after: Version | None

    @property
    def name(self) -> str:
        return shown(self.path)

    @property
    def is_folder(self) -> bool:
        return all(side.is_folder for side in (self.before, self.after) if side)

    @property
    def kind(self) -> str:
        return "created" if not self.before else "deleted" if not self.after else "edited"


def shown(path: str) -> str:
    """A file's name may be any bytes. This is text that fits JSON and one line of a terminal."""
    return path if path.isprintable() else repr(os.fsencode(path))[2:-1]


def same(one: Version | None, other: Version | None) -> bool:
    """The owner is restored where we may, but is no change in itself."""
    return (one and one[:2]) == (other and other[:2])


def net(changes: Iterable[Change]) -> list[Change]:
    """Successive changes as one for each path."""
    merged: dict[str, Change] = {}
    for change in changes:
        merged[change.path] = merged.get(change.path, change)._replace(after=change.after)
    return [change for _, change in sorted(merged.items()) if not same(*change[1:])]


def read_version(file: Path) -> tuple[Version | None, bytes]:
    """With its content, which for a symlink is the target."""
    try:
        stat = file.lstat()
        content = _content(file, stat) if can_keep(stat) else None
    except (FileNotFoundError, NotADirectoryError):
        return None, b""
    blob = "" if content is None else sha1(b"blob %d\0%b" % (len(content), content)).hexdigest()
    return Version(stat.st_mode, blob, stat.st_uid, stat.st_gid), content or b""


def _content(file: Path, stat: os.stat_result) -> bytes | None:
    if S_ISLNK(stat.st_mode):
        return os.readlink(os.fsencode(file))
    try:
        with open(os.open(file, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK), "rb") as opened:
            return opened.read() if os.fstat(opened.fileno()).st_size <= MAX_FILE_BYTES else None
    except PermissionError:
        return None
