"""Keeps the session alive and every viewer up to date. It sleeps until something changes."""

import asyncio
import logging
import threading
from collections.abc import Awaitable, Callable
from contextlib import suppress
from pathlib import Path
from typing import Protocol, get_args

from helpers.agents.adapter import Activity
from helpers.base.errors import UserError
from helpers.base.options import Options
from helpers.changes.signals import last_announcement
from terminal.protocol import State, TaskRequest
from terminal.session import losses
from terminal.session.launch import ensure_session, signal_folder
from terminal.session.memory import trim_heap
from terminal.session.redraw import needs_redraw, redraw
from terminal.session.status import read_state
from terminal.session.tmux import Layout, Pane, Tmux
from terminal.session.waiting import wait_at_most
from terminal.session.watch import FolderWatch
from terminal.session.windows import find_pane

log = logging.getLogger(__name__)

# States that can end, or change their dialog, without a signal; and how often to look.
POLL_S = {"starting": 0.25, "approval": 0.25, "question": 0.25, "setup": 2.0, "stalled": 2.0}
MENU_S = 0.4  # for a menu to be drawn after the key or the turn that opens it
RESIZE_S = 0.3  # for the size to come to rest
RETRY_S = 1.0
SAFETY_NET_S = 10.0


class Member(Protocol):
    """What the hub needs of a viewer."""

    page: str
    session: str
    window: str
    sets_size: bool
    visible: bool

    @property
    def typed_at(self) -> float: ...
    def show(self, state: State) -> None: ...
    def take_size(self) -> None: ...
    def leave(self) -> Awaitable[None]: ...


class Hub:
    def __init__(self, tmux: Tmux, options: Options) -> None:
        self.tmux, self.options = tmux, options
        self.viewers: dict[str, Member] = {}  # by page, oldest first
        self.listeners: list[Callable[[State], None]] = []  # told after each look at the session
        self.problems: dict[str, str] = {}  # by source; the page shows them
        self.task_request: TaskRequest | None = None
        self._looking = threading.Lock()
        self.look()
        self._stale = asyncio.Event()
        self._soon: asyncio.TimerHandle | None = None
        self._tmux_watch: asyncio.Task[None] | None = None
        self._redrawing: asyncio.Task[None] | None = None

    def refresh(self) -> None:
        self._stale.set()

    def refresh_soon(self) -> None:
        """Look again in a moment, for a menu that opens with no signal."""
        if self._soon:
            self._soon.cancel()
        self._soon = asyncio.get_running_loop().call_later(MENU_S, self.refresh)

    def is_watched(self) -> bool:
        """Return whether a page is in sight, or a terminal is attached."""
        terminals = (not client.is_browser for client in self.layout.clients)
        return any(terminals) or any(viewer.visible for viewer in self.viewers.values())

    async def run(self) -> None:
        with FolderWatch(self.refresh) as watch:
            while True:
                self._stale.clear()
                try:
                    await self._update(watch)
                    agent = self.state.agent
                    pause = POLL_S.get(agent.state, SAFETY_NET_S)
                    pause = max(pause, RETRY_S) if agent.detail else pause  # as for a download
                except (UserError, OSError) as error:
                    log.warning("The session cannot be reached: %s", error)
                    self.state.problem = str(error)
                    self._publish()
                    pause = RETRY_S
                if not await wait_at_most(self._stale, pause):
                    trim_heap()

    def look(self) -> Layout:
        """Bring `layout` and `state` up to date, and the session back if it has gone. Blocks."""
        with self._looking:
            layout = ensure_session(self.tmux, self.options)
            state = read_state(self.tmux, layout.panes)
            state.desktop = self.options.claude_desktop
            state.problem = " ".join(self.problems.values())
            state.lost = losses.track(self.tmux.paths, state)
            state.task_request = self.task_request
            state.changes = last_announcement(self.tmux.paths)
            self.layout, self.state = layout, state
            return layout

    async def _update(self, watch: FolderWatch) -> None:
        before = self.state.agent.state
        await asyncio.to_thread(self.look)
        if self.state.agent.state != before:
            self.refresh_soon()
        folders = {signal_folder(self.tmux.paths)}
        if (agent := find_pane(self.layout.panes, "agent")) and agent.signals:
            folders.add(Path(agent.signals))
        if agent and not self._redrawing and self._is_damaged(agent):
            self._redrawing = asyncio.create_task(self._redraw())
        if watch.follow(folders):
            self.refresh()  # something may have happened before the watch began
        if not self._tmux_watch or self._tmux_watch.done():
            self._tmux_watch = asyncio.create_task(self._notice_tmux_end())
        windows = {client.session: client.window for client in self.layout.clients}
        for viewer in self.viewers.values():
            viewer.window = windows.get(viewer.session, viewer.window)
        self._publish()
        for listener in self.listeners:
            listener(self.state)
        await self._share_size()

    def _is_damaged(self, agent: Pane) -> bool:
        """Return whether a redraw is due. An agent that is still starting cannot be asked."""
        return needs_redraw(agent) and self.state.agent.state in get_args(Activity)

    async def _redraw(self) -> None:
        await asyncio.sleep(RESIZE_S)
        try:
            await asyncio.to_thread(redraw, self.tmux)
        except (UserError, OSError) as error:
            log.warning("The agent's history was not drawn again: %s", error)
        self._redrawing = None
        self.refresh()

    def _publish(self) -> None:
        for viewer in list(self.viewers.values()):
            viewer.show(self.state)

    async def _share_size(self) -> None:
        """Give each window the size of the client that typed in it last."""
        ours = {viewer.session: viewer for viewer in self.viewers.values()}
        owners: dict[str, tuple[float, str]] = {}
        for client in self.layout.clients:
            viewer = ours.get(client.session)
            typed_at = viewer.typed_at if viewer else client.activity
            if client.window not in owners or typed_at > owners[client.window][0]:
                owners[client.window] = (typed_at, client.name)
        changes = [
            (client.name, viewer, owns)
            for client in self.layout.clients
            if (viewer := ours.get(client.session))
            and (owns := owners[client.window][1] == client.name) != viewer.sets_size
        ]
        for name, viewer, owns in sorted(changes, key=lambda change: not change[2]):
            flag = ["refresh-client", "-t", name, "-f", "!ignore-size" if owns else "ignore-size"]
            with suppress(UserError):  # it has just left
                await asyncio.to_thread(self.tmux.run, flag)
                viewer.sets_size = owns
        for _, viewer, owns in changes:
            if owns:
                viewer.take_size()

    async def _notice_tmux_end(self) -> None:
        """Look again when tmux ends. Until then it says nothing to a client that never speaks."""
        with suppress(OSError):
            reader, writer = await asyncio.open_unix_connection(self.tmux.socket)
            try:
                await reader.read(1)
            finally:
                writer.close()
        self.refresh()
