"""The commands that the live agent runs on its hook events."""

import shlex

from helpers.base.paths import Paths, own_module
from terminal.session.gate_lock import under_gate_lock
from terminal.session.marks import mark_command


def hook_commands(paths: Paths, agent: str) -> dict[str, str]:
    """Return a shell command for each event. Those on tool calls do without Python, for speed."""
    python = shlex.join([*own_module("terminal.hook"), agent])
    # A dialog may follow the first two, so they wait for text that is on its way to the prompt.
    on_tools = {
        "PreToolUse": under_gate_lock(paths, mark_command(paths, "tool-starts", "tool-called")),
        "PermissionRequest": under_gate_lock(paths, mark_command(paths, "tool-starts")),
        "PostToolUse": mark_command(paths, "tool-ends"),
    }
    return dict.fromkeys(("SessionStart", "UserPromptSubmit", "Stop"), python) | {
        event: f"cat >/dev/null; {shlex.join(command)} || true"
        for event, command in on_tools.items()
    }
