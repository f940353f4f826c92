"""Finds the home's secrets: the values in every `secrets.yaml`, and credentials in `.storage`."""

import json
import os
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path, PurePath

from helpers.base.files import write_atomic
from helpers.base.paths import MAIN_FILE, Paths

Secret = tuple[str, str]  # its name, its value

SENSITIVE_NAME = re.compile(
    r"pass|pwd|psk|token(?!_(type|expir|url|uri|endpoint))|secret|credential|webhook_id|cookie"
    r"|(?<!translation_)(?<!original_)\Bkey$|(^|_)(pin|code)$",
    re.IGNORECASE,
)
SECRET_FILES = ("secrets.yaml", "secrets.yml")
# Large, and never home to a secrets.yaml.
SKIPPED_FOLDERS = {"custom_components", "deps", "media", "node_modules", "tts", "www"}
# The stores that hold no credentials and are large or rewritten all the time.
SKIPPED_STORES = re.compile(
    r"core\.(\w+_registry|restore_state)|trace\.|lovelace|hacs\.(data|repos)"
)
MAX_FOLDERS_ELSEWHERE = 2_000  # a folder that is no configuration may be a whole disk
MAX_DEPTH = 100  # os.walk recurses
MAX_STORE_BYTES = 16 << 20
PAIR_ON_A_LINE = re.compile(
    r"""^[ \t]*([\w.-]+):[ \t\xa0]+(["']?)(.*?)\2(?:[ \t]+#.*|\s*)$""", re.M
)


def find_secrets(paths: Paths) -> list[Secret]:
    """Parsing is cached by file, since hooks ask on every tool call."""
    cache_path = paths.cache / "secrets.json"
    try:
        cached = json.loads(cache_path.read_bytes())
    except (OSError, ValueError):
        cached = {}
    current: dict[str, list[list[str]]] = {}
    for path in _source_files(paths.config):
        with suppress(OSError):
            stat = path.stat()
            if stat.st_size <= MAX_STORE_BYTES:
                version = f"{path}:{stat.st_ctime_ns}:{stat.st_size}"
                current[version] = cached[version] if version in cached else _read(path)
    if current != cached:
        with suppress(OSError):  # masking must work on a full disk too
            write_atomic(cache_path, json.dumps(current).encode(), durable=False)
    return [(name, value) for pairs in current.values() for name, value in pairs]


def _source_files(config: Path) -> Iterator[Path]:
    most = None if (config / MAIN_FILE).exists() else MAX_FOLDERS_ELSEWHERE
    for folder, folders, names in islice(os.walk(config), most):
        folders[:] = [name for name in folders if name[0] != "." and name not in SKIPPED_FOLDERS]
        if folder.count("/") > MAX_DEPTH:
            folders.clear()
        yield from (Path(folder, name) for name in names if name in SECRET_FILES)
    yield from (path for path in config.glob(".storage/*") if not SKIPPED_STORES.match(path.name))


def _read(path: Path) -> list[list[str]]:
    text = path.read_text(encoding="utf-8-sig", errors="replace")
    return [list(pair) for pair in secrets_in(path, text)]


def secrets_in(path: PurePath, text: str) -> list[Secret]:
    return _in_store(text) if path.parent.name == ".storage" else _in_yaml(text)


def _in_store(text: str) -> list[Secret]:
    try:
        data = json.loads(text)["data"]
    except (ValueError, TypeError, KeyError, RecursionError):
        return []
    return [pair for pair in _leaves("", data) if SENSITIVE_NAME.search(pair[0])]


def _in_yaml(text: str) -> list[Secret]:
    import yaml

    # The lines count too: they hold values as written, and a file that is half edited.
    as_written = [(name, value) for name, _, value in PAIR_ON_A_LINE.findall(text)]
    try:
        return [*_leaves("", yaml.load(text, yaml.BaseLoader)), *as_written]
    except (yaml.YAMLError, RecursionError):
        return as_written


def _leaves(name: str, node: object) -> Iterator[Secret]:
    if isinstance(node, dict):
        for key, child in node.items():
            yield from _leaves(str(key), child)
    elif isinstance(node, list):
        for child in node:
            yield from _leaves(name, child)
    elif isinstance(node, str):
        yield name, node
