"""A `,,` line that an agent puts back in its composer once our hook has refused it."""

import shlex
import time

from helpers.agents.registry import ADAPTERS
from helpers.base.paths import Paths, own_module
from terminal.session.prefix import PREFIX
from terminal.session.status import screen
from terminal.session.tmux import Pane, Tmux, literal
from terminal.session.windows import require_pane

LEFTOVER_S = 3  # for it to come back, and to be cleared


def holds_command(tmux: Tmux, pane: Pane) -> bool:
    adapter = ADAPTERS.get(pane.agent)
    return bool(
        adapter and adapter.composer_start(screen(tmux, pane), pane.cursor_y).startswith(PREFIX)
    )


def clear_later(tmux: Tmux) -> None:
    """The hook has to end before the line comes back, so tmux runs this."""
    command = shlex.join(own_module("terminal.session.leftover"))
    tmux.run(["run-shell", "-b", literal(f"{command} >/dev/null 2>&1 || true")])


def _clear(tmux: Tmux) -> None:
    deadline, seen = time.monotonic() + LEFTOVER_S, False
    while time.monotonic() < deadline:
        pane = require_pane(tmux, "agent")
        if holds_command(tmux, pane):
            seen = True
            tmux.run(["send-keys", "-t", pane.id, "C-u"])  # a line at a time
        elif seen:
            return
        time.sleep(0.05)


if __name__ == "__main__":
    _clear(Tmux(Paths.find()))
