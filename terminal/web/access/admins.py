"""Asks Core who its administrators are, and hears them prove themselves.

Core lets only an administrator fire an event, and stamps it with the true user's id.
"""

import asyncio
import itertools
import json
import logging
import math
import os
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from tornado.httpclient import HTTPClientError, HTTPRequest
from tornado.iostream import StreamClosedError
from tornado.websocket import WebSocketClientConnection, WebSocketError, websocket_connect

from helpers.ha.core import Core
from helpers.ha.supervisor import has_supervisor, supervisor_url
from helpers.tasks.phone import ACTION_EVENT
from terminal.session.waiting import wait_at_most

log = logging.getLogger(__name__)

PROOF_EVENT = "agent_terminal_proof"
EVENTS = (PROOF_EVENT, ACTION_EVENT, "user_updated", "user_removed")
ASK_EVERY_S = 20
STALE_S = 45  # with the next look at the sockets, a demotion takes effect within a minute
RETRY_S = 10
WAIT_S = 5
PROOFS_KEPT = 100


class Admins:
    def __init__(self, on_news: Callable[[], None]) -> None:
        self._on_news = on_news
        self.on_action: Callable[[str, str], None] = lambda action, user: None  # a phone's tap
        self._ids: set[str] = set()
        self._heard = -math.inf
        self._listening = False
        self._proofs: dict[str, str] = {}  # who fired it, by challenge
        self._news, self._wanted = asyncio.Event(), asyncio.Event()

    @property
    def are_known(self) -> bool:
        return time.monotonic() - self._heard < STALE_S

    def __contains__(self, user: str) -> bool:
        return self.are_known and user in self._ids

    async def known(self) -> None:
        """Returns at once unless the link is down. Then it is tried again now."""
        await self._until(lambda: self.are_known)

    async def listening(self) -> bool:
        return await self._until(lambda: self._listening)

    async def who_fired(self, challenge: str) -> str | None:
        await self._until(lambda: challenge in self._proofs)
        return self._proofs.pop(challenge, None)

    async def run(self) -> None:
        said = ""
        while True:
            try:
                await self._follow()
            except (OSError, HTTPClientError, StreamClosedError, WebSocketError) as error:
                if self._listening or str(error) != said:
                    log.warning("Home Assistant cannot be asked who is an admin: %s", error)
                said = str(error)
            self._listening = False
            await asyncio.sleep(0.5)  # however often we are wanted
            await wait_at_most(self._wanted, RETRY_S)
            self._wanted.clear()

    async def _until(self, condition: Callable[[], bool]) -> bool:
        with suppress(TimeoutError):
            async with asyncio.timeout(WAIT_S):
                while not condition():
                    self._wanted.set()
                    await self._news.wait()
        return condition()

    async def _follow(self) -> None:
        if has_supervisor():
            url, token = f"{supervisor_url()}/core/websocket", os.environ["SUPERVISOR_TOKEN"]
        else:
            endpoint = Core.from_environment().endpoint
            url, token = f"{endpoint.url}/api/websocket", endpoint.token
        request = HTTPRequest(f"ws{url.removeprefix('http')}", request_timeout=10)
        core = await websocket_connect(request)
        numbers = itertools.count(1)

        async def ask(kind: str, **fields: str) -> None:
            await core.write_message(json.dumps({"id": next(numbers), "type": kind, **fields}))

        try:
            await _read(core, WAIT_S)
            await core.write_message(json.dumps({"type": "auth", "access_token": token}))
            await _read(core, WAIT_S)
            for event in EVENTS:
                await ask("subscribe_events", event_type=event)
            while True:
                await ask("config/auth/list")
                await self._hear(core)
        finally:
            core.close()

    async def _hear(self, core: WebSocketClientConnection) -> None:
        """Returns when it is time to ask again."""
        asked = time.monotonic()
        while True:
            try:
                message = await _read(core, asked + ASK_EVERY_S - time.monotonic())
            except TimeoutError:
                if self._heard < asked:
                    raise ConnectionError("it does not answer") from None
                return
            match message:
                case {"result": list(users)}:
                    self._ids = {user["id"] for user in users if _is_admin(user)}
                    self._heard, self._listening = time.monotonic(), True
                    self._on_news()
                case {"event": {"event_type": kind} as event} if kind == ACTION_EVENT:
                    self.on_action(str(event["data"].get("action")), event["context"]["user_id"])
                case {"event": {"event_type": kind}} if kind != PROOF_EVENT:
                    return
                case {"event": {"data": {"challenge": str(key)}, "context": {"user_id": user}}}:
                    self._proofs = dict([*self._proofs.items(), (key, user)][-PROOFS_KEPT:])
            self._news.set()
            self._news.clear()


def _is_admin(user: dict[str, Any]) -> bool:
    return bool(user["is_owner"] or (user["is_active"] and "system-admin" in user["group_ids"]))


async def _read(core: WebSocketClientConnection, seconds: float) -> Any:
    async with asyncio.timeout(seconds):  # Python 3.11's wait_for can swallow a stop
        text = await core.read_message()
    if text is None:
        raise ConnectionError("it closed the connection")
    message = json.loads(text)
    if message["type"] == "auth_invalid" or message.get("success") is False:
        raise ConnectionError(f"it refused: {message.get('error') or message.get('message')}")
    return message
