"""Finds the uses of a name that the index cannot vouch for: other programs', and computed ones."""

import json
import os
import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path

from helpers.base.paths import STORAGE, Paths
from helpers.references.index import Index, Place
from helpers.references.scan import NAME

# Node-RED's flows, AppDaemon, pyscript, ESPHome, and YAML that nothing includes.
SEARCHED = re.compile(r"flows.*\.json|.*\.(py|ya?ml|jinja|sh)")
SKIPPED = {"custom_components", "deps", "node_modules", "www", "tts", "backups", "blueprints"}
MAX_DEPTH = 4
MAX_FOLDERS = 2_000  # in each of the config folder and the other add-ons' folders
MAX_FILE_BYTES = 16 << 20
WORD = re.compile(rf"(?<![\w-])(?:states\.)?({NAME}|[0-9a-f]{{32}})")
# What follows the start of an id that is then joined to something, or that ends in a wildcard.
GOES_ON = r"""(?:\\?["']+\s*[~+]|\{[{%}]|\$\{|%s|\*)"""


def indexed_files(index: Index) -> list[Path]:
    loader = index.configuration.loader
    macros = (loader.config / "custom_templates").rglob("*.jinja")
    return sorted(file for file in {*loader.files, *macros} if file.name != "secrets.yaml")


def named_elsewhere(paths: Paths, index: Index, names: Collection[str]) -> dict[str, list[Place]]:
    """Return the places outside the index at which each of these ids is written."""
    found, indexed, wanted = defaultdict(list), set(indexed_files(index)), set(names)
    texts = {
        index.configuration.loader.name_of(file): _read(file)
        for root in (paths.config, *paths.other_folders)
        for file in _files_in(root)
        if file not in indexed
    }
    for name, text in texts.items():
        matches = [match for match in WORD.finditer(text) if match[1] in wanted]
        for line, match in _numbered(text, matches):
            found[match[1]].append(Place(name, line))
    for title, settings in _integrations(paths, index):
        for name in wanted.intersection(WORD.findall(settings)):
            found[name].append(Place(f"the settings of the integration '{title}'", 0))
    return {name: list(dict.fromkeys(places)) for name, places in found.items()}


def computed_names(index: Index, entity_ids: Collection[str]) -> list[tuple[Place, str]]:
    """Return where an id is put together, or has a wildcard, that may come to one of these."""
    texts = {index.configuration.loader.name_of(file): _read(file) for file in indexed_files(index)}
    stored = {one.title: json.dumps(one.value) for one in index.documents if one.is_stored}
    domains = "|".join({entity_id.partition(".")[0] for entity_id in entity_ids})
    pattern = re.compile(rf"\b({domains})(?:\.(\w*){GOES_ON}|\[\W?(\w*))")
    found = []
    for name, text in (texts | stored).items() if domains else ():
        for line, match in _numbered(text, list(pattern.finditer(text))):
            start = f"{match[1]}.{match[2] or match[3] or ''}"
            if any(entity_id.startswith(start) for entity_id in entity_ids):
                found.append((Place(name, line if name in texts else 0), f"{start}…"))
    return list(dict.fromkeys(found))


def _numbered(text: str, matches: list[re.Match[str]]) -> Iterator[tuple[int, re.Match[str]]]:
    line, counted = 1, 0
    for match in matches:
        line, counted = line + text.count("\n", counted, match.start()), match.start()
        yield line, match


def _files_in(root: Path) -> Iterator[Path]:
    for parent, folders, names in islice(os.walk(root), MAX_FOLDERS):
        is_deep = len(Path(parent).relative_to(root).parts) >= MAX_DEPTH
        folders[:] = [] if is_deep else [n for n in folders if n[0] != "." and n not in SKIPPED]
        yield from (Path(parent, name) for name in sorted(names) if SEARCHED.fullmatch(name))


def _read(file: Path) -> str:
    with suppress(OSError):
        if file.is_file() and file.stat().st_size <= MAX_FILE_BYTES:
            return file.read_text(errors="replace")
    return ""


def _integrations(paths: Paths, index: Index) -> Iterator[tuple[str, str]]:
    """Yield the title and settings of each that is no helper, such as a HomeKit bridge."""
    helpers = {one.key for one in index.documents if one.kind == "helper"}
    with suppress(ValueError):  # a copy of the folder has no such file
        for entry in json.loads(_read(paths.config / STORAGE / "core.config_entries"))["data"][
            "entries"
        ]:
            if entry["entry_id"] not in helpers:
                yield (
                    entry["title"],
                    json.dumps([entry["data"], entry["options"], entry.get("subentries")]),
                )
