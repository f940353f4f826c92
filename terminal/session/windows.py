"""The session's windows: one agent, any number of shells, and recent dispatches."""

import os
from contextlib import suppress
from pathlib import Path

from helpers.base.errors import UserError
from terminal.session.tmux import SESSION, Pane, Tmux, literal

RECORD_EXIT = ["sh", str(Path(__file__).with_name("record-exit.sh"))]
EXIT_NOTICE = "The agent is not running. Enter starts it."  # which that shows, above a prompt
MAX_WINDOWS = 40


def is_shell(pane: Pane) -> bool:
    return not pane.agent and not pane.dispatch


def find_pane(panes: list[Pane], view: str) -> Pane | None:
    """Return the pane behind a view: `agent`, `shell` (the first) or a window's id."""
    if view == "agent":
        return next((pane for pane in panes if pane.agent), None)
    if view == "shell":
        return next((pane for pane in panes if is_shell(pane) and not pane.dead), None)
    return next((pane for pane in panes if pane.window == view and pane.active), None)


def require_pane(tmux: Tmux, view: str) -> Pane:
    if pane := find_pane(tmux.layout().panes, view):
        return pane
    raise UserError("That window is closed.")


def open_view(tmux: Tmux, panes: list[Pane], view: str) -> str:
    """Return a view's window. A shell is made on demand.

    A closed view gives a shell too, since what is typed next is not meant for the model.
    """
    if view == "agent":
        return require_pane(tmux, view).window
    if view != "new-shell" and (pane := find_pane(panes, view) or find_pane(panes, "shell")):
        return pane.window
    return tmux.run(new_window(tmux, panes, "shell"))[0]


def new_window(tmux: Tmux, panes: list[Pane], name: str, *command: str) -> list[str]:
    """Return the tmux command that appends a window, which is then `{end}`, and prints its id."""
    if len(panes) >= MAX_WINDOWS:
        raise UserError(f"{MAX_WINDOWS} windows are open, which is the limit. Close one first.")
    place = ["-a", "-t", f"={SESSION}:{{end}}", "-c", literal(str(tmux.paths.config))]
    return ["new-window", "-d", *place, "-n", name, "-P", "-F", "#{window_id}", *command]


def close_view(tmux: Tmux, view: str, *, force: bool) -> str:
    """Close a window. Without `force`, return the name of a program that runs in it instead."""
    pane = find_pane(tmux.layout().panes, view)
    if not pane or pane.agent:
        return ""
    if not force and (program := _running_program(pane)):
        return program
    tmux.run(["kill-window", "-t", pane.window])
    return ""


def _running_program(pane: Pane) -> str:
    """Return the name of what the pane's shell has started, even if that is suspended."""
    names = []
    for pid in sorted(int(name) for name in os.listdir("/proc") if name.isdigit()):
        with suppress(OSError):  # it has just ended
            if pid != pane.leader and os.getsid(pid) == pane.leader:
                names.append(Path(f"/proc/{pid}/comm").read_text(errors="replace").strip())
    return names[-1 if pane.dispatch else 0] if names else ""  # a command has a shell around it
