"""Mends the history of an agent that repaints only its screen after a resize.

Where that screen meets the history, lines are then lost or doubled. So the agent is made to draw
its whole conversation again, on an empty history.
"""

import os
from contextlib import suppress

from helpers.agents.registry import ADAPTERS
from terminal.session import earlier
from terminal.session.gate_lock import gate_lock
from terminal.session.launch import launch_lock
from terminal.session.polling import poll
from terminal.session.tmux import Pane, Tmux
from terminal.session.windows import require_pane

CLEAR = b"\x1b[H\x1b[2J\x1b[3J"
SNAPSHOT = "undamaged"  # the buffer that tmux.conf fills at a resize
DRAW_S = 5
ATTEMPTS = 3


def needs_redraw(pane: Pane) -> bool:
    is_drawing = pane.pid and pane.exit_code is None and not pane.alternate  # as an editor's is
    return bool(pane.resized and is_drawing)


def redraw(tmux: Tmux) -> None:
    with gate_lock(tmux.paths), launch_lock(tmux.paths):  # the gate reads the screen
        pane = require_pane(tmux, "agent")
        if not needs_redraw(pane):
            return
        adapter = ADAPTERS[pane.agent]
        text = tmux.capture(
            ["showb", "-b", SNAPSHOT],
            ["deleteb", "-b", SNAPSHOT],
            ["set", "-w", "-u", "-t", pane.id, "@resized"],
        )
        earlier.set_aside(tmux, pane, text, is_redrawn=True)
        # A frame that was on its way may land above the new drawing, which opens with the name.
        for _ in range(ATTEMPTS):
            _clear(tmux, pane)
            with suppress(ProcessLookupError):
                os.kill(int(pane.pid), adapter.redraw_signal)
            if adapter.label in poll(lambda: _first_line(tmux, pane), DRAW_S):
                return


def _clear(tmux: Tmux, pane: Pane) -> None:
    """Clear as the program would. tmux's own reset would also end the modes that it has set."""
    with open(os.open(pane.tty, os.O_WRONLY | os.O_NOCTTY), "wb") as terminal:
        terminal.write(CLEAR)


def _first_line(tmux: Tmux, pane: Pane) -> str:
    size = int(tmux.run(["display", "-p", "-t", pane.id, "#{history_size}"])[0])
    rows = tmux.run(["capture-pane", "-p", "-t", pane.id, "-S", "-", "-E", str(2 - size)])
    return next(filter(None, rows), "")
