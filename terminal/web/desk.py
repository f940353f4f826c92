"""Change Desk and the monitor. `helpers.cli.desk` does all of their work, in other processes."""

import asyncio
import logging
import time
from contextlib import suppress

import msgspec

from helpers.base.errors import UserError
from helpers.base.paths import Paths
from helpers.ha.core import is_configured
from terminal.protocol import Agent, State
from terminal.session import saved
from terminal.web.base import Handler, Site
from terminal.web.processes import operate

log = logging.getLogger(__name__)

FIRST_PASS_S = 30  # the agent is starting, and often Core is too
AT_REST_S = 2  # an agent may call itself idle just before its Stop hook has run
IN_A_TURN = ("working", "approval", "question")
MODULE = "helpers.cli.desk"


class DeskHandler(Handler):
    _wait: asyncio.Task[bytes] | None = None

    async def post(self, operation: str) -> None:
        # All but a wait go on if the page goes away: an undo or a restart must run to its end.
        work = asyncio.create_task(operate(self.site.paths, MODULE, operation, self.request.body))
        self._wait = work if operation == "wait" else None
        with suppress(asyncio.CancelledError):
            await self.reply_bytes(await work, "application/json")

    def on_connection_close(self) -> None:
        if self._wait:
            self._wait.cancel()


async def monitor(site: Site) -> None:
    options = site.hub.options
    if not options.monitor or not is_configured():
        return
    await asyncio.sleep(FIRST_PASS_S)
    if site.paths.has_configuration():
        await _in_background(site.paths, "check")  # so that Core's old complaints are known as old
    while True:
        await _in_background(site.paths, "observe")
        await asyncio.sleep(options.monitor_interval_minutes * 60)


async def close_interrupted_turns(site: Site) -> None:
    """Esc, a crash and a reboot fire no hook. Left open, a turn would claim the user's edits."""
    paths, rested = site.paths, asyncio.Queue[tuple[str, float]]()
    busy: Agent | None = None

    def notice(state: State) -> None:
        nonlocal busy
        is_busy = state.agent.state in IN_A_TURN
        if busy and not (is_busy and state.agent.launch == busy.launch):
            rested.put_nowait((busy.name, time.time()))
        busy = state.agent if is_busy else None

    if paths.has_configuration():  # this takes the first checkpoint too
        rested.put_nowait((site.hub.state.agent.name, time.time()))
    site.hub.listeners.append(notice)
    try:
        while True:
            agent, moment = await rested.get()
            await asyncio.sleep(AT_REST_S)
            last = None if busy else saved.last_conversation(paths, agent)
            await _in_background(paths, "settle", session=last.id if last else "", before=moment)
    finally:
        site.hub.listeners.remove(notice)


async def _in_background(paths: Paths, operation: str, **arguments: object) -> None:
    try:
        await operate(paths, MODULE, operation, msgspec.json.encode(arguments))
    except (UserError, OSError) as error:
        log.warning("Change Desk could not %s: %s", operation, error)
