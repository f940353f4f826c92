"""How `helpers.guards` is attached to an agent, and the terms in which the two talk."""

import os
import shlex
from typing import Literal

from helpers.base.current_options import options_or_defaults
from helpers.base.paths import Paths, own_module

GUARD_EVENTS = ("PreToolUse", "PermissionRequest", "PostToolUse")
IMAGE_VARIABLE = "AGENT_TERMINAL_IMAGE"  # set by our Dockerfile

Decision = Literal["allow", "ask", "deny", "leave"]  # `leave` it to the agent's own rules


def in_our_image() -> bool:
    """Return whether this is our image, where /etc and the home folder are ours to write to."""
    return bool(os.environ.get(IMAGE_VARIABLE))


def guard_command(paths: Paths, agent: str) -> str:
    """Return the guard's command line. It holds the options, so no tool call has to read them."""
    options = options_or_defaults(paths)
    masking = "masked" if options.mask_secrets else "unmasked"
    return shlex.join([*own_module("helpers.guards"), agent, options.permission_mode, masking])
