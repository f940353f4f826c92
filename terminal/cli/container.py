"""`agent-terminal start-container`: what our image runs."""

import os
import signal
import subprocess
import time
from contextlib import suppress
from pathlib import Path

import click

from helpers.addon.home import prepare
from helpers.agents.permissions import in_our_image
from helpers.base.current_options import options_or_defaults
from helpers.base.errors import UserError
from helpers.base.paths import Paths, own_module
from helpers.ha.supervisor import has_supervisor
from terminal.cli.startup import start, start_logging
from terminal.session.tmux import Tmux

EXIT_S = 5  # for the agent to save its conversation


@click.command(hidden=True)
@click.option("--port", type=click.IntRange(1, 65535), default=8099, show_default=True)
def start_container(port: int) -> None:
    """Prepare the container and serve, until SIGTERM stops everything in it."""
    if not in_our_image():
        raise UserError("This writes to /etc, so it runs only in our image. Use `serve`.")
    start_logging()
    paths = Paths.find()
    prepare(paths, options_or_defaults(paths))
    slow_part = ["nice", *own_module("helpers.addon.background")]
    background = subprocess.Popen(slow_part, start_new_session=True)
    try:
        start(paths, "0.0.0.0", port, None, None, attach_helper=True, ingress=has_supervisor())
    finally:
        with suppress(ProcessLookupError):
            os.killpg(background.pid, signal.SIGTERM)
    _end_session(paths)


def _end_session(paths: Paths) -> None:
    tmux = Tmux(paths)
    with suppress(UserError):
        agents = [Path("/proc", pane.pid, "exe") for pane in tmux.layout().panes if pane.pid]
        tmux.run(["kill-server"])
        deadline = time.monotonic() + EXIT_S
        while any(agent.exists() for agent in agents) and time.monotonic() < deadline:
            time.sleep(0.02)
