"""Which tool calls may change files, and so get a checkpoint before and after."""

import re

from helpers.agents.events import ToolCall
from helpers.agents.house_tools import READ_ONLY_TOOLS
from helpers.base.paths import Paths
from helpers.guards.places import Places
from helpers.guards.reads import is_plain_read


def may_change_files(paths: Paths, call: ToolCall) -> bool:
    if call.kind == "shell":
        command = (
            re.sub(r"\bsleep [\d.]+[smh]?", "true", call.text)
            if "sleep" in call.text
            else call.text
        )
        return not is_plain_read(command, Places(paths, call.folder))
    is_mcp = call.tool.startswith("mcp__") and call.tool.rpartition("__")[2] not in READ_ONLY_TOOLS
    return call.kind == "edit" or is_mcp
