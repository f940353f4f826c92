"""How `helpers.guards` is attached to an agent, and the terms in which the two talk."""

import os
import shlex
import sys
from pathlib import Path
from typing import Literal

from helpers.base.current_options import options_or_defaults
from helpers.base.paths import Paths

GUARD_EVENTS = ("PreToolUse", "PermissionRequest", "PostToolUse")
GUARDS = Path(__file__).parents[1] / "guards"
SHELL_STARTUP = GUARDS / "shell-startup"
PERL = "/usr/bin/perl"  # every Debian has it
IMAGE_VARIABLE = "AGENT_TERMINAL_IMAGE"  # set by our Dockerfile

Decision = Literal["allow", "ask", "deny", "leave"]  # `leave` it to the agent's own rules


def in_our_image() -> bool:
    """Return whether this is our image, where /etc and the home folder are ours to write to."""
    return bool(os.environ.get(IMAGE_VARIABLE))


def guard_command(paths: Paths, agent: str) -> str:
    """Return the guard's command line. It holds the options, so no tool call has to read them."""
    mode = options_or_defaults(paths).permission_mode
    packages = os.pathsep.join(path for path in sys.path if path.endswith("-packages"))
    start = [sys.executable, "-I", "-S", str(GUARDS / "start_hook.py"), packages]
    return hook_command("helpers.guards.hook", [agent, mode, masking_word(paths)], start)


def hook_command(module: str, arguments: list[str], start: list[str]) -> str:
    """Return the line that has the hook server call a module's `respond`, or else runs `start`."""
    client = [PERL, str(GUARDS / "hook-client.pl"), " ".join([module, *arguments])]
    return shlex.join([*(client if os.path.exists(PERL) else ()), *start, *arguments])


def masking_word(paths: Paths) -> str:
    return "masked" if options_or_defaults(paths).mask_secrets else "unmasked"


def command_variables() -> dict[str, str]:
    """Return the variables that put the agent's git commands, and no others, under our hooks."""
    return {
        "GIT_CONFIG_PARAMETERS": f"'core.hooksPath={GUARDS / 'git-hooks'}'",
        "AGENT_TERMINAL_PYTHON": sys.executable,
    }
