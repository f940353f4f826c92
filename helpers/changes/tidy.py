"""Keeps the history within its age and size. The slow part, packing, holds nobody up."""

import os
import sys
import time
from pathlib import Path

from helpers.base.current_options import options_or_defaults
from helpers.base.files import locked
from helpers.base.paths import Paths
from helpers.changes.history import History, folder_of, open_history
from helpers.changes.versions import shown

MAX_ENTRIES = 1_000


def tidy(paths: Paths) -> None:
    options = options_or_defaults(paths)
    oldest = time.time() - options.changes_keep_days * 86_400
    with locked(folder_of(paths) / "tidy.lock"):
        with open_history(paths) as history:
            recent = sum(entry.time >= oldest for entry in history.entries())
            _keep_newest(history, min(recent, MAX_ENTRIES))
        _repack(paths)
        # Only now, as deltas, do the old versions show what they cost.
        while _trim_to(paths, options.changes_keep_mib << 20):
            _repack(paths)


def _keep_newest(history: History, count: int) -> bool:
    doomed = [entry for entry in history.entries()[count:] if entry.stop is not None]
    for entry in doomed:
        history.remove(entry)
    history.forget_steps(min((entry.start for entry in history.entries()), default=history.step))
    return bool(doomed)


def _trim_to(paths: Paths, limit: int) -> bool:
    """Counts the old versions, not the copy of the present. The newest change is always kept."""
    with open_history(paths) as history:
        present = {version.blob for version in history.files().values()}
        sizes = history.blobs.sizes_on_disk(_needed(history).keys() - present)
        total = 0
        for count, entry in enumerate(history.entries()):
            log = history.log(entry.start, entry.stop)
            size = sum(sizes.pop(change.before.blob, 0) for change in log if change.before)
            if total and total + size > limit:
                return _keep_newest(history, count)
            total += size
    return False


def _needed(history: History) -> dict[str, str]:
    """The name of the file that each blob belongs to. Newest first, as git likes it for deltas."""
    versions = list(history.files().items())
    for change in reversed(list(history.log())):
        versions += [(change.path, side) for side in (change.after, change.before) if side]
    return {version.blob: shown(path)[-200:] for path, version in versions if version.blob}


def _repack(paths: Paths) -> None:
    with open_history(paths) as history:
        needed = _needed(history)
    packs = [history.blobs.pack(needed)]
    with open_history(paths) as history:
        if meanwhile := {blob: "" for blob in _needed(history) if blob not in needed}:
            packs.append(history.blobs.pack(meanwhile))
        history.blobs.keep_only(packs)


if __name__ == "__main__":
    os.nice(10)
    tidy(Paths(*map(Path, sys.argv[1:])))
