"""Anthropic's Claude Code."""

import json
import os
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from helpers.agents.adapter import HOOK_EVENTS, HOOK_TIMEOUT_S, Activity, Adapter, Remark, text_of
from helpers.agents.house_tools import MCP_NAME, READ_ONLY_TOOLS, mcp_command
from helpers.base.paths import Paths

# By default it reads AGENTS.md only where there is no CLAUDE.md.
READ_AGENTS_MD = {"agents-md@builtin": {"options": {"instructionFiles": "claude-md-and-agents-md"}}}


class Claude(Adapter):
    name = "claude"
    label = "Claude Code"
    package = "@anthropic-ai/claude-code"
    version = "2.1.358"
    binary_glob = "@anthropic-ai/claude-code-*/claude"
    environment: Mapping[str, str] = {
        "CLAUDE_CODE_DISABLE_ALTERNATE_SCREEN": "1",
        "CLAUDE_CODE_NATIVE_CURSOR": "1",  # predictive echo and the gate read the real cursor
        "CLAUDE_CODE_TMUX_TRUECOLOR": "1",
        "DISABLE_AUTOUPDATER": "1",
    }
    prompt_sign = "❯"
    restores_refused_prompt = True
    dialog_top = re.compile(r"─{10}")
    warning = re.compile(r"[ ⎿]*(⚠|✗|Warning|Error)\W")

    def arguments(self, paths: Paths, hook: str, conversation: str | None) -> list[str]:
        handler = {"type": "command", "command": hook, "timeout": HOOK_TIMEOUT_S}
        settings = {
            "hooks": {event: [{"hooks": [handler]}] for event in HOOK_EVENTS},
            "permissions": {"allow": [f"mcp__{MCP_NAME}__{tool}" for tool in READ_ONLY_TOOLS]},
            "pluginConfigs": READ_AGENTS_MD,
        }
        return [
            *(["--resume", conversation] if conversation else []),
            *("--permission-mode", "manual"),
            *mcp_flags(paths),
            *("--settings", json.dumps(settings)),
        ]

    def refuse_prompt(self, reason: str) -> dict[str, Any]:
        forget = {"hookEventName": "UserPromptSubmit", "suppressOriginalPrompt": True}
        return {**super().refuse_prompt(reason), "hookSpecificOutput": forget}

    def signal_folder(self, own_folder: Path) -> Path:
        return Path(os.environ.get("CLAUDE_CONFIG_DIR") or Path.home() / ".claude") / "sessions"

    def activity(self, folder: Path, launch: str, pid: int) -> Activity | None:
        try:
            session = json.loads((folder / f"{pid}.json").read_bytes())
        except (OSError, ValueError):
            return None
        match session:
            case {"status": "waiting", "waitingFor": "permission prompt"}:
                return "approval"
            case {"status": "waiting"}:
                return "question"
            case {"status": "busy"}:
                return "working"
            case {"status": _}:
                return "idle"
        return None

    def remarks(self, record: Mapping[str, Any]) -> Iterator[Remark]:
        match record:
            case {"isMeta": True}:
                pass
            case {"attachment": {"type": "queued_command", "prompt": prompt}}:
                yield "you", text_of(prompt)
            case {"type": "user" | "assistant" as role, "message": {"content": content}}:
                yield "you" if role == "user" else self.name, text_of(content)
                for part in content if isinstance(content, list) else ():
                    if part.get("type") == "tool_use":
                        yield (
                            "tool",
                            f"{part['name']} {json.dumps(part['input'], ensure_ascii=False)}",
                        )
                    elif part.get("type") == "tool_result":
                        yield "output", text_of(part.get("content"))


def mcp_flags(paths: Paths) -> list[str]:
    """Our server, beside the user's own. It inherits the environment."""
    if not (command := mcp_command(paths, Claude.name)):
        return []
    server = {"command": command[0], "args": command[1:]}
    return [f"--mcp-config={json.dumps({'mcpServers': {MCP_NAME: server}})}"]
