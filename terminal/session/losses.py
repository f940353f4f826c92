"""Tells what ended with the last session, as it does when the add-on restarts."""

from helpers.base.paths import Paths
from terminal.protocol import IN_A_TURN, State
from terminal.session import saved

RECORD = "running"


def track(paths: Paths, state: State) -> str:
    """Note what runs in this session, and return what was lost with the last one."""
    last = saved.recall(paths, RECORD)
    lost = last.get("lost" if last.get("session") == state.session else "at_stake", "")
    saved.remember(paths, RECORD, session=state.session, lost=lost, at_stake=_at_stake(state))
    return lost


def _at_stake(state: State) -> str:
    shells = sum(window.role == "shell" for window in state.windows)
    commands = sum(w.role == "dispatch" and w.exit_code is None for w in state.windows)
    sentences = [
        f"{state.agent.label} did not finish its turn." if state.agent.state in IN_A_TURN else "",
        _count(shells, "The shell was closed.", "shells were closed."),
        _count(commands, "A running command was ended.", "running commands were ended."),
    ]
    return " ".join(filter(None, sentences))


def _count(number: int, one: str, many: str) -> str:
    return {0: "", 1: one}.get(number, f"{number} {many}")
