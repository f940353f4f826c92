"""The operations that start and stop Claude Desktop. It is experimental, and off by default."""

import asyncio
from subprocess import Popen

import msgspec

from helpers.base.errors import UserError
from helpers.desktop.state import DesktopState
from terminal.publisher import Publisher
from terminal.services.children import in_daemon_thread, start_child
from terminal.session.hub import Hub

EXIT_S = 6  # for the app to save its sign-in


class _Desktop:
    state = DesktopState("stopped")
    follower: asyncio.Task[None] | None = None
    child: Popen[bytes] | None = None


_desktop = _Desktop()


async def get() -> DesktopState:
    """Return whether the app runs, or how far its installation has got."""
    return _desktop.state


async def start(hub: Hub, publisher: Publisher) -> None:
    """Install the app if need be, and start it unless it runs. Its progress is published."""
    if not hub.options.claude_desktop:
        raise UserError("Claude Desktop is off. Turn on the add-on's option claude_desktop.")
    if not _desktop.follower or _desktop.follower.done():
        _desktop.state = DesktopState("starting", "Preparing")
        _desktop.follower = asyncio.create_task(_follow(hub, publisher))


async def stop() -> None:
    """End the app, which frees its memory."""
    if _desktop.child and _desktop.child.stdin:
        _desktop.child.stdin.close()


async def _follow(hub: Hub, publisher: Publisher) -> None:
    said = _desktop.state
    try:
        variables = hub.tmux.paths.child_environment()
        child = _desktop.child = await start_child("helpers.desktop", env=variables, stderr=None)
        assert child.stdout
        while line := await in_daemon_thread(child.stdout.readline):
            said = msgspec.json.decode(line, type=DesktopState)
            if said != _desktop.state and said.phase != "stopped":
                _desktop.state = said
                publisher.publish("desktop")
    finally:  # also when the server stops
        await stop()
        if ending := _desktop.child:
            await asyncio.wait([in_daemon_thread(ending.wait)], timeout=EXIT_S)
        _desktop.state = said if said.phase == "stopped" else DesktopState("stopped")
        publisher.publish("desktop")
