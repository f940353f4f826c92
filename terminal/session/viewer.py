"""One open page: its pty, and its requests, carried out in the order they were made."""

import asyncio
import re
import time
from collections.abc import Awaitable
from contextlib import suppress
from typing import Protocol

from msgspec.structs import replace

from helpers.base.errors import UserError
from terminal import protocol as p
from terminal.session import dialogs, launch, messages, pane_input, windows
from terminal.session.bridge import Bridge
from terminal.session.hub import Hub
from terminal.session.ledger import Ledger

ECHO_WAIT_S = p.ECHO_WAIT_MS / 1000
MAX_QUEUED_BYTES = 4 * p.MAX_FRAME_BYTES
QUEUE_ENTRY_BYTES = 256
MAX_OPEN_SENDS = 200
MAX_VIEWERS = 64
LEAVE_S = 5
# tmux drops a key that its C library does not know, such as a recent emoji. Those have four bytes.
RARE_KEYS = re.compile(rb"((?:[\xf0-\xf4][\x80-\xbf]{3})+)")


class Link(Protocol):
    """The way back to the page."""

    def send_output(self, data: bytes) -> None: ...
    def send(self, message: p.Message) -> None: ...
    def subscribe(self, topics: set[p.Topic]) -> None: ...
    def hang_up(self, reason: str = "") -> None: ...


class Viewer:
    def __init__(self, hub: Hub, link: Link, greeting: p.Greeting, window: str) -> None:
        self.page = greeting.page
        self.window = window
        self.sets_size = self.visible = False
        self._hub, self._tmux, self._link = hub, hub.tmux, link
        self._queue: asyncio.Queue[tuple[p.Frame | p.PageMessage, int] | None] = asyncio.Queue()
        self._queued_bytes = 0
        self._sends: set[asyncio.Task[None]] = set()
        self._send_order = asyncio.Lock()
        self._shown: p.State | None = None
        self._leaving = False
        command, self.session = self._tmux.attach_command(window, browser=True)
        size = (greeting.cols, greeting.rows)
        self._bridge = Bridge(command, size, link.send_output, link.hang_up)
        self._ledger = Ledger(hub.tmux.paths.run / "input", self.page)
        self._working = asyncio.create_task(self._work())

    @property
    def typed_at(self) -> float:
        return self._ledger.typed_at

    def greet(self, state: p.State, build: str) -> None:
        self._shown = replace(state, view=self.window)
        self._link.send(p.Hello(self._ledger.settled, self._ledger.written, build, self._shown))
        self._ledger.settled = self._ledger.written  # the page now knows what was in doubt

    def show(self, state: p.State) -> None:
        state = replace(state, view=self.window)
        if state != self._shown:
            self._shown = state
            self._link.send(state)

    def take_size(self) -> None:
        self._bridge.repaint()

    def receive(self, data: bytes | str) -> None:
        match message := p.parse(data):
            case p.Frame(p.Opcode.DRAWN, count):
                self._bridge.drawn(count)
            case p.Seen(visible):
                self.visible = visible
                self._hub.refresh()
            case p.Subscribe(topics):
                self._link.subscribe(topics)
            case p.Ping():
                self._link.send(p.Beat())
            case _:
                cost = len(data) + QUEUE_ENTRY_BYTES
                self._queued_bytes += cost
                if self._queued_bytes > MAX_QUEUED_BYTES or len(self._sends) > MAX_OPEN_SENDS:
                    raise UserError("Input is arriving faster than the terminal takes it.")
                self._queue.put_nowait((message, cost))

    def leave(self) -> Awaitable[None]:
        """Hang up. The result is done once the input that did arrive has been passed on."""
        if not self._leaving:
            self._leaving = True
            self._queue.put_nowait(None)
            self._link.hang_up()
            asyncio.get_running_loop().call_later(LEAVE_S, self._bridge.close)
        return self._working

    async def _work(self) -> None:
        try:
            while (entry := await self._queue.get()) and not self._bridge.closed:
                message, cost = entry
                self._queued_bytes -= cost
                try:
                    await self._carry_out(message)
                except (UserError, OSError) as error:
                    self._link.send(p.Problem(str(error)))
            if self._ledger.settled < self._ledger.written:
                await asyncio.sleep(ECHO_WAIT_S * 1.2)  # hanging up discards what tmux has not read
        finally:
            self._bridge.close()
            self._ledger.close()
            del self._hub.viewers[self.page]

    async def _carry_out(self, message: p.Frame | p.PageMessage) -> None:
        tmux = self._tmux
        await self._bridge.attached.wait()
        match message:
            case p.Frame(p.Opcode.REPORT, _, report):
                await self._bridge.write(report)
            case p.Frame():
                await self._type(message)
            case p.Resize(cols, rows):
                self._bridge.resize(cols, rows)
            case p.Claim():
                self._claim_size()
            case p.Show(view):
                await self._changing(asyncio.to_thread(self._select, view))
            case p.Repaint():
                self._bridge.repaint()
            case p.Close(view, force):
                await self._changing(self._close(view, force))
            case p.Launch(agent, resume):
                await self._changing(asyncio.to_thread(launch.relaunch, tmux, agent, resume=resume))
            case p.Answer(dialog, approve):
                await self._changing(
                    asyncio.to_thread(dialogs.answer, tmux, dialog, approve=approve)
                )
            case p.Choose(dialog, key):
                await self._changing(asyncio.to_thread(dialogs.choose, tmux, dialog, key))
            case p.Withdraw(key):
                self._link.send(await asyncio.to_thread(messages.withdraw, tmux, key))
            case p.Send():
                self._claim_size()
                sending = asyncio.create_task(self._send(message))  # may wait; typing must not
                self._sends.add(sending)
                sending.add_done_callback(self._sends.discard)

    async def _type(self, frame: p.Frame) -> None:
        if frame.number <= self._ledger.written or self._bridge.closed:
            return
        self._ledger.written = frame.number
        self._claim_size()
        if frame.opcode is p.Opcode.KEYS:
            await self._press(frame.payload)
        else:
            await self._paste(frame.payload, bracketed=True)
        asyncio.get_running_loop().call_later(ECHO_WAIT_S, self._settle, frame.number)

    async def _press(self, keys: bytes) -> None:
        for index, run in enumerate(RARE_KEYS.split(keys)):
            await (self._paste(run, bracketed=False) if index % 2 else self._bridge.write(run))
        if keys.endswith(b"\r"):
            self._hub.refresh_soon()

    async def _paste(self, data: bytes, *, bracketed: bool) -> None:
        target, text = f"={self.session}:", data.decode(errors="replace")
        await asyncio.to_thread(pane_input.enter, self._tmux, target, [text], bracketed=bracketed)

    async def _close(self, view: str, force: bool) -> None:
        if program := await asyncio.to_thread(windows.close_view, self._tmux, view, force=force):
            self._link.send(p.Busy(view, program))

    def _settle(self, number: int) -> None:
        if not self._bridge.closed:
            self._ledger.settled = number
            self._ledger.save()
            self._link.send(p.Settled(number))

    def _claim_size(self) -> None:
        self._ledger.typed_at = time.time()
        self._ledger.save()
        if not self.sets_size:
            self._hub.refresh()

    def _select(self, view: str) -> None:
        window = windows.open_view(self._tmux, self._tmux.layout().panes, view)
        self._tmux.run(["select-window", "-t", f"={self.session}:{window}"])

    async def _changing(self, change: Awaitable[None]) -> None:
        await change
        self._hub.refresh()
        self._hub.refresh_soon()

    async def _send(self, message: p.Send) -> None:
        async with self._send_order:
            receipt = await asyncio.to_thread(messages.send, self._tmux, message)
            if receipt.outcome == "dispatched":  # the page turns to its window with the receipt
                with suppress(UserError):
                    await asyncio.to_thread(self._hub.look)
                    self.show(self._hub.state)
            self._link.send(receipt)
        self._hub.refresh()
        self._hub.refresh_soon()


async def join(hub: Hub, link: Link, greeting: p.Greeting) -> Viewer:
    """Add a viewer. A page that comes back replaces its last socket, which may be silently dead."""
    pane = windows.find_pane(hub.layout.panes, greeting.view)
    window = pane.window if pane else await asyncio.to_thread(_window_for, hub, greeting.view)
    while earlier := hub.viewers.get(greeting.page):
        await asyncio.shield(earlier.leave())
    if len(hub.viewers) >= MAX_VIEWERS:
        raise UserError(f"{MAX_VIEWERS} viewers are connected, which is the limit.")
    viewer = hub.viewers[greeting.page] = Viewer(hub, link, greeting, window)
    return viewer


def _window_for(hub: Hub, view: str) -> str:
    return windows.open_view(hub.tmux, hub.look().panes, view)
