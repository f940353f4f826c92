"""Home Assistant Core's REST and websocket APIs. Calls block: keep them off the event loop."""

import os
from collections.abc import Iterator
from contextlib import AbstractContextManager
from typing import TYPE_CHECKING, Any, Self
from zoneinfo import ZoneInfo

from helpers.base.errors import UnreachableError
from helpers.ha.endpoint import Endpoint
from helpers.ha.supervisor import has_supervisor, supervisor_url

if TYPE_CHECKING:
    from helpers.ha.core_socket import CoreSocket

Json = dict[str, Any]


def is_configured() -> bool:
    return bool(os.environ.get("HA_URL")) or has_supervisor()


class Core:
    """Use one for each job, in a `with` block: Core drops a websocket that lies idle."""

    def __init__(self, url: str, token: str, token_variable: str = "HA_TOKEN") -> None:
        self.endpoint = Endpoint("Home Assistant", url, token, token_variable)
        self._socket: CoreSocket | None = None

    @classmethod
    def from_environment(cls) -> Self:
        """Use HA_URL with HA_TOKEN, or else the Supervisor's proxy."""
        if url := os.environ.get("HA_URL"):
            return cls(url.rstrip("/").removesuffix("/api"), os.environ.get("HA_TOKEN", ""))
        if has_supervisor():
            return cls.through_supervisor()
        raise UnreachableError(
            "Home Assistant is not connected: set HA_URL, and HA_TOKEN to a long-lived token."
        )

    @classmethod
    def through_supervisor(cls) -> Self:
        return cls(f"{supervisor_url()}/core", os.environ["SUPERVISOR_TOKEN"], "SUPERVISOR_TOKEN")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        if self._socket:
            self._socket.close()
            self._socket = None

    def get(self, path: str) -> Any:
        """Return the answer to a GET. `path` starts with /api/."""
        return self.endpoint.request("GET", path)

    def post(self, path: str, body: Any = None, *, slow: bool = False) -> Any:
        return self.endpoint.request("POST", path, body, slow=slow)

    def delete(self, path: str) -> Any:
        return self.endpoint.request("DELETE", path)

    def socket(self) -> "CoreSocket":
        """Return the websocket, which is opened at first use."""
        from helpers.ha.core_socket import CoreSocket  # spares REST-only commands its import

        self._socket = self._socket or CoreSocket(self.endpoint)
        return self._socket

    def ws(self, command: str, /, **fields: Any) -> Any:
        """Return the result of one websocket command."""
        try:
            return self.socket().command({**fields, "type": command})
        except UnreachableError:
            self.close()
            raise

    def subscription(
        self, command: str, seconds: float | None = None, /, **fields: Any
    ) -> AbstractContextManager[Iterator[Any]]:
        """Send a command that answers by events, and yield those. One may be open at a time."""
        return self.socket().subscription({**fields, "type": command}, seconds)

    def zone(self) -> ZoneInfo:
        return ZoneInfo(self.ws("get_config")["time_zone"])

    def config(self) -> Json:
        config = self.get("/api/config")
        if not isinstance(config, dict) or "components" not in config:
            raise UnreachableError(f"{self.endpoint.url} answers, but it is not Home Assistant.")
        return config

    def require_running(self) -> Json:
        """Return Core's settings. Raise while it starts, since entities are missing then."""
        if (config := self.config())["state"] != "RUNNING":
            raise UnreachableError("Home Assistant is still starting.")
        return config

    def call(self, action: str, data: Json | None = None, *, slow: bool = False) -> None:
        self.post(f"/api/services/{action.replace('.', '/')}", data, slow=slow)

    def states(self) -> list[Json]:
        states: list[Json] = self.get("/api/states")
        return states

    def action_names(self) -> set[str]:
        domains = self.get("/api/services")
        return {f"{entry['domain']}.{name}" for entry in domains for name in entry["services"]}

    def check_config(self) -> Json:
        """Return `result`, `errors` and `warnings`. A broken automation passes; see `validate`."""
        verdict: Json = self.post("/api/config/core/check_config", slow=True)
        return verdict
