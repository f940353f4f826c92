"""Waiting with a limit."""

import asyncio
from contextlib import suppress


async def wait_at_most(event: asyncio.Event, seconds: float | None) -> bool:
    """Return whether the event came in time. Python 3.11's `wait_for` can swallow a stop."""
    with suppress(TimeoutError):
        async with asyncio.timeout(seconds):
            return await event.wait()
    return False
