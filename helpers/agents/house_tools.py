"""What an agent needs to start our MCP server."""

from contextlib import suppress

from helpers.base.errors import UserError
from helpers.base.paths import Paths, own_module

MCP_NAME = "agent-terminal"
# Passed on by name only: a token on a command line could be read by any process.
MCP_VARIABLES = ("HA_URL", "HA_TOKEN", "HA_TIMEOUT", "SUPERVISOR_URL", "SUPERVISOR_TOKEN")
# For an agent that ignores the tools' own read-only marks.
READ_ONLY_TOOLS = (
    *("ha_status", "find", "check_config", "get_state", "get_traces"),
    *("get_automation", "get_scene", "get_script"),
    *("list_entities", "list_services", "list_devices", "list_registry_entities"),
)


def mcp_command(paths: Paths, agent: str) -> list[str] | None:
    """None if the user has turned it off for this agent."""
    from helpers.base.options import load_options  # hooks import the adapters, and must be quick

    with suppress(UserError):  # broken options mean the defaults, and the page says so
        if not getattr(load_options(paths), f"{agent}_mcp"):
            return None
    return own_module("helpers.mcp_server")
