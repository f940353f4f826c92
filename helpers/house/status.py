"""Whether Home Assistant and its own MCP server answer."""

from typing import Literal, NamedTuple

from helpers.ha.core import Core, Json
from helpers.ha.errors import RefusedError
from helpers.ha.supervisor import has_supervisor


class McpStatus(NamedTuple):
    server: str
    state: Literal["answers", "not set up", "fails"]
    detail: str


def ha_status(core: Core) -> Json:
    config, states = core.config(), core.states()
    keys = ("location_name", "version", "state", "time_zone", "safe_mode", "recovery_mode")
    return {
        **{key: config.get(key) for key in keys},
        "entities": len(states),
        "unavailable": sum(state["state"] == "unavailable" for state in states),
        "supervisor": has_supervisor(),
    }


def core_mcp_status(core: Core) -> McpStatus:
    """Ask Home Assistant's own Model Context Protocol Server integration for its tools."""
    request = {"jsonrpc": "2.0", "id": 1, "method": "tools/list", "params": {}}
    try:
        answer = core.post("/api/mcp", request)
    except RefusedError as error:
        if error.code == 404:
            hint = "optional: add the Model Context Protocol Server integration"
            return McpStatus("home-assistant", "not set up", hint)
        return McpStatus("home-assistant", "fails", str(error))
    if not isinstance(answer, dict) or "result" not in answer:
        return McpStatus("home-assistant", "fails", str(answer)[:200])
    return McpStatus("home-assistant", "answers", f"{len(answer['result']['tools'])} tools")
