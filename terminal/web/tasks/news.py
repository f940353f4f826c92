"""What a long poll waits on."""

import asyncio
import os
from contextlib import suppress

WAIT_S = 25  # proxies cut a request that stays silent much longer


class News:
    """Its mark is random, so one from an earlier server never passes for the current one."""

    def __init__(self) -> None:
        self._moved = asyncio.Event()
        self.tell()

    def tell(self) -> None:
        self._mark = os.urandom(6).hex()
        self._moved.set()
        self._moved.clear()

    async def after(self, seen: str) -> str:
        if seen == self._mark:
            with suppress(TimeoutError):
                async with asyncio.timeout(WAIT_S):
                    await self._moved.wait()
        return self._mark
