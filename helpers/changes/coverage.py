"""Walks the config folder, and decides what a checkpoint covers. No ignore file has a say."""

import fnmatch
import os
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from stat import S_ISDIR, S_ISLNK, S_ISREG
from typing import NamedTuple

from helpers.base.errors import UserError
from helpers.base.paths import Paths

MAX_FILE_BYTES = 16 << 20  # the entity registry of a house with 10,000 entities fits
MAX_DEPTH = 32
MAX_FOLDER_PATH = 800  # characters; the system takes 4,096 bytes
DRAFT = "an unfinished write"
PICTURE = "pictures"
VOLATILE = "state that is rewritten all the time"
# Such a file changes by itself, so that is no sign of a turn's doing.
ALWAYS_CHANGING = {"databases", "logs", "caches", "camera snapshots", VOLATILE, DRAFT}
TOO_LARGE = f"over {MAX_FILE_BYTES >> 20} MiB"

LEFT_OUT_ENDINGS = {
    ending: reason
    for reason, endings in {
        "databases": "db db-wal db-shm db-journal sqlite sqlite3 sqlite-wal sqlite-shm",
        "logs": "log",
        PICTURE: "jpg jpeg png gif webp heic bmp",
        "media": "mp4 mkv mov avi webm mp3 wav ogg flac m4a",
        "caches": "pyc cache",
    }.items()
    for ending in endings.split()
}
LEFT_OUT_NAMES = {
    ".git": "git's own data",
    **dict.fromkeys(["__pycache__", "node_modules", ".cache", ".venv"], "caches"),
    **dict.fromkeys([".esphome", ".platformio", ".pioenvs", ".piolibdeps"], "caches"),
}
LEFT_OUT_PATHS = {  # at most one folder deep
    "media": r"media|image",
    "caches": r"deps|tts",
    "backups": r"backups",
    "logs": r"[^/]+\.log\.\w+|zigbee2mqtt/log",
    "databases": r"[^/]+\.db(?:-\w+)?\.corrupt\.[^/]+",
    VOLATILE: (
        r"\.ha_run\.lock|\.HA_VERSION|zigbee2mqtt/state\.json|\.storage/(?:core\.restore_state"
        r"|auth|http\.auth|tmp\w+|(?:trace|bluetooth)\.[^/]+|hacs\.(?:data|repositories))"
    ),
}
BY_PATH = re.compile("|".join(f"({pattern})" for pattern in LEFT_OUT_PATHS.values())).fullmatch
IS_DRAFT = re.compile(r"\.[0-9a-f]{12}\.tmp").fullmatch  # as write_atomic names them


class Limits(NamedTuple):
    entries: int
    size: int


HOME_LIMITS = Limits(100_000, 512 << 20)
# For a folder that is no Home Assistant configuration, and may be someone's whole disk.
OTHER_LIMITS = Limits(10_000, 100 << 20)


class TooLargeError(UserError):
    """The folder is past the limits."""


class Scan(NamedTuple):
    """Paths are relative in the config folder, and else absolute."""

    found: dict[str, os.stat_result]  # files, folders and symlinks
    pictures: dict[str, os.stat_result]  # `pictures.py` decides on these
    uncovered: dict[str, os.stat_result]  # the files that get no copy
    left_out: dict[str, str]  # the reason for each of those, and of the folders below
    unseen: list[str]  # the folders that were not entered
    named: list[str]  # what was looked at within those, since a tool call named it
    too_large: dict[str, int]  # of other add-ons' folders, with the step that found each so


def scan(paths: Paths, limits: Limits, excluded: Sequence[str] = ()) -> Scan:
    if paths.data == paths.config:
        raise UserError("Checkpoints need a data folder that is not the config folder itself.")
    result = Scan({}, {}, {}, {}, [], [], {})
    scan_into(result, paths, "", limits, excluded)
    return result


def scan_into(total: Scan, paths: Paths, top: str, limits: Limits, excluded: Sequence[str]) -> None:
    """Add a folder or a file to a scan: all of it, or nothing if it is past the limits.

    `top` is empty for the config folder, and else absolute.
    """
    walk = _Walk(paths, limits, excluded, top)
    if not top:
        walk.folders.append("")
    elif os.path.lexists(top):
        walk.add(top, os.path.basename(top), os.lstat(top))
    while walk.folders:
        walk.enter(walk.folders.pop())
    for name in ("found", "pictures", "uncovered", "left_out"):
        getattr(total, name).update(getattr(walk.result, name))
    total.unseen.extend(walk.result.unseen)


class _Walk:
    def __init__(self, paths: Paths, limits: Limits, excluded: Sequence[str], top: str) -> None:
        self.paths, self.limits, self.size = paths, limits, 0
        self.result, self.folders = Scan({}, {}, {}, {}, [], [], {}), list[str]()
        patterns = "|".join(fnmatch.translate(pattern.strip("/")) for pattern in excluded)
        self.is_excluded = re.compile(f"/?(?:{patterns})").match if patterns else None
        self.own_folders = {os.path.relpath(paths.data, paths.config), str(paths.data)}
        self.device = os.stat(top if os.path.isdir(top) else paths.config).st_dev

    def enter(self, folder: str) -> None:
        try:
            descriptor = os.open(self.paths.config / folder, os.O_DIRECTORY | os.O_NOFOLLOW)
        except OSError:
            if not folder:
                raise
            self.result.left_out[folder] = "unreadable"
            self.result.unseen.append(folder)
            return
        prefix = folder and f"{folder}/"
        try:
            with os.scandir(descriptor) as entries:
                for entry in entries:
                    try:
                        stat = entry.stat(follow_symlinks=False)
                    except FileNotFoundError:
                        continue
                    self.add(prefix + entry.name, entry.name, stat)
        finally:
            os.close(descriptor)

    def add(self, path: str, name: str, stat: os.stat_result) -> None:
        found, pictures, uncovered, left_out, unseen, _, _ = self.result
        if (
            len(found) + len(pictures) + len(left_out) >= self.limits.entries
            or self.size > self.limits.size
        ):
            raise _too_large(self.paths, self.limits, [*found, *pictures, *left_out])
        is_folder = S_ISDIR(stat.st_mode)
        if self.is_excluded and self.is_excluded(path):
            reason: str | None = "in the changes_exclude option"
        elif is_folder and (path in self.own_folders or stat.st_dev != self.device):
            reason = "our own data" if path in self.own_folders else "on another disk"
        elif is_folder and (path.count("/") >= MAX_DEPTH or len(path) > MAX_FOLDER_PATH):
            reason = "nested too deep"
        else:
            reason = _reason(path, name, is_folder)
        if reason == PICTURE:
            pictures[path] = stat
        elif reason:
            left_out[path] = reason
            if is_folder:
                unseen.append(path)
            else:
                uncovered[path] = stat
        else:
            found[path] = stat
            if is_folder:
                self.folders.append(path)
            elif can_keep(stat):
                self.size += stat.st_size
            elif S_ISREG(stat.st_mode):
                left_out[path], uncovered[path] = TOO_LARGE, stat
            else:
                left_out[path] = "sockets and devices"


def can_keep(stat: os.stat_result) -> bool:
    return S_ISLNK(stat.st_mode) or (S_ISREG(stat.st_mode) and stat.st_size <= MAX_FILE_BYTES)


def is_picture(path: str) -> bool:
    return LEFT_OUT_ENDINGS.get(path.rpartition(".")[2].lower()) == PICTURE


def is_left_out(path: str) -> bool:
    """Tell by a name alone, so that a watcher can ignore the database's every write."""
    return any(_reason(up, up.rpartition("/")[2], up != path) for up in self_and_parents(path))


def self_and_parents(path: str) -> Iterable[str]:
    while path:
        yield path
        path = path.rpartition("/")[0]


def _reason(path: str, name: str, is_folder: bool) -> str | None:
    if path.count("/") < 2 and (match := BY_PATH(path)):
        return list(LEFT_OUT_PATHS)[(match.lastindex or 0) - 1]
    _, dot, ending = name.rpartition(".")
    if is_folder or not dot or name in LEFT_OUT_NAMES:
        return LEFT_OUT_NAMES.get(name)
    return DRAFT if ending == "tmp" and IS_DRAFT(name) else LEFT_OUT_ENDINGS.get(ending.lower())


def _too_large(paths: Paths, limits: Limits, seen: list[str]) -> TooLargeError:
    fullest = max(
        tops := Counter(path.partition("/")[0] for path in seen), key=tops.__getitem__, default=""
    )
    return TooLargeError(
        f"No checkpoints: {paths.config} holds more than {limits.entries:,} files or "
        f"{limits.size >> 20} MiB. Leave out a large folder, such as {fullest!r}, with the "
        "changes_exclude option."
    )
