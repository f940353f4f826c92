"""A tool call, with what the guard works out about it once for all that it does in a hook."""

from functools import cached_property

from helpers.agents.events import ToolCall
from helpers.agents.house_tools import READ_ONLY_TOOLS
from helpers.base.paths import Paths
from helpers.guards.output import Output
from helpers.guards.places import Places
from helpers.guards.reads import plain_read


class GuardedCall:
    def __init__(self, paths: Paths, call: ToolCall) -> None:
        self.paths, self.call, self.places = paths, call, Places(paths, call.folder)

    @cached_property
    def read(self) -> Output | None:
        """What the call shows, if it is a command that only reads."""
        return plain_read(self.call.text, self.places) if self.call.kind == "shell" else None

    def may_change_files(self) -> bool:
        """Tell whether the call gets a checkpoint before and after."""
        tool, kind = self.call.tool, self.call.kind
        is_mcp = tool.startswith("mcp__") and tool.rpartition("__")[2] not in READ_ONLY_TOOLS
        return is_mcp or kind == "edit" or (kind == "shell" and self.read is None)
