"""Keeps track of what Home Assistant has loaded, whoever made it reload or restart."""

import json
from contextlib import suppress
from pathlib import Path

from helpers.base.errors import UserError
from helpers.base.paths import Paths
from helpers.changes.checkpoints import take_step
from helpers.changes.history import History, open_history
from helpers.changes.reloads import matters_to_core
from helpers.changes.snapshots import Snapshots
from helpers.changes.storage import RUN_LOCK
from helpers.changes.verdict import CheckState, LastLoaded, blobs_of
from helpers.changes.versions import Change
from helpers.changes.view import HistoryView


def core_started(paths: Paths) -> float:
    """Return when Core last started, or 0 if it does not say."""
    with suppress(OSError, ValueError, KeyError):
        return float(json.loads((paths.config / RUN_LOCK).read_bytes())["start_ts"])
    return 0


def note_start(past: Snapshots, moment: float) -> LastLoaded:
    """Return what Core read when it started at this time. The caller saves it."""
    with open_history(past.paths) as history:
        step, changes = _changes_after(history, moment)
        early = [entry.id for entry in history.entries() if entry.time <= moment]
        made = history.core_changes_since(0, None)
    with suppress(UserError, OSError), open_history(past.paths) as history:  # the disk may be full
        step = step if changes else _current_step(history)
    core_change = max((one.id for one in made if one.entry <= max(early, default=0)), default=0)
    return LastLoaded(core_started(past.paths), step, core_change, past.without(changes).digests)


def last_loaded(past: Snapshots, known: LastLoaded | None) -> LastLoaded:
    """Return what is known to be loaded, or what Core read if it has started since."""
    started = core_started(past.paths)
    return known if known and known.started == started else note_start(past, started)


def note_reload(past: Snapshots, action: str, moment: float) -> None:
    """Record what a reload action read when it was called."""
    with open_history(past.paths) as history:
        state = CheckState.load(history)
        _, changes = _changes_after(history, moment, state.loaded.step if state.loaded else 0)
    if not (then := past.without(changes)).configuration.loads:
        return  # Core has kept what it had
    state.loaded = last_loaded(past, state.loaded)
    state.loaded.digests = {key: one for key, one in state.loaded.digests.items() if key != action}
    state.loaded.digests |= {key: one for key, one in then.digests.items() if key == action}
    with open_history(past.paths) as history:
        state.save(history)


def note_all_loaded(past: Snapshots, loaded: LastLoaded) -> LastLoaded:
    """Return the new baseline, now that Core is found to have loaded all the files.

    While no file has changed it stays, so that an error that a rename brought stays new.
    """
    with suppress(UserError, OSError), open_history(past.paths) as history:  # the disk may be full
        view = HistoryView(history)
        has_moved = any(matters_to_core(one.path) for one in view.changes_since(loaded.step))
        if has_moved and blobs_of(view) == past.now.blobs:  # else there is more by now
            step = _current_step(history)
            return LastLoaded(loaded.started, step, history.last_core_change, past.now.digests)
    return loaded


def _current_step(history: History) -> int:
    """Return the step by which the files are as now, taking a checkpoint if there is none."""
    if HistoryView(history).has_unrecorded_settings:
        take_step(history)
    return history.step


def _changes_after(history: History, moment: float, loaded: int = 0) -> tuple[int, list[Change]]:
    """Return the last step before a time, or the `loaded` one, and what was written after it."""
    begun = [entry for entry in history.entries() if entry.time <= moment]
    # A turn may have gone on past that time. The other kinds take no time.
    step = max([loaded, *((one.kind != "turn" and one.stop) or one.start for one in begun)])
    changes = [one for one in HistoryView(history).changes_since(step) if matters_to_core(one.path)]
    return step, [one for one in changes if _written(history.paths.config / one.path) > moment]


def _written(file: Path) -> float:
    """Return when a file was last written or, if it is gone, the nearest folder above it."""
    return next(place.lstat().st_ctime for place in (file, *file.parents) if place.exists())
