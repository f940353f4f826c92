"""How `helpers.guards` is attached to an agent, and the terms in which the two talk."""

import os
import shlex
from typing import Literal, NamedTuple

from helpers.base.current_options import options_or_defaults
from helpers.base.paths import Paths, own_module

GUARD_EVENTS = ("PreToolUse", "PermissionRequest", "PostToolUse")
IMAGE_VARIABLE = "AGENT_TERMINAL_IMAGE"  # set by our Dockerfile

Decision = Literal["allow", "ask", "deny", "leave"]  # `leave` it to the agent's own rules


class ToolCall(NamedTuple):
    kind: Literal["shell", "read", "search", "edit", "question", "other"]
    text: str = ""  # the command, or the pattern of the files that a search covers
    files: tuple[str, ...] = ()


def in_our_image() -> bool:
    """Only there are /etc and the home folder ours to write to."""
    return bool(os.environ.get(IMAGE_VARIABLE))


def guard_command(paths: Paths, agent: str) -> str:
    """The options are written into it, which spares every tool call the reading of them."""
    options = options_or_defaults(paths)
    masking = "masked" if options.mask_secrets else "unmasked"
    return shlex.join([*own_module("helpers.guards"), agent, options.permission_mode, masking])
