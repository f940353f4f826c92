"""The helper's requests.

A terminal is two requests, since curl cannot send and show at once: one streams the keys up, the
other the screen down.
"""

import asyncio
from collections import deque
from contextlib import suppress
from typing import Annotated, Literal

import msgspec
from tornado.http1connection import HTTP1Connection
from tornado.iostream import StreamClosedError
from tornado.web import HTTPError, stream_request_body

from attach.keys import key_id
from helpers.base.errors import UserError
from helpers.ha.supervisor import addon_slug
from terminal.services.children import run_child
from terminal.services.pairing import Pairing
from terminal.session.bridge import Bridge
from terminal.session.windows import open_view
from terminal.web.base import Handler

MAX_VIEWERS = 16
CLAIM_S = 15  # for the helper to come for the screen of a viewer that it has opened


class Size(msgspec.Struct):
    cols: int
    rows: int

    def usable(self) -> tuple[int, int]:
        """Return a size within limits. A terminal that does not know its own says 0."""
        return max(2, min(self.cols or 80, 1000)), max(2, min(self.rows or 24, 500))


class Opening(Size):
    view: Literal["agent", "shell"]


class Lines(msgspec.Struct):
    lines: Annotated[int, msgspec.Meta(ge=1, le=1_000_000)] = 200


class SshViewer:
    def __init__(self, key: str, command: list[str], size: Size) -> None:
        self.key, self.claimed, self.revoked = key, False, False
        self.output = asyncio.Queue[bytes]()  # the bridge's window bounds it; b"" is the end
        put = self.output.put_nowait
        self.bridge = Bridge(command, size.usable(), put, lambda: put(b""))


class HelperHandler(Handler):
    def initialize(self) -> None:
        self.pairing: Pairing = self.settings["pairing"]
        self.viewers: dict[str, SshViewer] = self.settings["viewers"]
        self.log_lines: deque[str] = self.settings["log_lines"]

    @property
    def key(self) -> str:
        return key_id(self.request.headers.get("Authorization", "").removeprefix("Bearer "))

    async def admit(self) -> None:
        if self.key not in self.pairing.keys:
            raise HTTPError(401, "This user is not paired with Agent Terminal.")

    def viewer(self, name: str) -> SshViewer:
        viewer = self.viewers.get(name)
        if not viewer or viewer.key != self.key:
            raise HTTPError(404)
        return viewer

    async def relay(self, *arguments: str) -> None:
        """Answer with the output of our own command."""
        env = self.site.paths.child_environment()
        output = await run_child("terminal", *arguments, env=env, stdin=self.request.body)
        await self.admit()  # the key may have been revoked meanwhile
        self.finish(output)


class StrangerHandler(HelperHandler):
    async def admit(self) -> None:
        pass


class StatusHandler(StrangerHandler):
    async def get(self) -> None:
        if self.key in self.pairing.keys:
            await self.relay("status")
        else:
            self.finish("Agent Terminal is running. This user is not paired yet: use `pair`.\n")


class PairHandler(StrangerHandler):
    async def post(self) -> None:
        name, _, code = self.request.body.decode(errors="replace").partition("\n")
        self.finish(" ".join(await self.pairing.begin(name, self.key, code)))


class PairWaitHandler(StrangerHandler):
    async def post(self) -> None:
        await self.pairing.wait(self.request.body.decode(errors="replace"))


class TextHandler(HelperHandler):
    async def get(self, verb: str) -> None:
        if verb == "logs":
            self.finish("".join(self.log_lines))
        elif verb != "container":
            await self.relay(verb, str(self.query(Lines).lines))
        elif slug := await asyncio.to_thread(addon_slug):
            self.finish(f"app_{slug}\n")
        else:
            raise UserError("Agent Terminal is not running as an add-on here.")


class SendHandler(HelperHandler):
    async def post(self) -> None:
        await self.relay("send", "-")


class OpenHandler(HelperHandler):
    async def post(self) -> None:
        opening, hub, viewers = self.query(Opening), self.site.hub, self.viewers
        window = await asyncio.to_thread(
            lambda: open_view(hub.tmux, hub.look().panes, opening.view)
        )
        if len(viewers) >= MAX_VIEWERS:
            raise UserError(f"{MAX_VIEWERS} SSH viewers are attached, which is the limit.")
        command, name = hub.tmux.attach_command(window, browser=False)
        viewer = viewers[name] = SshViewer(self.key, command, opening)

        def drop_unclaimed() -> None:
            if not viewer.claimed:
                viewers.pop(name).bridge.close()

        asyncio.get_running_loop().call_later(CLAIM_S, drop_unclaimed)
        self.finish(name)


class ScreenHandler(HelperHandler):
    _viewer: SshViewer | None = None

    async def get(self, name: str) -> None:
        if (viewer := self.viewer(name)).claimed:
            raise HTTPError(409)
        self._viewer, viewer.claimed = viewer, True
        last = b""
        try:
            with suppress(StreamClosedError):
                while data := await viewer.output.get():
                    self.write(data)
                    await self.flush()
                    viewer.bridge.drawn(len(data))
                    last = (last + data)[-100:]
        finally:
            self.viewers.pop(name).bridge.close()
        if viewer.revoked or b"[detached" not in last:
            self.detach().close()  # curl then fails, and the helper tidies up after tmux

    def on_connection_close(self) -> None:
        if self._viewer:
            self._viewer.bridge.close()


@stream_request_body
class KeyboardHandler(HelperHandler):
    _bridge: Bridge | None = None

    async def prepare(self) -> None:
        await super().prepare()
        self._bridge = self.viewer(self.path_args[0]).bridge
        assert isinstance(self.request.connection, HTTP1Connection)
        self.request.connection.set_max_body_size(1 << 60)  # the body is a whole sitting's typing

    async def data_received(self, chunk: bytes) -> None:
        if self._bridge:
            await self._bridge.write(chunk)

    def put(self, name: str) -> None:
        self.on_connection_close()

    def on_connection_close(self) -> None:
        """Close the screen too: without a keyboard, it could not be left."""
        super().on_connection_close()
        if self._bridge:
            self._bridge.close()


class SizeHandler(HelperHandler):
    def post(self, name: str) -> None:
        self.viewer(name).bridge.resize(*self.query(Size).usable())


ROUTES: list[tuple[str, type[Handler]]] = [
    ("/status", StatusHandler),
    ("/pair", PairHandler),
    ("/pair/wait", PairWaitHandler),
    ("/(capture|transcript|logs|container)", TextHandler),
    ("/send", SendHandler),
    ("/viewers", OpenHandler),
    ("/viewers/([^/]+)/screen", ScreenHandler),
    ("/viewers/([^/]+)/keys", KeyboardHandler),
    ("/viewers/([^/]+)/size", SizeHandler),
]
