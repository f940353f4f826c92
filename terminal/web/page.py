"""The page, whose first response already holds the screen, and its scripts."""

import asyncio
import gzip
from contextlib import suppress

import msgspec
from tornado.web import HTTPError

from terminal.protocol import View
from terminal.session.history import styled_screen
from terminal.session.tmux import TmuxError
from terminal.session.windows import find_pane
from terminal.web.base import Handler

CACHED_COOKIE = "agent_terminal_cached"  # the page sets it, to its build
HTML = "text/html; charset=utf-8"
ASSET_TYPES = {"js": "text/javascript", "css": "text/css", "txt": "text/plain"}


class PageQuery(msgspec.Struct):
    view: View | None = None


class PageHandler(Handler):
    async def get(self) -> None:
        hub, assets = self.site.hub, self.site.assets
        opens_shell = not hub.options.auto_launch and hub.state.agent.pid is None
        view = self.query(PageQuery).view or ("shell" if opens_shell else "agent")
        state, screen = hub.state, ""
        if pane := find_pane(hub.layout.panes, view):
            state = msgspec.structs.replace(state, view=pane.window)
            with suppress(TmuxError):  # the socket will bring the screen
                screen = await asyncio.to_thread(styled_screen, hub.tmux, pane)
        first = {"build": assets.build, "view": view, "state": state, "screen": screen}
        first["socketKey"] = self.site.access.socket_key
        data = msgspec.json.encode(first).replace(b"<", b"\\u003c")
        policy = [
            "default-src 'none'",
            "script-src 'self' " + " ".join(map(repr, assets.page_script_hashes)),
            "style-src 'self' 'unsafe-inline'",  # xterm.js colours its cells with inline styles
            "img-src 'self' blob: data:",
            "connect-src 'self'",
            "base-uri 'none'",
            "form-action 'none'",
            f"frame-ancestors {self.site.access.frame_ancestors(self)}",
        ]
        self.set_header("Content-Security-Policy", "; ".join(policy))
        self.clear_header("Cross-Origin-Resource-Policy")
        self.set_header("Referrer-Policy", "strict-origin")  # the address may hold the token
        if self.get_cookie(CACHED_COOKIE) == assets.build or not self.accepts_gzip():
            await self.reply_bytes(assets.page(data), HTML)
        else:
            self.set_header("Content-Type", HTML)
            self.set_header("Content-Encoding", "gzip")
            self.finish(assets.gzipped_page_with_script(data))


class StateHandler(Handler):
    async def get(self) -> None:
        await self.reply(self.site.hub.state)


class PublicHandler(Handler):
    """For what is the same for everyone and tells nothing about the home."""

    async def prepare(self) -> None:
        pass


class AssetHandler(PublicHandler):
    def get(self, name: str) -> None:
        content = self.site.assets.gzipped.get(name)
        if content is None:
            raise HTTPError(404)
        self.set_header("Content-Type", ASSET_TYPES[name.rpartition(".")[2]])
        self.set_header("Cache-Control", "private, max-age=31536000, immutable")
        if self.accepts_gzip():
            self.set_header("Content-Encoding", "gzip")
        else:
            content = gzip.decompress(content)
        self.finish(content)


class HealthHandler(PublicHandler):
    def get(self) -> None:
        self.finish("ok")


class NotFoundHandler(Handler):
    async def prepare(self) -> None:
        await super().prepare()
        raise HTTPError(404)
