"""The settings that attach our hooks to Codex and make it ask before it acts."""

import json
import re
from collections.abc import Mapping
from pathlib import Path

from helpers.agents.adapter import HOOK_TIMEOUT_S, Hooks
from helpers.agents.permissions import (
    GUARD_EVENTS,
    SHELL_STARTUP,
    command_variables,
    guard_command,
    in_our_image,
    masking_word,
)
from helpers.base.current_options import options_or_defaults
from helpers.base.paths import Paths

# An add-on may not make namespaces, so there is no sandbox. Instead everything asks, and the guard
# answers for plain reads. The user's own settings cannot override this file.
REQUIREMENTS = """\
allowed_approval_policies = ["untrusted"]
allowed_approvals_reviewers = ["user"]

[features]
hooks = true
unified_exec = false  # else the output of a command that is still running goes unmasked
unified_exec_tty = false  # else input to an approved shell goes unasked
"""
SYSTEM_SETTINGS = """\
sandbox_mode = "danger-full-access"
cli_auth_credentials_store = "file"
mcp_oauth_credentials_store = "file"
check_for_update_on_startup = false
features.daemon_auto_start = false
"""
OUTSIDE_SETTINGS = (
    "features.hooks=true",
    "features.shell_snapshot=false",  # it wraps each command in a script of its own
    "features.unified_exec_tty=false",
)


def system_files(paths: Paths) -> dict[Path, str]:
    trust = f'projects.{toml(str(paths.config))}.trust_level = "trusted"\n'
    guard = _hook_groups([guard_command(paths, "codex")])
    hooks = "".join(f"hooks.{event} = {guard}\n" for event in GUARD_EVENTS)
    variables = "".join(f"{setting}\n" for setting in _variable_settings(_command_variables()))
    return {
        Path("/etc/codex/requirements.toml"): REQUIREMENTS,
        Path("/etc/codex/config.toml"): SYSTEM_SETTINGS + trust + hooks + variables,
    }


def guard_flags(paths: Paths, own: Hooks) -> list[str]:
    hooks = {event: [command] for event, command in own.items()}
    if in_our_image():
        return hook_flags(hooks)
    for event in GUARD_EVENTS:
        hooks.setdefault(event, []).append(guard_command(paths, "codex"))
    is_full = options_or_defaults(paths).permission_mode == "full"
    sandbox = "danger-full-access" if is_full else "read-only"  # so that an edit has to ask
    variables = _command_variables() | {  # these lead to `helpers.guards.codex_shell`
        "ZDOTDIR": str(SHELL_STARTUP),
        "AGENT_TERMINAL_MASKING": masking_word(paths),
    }
    settings = [*_variable_settings(variables), *OUTSIDE_SETTINGS]
    flags = [flag for setting in settings for flag in ("-c", setting)]
    return ["--sandbox", sandbox, "--ask-for-approval", "on-request", *flags, *hook_flags(hooks)]


def _command_variables() -> dict[str, str]:
    return command_variables() | {"BASH_ENV": str(SHELL_STARTUP / ".zshenv")}


def _variable_settings(variables: Mapping[str, str]) -> list[str]:
    """Return the settings that give variables to the model's commands, and to nothing else."""
    return [f"shell_environment_policy.set.{key}={toml(value)}" for key, value in variables.items()]


def hook_flags(commands: Mapping[str, list[str]]) -> list[str]:
    """Return the flags that register our hooks and trust them; the user's are still reviewed."""
    import hashlib  # the guard imports this module on every tool call

    flags, trust = [], []
    for event, hooks in commands.items():
        flags += ["-c", f"hooks.{event}={_hook_groups(hooks)}"]
        key = re.sub(r"\B([A-Z])", r"_\1", event).lower()
        for index, hook in enumerate(hooks):
            identity = {"event_name": key, "hooks": [_handler(hook)]}
            text = json.dumps(identity, sort_keys=True, separators=(",", ":"), ensure_ascii=False)
            digest = hashlib.sha256(text.encode()).hexdigest()
            place = f"/<session-flags>/config.toml:{key}:{index}:0"
            trust.append(f'"{place}"={{trusted_hash="sha256:{digest}"}}')
    return [*flags, "-c", f"hooks.state={{{','.join(trust)}}}"]


def _handler(command: str) -> dict[str, object]:
    return {"type": "command", "command": command, "timeout": HOOK_TIMEOUT_S, "async": False}


def _hook_groups(commands: list[str]) -> str:
    tables = (
        ",".join(f"{key}={toml(value)}" for key, value in _handler(command).items())
        for command in commands
    )
    return "[" + ",".join(f"{{hooks=[{{{table}}}]}}" for table in tables) + "]"


def toml(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)
