"""OpenAI's Codex CLI."""

import hashlib
import json
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from helpers.agents.adapter import HOOK_EVENTS, HOOK_TIMEOUT_S, Activity, Adapter, Remark, text_of
from helpers.agents.house_tools import MCP_NAME, MCP_VARIABLES, mcp_command
from helpers.base.paths import Paths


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

    def arguments(self, paths: Paths, hook: str, conversation: str | None) -> list[str]:
        return [
            *(["resume", conversation] if conversation else []),
            "--no-daemon",  # else it copies 400 MB into its home and leaves an updater running
            "--no-alt-screen",
            *("--ask-for-approval", "on-request"),
            *hook_flags(hook),
            *mcp_flags(paths),
        ]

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
        match record.get("payload"):
            case {"type": "item_completed", "item": {"type": "UserMessage", "content": content}}:
                yield "you", text_of(content)
            case {"type": "message", "role": "assistant", "content": content}:
                yield self.name, text_of(content)
            case {"type": "function_call" | "custom_tool_call", "name": name} as call:
                yield "tool", f"{name} {call.get('arguments') or call.get('input')}"
            case {"type": "function_call_output" | "custom_tool_call_output", "output": output}:
                yield "output", text_of(output)


def hook_flags(hook: str) -> list[str]:
    """Registers our hook and vouches for it alone; the user's hooks are reviewed as ever."""
    flags, trust = [], []
    handler = {"type": "command", "command": hook, "timeout": HOOK_TIMEOUT_S, "async": False}
    table = ",".join(
        f"{key}={json.dumps(value, ensure_ascii=False)}" for key, value in handler.items()
    )
    for event in HOOK_EVENTS:
        flags += ["-c", f"hooks.{event}=[{{hooks=[{{{table}}}]}}]"]
        key = re.sub(r"\B([A-Z])", r"_\1", event).lower()
        identity = {"event_name": key, "hooks": [handler]}
        canonical = json.dumps(identity, sort_keys=True, separators=(",", ":"), ensure_ascii=False)
        digest = hashlib.sha256(canonical.encode()).hexdigest()
        trust.append(f'"/<session-flags>/config.toml:{key}:0:0"={{trusted_hash="sha256:{digest}"}}')
    return [*flags, "-c", f"hooks.state={{{','.join(trust)}}}"]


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
    settings["mcp_optional_startup_grace_ms"] = 10_000  # else an early prompt goes without tools
    return [
        f"--config={key}={json.dumps(value, ensure_ascii=False)}" for key, value in settings.items()
    ]
