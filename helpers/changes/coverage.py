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
TOO_LARGE = f"over {MAX_FILE_BYTES >> 20} MiB"

LEFT_OUT_ENDINGS = {
    ending: reason
    for reason, endings in {
        "databases": "db db-wal db-shm db-journal sqlite sqlite3 sqlite-wal sqlite-shm",
        "logs": "log",
        "media": "jpg jpeg png gif webp heic bmp mp4 mkv mov avi webm mp3 wav ogg flac m4a",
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
    "state that is rewritten all the time": (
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
    found: dict[str, os.stat_result]  # files, folders and symlinks, by relative path
    left_out: dict[str, str]  # the reason, by path
    unseen: list[str]  # those of them that another scan might cover, folders above all


def scan(paths: Paths, limits: Limits, excluded: Sequence[str] = ()) -> Scan:
    result = Scan({}, {}, [])
    found, left_out, unseen = result
    patterns = "|".join(fnmatch.translate(pattern.strip("/")) for pattern in excluded)
    is_excluded = re.compile(patterns).match if patterns else None
    own_folder, device = os.path.relpath(paths.data, paths.config), paths.config.stat().st_dev
    if own_folder == ".":
        raise UserError("Checkpoints need a data folder that is not the config folder itself.")
    folders, size = [""], 0
    while folders:
        prefix = folders.pop()
        try:
            descriptor = os.open(f"{paths.config}/{prefix[:-1]}", os.O_DIRECTORY | os.O_NOFOLLOW)
        except OSError:
            if not prefix:
                raise
            left_out[prefix[:-1]] = "unreadable"
            unseen.append(prefix[:-1])
            continue
        try:
            for entry in os.scandir(descriptor):
                path = prefix + entry.name
                if len(found) + len(left_out) >= limits.entries or size > limits.size:
                    raise _too_large(paths, limits, [*found, *left_out])
                try:
                    stat = entry.stat(follow_symlinks=False)
                except FileNotFoundError:
                    continue
                is_folder = S_ISDIR(stat.st_mode)
                if is_excluded and is_excluded(path):
                    reason: str | None = "in the changes_exclude option"
                    unseen.append(path)
                elif is_folder and (path == own_folder or stat.st_dev != device):
                    reason = "our own data" if path == own_folder else "on another disk"
                elif is_folder and (path.count("/") >= MAX_DEPTH or len(path) > MAX_FOLDER_PATH):
                    reason = "nested too deep"
                else:
                    reason = _reason(path, entry.name, is_folder)
                if reason:
                    left_out[path] = reason
                    if is_folder:
                        unseen.append(path)
                    continue
                found[path] = stat
                if is_folder:
                    folders.append(f"{path}/")
                elif can_keep(stat):
                    size += stat.st_size
                else:
                    left_out[path] = TOO_LARGE if S_ISREG(stat.st_mode) else "sockets and devices"
        finally:
            os.close(descriptor)
    return result


def can_keep(stat: os.stat_result) -> bool:
    return S_ISLNK(stat.st_mode) or (S_ISREG(stat.st_mode) and stat.st_size <= MAX_FILE_BYTES)


def is_left_out(path: str) -> bool:
    """By its name alone, so that a watcher can ignore the database's every write."""
    return any(_reason(up, up.rpartition("/")[2], up != path) for up in lineage(path))


def lineage(path: str) -> Iterable[str]:
    """The path and each folder above it."""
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
    fullest = Counter(path.partition("/")[0] for path in seen).most_common(1)[0][0]
    return TooLargeError(
        f"No checkpoints: {paths.config} holds more than {limits.entries:,} files or "
        f"{limits.size >> 20} MiB. Leave out a large folder, such as {fullest!r}, with the "
        "changes_exclude option."
    )
