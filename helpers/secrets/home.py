"""Learns the secrets in the home's files. The guard asks on every tool call, so it is cached."""

import json
import os
import zlib
from collections import deque
from contextlib import suppress
from pathlib import Path
from stat import S_ISREG
from typing import Any, NamedTuple

from helpers.base.files import write_atomic
from helpers.base.paths import Paths
from helpers.secrets.files import MEDIA, file_kind, flat_names, shares_names
from helpers.secrets.known import Known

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
MAX_BYTES = 64 << 20  # of YAML, and of a file in `.storage`
MAX_OTHER_BYTES = 1 << 20


class Learnt(NamedTuple):
    known: Known
    stores: list[str]  # their paths


def learn_home(paths: Paths) -> Learnt:
    """Return the home's secrets as they are now. Only files that have changed are read."""
    versions = _list_files(paths)
    digest = f"{FORMAT} {len(versions)} {zlib.crc32(ascii(versions).encode())}"
    summary = _load(paths.cache / "secrets.json")
    if summary.get("digest") != digest:
        summary = {"digest": digest, **_summarise(paths, versions)}
        _save(paths.cache / "secrets.json", summary)
    return Learnt(Known(summary["known"]), summary["stores"])


def read_text(file: Path) -> str:
    """Return a file's text, or nothing if it cannot be read."""
    try:
        is_readable = file.is_file() and file.stat().st_size <= MAX_BYTES
        return file.read_text(encoding="utf-8-sig", errors="replace") if is_readable else ""
    except OSError:
        return ""


def is_other_peoples(path: str) -> bool:
    return not SKIPPED_FOLDERS.isdisjoint(path.split("/")[:-1])


def _list_files(paths: Paths) -> dict[str, int]:
    """Return the files to learn from, each with a number that changes when it does."""
    versions: dict[str, int] = {}
    folders, data = deque([""]), f"{paths.data}"
    room = MAX_ENTRIES if paths.has_configuration() else MAX_ENTRIES_ELSEWHERE

    def add(name: str, stat: os.stat_result) -> None:
        is_large_kind = name.startswith(".storage/") or name.endswith((".yaml", ".yml"))
        if S_ISREG(stat.st_mode) and stat.st_size <= (
            MAX_BYTES if is_large_kind else MAX_OTHER_BYTES
        ):
            versions[name] = stat.st_ctime_ns + stat.st_size

    while folders and room > 0:
        prefix = folders.popleft()
        with suppress(OSError), os.scandir(f"{paths.config}/{prefix}") as entries:
            for entry in entries:
                name, room = entry.name, room - 1
                if entry.is_dir(follow_symlinks=False):
                    is_wanted = (
                        name in HIDDEN_FOLDERS if name[0] == "." else name not in SKIPPED_FOLDERS
                    )
                    if is_wanted and entry.path != data:
                        folders.append(f"{prefix}{name}/")
                elif not (
                    name.endswith(SKIPPED_ENDS)
                    or name.startswith(SKIPPED_STARTS)
                    or ".log." in name
                ):
                    try:  # not `suppress`, which costs as much as the call
                        add(prefix + name, entry.stat())
                    except OSError:
                        continue
    for name in OWN_KEYS:
        with suppress(OSError):
            add(f"{data}/{name}", os.stat(f"{data}/{name}"))
    return versions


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
    total, stores = Known(), [name for name, file in files.items() if file.get("is_store")]
    for file in files.values():
        if "known" in file:
            total.update(Known(file["known"]))
    names = frozenset(total.store_names)
    for name, file in files.items():
        if shares_names(set(file.get("flat_names", ())), names):  # a copy under another name
            total.learn(name, read_text(paths.config / name), "store")
            stores.append(name)
    total.resolve_variables()
    return {"known": total.as_lists(), "stores": stores}


def _read(paths: Paths, name: str, version: int) -> dict[str, Any]:
    text, known = read_text(paths.config / name), Known()
    kind = "key" if name.startswith("/") else file_kind(name, text)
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
