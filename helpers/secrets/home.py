"""Learns the secrets in the home's files. The guard asks on every tool call, so it is cached."""

import json
import os
import zlib
from collections import deque
from contextlib import suppress
from itertools import islice
from pathlib import Path
from stat import S_ISREG
from typing import Any, NamedTuple

from helpers.base.files import write_atomic
from helpers.base.paths import OWN_MODEL_FILE, STORAGE, Paths
from helpers.secrets.files import MEDIA, file_kind, flat_names, shares_names
from helpers.secrets.known import KnownSecrets

FORMAT = 2
# Other people's code and bulk. What is learnt elsewhere is masked there too.
SKIPPED_FOLDERS = {
    *("custom_components", "deps", "node_modules", "site-packages", "__pycache__", "www", "tts"),
    *("media", "image", "backups", "log", "logs", "venv"),
}
HIDDEN_FOLDERS = {".storage", ".cloud", ".ssh"}  # the only ones that are read
# Large or rewritten all the time, and never where a credential is first written.
SKIPPED_STARTS = ("core.restore_state", "trace.", "bluetooth.", "hacs.", "state.json")
SKIPPED_ENDS = (*MEDIA, "_registry", ".log", ".db", "-wal", "-shm", ".tar", ".gz", ".zip", ".md")
OWN_KEYS = ("token", "grant-key", "integration-token")  # in the data folder
MAX_ENTRIES = 50_000  # nearest the top first
MAX_ENTRIES_ELSEWHERE = 5_000  # a folder that is no configuration may be a whole disk
MAX_ENTRIES_OF_OTHERS = 400  # of each of other add-ons' folders; the guard adds what a call names
MAX_BYTES = 64 << 20  # of YAML, and of a file in `.storage`
MAX_OTHER_BYTES = 1 << 20


class Learnt(NamedTuple):
    known: KnownSecrets
    stores: list[str]  # their paths


def learn_home(paths: Paths) -> Learnt:
    """Return the home's secrets as they are now. Only files that have changed are read."""
    versions = _list_files(paths)
    digest = f"{FORMAT} {len(versions)} {zlib.crc32(ascii(versions).encode())}"
    summary = _load(paths.cache / "secrets.json")
    if summary.get("digest") != digest:
        summary = {"digest": digest, **_summarise(paths, versions)}
        _save(paths.cache / "secrets.json", summary)
    return Learnt(KnownSecrets(summary["known"]), summary["stores"])


def read_text(file: Path, limit: int = MAX_BYTES) -> str:
    """Return a file's text, or nothing if it is larger than that or cannot be read."""
    try:
        is_readable = file.is_file() and file.stat().st_size <= limit
        return file.read_text(encoding="utf-8-sig", errors="replace") if is_readable else ""
    except OSError:
        return ""


def is_other_peoples(path: str) -> bool:
    return not SKIPPED_FOLDERS.isdisjoint(path.split("/")[:-1])


def _list_files(paths: Paths) -> dict[str, int]:
    """Return the files to learn from, each with a number that changes when it does."""
    versions: dict[str, int] = {}
    _walk(paths, "", MAX_ENTRIES if paths.has_configuration() else MAX_ENTRIES_ELSEWHERE, versions)
    for folder in paths.other_folders:
        _walk(paths, f"{folder}/", MAX_ENTRIES_OF_OTHERS, versions)
    for name in (*OWN_KEYS, OWN_MODEL_FILE):
        with suppress(OSError):
            versions[f"{paths.data}/{name}"] = (paths.data / name).stat().st_ctime_ns
    return versions


def _walk(paths: Paths, top: str, room: int, versions: dict[str, int]) -> None:
    folders, data = deque([top]), str(paths.data)
    while folders and room > 0:
        prefix = folders.popleft()
        with suppress(OSError), os.scandir(os.path.join(paths.config, prefix)) as entries:
            for entry in islice(entries, room):
                name, room = entry.name, room - 1
                if entry.is_dir(follow_symlinks=False):
                    is_wanted = (
                        name in HIDDEN_FOLDERS if name[0] == "." else name not in SKIPPED_FOLDERS
                    )
                    if is_wanted and entry.path != data:
                        folders.append(f"{prefix}{name}/")
                elif version := _version_of(entry, prefix):
                    versions[prefix + name] = version


def _version_of(entry: os.DirEntry[str], folder: str) -> int | None:
    name = entry.name
    if name.endswith(SKIPPED_ENDS) or name.startswith(SKIPPED_STARTS) or ".log." in name:
        return None
    try:  # not `suppress`, which costs as much as the call
        stat = entry.stat()
    except OSError:
        return None
    limit = MAX_BYTES if folder == STORAGE or name.endswith((".yaml", ".yml")) else MAX_OTHER_BYTES
    return (
        stat.st_ctime_ns + stat.st_size if S_ISREG(stat.st_mode) and stat.st_size <= limit else None
    )


def _summarise(paths: Paths, versions: dict[str, int]) -> dict[str, Any]:
    cache = paths.cache / "secrets-by-file.json"
    cached = _load(cache).get(str(FORMAT), {})
    files = {
        name: cached[name]
        if cached.get(name, {}).get("version") == version
        else _read(paths, name, version)
        for name, version in versions.items()
    }
    if files != cached:
        _save(cache, {str(FORMAT): files})
    total, stores = KnownSecrets(), [name for name, file in files.items() if file.get("is_store")]
    for file in files.values():
        if "known" in file:
            total.update(KnownSecrets(file["known"]))
    names = frozenset(total.store_names)
    for name, file in files.items():
        if shares_names(set(file.get("flat_names", ())), names):  # a copy under another name
            total.learn(name, read_text(paths.config / name), "store")
            stores.append(name)
    total.resolve_variables()
    return {"known": total.as_lists(), "stores": stores}


def _read(paths: Paths, name: str, version: int) -> dict[str, Any]:
    text, known = read_text(paths.config / name), KnownSecrets()
    is_own_key = name in (f"{paths.data}/{key}" for key in OWN_KEYS)
    kind = "key" if is_own_key else file_kind(name, text)
    if "\0" not in text or kind == "store":
        known.learn(name, text.replace("\0", ""), kind)
    facts = {
        "version": version,
        "known": known.as_lists(),
        "is_store": kind == "store",
        "flat_names": sorted(flat_names(text)) if kind == "ordinary" else [],
    }
    return {key: value for key, value in facts.items() if value}


def _load(file: Path) -> dict[str, Any]:
    try:
        return dict(json.loads(file.read_bytes()))
    except (OSError, ValueError, TypeError):
        return {}


def _save(file: Path, content: dict[str, Any]) -> None:
    with suppress(OSError):  # masking must work on a full disk too
        write_atomic(file, json.dumps(content).encode(), durable=False)
