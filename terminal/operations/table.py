"""Every operation: its name, where it runs, and its function.

A function's `request` parameter and its return type are the request and the reply. The page's
`static/panels/operations.ts` is generated from them. Each other parameter gets the server's
object of that type; a process has only `Paths`.
"""

from collections.abc import Callable, Mapping
from enum import Enum, auto
from functools import partial
from typing import Any, NamedTuple, get_type_hints

import msgspec

from terminal import operations
from terminal.protocol import Topic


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
    "tasks/start": Operation(THREAD, lambda: operations.tasks.start),
    "tasks/continue": Operation(THREAD, lambda: operations.tasks.continue_),
    "tasks/reply": Operation(THREAD, lambda: operations.tasks.reply),
    "tasks/cancel": Operation(THREAD, lambda: operations.tasks.cancel),
    "tasks/get": Operation(THREAD, lambda: operations.tasks.get),
    "tasks/list": Operation(THREAD, lambda: operations.tasks.list_),
    "tasks/status": Operation(SERVER, lambda: operations.sensors.status),
    "tasks/login-status": Operation(SERVER, lambda: operations.accounts.login_status),
    "tasks/start-login": Operation(SERVER, lambda: operations.accounts.start_login, "accounts"),
    "tasks/logout": Operation(SERVER, lambda: operations.accounts.logout, "accounts"),
}
FOR_PAGE = FOR_INTEGRATION | {
    "tasks/answer": Operation(THREAD, lambda: operations.tasks.answer),
    "tasks/delete": Operation(THREAD, lambda: operations.tasks.delete),
    "tasks/open": Operation(THREAD, lambda: operations.tasks.open_, "tasks"),
    "desk/state": Operation(PROCESS, lambda: operations.desk.state),
    "desk/status": Operation(PROCESS, lambda: operations.desk.status),
    "desk/detail": Operation(PROCESS, lambda: operations.desk.detail),
    "desk/undo": Operation(PROCESS, lambda: operations.desk.undo),
    "desk/check": Operation(PROCESS, lambda: operations.desk.check),
    "desk/offer": Operation(PROCESS, lambda: operations.desk.offer),
    "desk/reload": Operation(PROCESS, lambda: operations.desk.reload),
    "desk/restart": Operation(PROCESS, lambda: operations.desk.restart),
    "desk/checkpoint": Operation(PROCESS, lambda: operations.desk.checkpoint),
    "replay/changed": Operation(PROCESS, lambda: operations.replay.changed),
    "replay/compare": Operation(DISPOSABLE_PROCESS, lambda: operations.replay.compare),
    "desktop/get": Operation(SERVER, lambda: operations.desktop.get),
    "desktop/start": Operation(SERVER, lambda: operations.desktop.start, "desktop"),
    "desktop/stop": Operation(SERVER, lambda: operations.desktop.stop),
    "house/observe": Operation(PROCESS, lambda: operations.house.observe),
    "house/logs": Operation(PROCESS, lambda: operations.house.logs),
    "house/mcp": Operation(PROCESS, lambda: operations.house.mcp),
    "mall-cop/state": Operation(PROCESS, lambda: operations.consultants.review_state),
    "mall-cop/review": Operation(PROCESS, lambda: operations.consultants.review, "mall-cop"),
    "consultants/get": Operation(PROCESS, lambda: operations.consultants.get),
    "consultants/change": Operation(PROCESS, lambda: operations.consultants.change, "settings"),
    "accounts/get": Operation(THREAD, lambda: operations.accounts.get),
    "accounts/install": Operation(SERVER, lambda: operations.accounts.install, "accounts"),
    "accounts/start": Operation(SERVER, lambda: operations.accounts.start, "accounts"),
    "accounts/paste": Operation(SERVER, lambda: operations.accounts.paste, "accounts"),
    "accounts/cancel": Operation(SERVER, lambda: operations.accounts.cancel, "accounts"),
    "accounts/import": Operation(SERVER, lambda: operations.accounts.import_, "accounts"),
    "accounts/sign-out": Operation(SERVER, lambda: operations.accounts.sign_out, "accounts"),
    "own-model/get": Operation(THREAD, lambda: operations.own_model.get),
    "own-model/models": Operation(SERVER, lambda: operations.own_model.models),
    "own-model/test": Operation(SERVER, lambda: operations.own_model.test),
    "own-model/use": Operation(SERVER, lambda: operations.own_model.use, "accounts"),
    "own-model/forget": Operation(THREAD, lambda: operations.own_model.forget, "accounts"),
    "settings/tasks": Operation(THREAD, lambda: operations.settings.task_settings),
    "settings/change-tasks": Operation(
        THREAD, lambda: operations.settings.change_tasks, "settings"
    ),
    "settings/test-phone": Operation(THREAD, lambda: operations.settings.test_phone),
    "settings/install-integration": Operation(
        THREAD, lambda: operations.settings.install, "settings"
    ),
    "settings/instructions": Operation(THREAD, lambda: operations.settings.instructions),
    "settings/save-instructions": Operation(THREAD, lambda: operations.settings.save_instructions),
    "settings/savings": Operation(THREAD, lambda: operations.settings.savings),
    "settings/ssh-keys": Operation(THREAD, lambda: operations.settings.ssh_keys),
    "settings/approve-key": Operation(SERVER, lambda: operations.settings.approve_key, "settings"),
    "settings/revoke-key": Operation(SERVER, lambda: operations.settings.revoke_key, "settings"),
}
OPERATIONS = FOR_PAGE | {  # and those that only the server's own jobs run
    "desk/loaded": Operation(PROCESS, lambda: operations.desk.loaded),
    "desk/close-turn": Operation(PROCESS, lambda: operations.desk.close_turn),
    "house/map": Operation(DISPOSABLE_PROCESS, lambda: operations.house.map_),
}
