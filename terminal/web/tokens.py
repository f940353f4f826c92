"""Who may use the terminal. Outside Home Assistant: whoever has the token."""

import hmac
import logging
import os
from pathlib import Path
from typing import Protocol

from tornado.web import HTTPError, RequestHandler

from helpers.base.paths import Paths
from helpers.base.stored import SECRET_BYTES, stored_secret

log = logging.getLogger(__name__)

COOKIE_DAYS = 365


class Access(Protocol):
    socket_key: str  # only our page can read it. Alone it admits nobody.

    async def admit(self, handler: RequestHandler) -> None:
        """Raise HTTPError unless the request may go on."""

    def frame_ancestors(self, handler: RequestHandler) -> str:
        """Return the sites that may put this response in a frame, as a CSP source list."""


class Signer:
    """A secret that survives restarts, and signatures made with it."""

    def __init__(self, file: Path) -> None:
        try:
            self.secret = stored_secret(file)
        except OSError as error:  # the terminal is where the user would free some space
            log.warning("%s could not be saved, so it lasts until a restart: %s", file, error)
            self.secret = os.urandom(SECRET_BYTES).hex()

    def sign(self, text: str) -> str:
        return hmac.new(self.secret.encode(), text.encode(), "sha256").hexdigest()


class TokenAccess:
    def __init__(self, paths: Paths) -> None:
        signer = Signer(paths.data / "token")
        self.token, self._sign = signer.secret, signer.sign
        self.socket_key = signer.sign("socket")
        # Cookies ignore ports, so two servers on one host need different names.
        self._cookie_name = f"agent_terminal_{self._sign('name')[:8]}"

    async def admit(self, handler: RequestHandler) -> None:
        # Tied to the host name, so it is worthless to a site that rebinds its name to us.
        expected = self._sign(f"host {handler.request.host_name}")
        if self._bears_token(handler):
            # With no path the browser picks the prefix that it sees, which we cannot know.
            handler.set_cookie(
                self._cookie_name,
                expected,
                path="",
                expires_days=COOKIE_DAYS,
                httponly=True,
                samesite="Lax",
            )
        elif not same(handler.get_cookie(self._cookie_name, ""), expected):
            raise HTTPError(
                401, "Open the address that `agent-terminal serve` printed, with its token."
            )

    def frame_ancestors(self, handler: RequestHandler) -> str:
        return "*" if self._bears_token(handler) else "'self'"

    def _bears_token(self, handler: RequestHandler) -> bool:
        offered = handler.request.query_arguments.get("token", [b""])[-1]
        return hmac.compare_digest(offered, self.token.encode())


def same(offered: str, expected: str) -> bool:
    return hmac.compare_digest(offered.encode(), expected.encode())
