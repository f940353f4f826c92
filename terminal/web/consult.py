"""The consultants' settings, and Mall Cop. `helpers.cli.consult_panel` does the work."""

import asyncio
from typing import ClassVar

import msgspec

from terminal.web.base import WAIT_S, Handler
from terminal.web.processes import operate

MODULE = "helpers.cli.consult_panel"


class ConsultantsHandler(Handler):
    async def post(self, operation: str) -> None:
        result = await operate(self.site.paths, MODULE, operation, self.request.body)
        await self.reply_bytes(result, "application/json")


class MallCopHandler(Handler):
    """A review outlasts a request, and the page: one runs at a time, and any page may await it."""

    _work: ClassVar[asyncio.Task[bytes] | None] = None

    async def post(self, operation: str) -> None:
        paths, work = self.site.paths, MallCopHandler._work
        if operation in ("ask", "daily") and (not work or work.done()):
            work = MallCopHandler._work = asyncio.create_task(operate(paths, MODULE, operation))
        if work and operation != "look":
            await asyncio.wait([work], timeout=WAIT_S)
            if work.done():
                work.result()  # raises what went wrong
        running = bool(work and not work.done())
        last = msgspec.json.decode(await operate(paths, MODULE, "last"))
        await self.reply({**last, "running": running})
