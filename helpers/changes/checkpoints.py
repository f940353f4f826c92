"""Takes checkpoints, and gives each change to the entry that made it.

Turns are keyed by the agent's session id. A turn owns only what changes while one of its tool
calls runs: what is saved while the agent thinks or waits is the owner's.
"""

import math
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager

from helpers.base.clock import DAY_S, running_time
from helpers.base.errors import UserError
from helpers.base.paths import STORAGE, Paths, own_module
from helpers.changes.calls import Call, load_calls, makers_of, save_calls
from helpers.changes.coverage import ALWAYS_CHANGING, DRAFT, TooLargeError, is_picture
from helpers.changes.history import Entry, History, open_history
from helpers.changes.pictures import count_rewrites
from helpers.changes.signals import announce, report_problem
from helpers.changes.versions import Change, CoreChange, shown
from helpers.changes.working_tree import WorkingTree, is_home, save_contents

ABANDONED_S = 12 * 3_600  # a turn whose end nobody reported
PRUNE_AFTER = (DAY_S, 50, 32 << 20)  # running time, packs, bytes
MAX_UNCOVERED = 20  # that are named with one checkpoint
SESSIONS_KEPT = 20


def checkpoint(paths: Paths, label: str) -> Entry:
    """Record what has changed since the checkpoint before."""
    with recording(paths) as history:
        ends = [entry.stop or entry.start for entry in history.entries()]
        entry = history.add("manual", label, max(ends, default=history.step))
        take_step(history, owners_entry=entry)
        history.claim_all_since(entry)
        return history.save(entry._replace(stop=history.step))


def prepare(paths: Paths) -> None:
    """Take the first checkpoint if it is due. It copies every file, which takes long."""
    if is_home(paths):
        with recording(paths) as history:
            if history.fact("signatures") is None:
                take_step(history)


def begin_turn(paths: Paths, session: str, agent: str, prompt: str) -> Entry:
    with recording(paths) as history:
        take_step(history)
        if unfinished := running_turn(history, session):
            close(history, unfinished._replace(cut_off=True))
        begun = {**history.fact("sessions", {}), session: running_time(paths)}
        history.set_fact(
            "sessions", dict(sorted(begun.items(), key=lambda it: it[1])[-SESSIONS_KEPT:])
        )
        return history.add("turn", prompt, history.step, session=session, agent=agent)


def end_turn(paths: Paths, session: str) -> Entry | None:
    """Close the session's turn, and return it. One that changed nothing leaves no entry behind."""
    with recording(paths) as history:
        turn = running_turn(history, session)
        take_step(history)
        return turn and close(history, turn)


def take_unreported_turns(history: History, session: str) -> list[Entry]:
    """Return interrupted, unchecked turns, oldest first, and mark them as reported."""
    return [
        history.save(entry._replace(reported=True))
        for entry in reversed(history.entries())
        if entry.session == session and entry.cut_off and not entry.reported
    ]


def resume_turn(paths: Paths, turn: Entry) -> None:
    """Open a turn again: the agent was sent back to mend its work."""
    with open_history(paths) as history:
        history.save(turn._replace(stop=None, reported=True))


def abandon_turn(paths: Paths, session: str, begun_before: float = math.inf) -> None:
    """Close a turn that ended with no Stop hook: interrupted, cancelled or killed."""
    with recording(paths) as history:
        if (turn := running_turn(history, session)) and turn.time < begun_before:
            take_step(history)
            close(history, turn._replace(cut_off=True))


def running_turn(history: History, session: str) -> Entry | None:
    turns = (entry for entry in history.running() if entry.kind == "turn")
    return next((turn for turn in turns if turn.session == session), None)


def close(history: History, entry: Entry) -> Entry:
    """End an entry and its calls."""
    entry = history.save(entry._replace(stop=history.step))
    save_calls(history, [call for call in load_calls(history) if call.entry != entry.id])
    if entry.kind != "undo" and not (history.changes_of(entry) or history.core_changes_of(entry)):
        history.remove(entry)
    else:
        announce(history.paths)
    return entry


def take_step(history: History, owners_entry: Entry | None = None) -> None:
    """Take a checkpoint. What no call may have changed goes to `owners_entry`, or to a new one."""
    tree, now = save_contents(history), running_time(history.paths)
    add_step(history, tree, owners_entry)
    begun = history.fact("sessions", {})
    for entry in history.running():
        # An undo holds the history until it is done, so one that we find running was killed.
        if entry.kind == "undo":
            for path in (path for path, why in tree.scan.left_out.items() if why == DRAFT):
                (history.paths.config / path).unlink(missing_ok=True)
        is_abandoned = entry.kind == "turn" and now - begun.get(entry.session, 0) > ABANDONED_S
        if entry.kind == "undo" or is_abandoned:
            close(history, entry._replace(cut_off=True))


def add_step(history: History, tree: WorkingTree, owners_entry: Entry | None = None) -> None:
    """Record changes whose contents are saved, and share them out among the entries."""
    history.add_step(tree.files, tree.changes)
    calls, unclaimed = load_calls(history), []
    for change in tree.changes:
        makers = makers_of(change.path, calls)
        unclaimed += [] if makers else [change]
        for entry in makers:
            history.claim(entry, [change.path])
    for call in calls:
        history.add_core_changes(call.entry, _uncovered_by(call, tree, history.paths))
    if unclaimed and not owners_entry:
        history.claim(_outside_entry(history, unclaimed).id, [change.path for change in unclaimed])
    others = [*(change.path for change in unclaimed), *tree.uncovered]
    count_rewrites(history, filter(is_picture, others), running_time(history.paths))


def is_storage_only(changes: list[Change]) -> bool:
    return bool(changes) and all(f"{change.path}/".startswith(STORAGE) for change in changes)


@contextmanager
def recording(paths: Paths) -> Iterator[History]:
    """Open the history for a checkpoint. Report a failure, and start pruning when it is due."""
    try:
        with open_history(paths) as history:
            yield history
            is_due = _pruning_is_due(history)
    except (UserError, OSError) as error:
        if is_home(paths) or not isinstance(error, TooLargeError):
            report_problem(paths, str(error))
        raise
    report_problem(paths, None)
    if is_due:  # in a process of its own, since the agent is waiting for us
        subprocess.Popen(
            [*own_module("helpers.changes.prune"), paths.config, paths.data],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )


def _outside_entry(history: History, changes: list[Change]) -> Entry:
    """Return the entry for changes that no call made. Core's routine saves share one."""
    newest = history.newest()
    if (
        newest
        and newest.kind == "outside"
        and is_storage_only(changes + history.changes_of(newest))
    ):
        return history.save(newest._replace(stop=history.step))
    return history.add("outside", "", history.step - 1, stop=history.step)


def _uncovered_by(call: Call, tree: WorkingTree, paths: Paths) -> list[CoreChange]:
    """Return a note for each file with no copy that a running call has changed."""
    touched = [
        (path, reason)
        for path, reason in sorted(tree.uncovered.items())
        if call.is_running and call.kind != "undo" and call.may_have_changed(path)
        if reason not in ALWAYS_CHANGING
        or call.names(path)
        or (
            not (paths.config / path).exists()
            and path.rpartition("/")[0] in call.text
            and "/" in path
        )
    ]
    notes = [f"Changed {shown(path)}, of which no copy is kept ({why})" for path, why in touched]
    more = (
        [f"Changed {len(notes) - MAX_UNCOVERED:,} more such files"] if notes[MAX_UNCOVERED:] else []
    )
    return list(map(CoreChange.irreversible, notes[:MAX_UNCOVERED] + more))


def _pruning_is_due(history: History) -> bool:
    sizes = history.blobs.packs().values()
    now, then = [running_time(history.paths), len(sizes), sum(sizes)], history.fact("pruned")
    is_due = bool(then) and any(
        a - b > most for a, b, most in zip(now, then, PRUNE_AFTER, strict=True)
    )
    if is_due or not then:
        history.set_fact("pruned", now)
    elif now[1] < then[1]:  # it has been pruned since
        history.set_fact("pruned", [then[0], *now[1:]])
    return is_due
