"""What each permission mode makes of a tool call."""

import json
import re

from helpers.agents.events import ToolCall
from helpers.agents.house_tools import MCP_NAME
from helpers.agents.permissions import Decision
from helpers.guards.call import GuardedCall
from helpers.guards.places import Places
from helpers.guards.programs import TEXT_FILES
from helpers.secrets.values import MASK

HOLDS_MASK = (
    f"Refused: this holds {MASK}, which stands for a secret that you were not shown, and writing "
    "it would destroy that secret. Edit only the lines round it, append with >>, or change its "
    "line by name with sed. set_automation and its like, and a single ha-cli ws, ha-cli post or "
    "supervisor-api command, do take the marker, and keep the real value."
)
NEEDS_FULL_PATHS = "Name the files by their absolute paths, or patch from the config folder."
SKIPS_GIT_CHECK = (
    "Refused: this would skip the check that keeps secrets out of git. Run it without "
    "--no-verify, and leave core.hooksPath and GIT_CONFIG_PARAMETERS as they are."
)
# One of our commands that restore masked values, with its body as an argument or on its input.
WORD = r"""(?:[\w./:@=-]|'[^']*'|"(?:[^"\\`$]|\\.)*")++"""
SAVES_THROUGH_US = (
    rf"(?:echo {WORD} \| )?(?:ha-cli (?:ws|post|dashboard|helper)|supervisor-api)(?: {WORD})*+"
    r"(?: ?<< ?'(\w+)'\n(?:(?!\1\n).*\n)*\1)?"
)
SKIPS_HOOKS = (
    r"\bpush\b[^\n;|&]{0,300} --no-veri|-c ?['\"]?(?i:core\.hookspath)|GIT_CONFIG_PARAMETERS"
    r"|\bsend-pack\b"
)


def decide(mode: str, guarded: GuardedCall) -> tuple[Decision, str]:
    """Return the decision, and the reason to show with it."""
    call, places = guarded.call, guarded.places
    try:
        if is_harmless(guarded):
            return "allow", "A plain read."
        if call.kind == "question":
            return "leave", ""
        if MASK in json.dumps(call.input) and not _restores_mask(call):
            return "deny", HOLDS_MASK
        if call.kind == "shell" and "git" in call.text and re.search(SKIPS_HOOKS, call.text):
            return "deny", SKIPS_GIT_CHECK
        if mode == "full":
            return "allow", "The permission mode is full."
        if call.kind == "edit":
            return _decide_edit(call, places, mode)
    except Exception as error:  # an agent falls back on its own, looser rules when a hook fails
        return "ask", f"This could not be judged ({type(error).__name__})."
    return ("leave", "") if call.kind == "other" else ("ask", "This is not a plain read.")


def is_harmless(guarded: GuardedCall) -> bool:
    """Tell whether a call only reads, and shows no secret in a form that masking would miss."""
    call, places = guarded.call, guarded.places
    match call.kind:
        case "shell":
            if not guarded.read or not guarded.read.cut_files:
                return bool(guarded.read)
            from helpers.guards.masking import are_free_of_secrets

            return are_free_of_secrets(places, guarded.read.cut_files)
        case "read":
            return all(map(places.may_read, call.files))
        case "search":
            sees_hidden = not re.fullmatch(TEXT_FILES, call.text)
            return all(places.may_search(file, sees_hidden=sees_hidden) for file in call.files)
    return False


def _restores_mask(call: ToolCall) -> bool:
    """Tell whether a call goes to a tool of ours that puts real values back, or else refuses."""
    if call.kind == "shell":
        return bool(re.fullmatch(SAVES_THROUGH_US, call.text.strip()))
    return call.tool.replace("-", "_").startswith(f"mcp__{MCP_NAME.replace('-', '_')}__set_")


def _decide_edit(call: ToolCall, places: Places, mode: str) -> tuple[Decision, str]:
    is_relative = not all(file.startswith("/") for file in call.files)
    if mode == "auto" and call.loses_folder and is_relative:
        return "deny", NEEDS_FULL_PATHS  # the request for approval would name other files
    if any(map(places.is_protected, call.files)):
        return "ask", "This file is protected."
    if mode == "auto" and call.files and all(map(places.is_in_config, call.files)):
        return "allow", "An edit in the config folder."
    return "leave", ""
