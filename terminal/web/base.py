"""What every handler shares: admission, headers and errors."""

import asyncio
import errno
import gzip
import logging
from dataclasses import dataclass
from types import TracebackType
from typing import Any, TypeVar

import msgspec
from tornado.web import HTTPError, RequestHandler

from helpers.base.errors import UserError
from helpers.base.paths import Paths
from terminal.publisher import Publisher
from terminal.services.codes import DeniedError
from terminal.session.hub import Hub
from terminal.web.assets import Assets
from terminal.web.tokens import Access

log = logging.getLogger(__name__)
T = TypeVar("T")
OWN_HEADER = "X-Agent-Terminal"  # marks the page's requests, and our errors


@dataclass(frozen=True)
class Site:
    paths: Paths
    hub: Hub
    access: Access
    assets: Assets
    publisher: Publisher


class Handler(RequestHandler):
    """Refuses strangers and other sites. A `UserError` becomes a 400 with its message."""

    @property
    def site(self) -> Site:
        site: Site = self.settings["site"]
        return site

    def set_default_headers(self) -> None:
        self.clear_header("Server")
        self.set_header("Cache-Control", "no-store")
        self.set_header("Content-Security-Policy", "default-src 'none'; sandbox")
        self.set_header("Cross-Origin-Resource-Policy", "same-origin")
        self.set_header("Referrer-Policy", "same-origin")
        self.set_header("X-Content-Type-Options", "nosniff")

    async def prepare(self) -> None:
        origin = self.request.headers.get("Origin")
        if origin is not None and not self.check_origin(origin):
            raise HTTPError(403, "Another site may not use this terminal.")
        await self.admit()

    async def admit(self) -> None:
        await self.site.access.admit(self)

    def check_origin(self, origin: str) -> bool:
        """Return whether our own page sent this.

        Host is no guide: proxies replace it, or drop its port. No other site can make a browser
        send either of these headers, and over plain HTTP only the second one comes.
        """
        headers = self.request.headers
        return headers.get("Sec-Fetch-Site") == "same-origin" or OWN_HEADER in headers

    def check_trusted_origin(self, origin: str) -> bool:
        return self.check_origin(origin)

    def query(self, kind: type[T]) -> T:
        arguments = {name: self.get_query_argument(name) for name in self.request.query_arguments}
        return msgspec.convert(arguments, kind, strict=False)

    def body(self, kind: type[T]) -> T:
        return msgspec.json.decode(self.request.body, type=kind)

    async def reply(self, value: object) -> None:
        await self.reply_bytes(msgspec.json.encode(value), "application/json")

    async def reply_bytes(self, content: bytes, content_type: str) -> None:
        """Answer, if the caller is still admitted: rights may have gone while we worked."""
        if is_gzipped := len(content) > 1024 and self.accepts_gzip():
            level = 6 if len(content) < 100_000 else 1
            content = await asyncio.to_thread(gzip.compress, content, level)
        await self.admit()
        self.set_header("Content-Type", content_type)
        if is_gzipped:
            self.set_header("Content-Encoding", "gzip")
        self.finish(content)

    def accepts_gzip(self) -> bool:
        self.set_header("Vary", "Accept-Encoding")
        return "gzip" in self.request.headers.get("Accept-Encoding", "")

    def compute_etag(self) -> None:
        return None

    def write_error(self, status_code: int, **kwargs: Any) -> None:
        message = self._reason
        match error := kwargs.get("exc_info", (None, None))[1]:
            case HTTPError():
                message = error.get_message() or message
            case UserError() | msgspec.DecodeError():
                self.set_status(error.status if isinstance(error, DeniedError) else 400)
                message = str(error)
            case OSError():
                message = f"The server could not do that: {error.strerror or error}."
        self.set_header("Content-Type", "text/plain; charset=utf-8")
        self.set_header(OWN_HEADER, "error")  # the page shows no proxy's text
        self.finish(message)

    def log_exception(
        self, typ: type[BaseException] | None, value: BaseException | None, tb: TracebackType | None
    ) -> None:
        """Log a fault without the query string, which may hold the token."""
        if not isinstance(value, HTTPError | UserError | msgspec.DecodeError):
            log_fault(f"{self.request.method} {self.request.path} failed", value)


def log_fault(what: str, error: BaseException | None) -> None:
    """Log an error with its traceback, unless the disk is to blame."""
    if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EROFS):
        log.error("%s: %s", what, error.strerror)
    else:
        log.error("%s", what, exc_info=error)
