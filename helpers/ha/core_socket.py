"""One signed-in websocket to Core, used one command at a time."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import websocket

from helpers.base.errors import UnreachableError
from helpers.ha.endpoint import Endpoint, encode
from helpers.ha.errors import RefusedError


class CoreSocket:
    def __init__(self, endpoint: Endpoint) -> None:
        self._endpoint = endpoint
        self._last_id = 0
        self._socket = websocket.WebSocket(skip_utf8_validation=True)  # decoding checks it anyway
        # Our own connection, since the library's would go through any proxy in the environment.
        self._connection = endpoint.connection()
        try:
            self._sign_in()
        except BaseException:
            self._connection.close()
            raise

    def command(self, message: dict[str, Any]) -> Any:
        self._last_id += 1
        with self._explaining():
            self._socket.send(encode({**message, "id": self._last_id}))
            answer = self._receive()
            while answer.get("id") != self._last_id or answer["type"] == "event":
                answer = self._receive()
        if error := answer.get("error"):
            said = error.get("message", "")
            raise RefusedError(
                f"Home Assistant refused {message['type']}: {said}", error.get("code", ""), said
            )
        return answer.get("result")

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
        return json.loads(self._socket.recv())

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
