"""Knows who Home Assistant's administrators are."""

import math
import time

from helpers.ha.core import Json
from terminal.services.core_events import CoreEvents

STALE_S = 45  # with the next look at the sockets, a demotion takes effect within a minute


class Admins:
    def __init__(self, events: CoreEvents) -> None:
        self._events = events
        self._ids: set[str] = set()
        self._updated = -math.inf
        events.user_listeners.append(self._update)

    @property
    def are_known(self) -> bool:
        return time.monotonic() - self._updated < STALE_S

    def __contains__(self, user: str) -> bool:
        return self.are_known and user in self._ids

    async def wait_known(self) -> None:
        """Return at once, unless Core has been silent for long. Then give it a few seconds."""
        await self._events.wait_until(lambda: self.are_known)

    def _update(self, users: list[Json]) -> None:
        self._ids = {user["id"] for user in users if _is_admin(user)}
        self._updated = time.monotonic()


def _is_admin(user: Json) -> bool:
    return bool(user["is_owner"] or (user["is_active"] and "system-admin" in user["group_ids"]))
