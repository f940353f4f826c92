"""The task API, for the page and, with its own token, for the integration."""

import asyncio
from contextlib import suppress
from typing import TYPE_CHECKING

from tornado.web import HTTPError

from helpers.base.paths import Paths
from terminal.web.access.tokens import Signer, same
from terminal.web.base import Handler

if TYPE_CHECKING:
    from terminal.web.tasks.notifier import Notifier

# It can neither approve nor change a setting, so it can do no more than the permission mode allows.
FOR_INTEGRATION = {
    *("start", "continue", "reply", "cancel", "get", "list"),
    *("status", "start-login", "logout", "login-status"),
}


def integration_token(paths: Paths) -> str:
    return Signer(paths.data / "integration-token").secret


class TasksHandler(Handler):
    _wait: asyncio.Task[object] | None = None

    async def post(self, name: str) -> None:
        from terminal.web.tasks.operations import OPERATIONS  # many runs of the server see no task

        if name not in OPERATIONS:
            raise HTTPError(404)
        notifier: Notifier = self.settings["notifier"]
        work = asyncio.ensure_future(OPERATIONS[name](notifier, self.request.body or b"{}"))
        self._wait = work if name in ("wait", "status") else None
        with suppress(asyncio.CancelledError):
            await self.reply(await work)

    def on_connection_close(self) -> None:
        if self._wait:
            self._wait.cancel()


class IntegrationHandler(TasksHandler):
    async def admit(self) -> None:
        expected = f"Bearer {integration_token(self.site.paths)}"
        if not same(self.request.headers.get("Authorization", ""), expected):
            raise HTTPError(401, "That is not the integration's token.")
        if self.path_args[0] not in FOR_INTEGRATION:
            raise HTTPError(403, "The integration's token opens only the task API.")
