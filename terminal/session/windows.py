"""The session's windows: one agent, any number of shells, and recent dispatches."""

from pathlib import Path

from helpers.base.errors import UserError
from terminal.session.tmux import SESSION, Pane, Tmux, literal

RECORD_EXIT = ["sh", str(Path(__file__).with_name("record-exit.sh"))]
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
    """Return a view's window. A shell is made on demand; a closed view gives the agent's."""
    if pane := find_pane(panes, view):
        return pane.window
    if view in ("shell", "new-shell"):
        return tmux.run(new_window(tmux, panes, "shell"))[0]
    return require_pane(tmux, "agent").window


def new_window(tmux: Tmux, panes: list[Pane], name: str, *command: str) -> list[str]:
    """Return the tmux command that appends a window, which is then `{end}`, and prints its id."""
    if len(panes) >= MAX_WINDOWS:
        raise UserError(f"{MAX_WINDOWS} windows are open, which is the limit. Close one first.")
    place = ["-a", "-t", f"={SESSION}:{{end}}", "-c", literal(str(tmux.paths.config))]
    return ["new-window", "-d", *place, "-n", name, "-P", "-F", "#{window_id}", *command]


def close_view(tmux: Tmux, view: str) -> None:
    pane = find_pane(tmux.layout().panes, view)
    if pane and not pane.agent:
        tmux.run(["kill-window", "-t", pane.window])
