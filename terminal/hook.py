"""The live agent's hook on the start and end of turns: `python -m terminal.hook AGENT`.

The agent waits for it, with or without the server, so each event imports only what it needs.
"""

import json
import sys

from helpers.agents.adapter import Adapter, Reply
from helpers.agents.events import Event, SessionBegan, TurnBegan, TurnEnded
from helpers.agents.registry import ADAPTERS
from helpers.base.paths import Paths
from terminal.session import marks, saved, tool_calls
from terminal.session.prefix import dispatch_command


def _reply_to(paths: Paths, adapter: Adapter, event: Event | None) -> Reply | None:
    """Handle one event, and return the reply to it, if there is one."""
    match event:
        case SessionBegan(conversation) if conversation:
            saved.remember_conversation(paths, adapter.name, conversation)
        case TurnBegan():
            marks.mark(paths, "prompt")
            if (command := dispatch_command(event.prompt)) is not None:
                return adapter.render_refusal(_run_command(paths, adapter, command))
            if event.conversation:
                saved.remember_conversation(paths, adapter.name, event.conversation)
            if not event.by_subagent and tool_calls.open_turn(paths, adapter, event.turn):
                from helpers.changes.hooks import before_turn

                before_turn(paths, adapter.name, event)
        case TurnEnded():
            marks.mark(paths, "tool-ends")
            tool_calls.close_turn(paths, adapter)
            from helpers.changes.hooks import after_turn

            if prompt := after_turn(paths, event):
                return adapter.render_follow_up(prompt)
    return None


def _run_command(paths: Paths, adapter: Adapter, command: str) -> str:
    """Run a `,,` line that the page never saw, and return what to show for it."""
    try:
        from terminal.session.clear_refused_prompt import run_refused_prompt

        return run_refused_prompt(paths, adapter, command)
    except Exception as error:  # whatever went wrong, the line must not go on to the model
        return f"The command was not run: {error}"


def respond(agent: str, payload: bytes) -> str:
    """Return what to print in reply to a hook event, which may be nothing."""
    adapter = ADAPTERS[agent]
    try:
        reply = _reply_to(Paths.find(), adapter, adapter.read_event(payload))
    except Exception as error:  # the agent shows this line, and goes on
        sys.exit(f"Agent Terminal: {error}")
    return json.dumps(reply) if reply else ""


if __name__ == "__main__":
    print(respond(sys.argv[1], sys.stdin.buffer.read()), end="")
