"""What checkpoints cover of other add-ons' folders, which may be far too large to walk.

Each folder in them is covered while it is small. Whatever a tool call names is covered as well.
"""

import os
import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from itertools import islice

from helpers.changes.coverage import Limits, Scan, TooLargeError, scan_into
from helpers.changes.history import History

LIMITS = Limits(1_000, 32 << 20)  # of each folder
MAX_ENTRIES = 4_000  # of all of them
MAX_NAMED = 200
RETRY_STEPS = 200  # after so many checkpoints, a folder that was too large is tried again
TOO_LARGE = "too large to cover, but for the files that a turn names"


def note_named(history: History, words: Iterable[str], folder: str) -> None:
    """Cover from now on what a tool call names in those folders, whether it exists or not."""
    roots = tuple(f"{root}/" for root in history.paths.other_folders)
    if not roots:
        return
    words = [re.sub(r"/[^/]*[*?].*", "", word) for word in words]  # for a pattern, its folder
    starts = [
        folder,
        *(word for word in words if f"{word}/".startswith(roots) and os.path.isdir(word)),
    ]
    paths = (os.path.realpath(os.path.join(start, word)) for start in starts[:3] for word in words)
    if named := [path for path in paths if path.startswith(roots)]:
        history.set_fact(
            "named", [*dict.fromkeys([*named, *history.fact("named", ())])][:MAX_NAMED]
        )


def scan_other_folders(history: History, result: Scan, excluded: Sequence[str]) -> None:
    """Add them to a scan of the config folder."""
    lately = {
        p: step
        for p, step in history.fact("too_large", {}).items()
        if history.step - step < RETRY_STEPS
    }
    limit = len(result.found) + MAX_ENTRIES

    def add(path: str) -> bool:
        if path not in lately:
            with suppress(TooLargeError):
                room = LIMITS._replace(entries=min(LIMITS.entries, limit - len(result.found)))
                scan_into(result, history.paths, path, room, excluded)
                return True
        result.too_large[path] = lately.get(path, history.step)
        result.left_out[path] = TOO_LARGE
        result.unseen.append(path)
        return False

    for root in history.paths.other_folders:
        with suppress(OSError), os.scandir(root) as entries:
            names = [entry.path for entry in islice(entries, LIMITS.entries + 1)]
            if len(names) > LIMITS.entries:
                result.left_out[str(root)] = TOO_LARGE
                result.unseen.append(str(root))
            else:
                for path in sorted(names):
                    add(path)
    limit += MAX_ENTRIES
    for path in history.fact("named", ()):
        if path not in result.left_out and (path in result.found or add(path)):
            result.named.append(path)
