"""`,,` commands. Each runs in a window of its own, so its output is all that is there."""

import os
import time
from contextlib import suppress
from pathlib import Path

from helpers.base.errors import UserError
from helpers.base.files import write_atomic
from helpers.base.paths import Paths
from terminal.session.gate_lock import gate_lock
from terminal.session.history import plain_lines
from terminal.session.receipts import Receipts
from terminal.session.tmux import SESSION, Pane, Tmux, TmuxError
from terminal.session.windows import RECORD_EXIT, new_window

KEEP_FINISHED = 5  # each may hold a full history in tmux's memory
PATIENCE_S = 5  # then the user is pointed to the command's own window
REPORT_LINES = 60


def start(tmux: Tmux, key: str, command: str) -> None:
    """Run the command, unless the one with this key has been started already."""
    if not command:
        raise UserError("Type a shell command after ,, such as: ,,ls")
    with gate_lock(tmux.paths):
        if key in (receipts := Receipts(tmux)):
            return
        panes = tmux.layout().panes
        script = _script(tmux.paths, key)
        write_atomic(script, command.replace("\r\n", "\n").encode(), durable=False)
        last = ["-t", f"={SESSION}:{{end}}"]
        # Read through eval, so that errors name bash rather than our file.
        run = ["bash", "-c", 'eval "set --; $(<"$1")"', "bash", str(script)]
        tmux.run(
            new_window(tmux, panes, "command", *RECORD_EXIT, "dispatch", *run),
            ["set", "-w", *last, "@dispatch", key],
            ["set", "-p", *last, "@started", str(time.time())],
            receipts.add(key),
        )
        finished = [pane for pane in panes if pane.dispatch and pane.dead]
        for old in finished[:-KEEP_FINISHED]:
            with suppress(TmuxError):
                tmux.run(["kill-window", "-t", old.window])
        kept = {key, *(pane.dispatch for pane in panes)}
        for stale in script.parent.iterdir():
            if stale.name not in kept:
                stale.unlink()


def run_and_report(tmux: Tmux, command: str) -> str:
    """Run the command for someone without the page. Return its output, or where it goes on."""
    key = os.urandom(8).hex()
    start(tmux, key, command)
    deadline = time.monotonic() + PATIENCE_S
    while True:
        pane = next((pane for pane in tmux.layout().panes if pane.dispatch == key), None)
        if pane is None:
            return "The command's window was closed."
        if pane.dead or time.monotonic() > deadline:
            break
        time.sleep(0.02)
    lines = plain_lines(tmux, pane, REPORT_LINES + 1)
    if len(lines) > REPORT_LINES:
        lines[0] = "[earlier output is in the window “command”]"
    running = "[still running in the window “command”; Ctrl-b n goes there]"
    return "\n".join([*lines, f"[exit code {pane.exit_code}]" if pane.dead else running])


def command_of(paths: Paths, pane: Pane) -> str:
    """Return as much of the pane's command as is worth showing."""
    try:
        return _script(paths, pane.dispatch).read_text(encoding="utf-8")[:2000]
    except OSError:
        return ""


def duration(pane: Pane) -> float | None:
    return float(pane.ending.split()[1]) - float(pane.started) if pane.ending else None


def _script(paths: Paths, key: str) -> Path:
    return paths.run / "dispatch" / key
