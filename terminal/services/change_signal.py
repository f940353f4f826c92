"""Lets the integration wait until its sensors may have changed."""

import asyncio
import os

from terminal.session.waiting import wait_at_most

WAIT_S = 25  # proxies cut a request that stays silent much longer


class ChangeSignal:
    """Its revision is random, so one from an earlier server never passes for the current one."""

    def __init__(self) -> None:
        self._changed = asyncio.Event()
        self.notify()

    def notify(self) -> None:
        self._revision = os.urandom(6).hex()
        self._changed.set()
        self._changed.clear()

    async def wait_past(self, revision: str) -> str:
        """Return the current revision, once it differs from this one or the wait runs out."""
        if revision == self._revision:
            await wait_at_most(self._changed, WAIT_S)
        return self._revision
