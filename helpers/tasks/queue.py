"""What can be done with tasks. Every call blocks, and works with or without the server."""

import fcntl
import os
import subprocess
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from helpers.agents.install import find_program
from helpers.agents.registry import drivers
from helpers.base.errors import UserError
from helpers.base.paths import Paths, own_module
from helpers.secrets.redactor import Redactor
from helpers.tasks.records import ACTIVE, Exchange, Request, Task, database_file
from helpers.tasks.store import Store, open_store

MAX_WAITING = 20
MAX_PROMPT = 32_000
MAX_EXCHANGES = 100
MAX_TASKS = 100_000
TITLE = 80
STOP_S = 10


class QueueState(NamedTuple):
    active: list[Exchange]
    asking: tuple[Task, Request] | None
    owes_events: bool


def start(paths: Paths, agent: str, prompt: str) -> str:
    """Queue a new task, and return its id."""
    if agent not in drivers():
        raise UserError(f"There is no agent called {agent[:40]!r}. Use {' or '.join(drivers())}.")
    if not find_program(paths, drivers()[agent].adapter):
        raise UserError(
            f"{drivers()[agent].adapter.label} is not installed. Install it in Settings."
        )
    masked, now, task_id = _masked(paths, prompt), time.time(), os.urandom(6).hex()
    with open_store(paths, write=True) as store:
        if store.count() >= MAX_TASKS:
            oldest = store.page(None, "updated_desc", 1, MAX_TASKS - 1)[0]
            store.remove_task(oldest.task_id)
        store.add_task(Task(task_id, agent, " ".join(masked.split())[:TITLE], "queued", now, now))
        _enqueue(store, task_id, prompt, masked)
    ensure_worker(paths)
    return task_id


def check_next_prompt(paths: Paths, task_id: str, prompt: str, *, as_reply: bool) -> Task:
    """Return the task, or raise what `add_prompt` would."""
    _masked(paths, prompt)
    with open_store(paths) as store:
        return _continuable_task(store, task_id, as_reply)


def add_prompt(paths: Paths, task_id: str, prompt: str, *, as_reply: bool = False) -> None:
    """Queue another prompt for a task's conversation."""
    masked = _masked(paths, prompt)
    with open_store(paths, write=True) as store:
        _continuable_task(store, task_id, as_reply)
        _enqueue(store, task_id, prompt, masked)
    ensure_worker(paths)


def cancel(paths: Paths, task_id: str) -> None:
    """Cancel a task. One that runs is `cancelled` a moment later, when its agent has stopped."""
    with open_store(paths, write=True) as store:
        task, exchange = store.task(task_id), store.latest(task_id)
        if task.status not in ACTIVE:
            raise UserError(f"Task {task_id} is not queued or running: it is {task.status}.")
        if task.status == "queued":
            store.take_input(exchange)
            exchange.status, exchange.finished = "cancelled", time.time()
            exchange.summary = "Cancelled before it began."
        else:
            exchange.stopping, exchange.request = True, None
        store.save(exchange)
    ensure_worker(paths)


def cancel_all(paths: Paths, agent: str) -> None:
    """Cancel an agent's tasks, and wait until the one that runs has stopped."""
    deadline = time.monotonic() + STOP_S
    while supervise(paths).active and time.monotonic() < deadline:
        with open_store(paths) as store:
            theirs = [one for one in store.active() if store.task(one.task_id).agent == agent]
        if not theirs:
            return
        for exchange in reversed(theirs):  # the last first, so that none of them begins
            if not exchange.stopping:
                with suppress(UserError):  # it has just ended
                    cancel(paths, exchange.task_id)
        time.sleep(0.1)


def delete(paths: Paths, task_id: str) -> None:
    with open_store(paths, write=True) as store:
        store.remove_task(inactive_task(store, task_id).task_id)


def answer(paths: Paths, request_id: str, *, approve: bool, message: str = "") -> None:
    """Approve or deny a request. The first answer counts."""
    with open_store(paths, write=True) as store:
        for exchange in store.active():
            request = open_request(exchange)
            if request and request.id == request_id and time.time() < request.expires:
                request.approved, request.message = approve, message
                store.save(exchange)
                return
    raise UserError("That request is no longer open.")


def open_request(exchange: Exchange) -> Request | None:
    """Return the exchange's request, if nobody has answered it."""
    return exchange.request if exchange.request and exchange.request.approved is None else None


def supervise(paths: Paths) -> QueueState:
    """Return the queue's state, and start a worker if it needs one, as after a restart."""
    if not database_file(paths).exists():
        return QueueState([], None, False)
    with open_store(paths) as store:
        active = store.active()
        asking = ((store.task(one.task_id), it) for one in active if (it := open_request(one)))
        state = QueueState(active, next(asking, None), bool(store.unannounced(1)))
    if active:
        ensure_worker(paths)
    return state


def inactive_task(store: Store, task_id: str) -> Task:
    if (task := store.task(task_id)).status in ACTIVE:
        raise UserError(f"Task {task_id} is still {task.status}. Wait for it, or cancel it.")
    return task


def find_conversation(task: Task) -> Path | None:
    """Return the file in which the agent keeps the task's conversation."""
    return drivers()[task.agent].conversation_file(task.session) if task.session else None


def conversation_of(task: Task) -> str:
    if file := find_conversation(task):
        return str(file)
    label = drivers()[task.agent].adapter.label
    raise UserError(f"{label} has no conversation for task {task.task_id}. Start a new task.")


def ensure_worker(paths: Paths) -> None:
    """Start a worker unless one holds the lock. It inherits the lock from us."""
    paths.run.mkdir(mode=0o700, parents=True, exist_ok=True)
    with (paths.run / "task-worker.lock").open("ab") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            return
        subprocess.Popen(
            [*own_module("helpers.tasks.worker"), str(lock.fileno())],
            env=paths.child_environment(),
            cwd="/",
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            pass_fds=[lock.fileno()],
            start_new_session=True,
        )


def _continuable_task(store: Store, task_id: str, as_reply: bool) -> Task:
    task = inactive_task(store, task_id)
    if as_reply and task.status != "needs_input":
        raise UserError(f"Task {task_id} has asked no question: it is {task.status}.")
    conversation_of(task)
    if len(store.exchanges(task_id)) >= MAX_EXCHANGES:
        raise UserError(f"A task holds {MAX_EXCHANGES} exchanges at most. Start a new one.")
    return task


def _masked(paths: Paths, prompt: str) -> str:
    if not prompt.strip():
        raise UserError("The prompt is empty.")
    if len(prompt) > MAX_PROMPT:
        raise UserError(f"The prompt has {len(prompt):,} characters; the limit is {MAX_PROMPT:,}.")
    if prompt.encode(errors="replace").decode() != prompt:
        raise UserError("The prompt is not valid UTF-8.")
    return Redactor.for_home(paths).mask(prompt)


def _enqueue(store: Store, task_id: str, prompt: str, masked: str) -> None:
    if sum(exchange.status == "queued" for exchange in store.active()) >= MAX_WAITING:
        raise UserError(f"{MAX_WAITING} tasks are waiting, which is the limit. Try again later.")
    store.add_exchange(Exchange(task_id=task_id, prompt=masked, created=time.time()), prompt)
