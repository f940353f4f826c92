"""How an SSH user gets a key, and the part that Settings plays in it."""

import asyncio
import logging
import os
from collections.abc import Callable
from dataclasses import dataclass, field

import msgspec
from tornado.web import HTTPError

from attach.keys import Keys, key_id
from helpers.base.errors import UserError
from helpers.base.paths import ATTACH_HELPER, Paths
from terminal.web.access.codes import LogCode, RateLimit, new_code, same_code
from terminal.web.base import Handler

log = logging.getLogger(__name__)

REQUEST_S = 600


@dataclass
class Request:
    name: str
    replaces: str  # the id of the key that came with it
    code: str = field(default_factory=lambda: new_code(2))
    settled: asyncio.Event = field(default_factory=asyncio.Event)


class Pairing:
    def __init__(self, paths: Paths) -> None:
        self.keys = Keys(paths)
        self.on_revoke: list[Callable[[str], None]] = []
        self._requests: dict[str, Request] = {}  # by the id of the key that each would get
        self._code, self._limit = LogCode("SSH pairing"), RateLimit()

    def begin(self, name: str, replaces: str, log_code: str) -> tuple[str, str]:
        """A new key, and the code that an administrator enters to make it valid."""
        secret = os.urandom(32).hex()
        request = Request("".join(filter(str.isprintable, name))[:60], replaces)
        if log_code:
            self._code.redeem(log_code)
            self._accept(key_id(secret), request)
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
            raise HTTPError(403, f"Nobody approved this within {REQUEST_S // 60} minutes.")

    def approve(self, typed: str) -> None:
        for identifier, request in self._requests.items():
            if same_code(typed, request.code):
                self._accept(identifier, request)
                return self._settle(identifier)
        raise UserError(f"Nobody is waiting with that code. Run `{ATTACH_HELPER} pair` again.")

    def revoke(self, identifier: str) -> None:
        self.keys.remove(identifier)
        for listener in self.on_revoke:
            listener(identifier)

    def _accept(self, identifier: str, request: Request) -> None:
        if request.replaces in self.keys:
            self.revoke(request.replaces)
        self.keys.add(identifier, request.name)
        log.info("An SSH key was paired for %r.", request.name)

    def _settle(self, identifier: str) -> None:
        if request := self._requests.pop(identifier, None):
            request.settled.set()


class KeyChange(msgspec.Struct):
    approve: str = ""
    revoke: str = ""


class KeysHandler(Handler):
    async def get(self) -> None:
        pairing = self._pairing()
        helper = self.site.paths.config / ATTACH_HELPER
        await self.reply({"helper": str(helper), "keys": pairing and pairing.keys.all})

    async def post(self) -> None:
        change, pairing = self.body(KeyChange), self._pairing()
        if not pairing:
            raise UserError("The attach helper is off. Start with `serve --attach-helper`.")
        if change.revoke:
            pairing.revoke(change.revoke)
        else:
            pairing.approve(change.approve)
        await self.get()

    def _pairing(self) -> Pairing | None:
        pairing: Pairing | None = self.settings.get("pairing")
        return pairing
