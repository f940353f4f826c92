"""What the live agent runs on each of its hook events: `python -m terminal.hook AGENT`.

It runs on every tool call, with or without the server, so handlers are imported only when due.
A handler takes (paths, agent, event). The first one to return a reply ends the event.
"""

import json
import sys
from importlib import import_module

from helpers.base.paths import Paths

HANDLERS = {
    "SessionStart": ["terminal.session.hooks:note_conversation"],
    "UserPromptSubmit": [
        "terminal.session.hooks:catch_dispatch",
        "terminal.session.hooks:note_conversation",
        "helpers.changes.hooks:before_turn",
    ],
    "PreToolUse": ["terminal.session.hooks:note_tool_start"],
    "PermissionRequest": ["terminal.session.hooks:note_tool_start"],
    "PostToolUse": ["terminal.session.hooks:note_tool_end"],
    "Stop": ["terminal.session.hooks:note_tool_end", "helpers.changes.hooks:after_turn"],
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
