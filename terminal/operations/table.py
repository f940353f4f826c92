"""Every operation: its name, where it runs, and its function.

A function's `request` parameter and its return type are the request and the reply. The page's
`static/panels/operations.ts` is generated from them. Each other parameter gets the server's
object of that type; a process has only `Paths`.
"""

from collections.abc import Callable, Mapping
from enum import Enum, auto
from functools import partial
from importlib import import_module
from typing import TYPE_CHECKING, Any, NamedTuple, get_type_hints

import msgspec

from terminal.protocol import Topic


class LazyModule:
    """Imports one of this package's modules at first use, which keeps the idle server small."""

    def __init__(self, name: str) -> None:
        self._name = f"{__package__}.{name}"

    def __getattr__(self, attribute: str) -> Any:
        return getattr(import_module(self._name), attribute)


if TYPE_CHECKING:
    from terminal.operations import accounts, consultants, desk, house, sensors, settings
    from terminal.operations import tasks as tasks
else:
    accounts, consultants, desk, house, sensors, settings, tasks = map(
        LazyModule, ("accounts", "consultants", "desk", "house", "sensors", "settings", "tasks")
    )


class RunsIn(Enum):
    SERVER = auto()  # a coroutine on the event loop
    THREAD = auto()
    PROCESS = auto()  # for what is slow or large
    DISPOSABLE_PROCESS = auto()  # the same, but ended when the server stops


SERVER, THREAD, PROCESS, DISPOSABLE_PROCESS = RunsIn


class Operation(NamedTuple):
    runs_in: RunsIn
    load: Callable[[], Callable[..., object]]
    changes: Topic | None = None  # published when it ends

    def bind(self, objects: Mapping[type, object], body: bytes) -> Callable[[], Any]:
        """Return the function, with its request decoded and its other arguments looked up."""
        function = self.load()
        arguments = {
            name: msgspec.json.decode(body, type=kind) if name == "request" else objects[kind]
            for name, kind in get_type_hints(function).items()
            if name != "return"
        }
        return partial(function, **arguments)


# The integration's token opens only these. None of them approves a request or changes a setting.
FOR_INTEGRATION = {
    "tasks/start": Operation(THREAD, lambda: tasks.start),
    "tasks/continue": Operation(THREAD, lambda: tasks.continue_),
    "tasks/reply": Operation(THREAD, lambda: tasks.reply),
    "tasks/cancel": Operation(THREAD, lambda: tasks.cancel),
    "tasks/get": Operation(THREAD, lambda: tasks.get),
    "tasks/list": Operation(THREAD, lambda: tasks.list_),
    "tasks/status": Operation(SERVER, lambda: sensors.status),
    "tasks/login-status": Operation(SERVER, lambda: accounts.login_status),
    "tasks/start-login": Operation(SERVER, lambda: accounts.start_login, "accounts"),
    "tasks/logout": Operation(SERVER, lambda: accounts.logout, "accounts"),
}
FOR_PAGE = FOR_INTEGRATION | {
    "tasks/answer": Operation(THREAD, lambda: tasks.answer),
    "tasks/delete": Operation(THREAD, lambda: tasks.delete),
    "tasks/open": Operation(THREAD, lambda: tasks.open_, "tasks"),
    "desk/state": Operation(PROCESS, lambda: desk.state),
    "desk/status": Operation(PROCESS, lambda: desk.status),
    "desk/detail": Operation(PROCESS, lambda: desk.detail),
    "desk/undo": Operation(PROCESS, lambda: desk.undo),
    "desk/check": Operation(PROCESS, lambda: desk.check),
    "desk/offer": Operation(PROCESS, lambda: desk.offer),
    "desk/reload": Operation(PROCESS, lambda: desk.reload),
    "desk/restart": Operation(PROCESS, lambda: desk.restart),
    "desk/dismiss": Operation(PROCESS, lambda: desk.dismiss),
    "desk/checkpoint": Operation(PROCESS, lambda: desk.checkpoint),
    "house/observe": Operation(PROCESS, lambda: house.observe),
    "house/logs": Operation(PROCESS, lambda: house.logs),
    "house/mcp": Operation(PROCESS, lambda: house.mcp),
    "mall-cop/state": Operation(PROCESS, lambda: consultants.review_state),
    "mall-cop/review": Operation(PROCESS, lambda: consultants.review, "mall-cop"),
    "consultants/get": Operation(PROCESS, lambda: consultants.get),
    "consultants/change": Operation(PROCESS, lambda: consultants.change, "settings"),
    "accounts/get": Operation(THREAD, lambda: accounts.get),
    "accounts/install": Operation(SERVER, lambda: accounts.install, "accounts"),
    "accounts/start": Operation(SERVER, lambda: accounts.start, "accounts"),
    "accounts/paste": Operation(SERVER, lambda: accounts.paste, "accounts"),
    "accounts/cancel": Operation(SERVER, lambda: accounts.cancel, "accounts"),
    "accounts/import": Operation(SERVER, lambda: accounts.import_, "accounts"),
    "accounts/sign-out": Operation(SERVER, lambda: accounts.sign_out, "accounts"),
    "settings/tasks": Operation(THREAD, lambda: settings.task_settings),
    "settings/change-tasks": Operation(THREAD, lambda: settings.change_tasks, "settings"),
    "settings/test-phone": Operation(THREAD, lambda: settings.test_phone),
    "settings/install-integration": Operation(THREAD, lambda: settings.install, "settings"),
    "settings/instructions": Operation(THREAD, lambda: settings.instructions),
    "settings/save-instructions": Operation(THREAD, lambda: settings.save_instructions),
    "settings/ssh-keys": Operation(THREAD, lambda: settings.ssh_keys),
    "settings/approve-key": Operation(SERVER, lambda: settings.approve_key, "settings"),
    "settings/revoke-key": Operation(SERVER, lambda: settings.revoke_key, "settings"),
}
OPERATIONS = FOR_PAGE | {  # and those that only the server's own jobs run
    "desk/close-turn": Operation(PROCESS, lambda: desk.close_turn),
    "house/map": Operation(DISPOSABLE_PROCESS, lambda: house.map_),
}
