"""The hook on every tool call: `python -m helpers.guards AGENT MODE masked|unmasked`."""

import json
import os
import sys
from pathlib import Path
from typing import Any

from helpers.agents.registry import ADAPTERS
from helpers.base.paths import Paths
from helpers.guards.places import Places


def respond(agent: str, mode: str, masking: str, event: dict[str, Any]) -> dict[str, Any] | None:
    adapter, paths = ADAPTERS[agent], Paths.find()
    if event["hook_event_name"] != "PostToolUse":
        from helpers.guards.policy import decide

        return adapter.decision_reply(event, *decide(paths, adapter, mode, event))
    if masking == "unmasked":
        return None
    from helpers.guards.masking import masked_output

    places = Places(paths, Path(event["cwd"]))
    output = masked_output(places, adapter.tool_call(event), event.get("tool_response"))
    return None if output == event.get("tool_response") else adapter.output_reply(event, output)


if __name__ == "__main__":
    _, agent, mode, masking = sys.argv
    if reply := respond(agent, mode, masking, json.load(sys.stdin.buffer)):
        print(json.dumps(reply), flush=True)
    os._exit(0)  # the agent is waiting, and Python takes some milliseconds to tidy up
