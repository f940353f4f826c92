"""Whether the two MCP servers answer. Importing the SDK takes a second and 70 MB."""

import anyio
from mcp import Client, StdioServerParameters

from helpers.base.errors import UserError
from helpers.base.paths import Paths, own_module
from helpers.ha.core import Core
from helpers.house.report import Report
from helpers.house.status import McpStatus, core_mcp_status

START_TIMEOUT = 30


def own_mcp_status(paths: Paths) -> McpStatus:
    """Start our server as an agent does, and ask for its tools. It takes a second or two."""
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
