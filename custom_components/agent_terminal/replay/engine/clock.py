"""A clock that jumps to the next timer, and an event loop on it with no threads and no I/O."""

import asyncio
import selectors
import time
from collections.abc import Callable
from datetime import UTC, datetime, tzinfo
from typing import Any

from homeassistant.util import dt as dt_util

LATENESS_S = 3e-6  # a real timer is always a little late, and `for` conditions rely on that

now = time.time()


def local(when: float) -> datetime:
    return datetime.fromtimestamp(when, dt_util.get_default_time_zone())


def iso(when: float) -> str:
    return local(when).isoformat(timespec="milliseconds")


def words(when: float) -> str:
    return f"{local(when):%a %-d %b %H:%M}"


class _Jumping(selectors.SelectSelector):
    def select(self, timeout: float | None = None) -> list[Any]:
        global now
        if timeout is None:
            raise RuntimeError("The replay waits for something that cannot happen.")
        if timeout:
            now += timeout + LATENESS_S
        return []


class Loop(asyncio.SelectorEventLoop):
    def __init__(self) -> None:
        super().__init__(_Jumping())
        self._clock_resolution = 1e-6  # a timestamp is no finer

    def time(self) -> float:
        return now

    def skip_to(self, when: float) -> bool:
        """Move the clock on, unless something is due before then. Return whether it moved."""
        global now
        if self._ready or (self._scheduled and self._scheduled[0].when() <= when + LATENESS_S):
            return False
        now = max(now, when + LATENESS_S)
        return True

    def run_in_executor(self, _: Any, function: Callable[..., Any], *arguments: Any) -> Any:
        future = self.create_future()
        try:
            future.set_result(function(*arguments))
        except Exception as error:
            future.set_exception(error)
        return future


def _now(time_zone: tzinfo | None = None) -> datetime:
    return datetime.fromtimestamp(now, time_zone or dt_util.get_default_time_zone())


time.time = lambda: now
dt_util.now = _now
dt_util.utcnow = lambda: datetime.fromtimestamp(now, UTC)
dt_util.naive_now = lambda: _now().replace(tzinfo=None)
