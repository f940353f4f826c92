"""What the live agent runs on each of its hook events: `python -m terminal.hook AGENT`.

The agent waits for it, with or without the server, so handlers are imported only when due.
A handler takes (paths, agent, event). The first one to return a reply ends the event.
"""

import json
import shlex
import sys
from importlib import import_module

from helpers.base.paths import Paths, own_module
from terminal.session.marks import mark_command

HANDLERS = {
    "SessionStart": ["terminal.session.hooks:note_conversation"],
    "UserPromptSubmit": [
        "terminal.session.hooks:catch_dispatch",
        "terminal.session.hooks:note_conversation",
        "helpers.changes.hooks:before_turn",
    ],
    "Stop": ["terminal.session.hooks:note_turn_end", "helpers.changes.hooks:after_turn"],
}


def hook_commands(paths: Paths, agent: str) -> dict[str, str]:
    """A dialog may follow a tool's hook, so that waits for text on its way to the prompt."""
    return dict.fromkeys(HANDLERS, shlex.join([*own_module("terminal.hook"), agent])) | {
        "PreToolUse": mark_command(paths, "tool-starts", "tool-called", at_gate=True),
        "PermissionRequest": mark_command(
            paths, "tool-starts", at_gate=True
        ),  # its dialog may show
        "PostToolUse": mark_command(paths, "tool-ends"),
    }


def main(agent: str) -> int:
    event, paths, status = json.load(sys.stdin.buffer), Paths.find(), 0
    for handler in HANDLERS.get(event["hook_event_name"], ()):
        module, function = handler.split(":")
        try:
            reply = getattr(import_module(module), function)(paths, agent, event)
        except Exception as error:  # one handler's fault must not skip the others
            print(f"Agent Terminal: {function} failed: {error}", file=sys.stderr)
            status = 1
            continue
        if reply:
            print(json.dumps(reply))
            return 0
    return status


if __name__ == "__main__":
    sys.exit(main(sys.argv[1]))
