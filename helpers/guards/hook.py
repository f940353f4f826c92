"""The hook on every tool call. The agent waits, so only the half that is needed is imported."""

import json

from helpers.agents.events import ApprovalRequested, ToolCalled, ToolFinished
from helpers.agents.registry import ADAPTERS
from helpers.base.paths import Paths


def respond(agent: str, mode: str, masking: str, payload: bytes) -> str:
    """Return what to print in reply to a hook event, which may be nothing."""
    adapter, paths, reply = ADAPTERS[agent], Paths.find(), None
    match event := adapter.read_event(payload):
        case ToolCalled(call) | ApprovalRequested(call):
            from helpers.guards.policy import decide

            reply = adapter.render_decision(event, *decide(paths, mode, call))
        case ToolFinished(call, output) if masking != "unmasked":
            from helpers.guards.masking import masked_output

            if (masked := masked_output(paths, call, output)) != output:
                reply = adapter.render_output(event, masked)
    return json.dumps(reply) if reply else ""
