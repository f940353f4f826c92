"""A `,,` line that an agent puts back in its composer once our hook has refused it."""

import shlex
import time

from helpers.base.paths import Paths, own_module
from terminal.session.prefix import PREFIX
from terminal.session.status import composer
from terminal.session.tmux import Tmux, literal
from terminal.session.windows import require_pane

LEFTOVER_S = 3  # for it to come back, and to be cleared


def clear_later(tmux: Tmux) -> None:
    """The hook has to end before the line comes back, so tmux runs this."""
    command = shlex.join(own_module("terminal.session.leftover"))
    tmux.run(["run-shell", "-b", literal(f"{command} >/dev/null 2>&1 || true")])


def _clear(tmux: Tmux) -> None:
    deadline, seen = time.monotonic() + LEFTOVER_S, False
    while time.monotonic() < deadline:
        pane = require_pane(tmux, "agent")
        text = composer(tmux, pane)
        if text and text.startswith(PREFIX):
            seen = True
            tmux.run(["send-keys", "-t", pane.id, "C-u"])  # a line at a time
        elif seen and text is not None:
            return
        time.sleep(0.05)


if __name__ == "__main__":
    _clear(Tmux(Paths.find()))
