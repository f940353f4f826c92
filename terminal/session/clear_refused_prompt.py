"""Clears a `,,` line that an agent puts back in its prompt once our hook has refused it."""

import shlex
import time

from helpers.agents.adapter import Adapter
from helpers.base.paths import Paths, own_module
from terminal.session.dispatch import run_and_report
from terminal.session.prefix import PREFIX
from terminal.session.prompt import Prompt
from terminal.session.tmux import Tmux, literal
from terminal.session.windows import require_pane

CLEARING_S = 3  # for it to come back, and to be cleared


def run_refused_prompt(paths: Paths, adapter: Adapter, command: str) -> str:
    """Run the command, have its line cleared from the prompt, and return its report."""
    tmux = Tmux(paths)
    report = run_and_report(tmux, command)
    if adapter.restores_refused_prompt:  # only once the hook has ended, so tmux has to clear it
        clear = shlex.join(own_module("terminal.session.clear_refused_prompt"))
        tmux.run(["run-shell", "-b", literal(f"{clear} >/dev/null 2>&1 || true")])
    return report


def _clear(tmux: Tmux) -> None:
    deadline, seen = time.monotonic() + CLEARING_S, False
    while time.monotonic() < deadline:
        pane = require_pane(tmux, "agent")
        text = Prompt(tmux, pane).peek()
        if text and text.startswith(PREFIX):
            seen = True
            tmux.run(["send-keys", "-t", pane.id, "C-u"])  # a line at a time
        elif seen and text is not None:
            return
        time.sleep(0.05)


if __name__ == "__main__":
    _clear(Tmux(Paths.find()))
