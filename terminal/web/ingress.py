"""Who may use the terminal in Home Assistant: a proven administrator, through ingress.

Any signed-in user can reach ingress and can forge its user header, so a browser first earns a
grant, a signed cookie: by an event that only an administrator can fire, or by the log's code.
"""

import asyncio
import os
import time
from typing import NamedTuple
from weakref import WeakKeyDictionary

import msgspec
from tornado.web import Finish, HTTPError, RequestHandler

from helpers.base.paths import Paths
from helpers.ha.core import Json
from terminal.services.admins import Admins
from terminal.services.codes import LogCode
from terminal.services.core_events import CoreEvents
from terminal.web.assets import DATA_SLOT, DIST
from terminal.web.base import Handler
from terminal.web.page import PageHandler
from terminal.web.socket import PageSocket
from terminal.web.tokens import Signer, same

INGRESS_PEER = "172.30.32.2"
COOKIE = "agent_terminal_grant"
LIFE_S = {"proof": 30 * 86_400, "code": 12 * 3_600}
SWEEP_S = 10
PROOF_EVENT = "agent_terminal_proof"
PROOFS_KEPT = 100
NOT_ADMIN = "Agent Terminal is only for Home Assistant administrators."
NO_GRANT = "Reload this page, so that Home Assistant can confirm that you are an administrator."
CORE_SILENT = "Home Assistant is starting or does not answer. If this lasts, reload the page."
UNCONFIRMED = "Home Assistant did not confirm that you are an administrator."


class Grant(NamedTuple):
    how: str  # a key of LIFE_S
    user: str
    expires: int


class IngressAccess:
    def __init__(self, paths: Paths, events: CoreEvents, admins: Admins) -> None:
        self._events, self._admins = events, admins
        self._proofs: dict[str, str] = {}  # who fired it, by challenge
        events.listeners[PROOF_EVENT] = self._on_proof
        events.user_listeners.append(lambda _: self._close_lapsed_sockets())
        self.code = LogCode("the page")
        self._signer = Signer(paths.data / "grant-key")
        self.socket_key = self._signer.sign("socket")
        self._sockets = WeakKeyDictionary[PageSocket, Grant]()
        self._gate = (DIST / "gate.html").read_bytes()

    async def admit(self, handler: RequestHandler) -> None:
        check_peer(handler)
        grant = self._grant_of(handler)
        if grant and grant.how == "proof":
            await self._admins.wait_known()
        if grant and self._holds(grant):
            if isinstance(handler, PageSocket):
                self._sockets[handler] = grant
            elif isinstance(handler, PageHandler) and grant.how == "proof":
                self.give(handler, grant.how, grant.user)  # one in use never runs out
        elif isinstance(handler, PageHandler):
            await self._show_gate(handler, can_wait=grant is None)
        else:
            raise HTTPError(403, NO_GRANT if self._admins.are_known else CORE_SILENT)

    def frame_ancestors(self, handler: RequestHandler) -> str:
        return "'self'"

    async def run(self) -> None:
        await self._events.wait_connected()
        while True:
            await asyncio.sleep(SWEEP_S)
            self._close_lapsed_sockets()

    def give(self, handler: RequestHandler, how: str, user: str) -> None:
        grant = Grant(how, user, int(time.time()) + LIFE_S[how])
        if not self._holds(grant):
            raise HTTPError(403, NOT_ADMIN)
        text = f"{how}.{user.encode().hex()}.{grant.expires}"
        # With no path, the browser keeps it to our own ingress address.
        value = f"{text}.{self._seal(handler, text)}"
        handler.set_cookie(
            COOKIE, value, path="", max_age=LIFE_S[how], httponly=True, samesite="Lax"
        )

    async def who_proved(self, ticket: str) -> str | None:
        """Return who fired the ticket's event. Core lets only administrators, and names them."""
        challenge = self._challenge(ticket)
        await self._events.wait_until(lambda: challenge in self._proofs)
        return self._proofs.pop(challenge, None)

    def _on_proof(self, event: Json) -> None:
        match event:
            case {"data": {"challenge": str(challenge)}, "context": {"user_id": user}}:
                self._proofs = dict([*self._proofs.items(), (challenge, user)][-PROOFS_KEPT:])

    def _challenge(self, ticket: str) -> str:
        """Return what is fired for a ticket. Whoever sees it cannot work the ticket out."""
        return self._signer.sign(f"challenge {ticket}")

    def _holds(self, grant: Grant) -> bool:
        """Return whether the grant is valid. A code counts alone only while Core is silent."""
        unchecked = grant.how == "code" and not (grant.user and self._admins.are_known)
        return time.time() < grant.expires and (unchecked or grant.user in self._admins)

    def _grant_of(self, handler: RequestHandler) -> Grant | None:
        text, _, seal = handler.get_cookie(COOKIE, "").rpartition(".")
        if not same(seal, self._seal(handler, text)):
            return None
        how, user, expires = text.split(".")
        return Grant(how, bytes.fromhex(user).decode(), int(expires))

    def _seal(self, handler: RequestHandler, text: str) -> str:
        """Sign a grant with the user header, which keeps it from the browser's next user."""
        return self._signer.sign(f"grant 1 {text!r} {claimed_user(handler)!r}")

    def _close_lapsed_sockets(self) -> None:
        for socket, grant in list(self._sockets.items()):
            if not self._holds(grant):
                del self._sockets[socket]
                socket.hang_up(UNCONFIRMED)

    async def _show_gate(self, handler: PageHandler, *, can_wait: bool) -> None:
        if can_wait:
            await self._events.wait_connected()  # or the event would go unheard
        ticket = os.urandom(16).hex()
        data = {"event": PROOF_EVENT, "ticket": ticket, "challenge": self._challenge(ticket)}
        script = handler.site.assets.gate_script_hash
        policy = f"default-src 'none'; script-src '{script}'; style-src 'unsafe-inline'; "
        policy += "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'self'"
        handler.set_status(403)
        handler.set_header("Content-Security-Policy", policy)
        raise Finish(self._gate.replace(DATA_SLOT, msgspec.json.encode(data), 1))


class GrantRequest(msgspec.Struct):
    """With neither, this asks for a code to be written to the log."""

    ticket: str | None = None
    code: str | None = None


class GrantHandler(Handler):
    async def admit(self) -> None:
        check_peer(self)

    async def post(self) -> None:
        access, evidence = self.site.access, self.body(GrantRequest)
        assert isinstance(access, IngressAccess)
        if evidence.ticket is not None:
            user = await access.who_proved(evidence.ticket)
            if not user:
                raise HTTPError(503, UNCONFIRMED)
            access.give(self, "proof", user)
        elif evidence.code is not None:
            access.code.redeem(evidence.code)
            access.give(self, "code", claimed_user(self))
        else:
            access.code.announce()
        await self.reply({})


def check_peer(handler: RequestHandler) -> None:
    if handler.request.remote_ip != INGRESS_PEER:
        raise HTTPError(403, "Open Agent Terminal from Home Assistant's sidebar.")


def claimed_user(handler: RequestHandler) -> str:
    return handler.request.headers.get("X-Remote-User-Id", "")
