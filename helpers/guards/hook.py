"""The hook on every tool call. The agent waits, so only what is needed is imported."""

import json
from contextlib import suppress

from helpers import changes
from helpers.agents.events import ApprovalRequested, ToolCalled, ToolFinished
from helpers.agents.registry import ADAPTERS
from helpers.base.paths import Paths
from helpers.guards.call import GuardedCall


def respond(agent: str, mode: str, masking: str, payload: bytes) -> str:
    """Return what to print in reply to a hook event, which may be nothing."""
    adapter, paths, reply = ADAPTERS[agent], Paths.find(), None
    match event := adapter.read_event(payload):
        case ToolCalled(call) | ApprovalRequested(call):
            from helpers.guards.policy import decide

            decision, reason = decide(mode, guarded := GuardedCall(paths, call))
            reply = adapter.render_decision(event, decision, reason)
            if decision != ("deny" if isinstance(event, ToolCalled) else "allow"):
                _take_checkpoint(agent, event, guarded)
        case ToolFinished(call, output):
            from helpers.guards.masking import masked_output

            _take_checkpoint(agent, event, guarded := GuardedCall(paths, call))
            if masking != "unmasked" and (masked := masked_output(guarded, output)) != output:
                reply = adapter.render_output(event, masked)
    return json.dumps(reply) if reply else ""


def _take_checkpoint(agent: str, event: object, guarded: GuardedCall) -> None:
    """Tell Change Desk of a call. It reports its own failures, and the guard must still answer."""
    paths, call = guarded.paths, guarded.call
    with suppress(Exception):
        if not guarded.may_change_files():
            return
        if isinstance(event, ToolCalled):
            changes.tool_calls.on_called(paths, agent, call)
        elif isinstance(event, ApprovalRequested):
            changes.tool_calls.on_waiting(paths, call)
        else:
            changes.tool_calls.on_finished(paths, call)
