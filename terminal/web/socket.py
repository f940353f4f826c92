"""The websocket: carries the protocol between a page and its `Viewer`."""

import asyncio
from contextlib import suppress

import msgspec
from tornado.ioloop import PeriodicCallback
from tornado.websocket import WebSocketClosedError, WebSocketHandler

from helpers.base.errors import UserError
from terminal.protocol import Beat, Greeting, Message, Problem, Topic
from terminal.session.viewer import Viewer, join
from terminal.web.base import Handler
from terminal.web.tokens import same

BEAT_MS = 1000
POLICY_VIOLATION = 1008


class PageSocket(Handler, WebSocketHandler):
    """A websocket that only our own page may open."""

    def check_origin(self, origin: str) -> bool:
        """Check the key that our page offers as a subprotocol: a socket can carry no header."""
        offered = self.request.headers.get("Sec-WebSocket-Protocol", "")
        return same(offered, self.site.access.socket_key)

    def select_subprotocol(self, subprotocols: list[str]) -> str | None:
        return subprotocols[0] if subprotocols else None

    def hang_up(self, reason: str = "") -> None:
        self.close(POLICY_VIOLATION if reason else 1000)
        self.on_close()


class SocketHandler(PageSocket):
    _viewer: Viewer | None = None
    _beat: PeriodicCallback | None = None

    async def open(self, *args: str, **kwargs: str) -> None:
        self.set_nodelay(True)
        try:
            self._viewer = await join(self.site.hub, self, self.query(Greeting))
        except (UserError, OSError, msgspec.ValidationError) as error:
            self.hang_up(str(error))
            return
        self._viewer.greet(self.site.hub.state, self.site.assets.build)
        self._beat = PeriodicCallback(lambda: self.send(Beat()), BEAT_MS)
        self._beat.start()
        if not self.ws_connection or self.ws_connection.is_closing():
            self.on_close()

    def on_message(self, message: str | bytes) -> None:
        try:
            if self._viewer:
                self._viewer.receive(message)
        except UserError as error:
            self.hang_up(str(error))

    def on_close(self) -> None:
        self.subscribe(set())
        if self._beat:
            self._beat.stop()
        if viewer := self._viewer:
            self._viewer = None
            viewer.leave()

    def send_output(self, data: bytes) -> None:
        self._write(data, binary=True)

    def send(self, message: Message) -> None:
        self._write(msgspec.json.encode(message), binary=False)

    def subscribe(self, topics: set[Topic]) -> None:
        self.site.publisher.subscribe(self.send, topics)

    def hang_up(self, reason: str = "") -> None:
        if reason:
            self.send(Problem(reason))
        super().hang_up(reason)

    def _write(self, data: bytes, *, binary: bool) -> None:
        with suppress(WebSocketClosedError):
            self.write_message(data, binary).add_done_callback(_ignore_result)


def _ignore_result(write: asyncio.Future[None]) -> None:
    """Drop a write's failure. It means a closed socket, and `on_close` deals with that."""
    if not write.cancelled():
        write.exception()
