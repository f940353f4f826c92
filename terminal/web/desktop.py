"""The websocket that carries Claude Desktop's screen, as VNC, from its Unix socket."""

import asyncio
from contextlib import suppress

from tornado.web import HTTPError
from tornado.websocket import WebSocketClosedError

from helpers.desktop.state import SCREEN_SOCKET
from terminal.web.socket import PageSocket

CHUNK_BYTES = 1 << 16


class DesktopHandler(PageSocket):
    _screen: asyncio.StreamWriter | None = None

    async def prepare(self) -> None:
        await super().prepare()
        if not self.site.hub.options.claude_desktop:
            raise HTTPError(404, "Claude Desktop is off.")

    async def open(self, *args: str, **kwargs: str) -> None:
        self.set_nodelay(True)
        try:
            reader, self._screen = await asyncio.open_unix_connection(SCREEN_SOCKET)
        except OSError:
            self.hang_up()
        else:
            self._relaying = asyncio.create_task(self._relay(reader))

    async def on_message(self, message: str | bytes) -> None:
        if self._screen and isinstance(message, bytes):
            self._screen.write(message)
            with suppress(ConnectionError):
                await self._screen.drain()

    def on_close(self) -> None:
        if screen := self._screen:
            self._screen = None
            screen.close()

    async def _relay(self, reader: asyncio.StreamReader) -> None:
        with suppress(ConnectionError, WebSocketClosedError):
            while data := await reader.read(CHUNK_BYTES):
                await self.write_message(data, binary=True)
        self.hang_up()
