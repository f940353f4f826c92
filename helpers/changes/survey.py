"""Compares the config folder with the latest checkpoint, reading only files whose stat differs."""

import os
import re
import time
from collections.abc import Callable
from typing import NamedTuple

from helpers.base.current_options import options_or_defaults
from helpers.base.paths import MAIN_FILE, Paths
from helpers.changes.coverage import HOME_LIMITS, OTHER_LIMITS, Scan, lineage, scan
from helpers.changes.history import History
from helpers.changes.versions import Change, Version, read_version, same

# A file written this recently could be written again with no change to its times.
COARSEST_CLOCK_NS = 2_000_000_000


class Survey(NamedTuple):
    changes: list[Change]
    files: dict[str, Version | None]  # all that differs, with what is not worth calling a change
    signatures: dict[str, int] | None  # None when they are as stored
    scan: Scan


def is_home(paths: Paths) -> bool:
    return any((paths.config / name).exists() for name in (MAIN_FILE, ".HA_VERSION"))


def survey(history: History, keep: Callable[[bytes], None] | None = None) -> Survey:
    """Saves nothing, but gives each new content to `keep`."""
    paths, settled = history.paths, time.time_ns() - COARSEST_CLOCK_NS
    limits = HOME_LIMITS if history.step or is_home(paths) else OTHER_LIMITS
    seen = scan(paths, limits, _excluded(paths))
    if not history.step and not keep:
        return Survey([], {}, None, seen)
    stored: dict[str, int] = history.fact("signatures", {})
    signatures = {path: _signature(stat, settled) for path, stat in seen.found.items()}
    differing = [
        Change(path, history.file(path), None) for path in stored.keys() - signatures.keys()
    ]
    for path in [path for path, now in signatures.items() if not now or stored.get(path) != now]:
        before, (after, content) = history.file(path), read_version(paths.config / path)
        if keep and after and after.blob and after.blob != (before and before.blob):
            keep(content)
        if after != before:
            differing.append(Change(path, before, after))
    # What comes into view was not created, and what goes out of view was not deleted.
    unseen = {*seen.unseen, *history.fact("unseen", ())}
    changes = [
        change
        for change in differing
        if history.step and _is_news(change) and unseen.isdisjoint(lineage(change.path))
    ]
    files = {change.path: change.after for change in differing}
    return Survey(sorted(changes), files, None if signatures == stored else signatures, seen)


def record(history: History) -> Survey:
    """Adds a step. Contents reach the disk before anything refers to them."""
    with history.blobs.writing() as keep:
        found = survey(history, keep)
    history.add_step(found.files, found.changes)
    if found.signatures is not None:
        history.note("signatures", found.signatures)
    history.note("unseen", found.scan.unseen)
    return found


def _excluded(paths: Paths) -> tuple[str, ...]:
    """Loading the options would add a quarter to every checkpoint, and few people set this one."""
    file = paths.data / "options.json"
    is_set = file.is_file() and re.search(rb'"changes_exclude"\s*:\s*\[\s*"', file.read_bytes())
    return options_or_defaults(paths).changes_exclude if is_set else ()


def _signature(stat: os.stat_result, settled: int) -> int:
    """0 means: read it next time too."""
    if stat.st_ctime_ns > settled:
        return 0
    return hash((stat.st_ctime_ns, stat.st_mtime_ns, stat.st_size, stat.st_ino))


def _is_news(change: Change) -> bool:
    sides = change.before, change.after
    return not same(*sides) and any(side.is_kept for side in sides if side)
