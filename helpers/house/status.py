"""Whether Home Assistant and the two MCP servers answer."""

from typing import Literal, NamedTuple

from helpers.base.errors import UserError
from helpers.base.paths import Paths, own_module
from helpers.ha.core import Core, Json
from helpers.ha.errors import RefusedError
from helpers.ha.supervisor import has_supervisor
from helpers.house.report import Report

START_TIMEOUT = 30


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
    """Home Assistant's own Model Context Protocol Server integration."""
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


def own_mcp_status(paths: Paths) -> McpStatus:
    """Starts our server as an agent does. It takes a second or two, and the SDK's 70 MB."""
    import anyio
    from mcp import Client, StdioServerParameters

    command, *arguments = own_module("helpers.mcp_server")
    server = StdioServerParameters(command=command, args=arguments, env=paths.child_environment())

    async def count_tools() -> int:
        with anyio.fail_after(START_TIMEOUT):
            async with Client(server) as client:
                return len((await client.list_tools()).tools)

    try:
        return McpStatus("agent-terminal", "answers", f"{anyio.run(count_tools)} tools")
    except Exception as error:  # the SDK wraps the causes in groups of many kinds
        return McpStatus("agent-terminal", "fails", repr(error)[:200])


def mcp_report(paths: Paths) -> Report:
    try:
        with Core.from_environment() as core:
            theirs = core_mcp_status(core)
    except UserError as error:
        theirs = McpStatus("home-assistant", "fails", str(error))
    both = [theirs, own_mcp_status(paths)]
    failed = any(status.state == "fails" for status in both)
    return Report([status._asdict() for status in both], failed=failed)
