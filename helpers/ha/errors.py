"""The ways in which a request to Home Assistant fails. Each message is one line."""

from helpers.base.errors import UnreachableError, UserError


class BadTokenError(UnreachableError):
    """The server answered, but did not accept our token."""

    exit_code = 4


class RefusedError(UserError):
    """The server refused the request. `code` is the HTTP status or the websocket's error code."""

    def __init__(self, message: str, code: int | str, detail: str = "") -> None:
        super().__init__(" ".join(message.split())[:1_000])
        self.code = code
        self.detail = detail  # the server's own words, uncut
