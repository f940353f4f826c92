"""The commands that the live agent runs on its hook events."""

from helpers.agents.adapter import Adapter
from helpers.agents.permissions import hook_command
from helpers.base.paths import Paths, own_module
from terminal.session.gate_lock import under_gate_lock
from terminal.session.marks import mark_command
from terminal.session.tool_calls import finish_command, record_command


def hook_commands(paths: Paths, adapter: Adapter) -> dict[str, str]:
    """Return a shell command for each event. Those on tool calls do without Python, for speed."""
    python = hook_command("terminal.hook", [adapter.name], own_module("terminal.hook"))
    starts = f"{record_command(paths)}; {mark_command(paths, 'tool-starts')}"
    ends = f"{finish_command(paths, adapter)}; {mark_command(paths, 'tool-ends')}"
    return {
        **dict.fromkeys(("SessionStart", "UserPromptSubmit", "Stop"), python),
        # A dialog may follow these, so they wait for text that is on its way to the prompt.
        **dict.fromkeys(
            ("PreToolUse", "PermissionRequest"), f"{under_gate_lock(paths, starts)} || true"
        ),
        "PostToolUse": f"{ends} || true",
    }
