"""Builds the request for a tool call."""

import json
from collections.abc import Callable
from pathlib import Path

from msgspec.structs import replace

from helpers.agents.events import ToolCall
from helpers.agents.house_tools import own_tool
from helpers.approvals.diffs import DiffTooLargeError, edit_part, shown_path
from helpers.approvals.request import TOO_LONG, ApprovalRequest, RequestPart, fit_to_show
from helpers.base.paths import Paths

OWN_COMMANDS = ("agent-terminal ", "ha ", "ha-cli ", "supervisor-api ")
OUTSIDE = "This is outside the config folder, so Change Desk cannot undo it."


def build_request(
    paths: Paths, call: ToolCall, mask: Callable[[str], str] = str
) -> ApprovalRequest:
    """Return what to show for the call. It may ask Home Assistant for names, so it blocks."""
    request = _edit(paths, call) if call.edits else _plain(paths, call)
    if own_tool(call.tool) or (call.kind == "shell" and call.text.startswith(OWN_COMMANDS)):
        from helpers.approvals.own_tools import explain  # brings in YAML and Core's client

        request = explain(paths, call, request)
    return fit_to_show(request.with_texts(mask))


def _plain(paths: Paths, call: ToolCall) -> ApprovalRequest:
    if call.kind == "shell":
        elsewhere = call.folder and Path(call.folder).resolve() != paths.config
        part = RequestPart("code", call.text, f"In {call.folder}" if elsewhere else "")
        return ApprovalRequest("Run a command", [part])
    if call.kind == "question" and call.text:
        return ApprovalRequest("Carry out this plan", [RequestPart("text", call.text.strip())])
    if call.kind == "read":
        return ApprovalRequest("Read a file", [RequestPart("code", file) for file in call.files])
    lines = (
        f"{name}: {value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)}"
        for name, value in call.input.items()
    )
    return ApprovalRequest(f"Use {call.tool}", [RequestPart("code", "\n".join(lines))])


def _edit(paths: Paths, call: ToolCall) -> ApprovalRequest:
    folder = paths.config / call.folder
    names = [shown_path(folder / file, paths.config) for file in call.files]
    verb = "Delete" if all(edit.action == "delete" for edit in call.edits) else "Edit"
    what = Path(names[0]).name if len(call.edits) == 1 else f"{len(call.edits)} files"
    is_outside = any(name.startswith("/") for name in names)
    request = ApprovalRequest(f"{verb} {what}", warning=OUTSIDE if is_outside else "")
    try:
        parts = [edit_part(edit, folder, paths.config) for edit in call.edits]
    except DiffTooLargeError:
        return replace(request, problem=TOO_LONG)
    except OSError as error:
        return replace(request, problem=f"The file cannot be read: {error.strerror}.")
    if [part.label for part in parts] == [what]:  # the title has said it all
        parts = [replace(parts[0], label="")]
    return replace(request, parts=parts)
