"""The stdio server, as the agents start it."""

from helpers.base.paths import Paths
from helpers.mcp_server.stdio import serve

serve(Paths.find())
