"""What the agent and the windows are doing, and why, when the agent is not running."""

import hashlib
import signal
import time
from functools import lru_cache
from pathlib import Path

from helpers.agents.adapter import Adapter
from helpers.agents.processor import NO_AVX, lacks_avx
from helpers.agents.registry import ADAPTERS
from helpers.base.errors import UserError
from terminal.protocol import Agent, AgentState, Dialog, State, TmuxWindow
from terminal.session import dispatch, marks
from terminal.session.launch import NOT_FOUND, NOT_STARTED, launchable
from terminal.session.tmux import NOT_RUNNING, Pane, Tmux
from terminal.session.windows import find_pane

SLOW_START_S = 10


def read_state(tmux: Tmux, panes: list[Pane]) -> State:
    agent = find_pane(panes, "agent")
    if not agent:
        raise UserError(NOT_RUNNING)
    windows = [_window(tmux, pane) for pane in panes if pane.active]
    return State(read_agent(tmux, agent), launchable(tmux.paths), windows)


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
        if activity == "approval":
            agent.dialog = _dialog(tmux, pane, adapter)
    elif adapter and adapter.sign_in_screen.search("\n".join(screen(tmux, pane))):
        agent.state, agent.detail = "setup", f"{label} is not signed in."
    elif time.time() - float(pane.started) > SLOW_START_S:
        if not pane.history_size and not pane.cursor_y and not any(screen(tmux, pane)):
            agent.state = "stalled"
            agent.detail = f"{label} has shown nothing since it started.{_processor_hint()}"
        elif adapter:
            agent.state = "setup"
            agent.detail = f"{label} has not reached its prompt. Answer what it asks, if anything."
    return agent


def screen(tmux: Tmux, pane: Pane) -> list[str]:
    return tmux.run(["capture-pane", "-p", "-t", pane.id])


def composer(tmux: Tmux, pane: Pane) -> str | None:
    """What stands in a known agent's prompt; None while the prompt does not have the cursor."""
    cursor, *rows = tmux.run(
        ["display", "-p", "-t", pane.id, "#{cursor_flag} #{cursor_y}"],
        ["capture-pane", "-p", "-t", pane.id],
    )
    visible, row = map(int, cursor.split())
    return ADAPTERS[pane.agent].composer_text(rows, row) if visible else None


def _dialog(tmux: Tmux, pane: Pane, adapter: Adapter) -> Dialog | None:
    text = adapter.dialog_text(screen(tmux, pane))
    if text is None:
        return None
    # The same question asked again is another dialog; the same one wrapped anew is not.
    asked = marks.time_of(tmux.paths, "tool-called")
    identity = f"{pane.launch}{asked}{''.join(text.split())}"
    dialog = Dialog(hashlib.sha256(identity.encode()).hexdigest()[:16], text)
    first_seen(dialog.id)
    return dialog


@lru_cache(maxsize=16)
def first_seen(dialog: str) -> float:
    return time.monotonic()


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
