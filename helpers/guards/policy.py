"""What each permission mode makes of a tool call."""

import json
import re
from pathlib import Path
from typing import Any

from helpers.agents.adapter import Adapter
from helpers.agents.events import ToolCall
from helpers.agents.permissions import Decision
from helpers.base.paths import Paths
from helpers.guards.places import Places
from helpers.guards.reads import TEXT_FILES, is_plain_read
from helpers.secrets.redactor import MASK

HOLDS_MASK = (
    f"Refused: this holds {MASK}, which stands for a secret that you were not shown, and writing "
    "it would destroy that secret. Leave such lines alone: append with >>, or change one key by "
    "its name with sed. In other files, use !secret NAME."
)
NEEDS_FULL_PATHS = "Name the files by their absolute paths, or patch from the config folder."


def decide(
    paths: Paths, adapter: Adapter, mode: str, event: dict[str, Any]
) -> tuple[Decision, str]:
    """The decision, and the reason to show with it."""
    try:
        call, places = adapter.tool_call(event), Places(paths, Path(event["cwd"]))
        if _is_harmless(call, places):
            return "allow", "A plain read."
        if call.kind == "question":
            return "leave", ""
        if MASK in json.dumps(event["tool_input"]):
            return "deny", HOLDS_MASK
        if mode == "full":
            return "allow", "The permission mode is full."
        if call.kind == "edit":
            return _decide_edit(call, places, mode, adapter.loses_folder(event))
    except Exception as error:  # an agent falls back on its own, looser rules when a hook fails
        return "ask", f"This could not be judged ({type(error).__name__})."
    return ("leave", "") if call.kind == "other" else ("ask", "This is not a plain read.")


def _is_harmless(call: ToolCall, places: Places) -> bool:
    match call.kind:
        case "shell":
            return is_plain_read(call.text, places)
        case "read":
            return all(map(places.may_read, call.files))
        case "search":
            sees_hidden = not re.fullmatch(TEXT_FILES, call.text)
            return all(places.may_search(file, sees_hidden=sees_hidden) for file in call.files)
    return False


def _decide_edit(
    call: ToolCall, places: Places, mode: str, loses_folder: bool
) -> tuple[Decision, str]:
    if mode == "auto" and loses_folder and not all(file.startswith("/") for file in call.files):
        return "deny", NEEDS_FULL_PATHS  # the request for approval would name other files
    if any(map(places.is_protected, call.files)):
        return "ask", "This file is protected."
    if mode == "auto" and call.files and all(map(places.is_in_config, call.files)):
        return "allow", "An edit in the config folder."
    return "leave", ""
