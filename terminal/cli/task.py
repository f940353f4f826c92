"""`agent-terminal task`."""

import sys
import time
from typing import Any, get_args

import click

from helpers.agents.registry import ADAPTERS
from helpers.base.paths import Paths
from helpers.base.text import escape_controls
from helpers.cli.common import Group, echo_json, json_option
from helpers.tasks import queue, views
from helpers.tasks.records import ACTIVE, Exchange, Status
from helpers.tasks.store import Order
from terminal.session import chats
from terminal.session.tmux import Tmux

LOOK_S = 0.2
wait_option = click.option("--wait", is_flag=True, help="Wait for the result; exit 1 if it fails.")


@click.group(cls=Group)
def task() -> None:
    """Run the agent in the background, apart from the terminal. A PROMPT of - reads stdin."""


@task.command()
@click.argument("prompt")
@click.option("--agent", type=click.Choice(list(ADAPTERS)), help="[default: the terminal's]")
@wait_option
@json_option
def start(prompt: str, agent: str | None, wait: bool, as_json: bool) -> None:
    """Queue a new task, and print its id."""
    paths = Paths.find()
    _report(queue.start(paths, agent or chats.usual_agent(paths), _text(prompt)), wait, as_json)


@task.command("continue")
@click.argument("task_id")
@click.argument("prompt")
@wait_option
@json_option
def continue_(task_id: str, prompt: str, wait: bool, as_json: bool) -> None:
    """Send another prompt to a task's conversation."""
    chats.continue_task(Tmux(Paths.find()), task_id, _text(prompt), as_reply=False)
    _report(task_id, wait, as_json)


@task.command()
@click.argument("task_id")
@click.argument("prompt")
@wait_option
@json_option
def reply(task_id: str, prompt: str, wait: bool, as_json: bool) -> None:
    """Answer the question that a task has asked."""
    chats.continue_task(Tmux(Paths.find()), task_id, _text(prompt), as_reply=True)
    _report(task_id, wait, as_json)


@task.command()
@click.argument("task_id")
def cancel(task_id: str) -> None:
    """Stop a task that is queued or running."""
    queue.cancel(Paths.find(), task_id)


@task.command()
@click.argument("task_id")
def delete(task_id: str) -> None:
    """Remove a task from the list. The agent keeps its own record."""
    queue.delete(Paths.find(), task_id)


@task.command()
@click.argument("request_id")
@click.argument("verdict", type=click.Choice(["approve", "deny"]))
def answer(request_id: str, verdict: str) -> None:
    """Approve or deny the request that `get` shows."""
    queue.answer(Paths.find(), request_id, approve=verdict == "approve")


@task.command()
@click.argument("task_id")
@wait_option
@json_option
def get(task_id: str, wait: bool, as_json: bool) -> None:
    """Show a task's exchanges."""
    found = _ended(task_id) if wait else views.get_task(Paths.find(), task_id)
    if as_json:
        echo_json(found)
    else:
        _say("\n\n".join(f"> {one.prompt}\n{_outcome(one)}" for one in found.exchanges))
    if wait:
        _exit_by(found)


@task.command("list")
@click.option("--limit", type=click.IntRange(1, 500), default=20, show_default=True)
@click.option("--offset", type=click.IntRange(0, 1 << 31), default=0)
@click.option("--status", type=click.Choice(get_args(Status)))
@click.option("--order", type=click.Choice(get_args(Order)), default="updated_desc")
@json_option
def list_(as_json: bool, **listing: Any) -> None:
    """List tasks, the most recent first."""
    page = views.list_tasks(Paths.find(), views.TaskQuery(**listing))
    if as_json:
        echo_json(page)
        return
    for one in page.tasks:
        _say(f"{one.task_id}  {one.status:<11}  {one.agent:<6}  {one.title}")
    if page.next_offset:
        click.echo(f"{page.total} in all. For more: --offset {page.next_offset}", err=True)


def _text(prompt: str) -> str:
    return sys.stdin.read(queue.MAX_PROMPT + 1) if prompt == "-" else prompt


def _report(task_id: str, wait: bool, as_json: bool) -> None:
    found = _ended(task_id) if wait else views.get_task(Paths.find(), task_id)
    if as_json:
        echo_json(found)
    else:
        _say(f"{task_id}\n{_outcome(found.exchanges[-1])}" if wait else task_id)
    if wait:
        _exit_by(found)


def _ended(task_id: str) -> views.TaskDetail:
    told = None
    while (found := views.get_task(Paths.find(), task_id)).status in ACTIVE:
        if (request := found.exchanges[-1].request) and request.id != told:
            told = request.id
            _say(_outcome(found.exchanges[-1]), err=True)
        time.sleep(LOOK_S)
    return found


def _exit_by(found: views.TaskDetail) -> None:
    sys.exit(0 if found.status in ("completed", "needs_input") else 1)


def _outcome(exchange: Exchange) -> str:
    if request := exchange.request:
        how = f"Answer in the page, or: agent-terminal task answer {request.id} approve|deny"
        return f"[waiting for approval] {request.text}\n{how}"
    said = [exchange.details or exchange.summary, exchange.question]
    text = "\n".join(dict.fromkeys(filter(None, said)))
    return f"[{exchange.status}] {text}".rstrip()


def _say(text: str, err: bool = False) -> None:
    click.echo(escape_controls(text), err=err)
