"""The Supervisor's API, which only an add-on can reach."""

import os
import re
import socket
from typing import Any, Self

from helpers.base.errors import UnreachableError
from helpers.ha.endpoint import Endpoint
from helpers.ha.errors import RefusedError

CHECK_BEGAN = "Testing configuration at"
# The check runs in a container that lacks /media, though Core's own has it.
MEDIA_NOT_FOUND = re.compile(
    r"Invalid config for 'homeassistant' .*: [Nn]ot a directory.*, got '/media(/.*)?'\n"
)
# What is left of a log whose only errors were those: the section's settings, quoted back.
NO_OTHER_ERROR = re.compile(
    r"Failed config\n  homeassistant: *\n    - +- \w+:.*\n(     .*\n)*+\n*(\w|\Z)"
)


def supervisor_url() -> str:
    return (os.environ.get("SUPERVISOR_URL") or "http://supervisor").rstrip("/")


def has_supervisor() -> bool:
    return bool(os.environ.get("SUPERVISOR_TOKEN"))


def addon_slug() -> str:
    """Return our add-on's slug, read from the host name, or nothing if we are no add-on."""
    slug = socket.gethostname().replace("-", "_")
    return slug if re.fullmatch("[a-z0-9]+_agent_terminal", slug) else ""


class Supervisor:
    def __init__(self, url: str, token: str) -> None:
        self.endpoint = Endpoint("The Supervisor", url, token, "SUPERVISOR_TOKEN")

    @classmethod
    def from_environment(cls) -> Self:
        if not has_supervisor():
            raise UnreachableError("There is no Supervisor here: this works only in the add-on.")
        return cls(supervisor_url(), os.environ["SUPERVISOR_TOKEN"])

    def request(self, method: str, path: str, body: Any = None) -> Any:
        """Send a request, and return the answer's `data`, or its text for logs."""
        answer = self.endpoint.request(method, path, body, slow=method != "GET")
        is_envelope = isinstance(answer, dict) and answer.get("result") == "ok"
        return answer.get("data") if is_envelope else answer

    def get(self, path: str) -> Any:
        return self.request("GET", path)

    def post(self, path: str, body: Any = None) -> Any:
        return self.request("POST", path, body)

    def check_core(self) -> str | None:
        """Run Core's configuration check and return its errors. It works while Core is down.

        Prefer Core's own check, which sees all of its folders.
        """
        try:
            self.post("/core/check")
        except RefusedError as error:
            if CHECK_BEGAN not in error.detail:  # the Supervisor's own failures are 400 too
                raise UnreachableError(f"The config check could not be run. {error}") from error
            log = MEDIA_NOT_FOUND.sub("", re.sub(r"\x1b\[[0-9;]*m", "", error.detail))
            return None if NO_OTHER_ERROR.search(log) else log
        return None
