"""Decides how much of tmux's output a viewer gets, and when to skip to the present instead.

Only a small window is ever in flight, so nothing queues up ahead of the answer to Ctrl-C. What
outruns the viewer is thrown away, and the screen is painted afresh. tmux can skip frames too, but
it takes up to 200 ms to notice that a flood is over.
"""

import re
import time
from collections.abc import Callable

WINDOW_BYTES = 24 << 10  # 50 ms of a phone's link
RESERVE_BYTES = 24 << 10  # on top, so that a flood's last screen need not wait for room
SKIP_BYTES = 16 << 10  # with more than this waiting, a fresh screen is quicker
BYTES_PER_CELL = 64  # at the most, in two true colours
FLOOD_S = 0.4  # no repaint lasts this long
STALLED_S = 2
MAX_BACKLOG_BYTES = 1 << 20
RESUME = b"\x18\x1b]8;;\x1b\\"  # abandons a cut-off sequence, and ends a hyperlink
COPY_START = b"\x1b]52;"
OPEN_COPY = re.compile(rb"\x1b\]52;[^\x07\x1b]*\Z")


class Pacer:
    def __init__(
        self,
        send: Callable[[bytes], None],
        repaint: Callable[[], None],
        clock: Callable[[], float] = time.monotonic,
    ) -> None:
        self.cells = 0
        self.skipping = False
        self.backlog = bytearray()
        self._send, self._repaint = send, repaint
        self._undrawn = 0
        self._final = False  # the backlog begins with a screen painted after a flood
        self._allowance = 0  # for a large screen, which looks like a flood at first
        self._skipped = 0
        self._clock, self._skipping_since = clock, 0.0
        self._calm = False
        self._must_send = 0  # a copy to the clipboard is not on the screen, so it cannot be skipped
        self._tail = b""  # enough of the output so far to know a copy that continues

    @property
    def stalled(self) -> bool:
        """Return whether to stop reading, which lasts only until the viewer's next `drawn`."""
        for_long = self.skipping and self._clock() - self._skipping_since > STALLED_S
        owes = self._undrawn > WINDOW_BYTES // 2
        return owes and (for_long or len(self.backlog) > MAX_BACKLOG_BYTES)

    def feed(self, data: bytes) -> None:
        joined = self._tail + data
        start = joined.find(COPY_START)
        self._tail = COPY_START if start >= 0 and OPEN_COPY.search(joined) else joined[-4:]
        self._calm = False
        if self.skipping:
            self._skipped += len(data)
            if start < 0:
                self._catch_up()
                return
            self._resume()
            data = joined[start:]
        self.backlog += data
        if start >= 0:
            self._must_send = len(self.backlog)
        self._flush()
        if len(self.backlog) > SKIP_BYTES + self._allowance and not self._must_send:
            self.backlog.clear()
            self.skipping, self._skipped, self._skipping_since = True, 0, self._clock()
            grown = min(4 * self._allowance + WINDOW_BYTES, self.cells * BYTES_PER_CELL)
            self._allowance = grown if self._final else 0

    def calmed(self) -> None:
        """Note that no output has come for a moment."""
        self._calm = True
        self._catch_up()

    def drawn(self, count: int) -> None:
        self._undrawn = max(0, self._undrawn - count)
        self._catch_up()

    def _catch_up(self) -> None:
        if self.skipping and self._may_resume():
            self._resume()
        self._flush()
        if self._calm and not (self.skipping or self.backlog):
            self._final, self._allowance = False, 0

    def _may_resume(self) -> bool:
        if self._calm:
            return self._undrawn <= WINDOW_BYTES
        # Less than this may be our own repaint, and answering it with another would never end.
        is_flood = self._skipped > self.cells * BYTES_PER_CELL
        is_flood |= self._clock() - self._skipping_since > FLOOD_S
        return is_flood and self._undrawn <= WINDOW_BYTES // 2

    def _resume(self) -> None:
        self.skipping, self._final, self._calm = False, self._calm, False
        if not self._final:
            self._allowance = 0
        self.backlog += RESUME
        self._repaint()

    def _flush(self) -> None:
        room = WINDOW_BYTES + (RESERVE_BYTES if self._final or self._calm else 0) - self._undrawn
        if room > 0 and self.backlog:
            chunk = bytes(self.backlog[:room])
            del self.backlog[:room]
            self._undrawn += len(chunk)
            self._must_send = max(0, self._must_send - len(chunk))
            self._send(chunk)
