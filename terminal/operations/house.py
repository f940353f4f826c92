"""The operations that look at Home Assistant: its health, its log and the map of the house."""

from helpers import house
from helpers.base.paths import Paths
from helpers.house.map_at_start import map_when_ready
from helpers.monitor import observe as observing
from helpers.monitor.logs import recent_logs


def observe(paths: Paths) -> None:
    """Run one pass of the monitor."""
    observing.observe(paths)


def logs(paths: Paths) -> list[str]:
    """Return the last lines of Core's log, masked."""
    return recent_logs(paths)


def mcp(paths: Paths) -> str:
    """Return a line on whether our MCP server answers."""
    status = house.mcp_status.own_mcp_status(paths)
    return f"{status.state} ({status.detail})"


def map_(paths: Paths) -> None:
    """Map the house for the agent's briefing, once Core is up."""
    map_when_ready(paths)
