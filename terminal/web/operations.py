"""Serves the table of operations: to the page and, with its own token, to the integration."""

import asyncio

from tornado.web import HTTPError

from helpers.base.errors import UserError
from helpers.tasks import integration
from terminal.operations.runner import OperationRunner
from terminal.operations.table import FOR_INTEGRATION, FOR_PAGE
from terminal.web.base import Handler
from terminal.web.tokens import same


class OperationHandler(Handler):
    """An operation runs to its end even if the caller goes away."""

    async def post(self, name: str) -> None:
        if name not in FOR_PAGE:
            raise HTTPError(404, "There is no such operation. Reload the page.")
        runner: OperationRunner = self.settings["operations"]
        try:
            reply = await runner.run(name, self.request.body or b"{}")
        except UserError:
            await self.admit()  # as before any reply
            raise
        await self.reply_bytes(reply, "application/json")


class IntegrationHandler(OperationHandler):
    async def admit(self) -> None:
        token = await asyncio.to_thread(integration.token, self.site.paths)
        if not same(self.request.headers.get("Authorization", ""), f"Bearer {token}"):
            raise HTTPError(401, "That is not the integration's token.")
        if f"tasks/{self.path_args[0]}" not in FOR_INTEGRATION:
            raise HTTPError(403, "The integration's token opens only the task API.")

    async def post(self, name: str) -> None:
        await super().post(f"tasks/{name}")
