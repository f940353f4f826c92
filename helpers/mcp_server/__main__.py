"""The stdio server, as the agents start it."""

from helpers.base.paths import Paths
from helpers.mcp_server.server import build_server

build_server(Paths.find()).run()
