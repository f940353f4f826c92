"""What a long poll waits on."""

import asyncio
import os

from terminal.session.waiting import wait_at_most
from terminal.web.base import WAIT_S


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
            await wait_at_most(self._moved, WAIT_S)
        return self._mark
