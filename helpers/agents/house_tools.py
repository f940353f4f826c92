"""What an agent needs to start our MCP server."""

from helpers.base.current_options import options_or_defaults
from helpers.base.paths import Paths, own_module

MCP_NAME = "agent-terminal"
# Passed on by name only: a token on a command line could be read by any process.
MCP_VARIABLES = ("HA_URL", "HA_TOKEN", "HA_TIMEOUT", "SUPERVISOR_URL", "SUPERVISOR_TOKEN")
# For an agent that ignores the tools' own read-only marks.
READ_ONLY_TOOLS = (
    *("ha_status", "find", "check_config", "get_state", "get_traces", "replay_automation"),
    *("get_automation", "get_scene", "get_script", "get_dashboard", "get_history", "get_logs"),
    *("list_entities", "list_services", "list_devices", "list_registry_entities"),
    "find_references",
)


def own_tool(name: str) -> str:
    """Return which of our tools an agent means by this name; empty for any other tool."""
    server, _, tool = name.removeprefix("mcp__").partition("__")
    return tool if name.startswith("mcp__") and server.replace("_", "-") == MCP_NAME else ""


def mcp_command(paths: Paths, agent: str) -> list[str] | None:
    """Return the server's command; None if the user has turned it off for this agent."""
    if not getattr(options_or_defaults(paths), f"{agent}_mcp"):
        return None
    return own_module("helpers.mcp_server")
