"""The tools on the SDK's server, for any client and transport. The agents get `stdio.py`."""

from typing import Any

import anyio.to_thread
from mcp.server.mcpserver import MCPServer
from mcp.types import CallToolResult, Tool

from helpers.base.paths import Paths
from helpers.mcp_server.calls import INSTRUCTIONS, SERVER_INFO, call_tool, describe_tools


def build_server(paths: Paths) -> MCPServer[Any]:
    class Server(MCPServer[Any]):
        async def list_tools(self) -> list[Tool]:
            return list(map(Tool.model_validate, describe_tools()))

        async def call_tool(
            self, name: str, arguments: dict[str, Any], context: object = None
        ) -> CallToolResult:
            result = await anyio.to_thread.run_sync(call_tool, paths, name, arguments)
            return CallToolResult.model_validate(result)

    name, version = SERVER_INFO["name"], SERVER_INFO["version"]
    return Server(name, instructions=INSTRUCTIONS, version=version, log_level="WARNING")
