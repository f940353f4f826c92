"""One signed-in websocket to Core: commands, one at a time, and events."""

import json
import time
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from itertools import chain
from typing import Any

import websocket

from helpers.base.errors import UnreachableError, UserError
from helpers.ha.endpoint import Endpoint, encode
from helpers.ha.errors import RefusedError

MAX_UNREAD_EVENTS = 1_000
MAX_UNDER_WAY = 50  # commands; Core drops a client that lets a thousand answers wait


class CoreSocket:
    def __init__(self, endpoint: Endpoint) -> None:
        self._endpoint = endpoint
        self._last_id = 0
        self._events = deque[Any](maxlen=MAX_UNREAD_EVENTS)
        self._socket = websocket.WebSocket(skip_utf8_validation=True)  # decoding checks it anyway
        # Our own connection, since the library's would go through any proxy in the environment.
        self._connection = endpoint.connection()
        try:
            self._sign_in()
        except BaseException:
            self._connection.close()
            raise

    def command(self, message: dict[str, Any]) -> Any:
        (answer,) = self.commands([message])
        if isinstance(answer, RefusedError):
            raise answer
        return answer

    def commands(self, messages: Iterable[dict[str, Any]]) -> list[Any]:
        """Return each command's result or `RefusedError`. Several are under way at a time."""
        answers: dict[int, Any] = {}
        waiting: dict[int, str] = {}
        with self._explaining():
            for message in chain(messages, [None]):
                if message:
                    self._last_id += 1
                    answers[self._last_id], waiting[self._last_id] = None, message["type"]
                    self._socket.send(encode({**message, "id": self._last_id}))
                while len(waiting) > (MAX_UNDER_WAY if message else 0):
                    answer = self._receive()
                    if answer["type"] != "event" and answer.get("id") in waiting:
                        answers[answer["id"]] = _result(waiting.pop(answer["id"]), answer)
        return list(answers.values())

    def next_event(self, seconds: float) -> Any:
        """Return the next subscribed event, or None if Core says nothing for that long."""
        with self._explaining(), suppress(websocket.WebSocketTimeoutException):
            self._socket.settimeout(max(seconds, 0.001))
            try:
                while not self._events:
                    self._receive()
            finally:
                self._socket.settimeout(self._connection.timeout)
        return self._events.popleft() if self._events else None

    @contextmanager
    def subscription(
        self, message: dict[str, Any], seconds: float | None = None
    ) -> Iterator[Iterator[Any]]:
        """Send a command, and yield its events. They end after `seconds`, or else with an error."""
        self.command(message)
        number = self._last_id
        try:
            yield self._events_within(seconds)
        finally:
            with suppress(UserError):
                self.command({"type": "unsubscribe_events", "subscription": number})
            self._events.clear()

    def _events_within(self, seconds: float | None) -> Iterator[Any]:
        deadline = time.monotonic() + (seconds or self._connection.timeout or 0)
        while (left := deadline - time.monotonic()) > 0:
            if (event := self.next_event(left)) is not None:
                yield event
        if not seconds:
            with self._explaining():
                raise TimeoutError

    def close(self) -> None:
        self._socket.close(timeout=0)
        self._connection.close()

    def _sign_in(self) -> None:
        url = f"ws{self._endpoint.url.removeprefix('http')}/api/websocket"
        with self._explaining():
            self._connection.connect()
            self._socket.connect(  # type: ignore[no-untyped-call]
                url, socket=self._connection.sock, redirect_limit=0, suppress_origin=True
            )
            self._receive()
            self._socket.send(encode({"type": "auth", "access_token": self._endpoint.token}))
            if self._receive()["type"] != "auth_ok":
                raise self._endpoint.bad_token()

    def _receive(self) -> Any:
        message = json.loads(self._socket.recv())
        if message["type"] == "event":
            self._events.append(message["event"])
        return message

    @contextmanager
    def _explaining(self) -> Iterator[None]:
        with self._endpoint.explaining():
            try:
                yield
            except websocket.WebSocketTimeoutException as error:
                raise TimeoutError from error
            except websocket.WebSocketBadStatusException as error:
                self._endpoint.check_status(error.status_code)
                raise UnreachableError(
                    f"{self._endpoint.url} refused a websocket with status {error.status_code}."
                ) from error
            except websocket.WebSocketException as error:
                raise ConnectionError from error


def _result(command: str, answer: dict[str, Any]) -> Any:
    if error := answer.get("error"):
        said = error.get("message", "")
        return RefusedError(
            f"Home Assistant refused {command}: {said}", error.get("code", ""), said
        )
    return answer.get("result")
