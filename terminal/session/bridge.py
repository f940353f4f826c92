"""One `tmux attach` on a pty."""

import asyncio
import os
import signal
from collections.abc import Callable
from contextlib import suppress

from ptyprocess import PtyProcess

from terminal.session.pacer import Pacer

READ_BYTES = 64 << 10
CALM_S = 0.012  # tmux writes every few milliseconds during a flood
SMALL_BYTES, GATHER_S = 2 << 10, 0.004  # each frame costs every proxy on the way, and the page
TMUX_FRAME_S = 0.1  # how often tmux paints when it cannot keep up
INTERRUPT_REPAINTS_S = (0.008, 0.04)  # after Ctrl-C we ask it sooner
REAP_AFTER_S = 1


class Bridge:
    def __init__(
        self,
        command: list[str],
        size: tuple[int, int],
        on_output: Callable[[bytes], None],
        on_end: Callable[[], None],
    ) -> None:
        cols, rows = size
        environment = {"TERM": "xterm-256color", "LANG": "C.UTF-8"}
        self._process = PtyProcess.spawn(command, env=environment, dimensions=(rows, cols))
        self._fd: int = self._process.fd
        self._loop = asyncio.get_running_loop()
        self._on_end = on_end
        self._pacer = Pacer(on_output, self.repaint)
        self._pacer.cells = cols * rows
        self._reading, self._read_at = True, 0.0
        self._calm: asyncio.TimerHandle | None = None
        self._writable = asyncio.Event()
        self.attached = asyncio.Event()  # once tmux has spoken, the pty is raw
        self.closed = False
        os.set_blocking(self._fd, False)
        self._loop.add_reader(self._fd, self._read)

    def drawn(self, count: int) -> None:
        self._pacer.drawn(count)
        self._read_on()

    async def write(self, data: bytes) -> None:
        await self.attached.wait()
        interrupts_flood = data.endswith(b"\x03") and self._had_output(TMUX_FRAME_S)
        for delay in INTERRUPT_REPAINTS_S if interrupts_flood else ():
            self._loop.call_later(delay, self.repaint)
        rest = memoryview(data)
        while rest and not self.closed:
            try:
                rest = rest[os.write(self._fd, rest) :]
            except BlockingIOError:
                self._writable.clear()
                self._loop.add_writer(self._fd, self._writable.set)
                await self._writable.wait()
                if not self.closed:
                    self._loop.remove_writer(self._fd)
            except OSError:
                self.close()

    def resize(self, cols: int, rows: int) -> None:
        if not self.closed:
            self._pacer.cells = cols * rows
            self._process.setwinsize(rows, cols)

    def repaint(self) -> None:
        """Make tmux take up this client's size and draw everything again."""
        if not self.closed:
            with suppress(ProcessLookupError):
                os.kill(self._process.pid, signal.SIGWINCH)

    def close(self) -> None:
        if self.closed:
            return
        self.closed = True
        self._loop.remove_reader(self._fd)
        self._loop.remove_writer(self._fd)
        self._writable.set()
        self.attached.set()
        self._process.fileobj.close()  # hangs up, and the client exits
        self._process.delayafterclose = 0
        self._loop.call_later(REAP_AFTER_S, self._loop.run_in_executor, None, self._process.close)
        self._on_end()

    def _read(self) -> None:
        try:
            data = os.read(self._fd, READ_BYTES)
        except BlockingIOError:
            return
        except OSError:
            data = b""
        if not data:
            self.close()
            return
        self.attached.set()
        self._pacer.feed(data)
        is_trickle = len(data) < SMALL_BYTES and self._had_output(CALM_S)
        self._read_at = self._loop.time()
        if self._calm:
            self._calm.cancel()
        self._calm = self._loop.call_later(CALM_S, self._pacer.calmed)
        stalled = self._pacer.stalled
        if stalled or is_trickle:
            self._reading = False
            self._loop.remove_reader(self._fd)
            if not stalled:
                self._loop.call_later(GATHER_S, self._read_on)

    def _read_on(self) -> None:
        if not self._reading and not self.closed:
            self._reading = True
            self._loop.add_reader(self._fd, self._read)

    def _had_output(self, within_s: float) -> bool:
        return self._loop.time() - self._read_at < within_s
