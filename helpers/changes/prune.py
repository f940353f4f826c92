"""Keeps the history within its age and size. The slow part, packing, holds nobody up."""

import os
import sys
from pathlib import Path

from helpers.base.clock import expiry_time
from helpers.base.errors import UserError
from helpers.base.files import locked
from helpers.base.options import load_options
from helpers.base.paths import Paths
from helpers.changes.history import History, folder_of, open_history
from helpers.changes.repair import ensure_intact, needed_blobs, note_packs, repair

MAX_ENTRIES = 1_000


def prune(paths: Paths) -> None:
    options = load_options(paths)
    expiry = expiry_time(paths, options.changes_keep_days)
    with locked(folder_of(paths) / "tidy.lock"):
        with open_history(paths) as history:
            ensure_intact(history)
            entries = history.entries()
            while entries and entries[-1].time < expiry:
                entries.pop()
            _keep_newest(history, min(len(entries), MAX_ENTRIES))
        _repack(paths)
        # Only now, as deltas, do the old versions show what they cost.
        while _trim_to(paths, options.changes_keep_mib << 20):
            _repack(paths)


def _keep_newest(history: History, count: int) -> bool:
    """Drop all other entries that have ended, and return whether there were any."""
    dropped = [entry for entry in history.entries()[count:] if entry.stop is not None]
    for entry in dropped:
        history.remove(entry)
    history.forget_steps(min((entry.start for entry in history.entries()), default=history.step))
    return bool(dropped)


def _trim_to(paths: Paths, limit: int) -> bool:
    """Drop the entries whose old versions exceed the limit. The newest change is always kept."""
    with open_history(paths) as history:
        present = {version.blob for version in history.files().values()}
        sizes = history.blobs.sizes_on_disk(needed_blobs(history).keys() - present)
        total = 0
        for count, entry in enumerate(history.entries()):
            log = history.log(entry.start, entry.stop)
            size = sum(sizes.pop(change.before.blob, 0) for change in log if change.before)
            if total and total + size > limit:
                return _keep_newest(history, count)
            total += size
    return False


def _repack(paths: Paths) -> None:
    with open_history(paths) as history:
        needed = needed_blobs(history)
    try:
        packs = [history.blobs.pack(needed)]
    except UserError:  # packing reads every copy, so it finds what a quick look does not
        with open_history(paths) as history:
            return None if history.blobs.is_readable() else repair(history)
    with open_history(paths) as history:
        if not set(packs) <= history.blobs.packs().keys():
            return None  # it has been repaired meanwhile
        if meanwhile := {blob: "" for blob in needed_blobs(history) if blob not in needed}:
            packs.append(history.blobs.pack(meanwhile))
        history.blobs.keep_only(packs)
        return note_packs(history)


if __name__ == "__main__":
    os.nice(10)
    prune(Paths(*map(Path, sys.argv[1:])))
