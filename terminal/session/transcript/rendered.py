"""Follows the lines that tmux has rendered in a pane, yielding each once.

Row numbers cannot be trusted: a resize rewraps them, and `clear` or a full history shifts them.
So the place is found again by the checksums of the last lines logged, which the pane keeps.
"""

import time
import zlib
from collections.abc import Callable, Sequence

from helpers.secrets.redactor import Redactor
from terminal.session.history import EVERYTHING
from terminal.session.tmux import Pane, Tmux

REMEMBERED_LINES = 60
MIN_MATCHING_LINES = 3
MARGIN_ROWS = 200
STEADY_S = 1.2  # a line on the screen that lasts this long is no frame of an animation
LONG_READ_ROWS = 2_000
GAP = "[some output may be missing here: it had left tmux's history]"


class FarBehindError(Exception):
    """The backlog is too long to read in the server; `catch_up` reads it."""


def checksum(line: str) -> int:
    return zlib.crc32(line.encode(errors="replace"))


def has_ended(pane: Pane) -> bool:
    """Return whether the pane's program has ended. An agent's pane stays open after that."""
    return pane.exit_code is not None if pane.agent else pane.dead


def unseen_from(known: Sequence[int], lines: Sequence[int], expected: int) -> int | None:
    """Return the index in `lines` that follows the `known` ones, or None if they are not there."""
    for rewritten in range(max(1, len(known) - MIN_MATCHING_LINES + 1)):
        anchor = known[: len(known) - rewritten]
        ends = [end for end in range(1, len(lines) + 1) if anchor and lines[end - 1] == anchor[-1]]
        ends = sorted(ends, key=lambda end: abs(end - expected))[:MARGIN_ROWS]
        overlaps = {end: _overlap(anchor, lines, end) for end in ends}
        best = max(overlaps, key=overlaps.__getitem__, default=0)
        if best and overlaps[best] >= min(MIN_MATCHING_LINES, len(anchor)):
            return best
    return None


def _overlap(anchor: Sequence[int], lines: Sequence[int], end: int) -> int:
    limit = min(len(anchor), end)
    return next((n for n in range(limit) if anchor[-1 - n] != lines[end - 1 - n]), limit)


class PaneFollower:
    def __init__(self, tmux: Tmux, pane: Pane, most_rows: int = LONG_READ_ROWS) -> None:
        self._tmux, self._most_rows = tmux, most_rows
        self._row, *self._known = [int(word) for word in pane.logged.split()] or [0]
        self._first_seen: dict[tuple[int, int], float] = {}  # by (place, checksum)
        self.waiting = True  # there are lines that are not steady yet
        self.ended = False

    def advance(self, pane: Pane, redactor: Redactor, write: Callable[[str], None]) -> None:
        """Write the pane's new lines that have stopped changing, and note how far we got."""
        self.ended = ended = has_ended(pane)
        if pane.alternate and not ended:
            self.waiting = False
            return
        lines, start = self._read(pane, ended)
        fresh = lines[start or 0 :]
        count = len(fresh) if ended else self._steady_count(fresh, pane.cursor_y)
        self.waiting = count < len(fresh)
        while count and not ended and redactor.may_continue("\n".join(fresh[:count][-100:])):
            count -= 1
        if not count:
            return
        overflowed = start is None and self._known and pane.history_size > LONG_READ_ROWS
        write("\n".join([GAP] * bool(overflowed) + fresh[:count]))
        self._known = [*map(checksum, lines[: (start or 0) + count][-REMEMBERED_LINES:])]
        self._row = pane.history_size + pane.cursor_y - (len(fresh) - count)
        self._first_seen = {(n - count, crc): at for (n, crc), at in self._first_seen.items()}
        place = " ".join(map(str, [self._row, *self._known]))
        self._tmux.run(["set", "-p", "-t", pane.id, "@logged", place])

    def _read(self, pane: Pane, ended: bool) -> tuple[list[str], int | None]:
        """Return the lines above the cursor's, and the index of the first that is not logged."""
        size = pane.history_size
        for rows in (max(0, size - self._row) + MARGIN_ROWS, EVERYTHING):
            if min(rows, size) > self._most_rows:
                raise FarBehindError
            last_row = "-" if ended else str(pane.cursor_y)
            capture = ["capture-pane", "-p", "-J", "-t", pane.id, "-S", str(-rows), "-E", last_row]
            # Output may have come since `pane` was read, so its size is asked again.
            now = ["display", "-p", "-t", pane.id, "#{history_size}"]
            first_line, _, text = self._tmux.capture(now, capture).partition("\n")
            size = int(first_line)
            finished = text.rstrip().split("\n") if ended else text.split("\n")[:-2]
            lines = [line.rstrip() for line in finished]
            if ended and pane.dispatch:
                lines.append(f"[exit code {pane.exit_code}]")
            expected = self._row - max(0, size - rows)
            start = unseen_from(self._known, [*map(checksum, lines)], expected)
            if start is not None or rows >= size:
                break
        return lines, start

    def _steady_count(self, fresh: list[str], rows_on_screen: int) -> int:
        now, scrolled_off = time.monotonic(), max(0, len(fresh) - rows_on_screen)
        places = [(n, checksum(fresh[n])) for n in range(scrolled_off, len(fresh))]
        self._first_seen = {place: self._first_seen.get(place, now) for place in places}
        young = (n for (n, _), at in self._first_seen.items() if now - at < STEADY_S)
        return next(young, len(fresh))
