"""Keeps the helper and its socket in the config folder, and serves on that socket."""

import asyncio
import logging
import socket
from collections import deque
from contextlib import suppress

from tornado.httpserver import HTTPServer
from tornado.web import Application

from attach.install import SOCKET, listen, write_helper
from terminal.services.pairing import Pairing
from terminal.web.base import Site
from terminal.web.ssh.handlers import ROUTES, SshViewer

MAX_BODY_BYTES = 1 << 20
LOG_LINES = 200
LOOK_S = 5


class AttachServer(logging.Handler):
    """It is a log handler too, so that `logs` works where Docker's own cannot be read."""

    def __init__(self, site: Site, pairing: Pairing) -> None:
        super().__init__()
        self.site, self.pairing = site, pairing
        self._listener = self._offer()
        self.viewers: dict[str, SshViewer] = {}
        self.log = deque[str](maxlen=LOG_LINES)
        self.setFormatter(logging.Formatter("%(asctime)s %(levelname)s %(message)s"))
        logging.getLogger().addHandler(self)
        pairing.is_on = True
        pairing.on_revoke.append(self._close_viewers)

    def emit(self, record: logging.LogRecord) -> None:
        if "One-time code" not in str(record.msg):  # a key must not be a way to earn more
            self.log.append(f"{self.format(record)}\n")

    async def run(self) -> None:
        application = Application(
            [*ROUTES],
            site=self.site,
            pairing=self.pairing,
            viewers=self.viewers,
            log_lines=self.log,
            log_function=lambda _: None,
        )
        while True:
            server = HTTPServer(application, max_body_size=MAX_BODY_BYTES)
            server.add_socket(self._listener)
            try:
                self._listener = await self._offer_when_gone()
            finally:
                server.stop()

    def _offer(self) -> socket.socket:
        self._write_helper()
        return listen(self.site.paths)

    def _write_helper(self) -> None:
        """On a full disk, the last start's helper must do for now: a socket takes no space."""
        self._helper_is_current = False
        with suppress(OSError):
            write_helper(self.site.paths)
            self._helper_is_current = True

    async def _offer_when_gone(self) -> socket.socket:
        """Put the helper back when it goes, as it does when a backup is restored."""
        while True:
            await asyncio.sleep(LOOK_S)
            if not self._helper_is_current:
                await asyncio.to_thread(self._write_helper)
            with suppress(OSError):
                if not await asyncio.to_thread((self.site.paths.config / SOCKET).is_socket):
                    return await asyncio.to_thread(self._offer)

    def _close_viewers(self, key: str) -> None:
        for viewer in self.viewers.values():
            if viewer.key == key:
                viewer.revoked = True
                viewer.bridge.close()
