"""Which pictures get a copy: a floor plan does, and a camera's snapshots do not."""

import os
import re
from collections import Counter
from collections.abc import Iterable, Mapping

from helpers.changes.history import History

MAX_BYTES = 8 << 20
MAX_TOTAL_BYTES = 128 << 20
MAX_IN_SERIES = 50
MAX_REWRITES = 3  # checkpoints that find a series changed by no turn, with no week's pause
WEEK_S = 7 * 86_400


def left_out_pictures(history: History, pictures: Mapping[str, os.stat_result]) -> dict[str, str]:
    """Return the reason for each picture that gets no copy."""
    series = {path: _series_of(path) for path in pictures}
    sizes, rewrites = Counter(series.values()), history.fact("rewritten_pictures", {})
    reasons, room = {}, MAX_TOTAL_BYTES
    for path in sorted(pictures, key=lambda path: pictures[path].st_mtime):
        size = pictures[path].st_size
        if sizes[series[path]] > MAX_IN_SERIES or rewrites.get(series[path], [0])[0] > MAX_REWRITES:
            reasons[path] = "camera snapshots"
        elif size > min(MAX_BYTES, room):
            reasons[path] = (
                f"pictures over {MAX_BYTES >> 20} MiB, or {MAX_TOTAL_BYTES >> 20} in all"
            )
        else:
            room -= size
    return reasons


def count_rewrites(history: History, changed: Iterable[str], now: float) -> None:
    """Note the pictures that no turn has changed. `now` is the running time."""
    rewrites = history.fact("rewritten_pictures", {})
    recent = {name: seen for name, seen in rewrites.items() if now - seen[1] < WEEK_S}
    for name in set(map(_series_of, changed)):
        recent[name] = [recent.get(name, [0])[0] + 1, now]
    if recent != rewrites:
        history.set_fact("rewritten_pictures", recent)


def _series_of(path: str) -> str:
    """Return a path without its dates and counters."""
    return re.sub(r"(?i)(?<![a-z\d])[a-z]*\d[a-z\d]*", "#", path)
