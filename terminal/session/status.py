"""What the agent and the windows are doing, and why, when the agent is not running."""

import signal
import time
from contextlib import suppress
from pathlib import Path

from helpers.agents.install import find_program, installed_link
from helpers.agents.processor import NO_AVX, lacks_avx
from helpers.agents.registry import ADAPTERS
from helpers.agents.screen import read_menu
from helpers.base.errors import UserError
from terminal.protocol import Agent, AgentState, State, TmuxWindow
from terminal.session import dispatch
from terminal.session.dialogs import read_dialog
from terminal.session.history import visible_rows
from terminal.session.launch import NOT_FOUND, NOT_STARTED, launchable
from terminal.session.tmux import NOT_RUNNING, Pane, Tmux
from terminal.session.windows import find_pane

SLOW_START_S = 10


def read_state(tmux: Tmux, panes: list[Pane]) -> State:
    """Return the state of the agent, with its open dialog, and of the windows."""
    if not (pane := find_pane(panes, "agent")):
        raise UserError(NOT_RUNNING)
    agent = read_agent(tmux, pane)
    if agent.state in ("approval", "question"):
        agent.dialog = read_dialog(tmux, pane)
    windows = [_window(tmux, pane) for pane in panes if pane.active]
    return State(agent, launchable(tmux.paths), windows, f"{pane.server_start}-{pane.server}")


def read_agent(tmux: Tmux, pane: Pane) -> Agent:
    adapter = ADAPTERS.get(pane.agent)
    label = launchable(tmux.paths).get(pane.agent, "The program")
    if pane.exit_code is not None:
        ended: AgentState = "missing" if pane.exit_code == NOT_FOUND else "exited"
        return Agent(pane.agent, label, pane.launch, None, ended, _ending(label, pane.exit_code))
    pid = int(pane.pid) if pane.pid else None
    agent = Agent(pane.agent, label, pane.launch, pid, "starting" if adapter else "running")
    if adapter and pid and (activity := adapter.activity(Path(pane.signals), pane.launch, pid)):
        agent.state = activity
        if activity in ("idle", "working") and not pane.cursor_shows:  # Codex signals no menu
            agent.state = "question" if read_menu(visible_rows(tmux, pane)) else activity
    elif adapter and not find_program(tmux.paths, adapter):
        agent.detail = f"{label} is being downloaded, and will start by itself."
    elif adapter and adapter.sign_in_screen.search("\n".join(visible_rows(tmux, pane))):
        agent.state, agent.detail = "setup", f"{label} is not signed in."
    elif time.time() - _start_time(tmux, pane) > SLOW_START_S:
        if not pane.history_size and not pane.cursor_y and not any(visible_rows(tmux, pane)):
            agent.state = "stalled"
            agent.detail = f"{label} has shown nothing since it started.{_processor_hint()}"
        elif adapter:
            agent.state = "setup"
            agent.detail = f"{label} has not reached its prompt. Answer what it asks, if anything."
    return agent


def _start_time(tmux: Tmux, pane: Pane) -> float:
    """Return when the agent was launched, or installed if that came later."""
    with suppress(KeyError, OSError):
        link = installed_link(tmux.paths, ADAPTERS[pane.agent])
        return max(float(pane.started), link.lstat().st_mtime)
    return float(pane.started)


def _window(tmux: Tmux, pane: Pane) -> TmuxWindow:
    window = TmuxWindow(pane.window, "agent" if pane.agent else "shell", pane.cols, pane.rows)
    if pane.dispatch:
        window.role, window.dispatch = "dispatch", pane.dispatch
        window.command = dispatch.command_of(tmux.paths, pane)
        window.exit_code, window.seconds = pane.exit_code, dispatch.duration(pane)
    return window


def _ending(label: str, status: int) -> str:
    reasons = {
        0: "has exited.",
        NOT_STARTED: "has not been started: auto-launch is off.",
        NOT_FOUND: "is not installed, or could not be found.",
        128 + signal.SIGKILL: "was killed, most likely because memory ran out.",
        128 + signal.SIGILL: f"crashed on an illegal instruction.{_processor_hint()}",
    }
    if status in reasons:
        return f"{label} {reasons[status]}"
    if status - 128 in signal.valid_signals():
        return f"{label} was ended by a signal: {signal.strsignal(status - 128)}."
    return f"{label} failed with exit code {status}."


def _processor_hint() -> str:
    return f" {NO_AVX}" if lacks_avx() else ""
