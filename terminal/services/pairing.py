"""How an SSH user gets a key."""

import asyncio
import logging
import os
from collections.abc import Callable
from dataclasses import dataclass, field

from attach.keys import Keys, key_id
from helpers.base.errors import UserError
from helpers.base.paths import ATTACH_HELPER, Paths
from terminal.services.codes import DeniedError, LogCode, RateLimit, new_code, same_code

log = logging.getLogger(__name__)

REQUEST_S = 600


@dataclass
class PairingRequest:
    name: str
    replaces: str  # the id of the key that came with it
    code: str = field(default_factory=lambda: new_code(2))
    settled: asyncio.Event = field(default_factory=asyncio.Event)


class Pairing:
    def __init__(self, paths: Paths) -> None:
        self.keys, self.is_on = Keys(paths), False  # on while the helper is offered
        self._saving = asyncio.Lock()
        self.on_revoke: list[Callable[[str], None]] = []
        self._requests: dict[str, PairingRequest] = {}  # by the id of the key that each would get
        self._code, self._limit = LogCode("SSH pairing"), RateLimit()

    async def begin(self, name: str, replaces: str, log_code: str) -> tuple[str, str]:
        """Return a new key, and the code that an administrator enters to make it valid."""
        secret = os.urandom(32).hex()
        request = PairingRequest("".join(filter(str.isprintable, name))[:60], replaces)
        if log_code:
            self._code.redeem(log_code)
            await self._accept(key_id(secret), request)
        else:
            self._limit.count()
            self._code.announce()
            self._requests[key_id(secret)] = request
            asyncio.get_running_loop().call_later(REQUEST_S, self._settle, key_id(secret))
        return secret, request.code

    async def wait(self, secret: str) -> None:
        if request := self._requests.get(key_id(secret)):
            await request.settled.wait()
        if key_id(secret) not in self.keys:
            raise DeniedError(f"Nobody approved this within {REQUEST_S // 60} minutes.")

    async def approve(self, typed: str) -> None:
        for identifier, request in self._requests.items():
            if same_code(typed, request.code):
                await self._accept(identifier, request)
                return self._settle(identifier)
        raise UserError(f"Nobody is waiting with that code. Run `{ATTACH_HELPER} pair` again.")

    async def revoke(self, identifier: str) -> None:
        async with self._saving:
            await asyncio.to_thread(self.keys.remove, identifier)
        for listener in self.on_revoke:
            listener(identifier)

    async def _accept(self, identifier: str, request: PairingRequest) -> None:
        if request.replaces in self.keys:
            await self.revoke(request.replaces)
        async with self._saving:
            await asyncio.to_thread(self.keys.add, identifier, request.name)
        log.info("An SSH key was paired for %r.", request.name)

    def _settle(self, identifier: str) -> None:
        if request := self._requests.pop(identifier, None):
            request.settled.set()
