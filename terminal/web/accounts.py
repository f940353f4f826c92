"""Sign-in, for Settings. An attempt lives here, since a phone drops the page while it is away."""

import asyncio
from collections import defaultdict
from typing import TYPE_CHECKING, Any, Literal

import msgspec
from tornado.web import HTTPError

from helpers.agents.adapter import Cli
from helpers.agents.install import install
from helpers.agents.registry import CLIS
from helpers.base.errors import UserError
from terminal.session.accounts import adopt_account
from terminal.web.base import WAIT_S, Handler, Site

if TYPE_CHECKING:
    from helpers.agents.sign_in import Attempt


class Order(msgspec.Struct):
    action: Literal["look", "wait", "install", "start", "paste", "cancel", "import", "sign-out"]
    text: str = ""  # the method, what was pasted, or the file
    allow_key: bool = False


class Progress:
    def __init__(self) -> None:
        self.attempt: Attempt | None = None
        self.watcher: asyncio.Task[None] | None = None
        self.failure = ""
        self.lock = asyncio.Lock()


_progress = defaultdict[str, Progress](Progress)


class AccountHandler(Handler):
    async def post(self, name: str) -> None:
        if name not in CLIS:
            raise HTTPError(404)
        await self.reply(await obey(self.site, name, self.body(Order)))


async def obey(site: Site, name: str, order: Order) -> dict[str, Any]:
    adapter, progress = CLIS[name], _progress[name]
    if order.action not in ("look", "wait"):
        async with progress.lock:
            progress.failure = ""
            await _carry_out(site, adapter, progress, order)
    if order.action in ("wait", "paste") and progress.watcher:
        await asyncio.wait([progress.watcher], timeout=WAIT_S)
    return await asyncio.to_thread(_describe, site, adapter, progress)


def signing_in() -> list[str]:
    return [name for name, progress in list(_progress.items()) if progress.attempt]


async def _carry_out(site: Site, adapter: Cli, progress: Progress, order: Order) -> None:
    from helpers.agents import callback, sign_in  # most runs of the server see no sign-in

    attempt, paths = progress.attempt, site.paths
    if order.action == "paste":
        if attempt and not attempt.code:
            await asyncio.to_thread(attempt.hand_back, order.text)
        else:  # it was begun in the agent's own screen, which goes on by itself
            await asyncio.to_thread(callback.forward_callback, adapter, order.text)
        return
    if attempt:
        progress.attempt = None
        await asyncio.to_thread(attempt.cancel)
    match order.action:
        case "install":
            await asyncio.to_thread(install, paths, adapter)
        case "start":
            attempt = await asyncio.to_thread(sign_in.Attempt, paths, adapter, order.text)
            progress.attempt = attempt
            progress.watcher = asyncio.create_task(_watch(site, adapter, progress, attempt))
        case "import":
            await asyncio.to_thread(
                sign_in.import_credentials, paths, adapter, order.text, allow_key=order.allow_key
            )
            await _adopt(site, adapter, signed_in=True)
        case "sign-out":
            await asyncio.to_thread(sign_in.sign_out, paths, adapter)
            await _adopt(site, adapter, signed_in=False)


async def _watch(site: Site, adapter: Cli, progress: Progress, attempt: "Attempt") -> None:
    try:
        while not await asyncio.to_thread(attempt.wait, 1):  # a longer wait would delay a stop
            pass
        await _adopt(site, adapter, signed_in=True)
    except UserError as error:
        if progress.attempt is attempt:
            progress.failure = str(error)
    finally:
        attempt.abandon()
        if progress.attempt is attempt:
            progress.attempt = None
        site.hub.refresh()


async def _adopt(site: Site, adapter: Cli, *, signed_in: bool) -> None:
    await asyncio.to_thread(adopt_account, site.hub.tmux, adapter.name, signed_in=signed_in)
    site.hub.refresh()


def _describe(site: Site, adapter: Cli, progress: Progress) -> dict[str, Any]:
    from helpers.agents.sign_in import account

    attempt, failure = progress.attempt, progress.failure
    found = account(site.paths, adapter)
    return {
        "status": str(found),
        "installed": found.installed,
        "signed_in": found.signed_in,
        "file": adapter.credentials_file,
        "ways": [{"method": key, **way._asdict()} for key, way in adapter.sign_ins.items()],
        "failure": failure,
        "attempt": attempt and _instructions(attempt),
    }


def _instructions(attempt: "Attempt") -> object:
    import segno

    picture = segno.make(attempt.address, error="L").svg_data_uri(light="#fff", omitsize=True)
    return {
        **attempt.way._asdict(),
        "address": attempt.address,
        "code": attempt.code,
        "qr": picture,
    }
