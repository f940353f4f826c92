"""Tasks as the actions, the event, the page and the command line show them."""

from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, datetime
from typing import Annotated, Any

from msgspec import UNSET, Meta, Struct, UnsetType
from msgspec.structs import replace

from helpers import changes
from helpers.base.errors import UserError
from helpers.base.paths import Paths
from helpers.secrets.redactor import Redactor
from helpers.tasks.queue import find_conversation, open_request, supervise
from helpers.tasks.records import ACTIVE, Exchange, Status, Task
from helpers.tasks.store import Order, open_store


class TaskQuery(Struct, forbid_unknown_fields=True):
    limit: Annotated[int, Meta(ge=1, le=500)] = 50
    offset: Annotated[int, Meta(ge=0, le=1 << 31)] = 0
    status: Status | None = None
    order: Order = "updated_desc"
    summary: bool = False  # leaves out each task's details


class TaskSummary(Struct, kw_only=True):
    """A task with the result of its latest exchange."""

    task_id: str
    status: Status
    summary: str
    question: str
    details: str | UnsetType
    attachments: list[str]
    agent: str
    title: str
    created_at: str
    updated_at: str
    awaits_approval: bool


class TaskDetail(TaskSummary, kw_only=True):
    exchanges: list[Exchange]
    has_conversation: bool  # without one, it cannot be continued
    undone_changes: list[int]  # of the exchanges' entries in Change Desk


class TaskPage(Struct):
    tasks: list[TaskSummary]
    total: int
    next_offset: int | None
    active_task_id: str | None


def get_task(paths: Paths, task_id: str) -> TaskDetail:
    supervise(paths)
    with open_store(paths) as store:
        task, exchanges = store.task(task_id), store.exchanges(task_id)
    has_one = bool(task.session if task.status in ACTIVE else find_conversation(task))
    mask = Redactor.for_home(paths).mask  # a prompt may be older than the secret in it
    for exchange in exchanges:
        exchange.prompt = mask(exchange.prompt)
        exchange.activity = [replace(step, text=mask(step.text)) for step in exchange.activity]
    return TaskDetail(
        **_fields(task, exchanges[-1], mask),
        exchanges=exchanges,
        has_conversation=has_one,
        undone_changes=_undone(paths, [one.change for one in exchanges if one.change]),
    )


def list_tasks(paths: Paths, query: TaskQuery) -> TaskPage:
    running = (one.task_id for one in supervise(paths).active if one.status == "running")
    with open_store(paths) as store:
        total = store.count(query.status)
        page = store.page(query.status, query.order, query.limit, query.offset)
        latest = [store.latest(task.task_id) for task in page]
    mask = Redactor.for_home(paths).mask
    tasks = [
        TaskSummary(**_fields(task, last, mask)) for task, last in zip(page, latest, strict=True)
    ]
    for task in tasks if query.summary else ():
        task.details = UNSET
    following = query.offset + len(tasks)
    return TaskPage(tasks, total, following if following < total else None, next(running, None))


def result_of(exchange: Exchange) -> dict[str, Any]:
    """Return the fields of the result event."""
    fields = ("task_id", "status", "summary", "question", "details", "attachments")
    return {field: getattr(exchange, field) for field in fields}


def _undone(paths: Paths, entries: list[int]) -> list[int]:
    if entries:
        with suppress(UserError), changes.history.open_history(paths) as history:
            view = changes.view.HistoryView(history)
            return [
                one.id for one in view.recorded if one.id in entries and view.undone(one) == "fully"
            ]
    return []


def _fields(task: Task, latest: Exchange, mask: Callable[[str], str]) -> dict[str, Any]:
    return result_of(latest) | {
        "agent": task.agent,
        "title": mask(task.title),
        "created_at": datetime.fromtimestamp(task.created, UTC).isoformat(),
        "updated_at": datetime.fromtimestamp(task.updated, UTC).isoformat(),
        "awaits_approval": bool(open_request(latest)),
    }
