"""Applies a sign-in or a sign-out to running agents, which read credentials only at start."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress

from helpers.tasks import queue
from terminal.session import saved
from terminal.session.launch import relaunch
from terminal.session.status import read_agent
from terminal.session.tmux import Tmux, TmuxError
from terminal.session.windows import find_pane


def adopt_account(tmux: Tmux, name: str, *, signed_in: bool) -> None:
    """Restart the agent on its conversation. Only a sign-out cuts work short, tasks included."""
    if not signed_in:
        queue.cancel_all(tmux.paths, name)
    with suppress(TmuxError):  # there is no session
        pane = find_pane(tmux.layout().panes, "agent")
        if not pane or pane.agent != name:
            return
        spared = ("working", "approval") if signed_in else ("missing",)
        if (state := read_agent(tmux, pane).state) not in spared and state != "exited":
            relaunch(tmux, resume=True)


@contextmanager
def start_afresh(tmux: Tmux, name: str, *, take_over: bool) -> Iterator[None]:
    """Let the block move an agent to another server, to which no task or conversation follows.

    With `take_over` it replaces whichever agent is in the terminal.
    """
    queue.cancel_all(tmux.paths, name)
    yield
    saved.remember(tmux.paths, name)
    with suppress(TmuxError):  # there is no session
        pane = find_pane(tmux.layout().panes, "agent")
        if pane and (take_over or pane.agent == name):
            relaunch(tmux, name, resume=False)
