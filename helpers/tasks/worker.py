"""Works through the queue, one exchange at a time, and exits. `queue.ensure_worker` starts it."""

import os
import sys
import time
from contextlib import suppress

from helpers.base.errors import UserError
from helpers.base.paths import MAIN_FILE, Paths
from helpers.changes.check import check
from helpers.changes.checkpoints import abandon_turn
from helpers.changes.coverage import TooLargeError
from helpers.changes.history import open_history
from helpers.changes.view import HistoryView
from helpers.ha.core import is_configured
from helpers.tasks.announce import announce_results
from helpers.tasks.answers import read_answer
from helpers.tasks.queue import supervise
from helpers.tasks.records import Exchange, Status
from helpers.tasks.run import CancelledError, Run, mask
from helpers.tasks.store import changing, open_store
from helpers.uploads.attachments import take_attachments

CUT_OFF = "This run was cut off, by a restart or a crash. What it had changed is still in place."


def work(paths: Paths) -> None:
    while True:
        if is_configured():  # else it is for the server, whose environment may be another
            with suppress(UserError):  # and which tries again
                announce_results(paths)
        with open_store(paths, write=True) as store:
            if not (active := store.active()):
                return
            exchange, task = active[0], store.task(active[0].task_id)
            is_orphan = exchange.status == "running"  # since we are the only worker
            prompt, exchange.status = store.take_input(exchange), "running"
            store.save(exchange)
        if is_orphan:
            _conclude(paths, exchange, "interrupted", CUT_OFF)
            continue
        try:
            run = Run(paths, task, exchange)
            said = run.converse(prompt)
        except CancelledError as error:
            _conclude(paths, exchange, "cancelled", str(error))
        except Exception as error:  # whatever it was, the task says so and the queue goes on
            why = str(error) if isinstance(error, UserError) else f"The task failed: {error!r}"
            _conclude(paths, exchange, "failed", why)
        else:
            _conclude(paths, exchange, "completed", said, has_passed=not run.was_sent_back)


def _conclude(
    paths: Paths, exchange: Exchange, status: Status, said: str, *, has_passed: bool = False
) -> None:
    answer, change, problems = read_answer(mask(paths, said)), None, []
    summary = answer.summary
    try:
        change, needs_check = _change_of(paths, exchange)
        if change and needs_check and not has_passed:
            brought = check(paths, change).brought_by([change])
            problems = [str(issue) for issue in brought if issue.severity == "error"]
    except Exception as error:  # left open, it would hold up the queue for ever
        status, summary = "failed", mask(paths, f"Its changes could not be checked: {error}")
    if problems:
        status = "failed" if status == "completed" else status
        summary = f"The task broke the configuration: {problems[0]}"
        advice = f"Undo it in Chats, or with `agent-terminal changes undo {change}`."
        answer = answer._replace(details=f"{summary}\n\n{advice}\n\n{answer.details}")
    with changing(paths, exchange.number) as ended:
        ended.question = answer.question if status == "completed" else ""
        ended.status = "needs_input" if ended.question else status
        ended.summary, ended.details, ended.finished = summary, answer.details, time.time()
        ended.change, ended.problems = change, problems
        ended.attachments = take_attachments(paths, exchange.number)
        ended.request, ended.stopping = None, False
        if status == "completed" and ended.activity and ended.activity[-1].kind == "message":
            ended.activity.pop()  # it is the answer


def _change_of(paths: Paths, exchange: Exchange) -> tuple[int | None, bool]:
    """Return its entry in Change Desk, closed if it was cut short, and whether Core would care."""
    with open_store(paths) as store:
        if not (session := store.task(exchange.task_id).session):
            return None, False
    with open_history(paths) as history:
        is_open = any(entry.session == session for entry in history.running())
    if is_open:
        with suppress(TooLargeError):
            abandon_turn(paths, session)
    with open_history(paths) as history:
        for entry in history.entries():
            if entry.session == session and entry.time >= exchange.created:
                changed = [change.path for change in history.changes_of(entry)]
                is_home = MAIN_FILE in changed or paths.has_configuration()
                return entry.id, is_home and HistoryView(history).may_break(entry)
    return None, False


if __name__ == "__main__":
    work(Paths.find())
    os.close(int(sys.argv[1]))
    supervise(Paths.find())  # a task may have come while we still held the lock
