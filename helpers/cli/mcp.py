"""`agent-terminal mcp`."""

import os

import click

from helpers.base.paths import Paths


@click.command()
@click.option("--http", is_flag=True, help="Serve /mcp to holders of the token in BRIDGE_TOKEN.")
@click.option("--host", default="127.0.0.1", show_default=True, help="The address for --http.")
@click.option(
    "--port", type=click.IntRange(0, 65535), default=8098, show_default=True, help="Its port."
)
def mcp(http: bool, host: str, port: int) -> None:
    """Offer Home Assistant's tools as an MCP server, on standard input and output."""
    if http:
        from helpers.mcp_server.http import serve_http

        serve_http(Paths.find(), host, port, os.environ.get("BRIDGE_TOKEN", ""))
    else:
        from helpers.mcp_server.server import build_server

        build_server(Paths.find()).run()
