"""Tasks as the actions, the event, the page and the command line show them."""

from datetime import UTC, datetime
from typing import Annotated, Any

from msgspec import Meta, Struct, to_builtins

from helpers.base.paths import Paths
from helpers.tasks.queue import overview
from helpers.tasks.records import Exchange, Status, Task
from helpers.tasks.store import Order, open_store

Json = dict[str, Any]


class Listing(Struct, forbid_unknown_fields=True):
    limit: Annotated[int, Meta(ge=1, le=500)] = 50
    offset: Annotated[int, Meta(ge=0, le=1 << 31)] = 0
    status: Status | None = None
    order: Order = "updated_desc"
    summary: bool = False  # leaves out each task's details


def get_task(paths: Paths, task_id: str) -> Json:
    overview(paths)
    with open_store(paths) as store:
        task, exchanges = store.task(task_id), store.exchanges(task_id)
    return {**_entry(task, exchanges[-1]), "exchanges": to_builtins(exchanges)}


def list_tasks(paths: Paths, listing: Listing) -> Json:
    running = [one.task_id for one in overview(paths).active if one.status == "running"]
    with open_store(paths) as store:
        total = store.count(listing.status)
        page = store.page(listing.status, listing.order, listing.limit, listing.offset)
        tasks = [_entry(task, store.latest(task.task_id), listing.summary) for task in page]
    following = listing.offset + len(tasks)
    return {
        "tasks": tasks,
        "total": total,
        "next_offset": following if following < total else None,
        "active_task_id": running[0] if running else None,
    }


def result_of(exchange: Exchange) -> Json:
    fields = ("task_id", "status", "summary", "question", "details", "attachments")
    return {field: getattr(exchange, field) for field in fields}


def _entry(task: Task, latest: Exchange, brief: bool = False) -> Json:
    entry = result_of(latest) | {
        "agent": task.agent,
        "title": task.title,
        "created_at": datetime.fromtimestamp(task.created, UTC).isoformat(),
        "updated_at": datetime.fromtimestamp(task.updated, UTC).isoformat(),
    }
    if brief:
        del entry["details"]
    return entry
