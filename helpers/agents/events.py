"""What an agent did or asks, in terms that are the same for every agent.

Adapters make these from hook events. The guard imports this on every tool call, so it stays light.
"""

from collections.abc import Mapping
from typing import Any, Literal, NamedTuple

EditAction = Literal["write", "replace", "replace_all", "patch", "delete"]


class FileEdit(NamedTuple):
    """One change to one file.

    `write` makes `new` the whole file, `replace` puts `new` in place of `old`, and `patch` has
    the lines of a diff in `new`.
    """

    action: EditAction
    path: str
    new: str = ""
    old: str = ""
    move_to: str = ""


class ToolCall(NamedTuple):
    kind: Literal["shell", "read", "search", "edit", "question", "other"]
    text: str = ""  # the command, the pattern of the files that a search covers, or the plan
    files: tuple[str, ...] = ()
    edits: tuple[FileEdit, ...] = ()
    tool: str = ""  # the agent's own name for it
    input: Mapping[str, Any] = {}  # as the model gave it
    folder: str = ""  # where it runs, and where relative paths start
    session: str = ""
    loses_folder: bool = False  # the request for approval will name another folder


class Conversation(NamedTuple):
    id: str
    file: str


class SessionBegan(NamedTuple):
    conversation: Conversation | None  # None until it is worth resuming


class TurnBegan(NamedTuple):
    session: str
    prompt: str
    conversation: Conversation | None = None
    by_subagent: bool = False
    turn: str = ""  # the running turn's id, if the prompt was sent in the middle of one


class ToolCalled(NamedTuple):
    """The agent is about to use a tool, and has not yet decided whether to ask."""

    call: ToolCall
    id: str
    turn: str = ""


class ApprovalRequested(NamedTuple):
    """The agent will ask the user about this call, unless a hook answers."""

    call: ToolCall
    by_subagent: bool = False


class ToolFinished(NamedTuple):
    call: ToolCall
    output: object  # text, or JSON in the shape that the agent gives this tool's output


class TurnEnded(NamedTuple):
    session: str
    was_sent_back: bool = False  # a hook has already made it go on once


Event = SessionBegan | TurnBegan | ToolCalled | ApprovalRequested | ToolFinished | TurnEnded
