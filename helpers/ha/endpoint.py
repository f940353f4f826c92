"""An HTTP server with a bearer token: what the Core and Supervisor clients share."""

import http.client
import json
import os
import re
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import Any, NamedTuple
from urllib.parse import quote, urlsplit

from helpers.base.errors import UnreachableError, UserError
from helpers.ha.errors import BadTokenError, RefusedError

DEFAULT_TIMEOUT = 30.0
SLOW_TIMEOUT = 600.0  # for checks, restarts and backups, which answer only when they are done
MAX_ANSWER_BYTES = 256 << 20


class Endpoint:
    """Connects directly and follows no redirect, so the token goes to one address only."""

    def __init__(self, name: str, url: str, token: str, token_variable: str) -> None:
        self.name = name
        self.token = token.strip()
        self.token_variable = token_variable
        try:
            self._parts = urlsplit(url.strip().rstrip("/"))
            self._port = self._parts.port
            if self._parts.scheme not in ("http", "https") or not self._parts.hostname:
                raise ValueError("it must start with http:// or https://")
        except ValueError as error:
            raise UserError(f"The address of {name} is not valid: {error}.") from error
        if not re.fullmatch(r"[!-~]+", self.token):
            raise BadTokenError(f"{token_variable} is empty, or holds more than a token.")
        self.url = f"{self._parts.scheme}://{self._parts.netloc.rpartition('@')[2]}"
        self.url += self._parts.path

    def request(self, method: str, path: str, body: Any = None, *, slow: bool = False) -> Any:
        """Return the answer's JSON, or else its text, or its bytes for a picture."""
        answer = self.exchange(method, path, body, slow=slow)
        if answer.status >= 300:
            said = answer.body
            if isinstance(said, dict):  # a flow says what is wrong with each field
                said = said.get("message") or said.get("errors", "")
            message = f"{self.name} refused {method} {path} ({answer.status}): {said}"
            raise RefusedError(message, answer.status, str(said))
        return answer.body

    def exchange(
        self, method: str, path: str, body: Any = None, *, slow: bool = False
    ) -> "HttpReply":
        headers = {
            "Authorization": f"Bearer {self.token}",
            "Content-Type": "application/json",
            # The Supervisor's logs refuse a request for JSON, and Core's MCP endpoint demands one.
            "Accept": "*/*" if method == "GET" else "application/json",
        }
        target = quote(self._parts.path + path, safe="/?&=%:,+@")
        timeout = _timeout(slow)
        with self.explaining(timeout), closing(self.connection(timeout)) as connection:
            connection.request(method, target, None if body is None else encode(body), headers)
            response = connection.getresponse()
            if response.headers.get_content_maintype() == "multipart":
                raise UserError(f"{path} is a stream, which has no end.")
            content = response.read(MAX_ANSWER_BYTES + 1)
            if len(content) > MAX_ANSWER_BYTES:
                raise UserError(f"{self.name} sent more than {MAX_ANSWER_BYTES >> 20} MiB.")
            if response.length:
                raise http.client.IncompleteRead(b"")
            self.check_status(response.status)
            if content and response.headers.get_content_type() == "application/json":
                return HttpReply(response.status, json.loads(content))
            if response.headers.get_content_maintype() == "image":
                return HttpReply(response.status, content)
            return HttpReply(response.status, content.decode(errors="replace"))

    def connection(self, timeout: float | None = None) -> http.client.HTTPConnection:
        secure = self._parts.scheme == "https"
        kind = http.client.HTTPSConnection if secure else http.client.HTTPConnection
        port = self._port or kind.default_port
        return kind(str(self._parts.hostname), port, timeout=timeout or _timeout())

    def check_status(self, status: int) -> None:
        if status == 401:
            raise self.bad_token()
        if status in (502, 503, 504):
            raise UnreachableError(f"{self.name} is down or starting: {self.url} says {status}.")

    def bad_token(self) -> BadTokenError:
        return BadTokenError(
            f"{self.name} rejected the token in {self.token_variable}: it is wrong, expired or "
            "lacks the right for this request."
        )

    @contextmanager
    def explaining(self, timeout: float | None = None) -> Iterator[None]:
        """Turn whatever the network does into one clear line."""
        try:
            yield
        except TimeoutError as error:
            raise UnreachableError(
                f"{self.name} at {self.url} did not answer within {timeout or _timeout():g} s; "
                "a change may still have gone through."
            ) from error
        except (OSError, http.client.HTTPException, json.JSONDecodeError) as error:
            cause = getattr(error, "strerror", None) or "the answer was broken or missing"
            raise UnreachableError(f"Cannot reach {self.name} at {self.url}: {cause}.") from error


class HttpReply(NamedTuple):
    status: int
    body: Any


def encode(message: Any) -> bytes:
    return json.dumps(message, default=str).encode()  # YAML brings dates, which JSON lacks


def _timeout(slow: bool = False) -> float:
    text = os.environ.get("HA_TIMEOUT")
    if not text:
        return SLOW_TIMEOUT if slow else DEFAULT_TIMEOUT
    if not re.fullmatch(r"\d{1,5}(\.\d+)?", text) or not float(text):
        raise UserError(f"HA_TIMEOUT must be a number of seconds above zero, not {text!r}.")
    return float(text)
