"""Compares the files with the latest checkpoint, reading only those whose stat differs."""

import os
import re
import time
from collections.abc import Callable, Collection
from typing import NamedTuple

from helpers.base.current_options import options_or_defaults
from helpers.base.paths import MAIN_FILE, Paths
from helpers.changes.coverage import HOME_LIMITS, OTHER_LIMITS, Scan, scan, self_and_parents
from helpers.changes.history import History
from helpers.changes.other_folders import scan_other_folders
from helpers.changes.pictures import left_out_pictures
from helpers.changes.repair import ensure_intact, note_packs
from helpers.changes.versions import Change, Version, read_version, same

# A file written this recently could be written again with no change to its times.
COARSEST_CLOCK_NS = 2_000_000_000


class WorkingTree(NamedTuple):
    changes: list[Change]
    files: dict[str, Version | None]  # all that differs, with what is not worth calling a change
    uncovered: dict[str, str]  # the left-out files that differ, with why each is left out
    scan: Scan
    facts: dict[str, object]  # those of the history's that a checkpoint now would change


def is_home(paths: Paths) -> bool:
    return any((paths.config / name).exists() for name in (MAIN_FILE, ".HA_VERSION"))


def read_working_tree(history: History, keep: Callable[[bytes], None] | None = None) -> WorkingTree:
    """Return what differs. It saves nothing, but gives each new content to `keep`."""
    settled, seen = time.time_ns() - COARSEST_CLOCK_NS, _scan(history)
    stored: dict[str, int] | None = history.fact("signatures")  # None before the first checkpoint
    if stored is None and not keep:
        return WorkingTree([], {}, {}, seen, {})
    signatures = {path: _signature(stat, settled) for path, stat in seen.found.items()}
    known = stored or {}
    differing = [
        Change(path, history.file(path), None) for path in known.keys() - signatures.keys()
    ]
    for path in [path for path, now in signatures.items() if not now or known.get(path) != now]:
        before, (after, content) = history.file(path), read_version(history.paths.config / path)
        if keep and after and after.blob and after.blob != (before and before.blob):
            keep(content)
        if after != before:
            differing.append(Change(path, before, after))
    # What comes into view was not created, and what goes out of view was not deleted.
    uncovered_before: dict[str, list[object]] = history.fact("uncovered", {})
    # Format 1 covered no pictures, and has no list of what it left out.
    files_unseen = uncovered_before if history.fact("uncovered") is not None else seen.pictures
    views = [
        (
            {*history.fact("unseen", ()), *(files_unseen.keys() - known.keys())},
            set(history.fact("named_seen", ())),
        ),
        ({*seen.unseen, *(seen.uncovered.keys() - signatures.keys())}, set(seen.named)),
    ]
    changes = [
        change
        for change in (differing if stored is not None else ())
        if _is_news(change) and all(_is_in_view(change.path, *view) for view in views)
    ]
    uncovered = {
        path: [_signature(stat, stat.st_ctime_ns), seen.left_out[path]]
        for path, stat in seen.uncovered.items()
    }
    facts = {
        "signatures": (stored, signatures),
        "uncovered": (history.fact("uncovered"), uncovered),
        "unseen": (history.fact("unseen"), seen.unseen),
        "named_seen": (history.fact("named_seen"), seen.named),
        "too_large": (history.fact("too_large"), seen.too_large),
    }
    touched = {
        path: str((uncovered.get(path) or uncovered_before[path])[1])
        for path in uncovered.keys() | uncovered_before.keys()
        if uncovered.get(path) != uncovered_before.get(path)
        and (path in uncovered or path not in seen.found)
    }
    return WorkingTree(
        sorted(changes),
        {change.path: change.after for change in differing},
        touched,
        seen,
        {name: now for name, (before, now) in facts.items() if now != before},
    )


def save_contents(history: History) -> WorkingTree:
    """Copy the new contents, which reach the disk before anything refers to them."""
    ensure_intact(history)
    with history.blobs.writing() as keep:
        tree = read_working_tree(history, keep)
    for name, value in tree.facts.items():
        history.set_fact(name, value)
    note_packs(history)
    return tree


def _scan(history: History) -> Scan:
    paths, excluded = history.paths, _excluded(history.paths)
    seen = scan(paths, HOME_LIMITS if history.step or is_home(paths) else OTHER_LIMITS, excluded)
    scan_other_folders(history, seen, excluded)
    reasons = left_out_pictures(history, seen.pictures)
    seen.left_out.update(reasons)
    for path, stat in seen.pictures.items():
        (seen.uncovered if path in reasons else seen.found)[path] = stat
    return seen


def _excluded(paths: Paths) -> tuple[str, ...]:
    """Return `changes_exclude`. Few set it, and loading options adds a quarter to a checkpoint."""
    file = paths.data / "options.json"
    is_set = file.is_file() and re.search(rb'"changes_exclude"\s*:\s*\[\s*"', file.read_bytes())
    return options_or_defaults(paths).changes_exclude if is_set else ()


def _signature(stat: os.stat_result, settled: int) -> int:
    """Return a number that changes when the file does, or 0 if it must be read next time too."""
    if stat.st_ctime_ns > settled:
        return 0
    return hash((stat.st_ctime_ns, stat.st_mtime_ns, stat.st_size, stat.st_ino))


def _is_in_view(path: str, unseen: Collection[str], named: Collection[str]) -> bool:
    """Tell whether a scan looked at a path. The nearest folder that is in either set decides."""
    nearest = next((up for up in self_and_parents(path) if up in unseen or up in named), None)
    return nearest not in unseen


def _is_news(change: Change) -> bool:
    sides = change.before, change.after
    return not same(*sides) and any(side.is_kept for side in sides if side)
