"""Keeps one websocket to Core open, for its events and its list of users."""

import asyncio
import logging
import time
from collections.abc import Callable
from contextlib import suppress

from helpers.base.errors import UserError
from helpers.ha.core import Core, Json
from helpers.ha.supervisor import has_supervisor
from terminal.services.children import in_daemon_thread
from terminal.session.waiting import wait_at_most

log = logging.getLogger(__name__)

USER_EVENTS = ("user_updated", "user_removed")
LIST_USERS_EVERY_S = 20
RETRY_S = 10
WAIT_S = 5


class CoreEvents:
    """It connects when it is first waited for. Add listeners before that."""

    def __init__(self) -> None:
        self.listeners: dict[str, Callable[[Json], None]] = {}  # by event type
        self.user_listeners: list[Callable[[list[Json]], None]] = []
        self.connect_listeners: list[Callable[[], None]] = []
        self._is_connected = False
        self._received, self._wanted = asyncio.Event(), asyncio.Event()

    async def wait_connected(self) -> None:
        await self.wait_until(lambda: self._is_connected)

    async def wait_until(self, condition: Callable[[], bool]) -> None:
        """Wait a few seconds at most for Core to make this true. Reconnect now if need be."""
        with suppress(TimeoutError):
            async with asyncio.timeout(WAIT_S):
                while not condition():
                    self._wanted.set()
                    await self._received.wait()

    async def run(self) -> None:
        loop, logged = asyncio.get_running_loop(), ""
        await self._wanted.wait()
        while True:
            try:
                await in_daemon_thread(lambda: self._listen(loop))
            except UserError as error:
                if self._is_connected or str(error) != logged:
                    log.warning("Home Assistant cannot be asked who is an admin: %s", error)
                logged = str(error)
            finally:
                self._is_connected = False
            await asyncio.sleep(0.5)  # however often we are wanted
            await wait_at_most(self._wanted, RETRY_S)
            self._wanted.clear()

    def _listen(self, loop: asyncio.AbstractEventLoop) -> None:
        """Pass what Core says on to the event loop, until the connection fails. Blocks."""
        with Core.through_supervisor() if has_supervisor() else Core.from_environment() as core:
            for kind in (*self.listeners, *USER_EVENTS):
                core.ws("subscribe_events", event_type=kind)
            while True:
                loop.call_soon_threadsafe(self._on_users, core.ws("config/auth/list"))
                deadline = time.monotonic() + LIST_USERS_EVERY_S
                while event := core.socket().next_event(deadline - time.monotonic()):
                    if event["event_type"] in USER_EVENTS:
                        break
                    loop.call_soon_threadsafe(self._on_event, event)

    def _on_users(self, users: list[Json]) -> None:
        for on_connect in () if self._is_connected else self.connect_listeners:
            on_connect()
        self._is_connected = True
        for listener in self.user_listeners:
            listener(users)
        self._wake_waiters()

    def _on_event(self, event: Json) -> None:
        self.listeners[event["event_type"]](event)
        self._wake_waiters()

    def _wake_waiters(self) -> None:
        self._received.set()
        self._received.clear()
