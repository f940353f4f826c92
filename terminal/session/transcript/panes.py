"""Logs what a shell or a command has shown. Run as a module, it catches up on one pane."""

import subprocess
import sys
import time

from helpers.base.current_options import options_or_defaults
from helpers.base.errors import UserError
from helpers.base.paths import Paths, own_module
from helpers.secrets.redactor import Redactor
from terminal.session import dispatch
from terminal.session.history import EVERYTHING
from terminal.session.tmux import Pane, Tmux
from terminal.session.transcript.log import TranscriptLog
from terminal.session.transcript.rendered import PaneFollower

FLOOD_ROWS, FLOOD_S = 10, 0.05


def log_pane(
    tmux: Tmux, pane: Pane, follower: PaneFollower, log: TranscriptLog, redactor: Redactor
) -> None:
    source = "agent" if pane.agent else f"shell {pane.window[1:]}"
    if pane.dispatch:
        command = dispatch.command_of(tmux.paths, pane)
        source = f"command {pane.window[1:]}: {redactor.mask(command)}"
    follower.advance(pane, redactor, lambda text: log.append(source, text, redactor))


def catch_up(tmux: Tmux, pane: Pane) -> None:
    """Log a long backlog in a child, to keep the server small. Skip a flood: tmux would stall."""
    time.sleep(FLOOD_S)
    (size,) = tmux.run(["display", "-p", "-t", pane.id, "#{history_size}"])
    if abs(int(size) - pane.history_size) > FLOOD_ROWS:
        return
    command = ["nice", *own_module(__name__), pane.id]
    done = subprocess.run(command, env=tmux.paths.child_environment(), capture_output=True)
    if done.returncode:
        raise OSError(done.stderr.decode(errors="replace").strip().rpartition("\n")[2])


def _read_all(tmux: Tmux, pane_id: str) -> None:
    log = TranscriptLog(tmux.paths, options_or_defaults(tmux.paths))
    for pane in tmux.layout().panes:
        if pane.id == pane_id:
            follower = PaneFollower(tmux, pane, EVERYTHING)
            log_pane(tmux, pane, follower, log, Redactor.for_home(tmux.paths))


if __name__ == "__main__":
    try:
        _read_all(Tmux(Paths.find()), sys.argv[1])
    except (UserError, OSError) as error:
        sys.exit(str(error))
