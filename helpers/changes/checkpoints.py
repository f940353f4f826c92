"""Takes checkpoints: by hand, and round each turn. Turns are keyed by the agent's session id."""

import math
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager

from helpers.base.paths import Paths, own_module
from helpers.changes.coverage import DRAFT
from helpers.changes.history import Entry, History, open_history
from helpers.changes.survey import is_home, record
from helpers.changes.versions import Change

ABANDONED_S = 12 * 3_600  # a turn whose end nobody reported
TIDY_AFTER_S = 86_400
TIDY_AFTER_PACKS = 50
TIDY_AFTER_BYTES = 32 << 20


def checkpoint(paths: Paths, label: str) -> Entry:
    """Records what has changed since the checkpoint before."""
    with _recording(paths) as history:
        marks = [entry.stop or entry.start for entry in history.entries()]
        start = max(marks, default=history.step)
        take_step(history, claimed=True)
        return history.add("manual", label, start, stop=history.step)


def prepare(paths: Paths) -> None:
    """The first checkpoint copies every file, so it is best taken before anyone waits for it."""
    if is_home(paths):
        with _recording(paths) as history:
            if not history.step:
                take_step(history)


def begin_turn(paths: Paths, session: str, agent: str, prompt: str) -> Entry:
    with _recording(paths) as history:
        take_step(history)
        if unfinished := _turn_of(history, session):
            _close(history, unfinished._replace(cut_off=True))
        return history.add("turn", prompt, history.step, session=session, agent=agent)


def end_turn(paths: Paths, session: str, agent: str) -> tuple[Entry, list[Change]]:
    """The turn and what it changed. One that changed nothing leaves no entry behind."""
    with _recording(paths) as history:
        # An agent may go back to work with no prompt, as when a background command ends.
        turn = _turn_of(history, session) or history.add(
            "turn", "", history.step, session=session, agent=agent
        )
        take_step(history)
        return _close(history, turn)


def take_over_cut_off_turns(paths: Paths, session: str) -> list[tuple[Entry, list[Change]]]:
    """Those that Esc or a second prompt ended before any check, oldest first. Given once."""
    with open_history(paths) as history:
        turns = [
            history.save(entry._replace(told=True))
            for entry in reversed(history.entries())
            if entry.kind == "turn"
            and entry.session == session
            and entry.cut_off
            and not entry.told
        ]
        return [(turn, history.changes(turn.start, turn.stop)) for turn in turns]


def resume_turn(paths: Paths, turn: Entry) -> None:
    """The agent was sent back to mend its work, which is then part of the same turn."""
    with open_history(paths) as history:
        history.save(turn._replace(stop=None, told=True))


def abandon_turn(paths: Paths, session: str, begun_before: float = math.inf) -> None:
    """For a turn that ended with no Stop hook: interrupted, cancelled or killed."""
    with _recording(paths) as history:
        if (turn := _turn_of(history, session)) and turn.time < begun_before:
            take_step(history)
            _close(history, turn._replace(cut_off=True))


def take_step(history: History, *, claimed: bool = False) -> None:
    """Changes that neither the caller nor a running entry claims get an entry of their own."""
    found, running = record(history), history.running()
    if found.changes and not running and not claimed:
        history.add("outside", "", history.step - 1, stop=history.step)
    for entry in running:
        # An undo holds the history until it is done, so one that we find running was killed.
        if entry.kind == "undo" or entry.time < time.time() - ABANDONED_S:
            _close(history, entry._replace(cut_off=True))
        if entry.kind == "undo":
            for path in (path for path, why in found.scan.left_out.items() if why == DRAFT):
                (history.paths.config / path).unlink(missing_ok=True)


def _turn_of(history: History, session: str) -> Entry | None:
    turns = (entry for entry in history.running() if entry.kind == "turn")
    return next((turn for turn in turns if turn.session == session), None)


def _close(history: History, entry: Entry) -> tuple[Entry, list[Change]]:
    entry = history.save(entry._replace(stop=history.step))
    changes = history.changes(entry.start, entry.stop)
    if not changes and entry.kind == "turn":
        history.remove(entry)
    return entry, changes


@contextmanager
def _recording(paths: Paths) -> Iterator[History]:
    with open_history(paths) as history:
        yield history
        is_due = _tidying_is_due(history)
    if is_due:  # in a process of its own, since the agent is waiting for us
        subprocess.Popen(
            [*own_module("helpers.changes.tidy"), paths.config, paths.data],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )


def _tidying_is_due(history: History) -> bool:
    sizes = [pack.stat().st_size for pack in history.blobs.pack_folder.glob("*.pack")]
    now = [time.time(), len(sizes), sum(sizes)]
    then = history.fact("tidied")
    limits = TIDY_AFTER_S, TIDY_AFTER_PACKS, TIDY_AFTER_BYTES
    is_due = bool(then) and any(a - b > most for a, b, most in zip(now, then, limits, strict=True))
    if is_due or not then:
        history.note("tidied", now)
    elif now[1] < then[1]:  # it has been tidied since
        history.note("tidied", [then[0], *now[1:]])
    return is_due
