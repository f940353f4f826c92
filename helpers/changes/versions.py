"""What a path held at some moment, and a change from one such version to another."""

import json
import os
from collections.abc import Iterable, Sequence
from hashlib import sha1
from pathlib import Path
from stat import S_ISDIR, S_ISLNK
from typing import Any, NamedTuple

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


class CoreChange(NamedTuple):
    """A change to something that Core keeps, such as an entity's settings or a dashboard."""

    kind: str  # names one of `core.resources`; empty for what cannot be reversed
    key: str
    title: str
    before: dict[str, Any] | None  # None where there was nothing
    after: dict[str, Any] | None
    removed: Sequence[str] = ()  # the ids of the entities and devices that went with it

    @classmethod
    def irreversible(cls, what: str) -> "CoreChange":
        return cls("", "", what, None, None)

    @property
    def may_break(self) -> bool:
        """Whether it is a change of settings or a removal, and not merely an action."""
        return bool(self.kind or self.removed)

    @property
    def verb(self) -> str:
        return "created" if self.before is None else "deleted" if self.after is None else "edited"

    def with_id(self, old: str, new: str) -> "CoreChange":
        return CoreChange(*json.loads(json.dumps(self).replace(old, new)))


def shown(path: str) -> str:
    """Return a file's name, which may be any bytes, as text that fits JSON and one line."""
    return path if path.isprintable() else repr(os.fsencode(path))[2:-1]


def same(one: Version | None, other: Version | None) -> bool:
    """Compare type, mode and content. The owner is restored, but is no change in itself."""
    return (one and one[:2]) == (other and other[:2])


def net(changes: Iterable[Change]) -> list[Change]:
    """Return successive changes as one for each path."""
    merged: dict[str, Change] = {}
    for change in changes:
        merged[change.path] = merged.get(change.path, change)._replace(after=change.after)
    return [change for _, change in sorted(merged.items()) if not same(*change[1:])]


def joined(changes: Iterable[Change]) -> list[Change]:
    """Like `net`, but keep apart two changes between which someone else changed the file."""
    chains: dict[str, list[Change]] = {}
    for change in changes:
        chain = chains.setdefault(change.path, [])
        follows_on = chain and same(chain[-1].after, change.before)
        chain.append(chain.pop()._replace(after=change.after) if follows_on else change)
    return [one for _, chain in sorted(chains.items()) for one in chain if not same(*one[1:])]


def blob_of(content: bytes) -> str:
    return sha1(b"blob %d\0%b" % (len(content), content)).hexdigest()


def read_version(file: Path) -> tuple[Version | None, bytes]:
    """Return what is at a path, with its content, which for a symlink is the target."""
    try:
        stat = file.lstat()
        content = _content(file, stat) if can_keep(stat) else None
    except (FileNotFoundError, NotADirectoryError):
        return None, b""
    blob = "" if content is None else blob_of(content)
    return Version(stat.st_mode, blob, stat.st_uid, stat.st_gid), content or b""


def _content(file: Path, stat: os.stat_result) -> bytes | None:
    if S_ISLNK(stat.st_mode):
        return os.readlink(os.fsencode(file))
    try:
        with open(os.open(file, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK), "rb") as opened:
            return opened.read() if os.fstat(opened.fileno()).st_size <= MAX_FILE_BYTES else None
    except PermissionError:
        return None
