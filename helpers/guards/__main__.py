"""The hook on every tool call: `python -m helpers.guards AGENT MODE masked|unmasked`."""

import json
import os
import sys

from helpers.agents.adapter import Reply
from helpers.agents.events import ApprovalRequested, ToolCalled, ToolFinished
from helpers.agents.registry import ADAPTERS
from helpers.base.paths import Paths


def respond(agent: str, mode: str, masking: str, payload: bytes) -> Reply | None:
    """Return the reply to a hook event. The agent waits, so only the needed half is imported."""
    adapter, paths = ADAPTERS[agent], Paths.find()
    match event := adapter.read_event(payload):
        case ToolCalled(call) | ApprovalRequested(call):
            from helpers.guards.policy import decide

            return adapter.render_decision(event, *decide(paths, mode, call))
        case ToolFinished(call, output) if masking != "unmasked":
            from helpers.guards.masking import masked_output

            masked = masked_output(paths, call, output)
            return None if masked == output else adapter.render_output(event, masked)
    return None


if __name__ == "__main__":
    _, agent, mode, masking = sys.argv
    if reply := respond(agent, mode, masking, sys.stdin.buffer.read()):
        print(json.dumps(reply), flush=True)
    os._exit(0)  # the agent is waiting, and Python takes some milliseconds to tidy up
