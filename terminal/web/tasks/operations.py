"""The operations of the task API. Each takes a JSON body, and works off the event loop."""

from asyncio import to_thread
from collections.abc import Awaitable, Callable
from inspect import iscoroutinefunction
from typing import Any, TypeVar

import msgspec
from msgspec import Struct

from helpers.agents.registry import drivers
from helpers.base.errors import UserError
from helpers.ha.supervisor import has_supervisor
from helpers.tasks import integration, phone, queue, views
from helpers.tasks.settings import Settings, load_settings, save_settings
from helpers.tasks.store import spread_news
from terminal.session import chats
from terminal.web.tasks import status as task_status
from terminal.web.tasks.handlers import integration_token
from terminal.web.tasks.notifier import Notifier

Body = TypeVar("Body")
OPERATIONS: dict[str, Callable[[Notifier, bytes], Awaitable[object]]] = {}


class Nothing(Struct, forbid_unknown_fields=True):
    pass


class Which(Nothing):
    task_id: str


class Prompt(Which):
    prompt: str


class Start(Nothing):
    prompt: str
    agent: str = ""


class Verdict(Nothing):
    request: str
    approve: bool


class Seen(Nothing):
    seen: str = ""


class Account(Nothing):
    agent: str = ""


def operation(name: str, body: type[Body]) -> Callable[[Callable[[Notifier, Body], Any]], None]:
    def register(function: Callable[[Notifier, Body], Any]) -> None:
        async def carry_out(notifier: Notifier, content: bytes) -> object:
            arguments = msgspec.json.decode(content, type=body)
            if iscoroutinefunction(function):
                return await function(notifier, arguments)
            return await to_thread(function, notifier, arguments)

        OPERATIONS[name] = carry_out

    return register


@operation("start", Start)
def start(notifier: Notifier, body: Start) -> object:
    agent = body.agent or chats.usual_agent(notifier.paths)
    return {"task_id": queue.start(notifier.paths, agent, body.prompt), "status": "queued"}


@operation("continue", Prompt)
def carry_on(notifier: Notifier, body: Prompt) -> object:
    chats.carry_on(notifier.site.hub.tmux, body.task_id, body.prompt, as_reply=False)
    return {"task_id": body.task_id, "status": "queued"}


@operation("reply", Prompt)
def reply(notifier: Notifier, body: Prompt) -> object:
    chats.carry_on(notifier.site.hub.tmux, body.task_id, body.prompt, as_reply=True)
    return {"task_id": body.task_id, "status": "queued"}


@operation("cancel", Which)
def cancel(notifier: Notifier, body: Which) -> object:
    queue.cancel(notifier.paths, body.task_id)
    return {
        "task_id": body.task_id,
        "status": views.get_task(notifier.paths, body.task_id)["status"],
    }


@operation("get", Which)
def get(notifier: Notifier, body: Which) -> object:
    return views.get_task(notifier.paths, body.task_id)


@operation("list", views.Listing)
def list_(notifier: Notifier, body: views.Listing) -> object:
    return views.list_tasks(notifier.paths, body)


@operation("delete", Which)
def delete(notifier: Notifier, body: Which) -> None:
    queue.delete(notifier.paths, body.task_id)


@operation("answer", Verdict)
def answer(notifier: Notifier, body: Verdict) -> None:
    queue.answer(notifier.paths, body.request, approve=body.approve)


@operation("open", Which)
async def open_(notifier: Notifier, body: Which) -> None:
    await to_thread(chats.open_in_terminal, notifier.site.hub.tmux, body.task_id)
    notifier.site.hub.refresh()


@operation("wait", Seen)
async def wait(notifier: Notifier, body: Seen) -> object:
    """Answers when a task has changed since the answer that held `seen`."""
    return {"seen": await notifier.task_news.after(body.seen)}


@operation("settings", Nothing)
def settings(notifier: Notifier, body: Nothing) -> object:
    try:
        phones, problem = phone.phones(), notifier.problem
    except UserError as error:
        phones, problem = [], str(error)
    return {
        "settings": load_settings(notifier.paths),
        "phones": phones,
        "problem": problem,
        "efforts": {name: driver.efforts for name, driver in drivers().items()},
        "integration": integration.state(notifier.paths),
        "token": "" if has_supervisor() else integration_token(notifier.paths),
    }


@operation("save-settings", Settings)
def save(notifier: Notifier, body: Settings) -> None:
    for name, choice in body.agents.items():
        if name not in drivers() or choice.effort not in ("", *drivers()[name].efforts):
            raise UserError(f"{name[:40]} has no reasoning effort called {choice.effort!r}.")
    save_settings(notifier.paths, body)
    spread_news(notifier.paths)


@operation("test-phone", Nothing)
def test_phone(notifier: Notifier, body: Nothing) -> None:
    notice = phone.Notice("test", "Agent Terminal", "Notifications arrive here.")
    phone.show(load_settings(notifier.paths).phone, notice)


@operation("install-integration", Nothing)
def install(notifier: Notifier, body: Nothing) -> None:
    integration.install(notifier.paths)


@operation("status", Seen)
async def status(notifier: Notifier, body: Seen) -> object:
    seen = await notifier.sensor_news.after(body.seen)
    return {"seen": seen, **await to_thread(task_status.status, notifier.site)}


@operation("login-status", Account)
async def login_status(notifier: Notifier, body: Account) -> object:
    return await task_status.login(notifier, body.agent, "look")


@operation("start-login", Account)
async def start_login(notifier: Notifier, body: Account) -> object:
    return await task_status.login(notifier, body.agent, "start")


@operation("logout", Account)
async def logout(notifier: Notifier, body: Account) -> object:
    return await task_status.login(notifier, body.agent, "sign-out")
