"""OpenAI's Codex CLI."""

import json
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from helpers.agents.adapter import (
    HOOK_TIMEOUT_S,
    Activity,
    Adapter,
    Hooks,
    Remark,
    SignIn,
    call_text,
    text_of,
)
from helpers.agents.house_tools import MCP_NAME, MCP_VARIABLES, mcp_command
from helpers.agents.permissions import GUARD_EVENTS, ToolCall, guard_command, in_our_image
from helpers.base.current_options import options_or_defaults
from helpers.base.paths import Paths

PATCHED_FILE = re.compile(r"^\s*\*\*\* (?:\w+ File|Move to):\s*(.*?)\s*$", re.M)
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


class Codex(Adapter):
    name = "codex"
    label = "Codex"
    package = "@openai/codex"
    version = "0.177.4"
    binary_glob = "@openai/codex-*/vendor/*/bin/codex"
    # Codex announces its state as OSC 7501. Only ESC and BEL end a line, so text cannot fake one.
    signal_filter = r"stdbuf -oL tr '\033\007\n' '\n\n ' | grep -a --line-buffered '^]7501;state='"
    prompt_sign = "›"
    dialog_top = re.compile(r" {2}(Would you like|Do you want|Allow) ")
    warning = re.compile(r"(⚠|■|✗|WARNING|ERROR|Error)\W")
    home_variable = "CODEX_HOME"
    credentials_file = "auth.json"
    credential_keys = ("tokens", "OPENAI_API_KEY")
    key_variables = ("OPENAI_API_KEY", "CODEX_API_KEY")
    sign_ins: Mapping[str, SignIn] = {
        "device": SignIn(
            "Sign in with a device code",
            ("login", "--device-auth"),
            "device",
            "First allow device codes in ChatGPT, under Settings, Security.",
        ),
        "browser": SignIn("Sign in with a link", ("login",), "callback"),
    }
    status_arguments = ("login", "status")
    sign_out_arguments = ("logout",)
    uses_key = re.compile("API key")
    sign_in_screen = re.compile("Sign in with ChatGPT")
    api_host = "chatgpt.com"
    sandbox_arguments = ("sandbox", "--", "true")
    gaps_outside_image = (
        "Its sandbox lets any file be read unasked, sign-ins too.",
        "The output of a command that is still running is not masked.",
    )
    early_decisions = ("deny",)

    def arguments(self, paths: Paths, own: Hooks, conversation: str | None) -> list[str]:
        return [
            *(["resume", conversation] if conversation else []),
            "--no-daemon",  # else it copies 400 MB into its home and leaves an updater running
            "--no-alt-screen",
            *self.guard_flags(paths, own),
            *mcp_flags(paths),
        ]

    def system_files(self, paths: Paths) -> dict[Path, str]:
        trust = f'projects.{_toml(str(paths.config))}.trust_level = "trusted"\n'
        guard = _hook_groups([guard_command(paths, self.name)])
        hooks = "".join(f"hooks.{event} = {guard}\n" for event in GUARD_EVENTS)
        return {
            Path("/etc/codex/requirements.toml"): REQUIREMENTS,
            Path("/etc/codex/config.toml"): SYSTEM_SETTINGS + trust + hooks,
        }

    def guard_flags(self, paths: Paths, own: Hooks) -> list[str]:
        hooks = {event: [command] for event, command in own.items()}
        if in_our_image():
            return hook_flags(hooks)
        for event in GUARD_EVENTS:
            hooks.setdefault(event, []).append(guard_command(paths, self.name))
        is_full = options_or_defaults(paths).permission_mode == "full"
        sandbox = "danger-full-access" if is_full else "read-only"  # so that an edit has to ask
        return ["--sandbox", sandbox, "--ask-for-approval", "on-request", *hook_flags(hooks)]

    def rehearsal(self, model_url: str) -> tuple[list[str], dict[str, str]]:
        provider = f'{{name="rehearsal",base_url="{model_url}/v1",wire_api="responses"}}'
        settings = (f"model_providers.rehearsal={provider}", 'model_provider="rehearsal"')
        flags = [f"--config={setting}" for setting in (*settings, 'model="rehearsal"')]
        return [*flags, "exec", "--skip-git-repo-check", "Go."], {}

    def tool_call(self, event: Mapping[str, Any]) -> ToolCall:
        match event["tool_name"], event["tool_input"]:
            case "Bash", {"command": str(command)}:
                return ToolCall("shell", command)
            case "apply_patch", {"command": str(patch)}:
                return ToolCall("edit", files=tuple(PATCHED_FILE.findall(patch)))
        return ToolCall("other")

    def loses_folder(self, event: Mapping[str, Any]) -> bool:
        return bool(event.get("workspace_cwd", event["cwd"]) != event["cwd"])

    def output_reply(self, event: Mapping[str, Any], output: object) -> dict[str, Any]:
        """Codex lets a hook replace output only by calling it a failure."""
        text = output if isinstance(output, str) else json.dumps(output, ensure_ascii=False)
        return {"decision": "block", "reason": f"The tool ran. Its output, secrets masked:\n{text}"}

    def signal_folder(self, own_folder: Path) -> Path:
        return own_folder

    def activity(self, folder: Path, launch: str, pid: int) -> Activity | None:
        try:
            signal = (folder / launch).read_text().splitlines()[-1]
        except (OSError, IndexError):
            return None
        if "state=blocked" in signal:
            asks_permission = "kind=permission" in signal and "id=startup" not in signal
            return "approval" if asks_permission else "question"
        return "working" if "state=working" in signal else "idle"

    def remarks(self, record: Mapping[str, Any]) -> Iterator[Remark]:
        match record.get("payload", {}):
            case {"type": "item_completed", "item": {"type": "UserMessage", "content": content}}:
                yield "you", text_of(content)
            case {"type": "message", "role": "assistant", "content": content}:
                yield self.name, text_of(content)
            case {"type": "function_call", "name": name, "arguments": arguments}:
                yield "tool", call_text(name, json.loads(arguments))
            case {"type": "custom_tool_call", "name": name, "input": source}:
                yield "tool", f"{name}\n{source}"
            case {"type": "function_call_output" | "custom_tool_call_output", "output": output}:
                yield "output", text_of(output)


def hook_flags(commands: Mapping[str, list[str]]) -> list[str]:
    """Registers our hooks and vouches for them alone; the user's hooks are reviewed as ever."""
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
        ",".join(f"{key}={_toml(value)}" for key, value in _handler(command).items())
        for command in commands
    )
    return "[" + ",".join(f"{{hooks=[{{{table}}}]}}" for table in tables) + "]"


def _toml(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)


def mcp_flags(paths: Paths) -> list[str]:
    """Codex gives a server only the variables that are named, and reads AGENTS.md by itself."""
    if not (command := mcp_command(paths, Codex.name)):
        return []
    server = {
        "command": command[0],
        "args": command[1:],
        "env_vars": [*MCP_VARIABLES, *paths.environment()],
        "startup_timeout_sec": 60,  # the SDK loads slowly on a Raspberry Pi
        "tool_timeout_sec": HOOK_TIMEOUT_S,
    }
    settings = {f"mcp_servers.{MCP_NAME}.{key}": value for key, value in server.items()}
    settings["mcp_optional_startup_grace_ms"] = 60_000  # else an early prompt goes without tools
    return [f"--config={key}={_toml(value)}" for key, value in settings.items()]
