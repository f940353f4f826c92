"""Anthropic's Claude Code."""

import json
import os
import re
import signal
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from helpers.agents.adapter import (
    HOOK_TIMEOUT_S,
    Activity,
    Adapter,
    Hooks,
    Provider,
    Remark,
    Reply,
    SignIn,
    call_text,
    hook_reply,
    text_of,
)
from helpers.agents.events import FileEdit, ToolCall, ToolFinished
from helpers.agents.house_tools import MCP_NAME, READ_ONLY_TOOLS, mcp_command
from helpers.agents.permissions import (
    GUARD_EVENTS,
    SHELL_STARTUP,
    command_variables,
    guard_command,
    in_our_image,
)
from helpers.base.files import write_atomic
from helpers.base.paths import OWN_MODEL_FILE, Paths

if TYPE_CHECKING:
    from helpers.agents.own_model import OwnModel
    from helpers.agents.tui import Tui

# By default it reads AGENTS.md only where there is no CLAUDE.md.
READ_AGENTS_MD = {"agents-md@builtin": {"options": {"instructionFiles": "claude-md-and-agents-md"}}}
VARIABLES = command_variables() | {"CLAUDE_CODE_SHELL_PREFIX": str(SHELL_STARTUP / "claude.sh")}
ASK_FLAGS = ("--permission-mode", "manual")  # even for `full`, since bypass mode refuses root
CLOUDS = ("BEDROCK", "VERTEX", "FOUNDRY", "MANTLE", "ANTHROPIC_AWS", "ANTHROPIC_GOOGLE_CLOUD")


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
    restores_refused_prompt = True
    redraw_signal = signal.SIGCONT
    warning = re.compile(r"[ ⎿]*(⚠|✗|Warning|Error)\W")
    home_variable = "CLAUDE_CONFIG_DIR"
    credentials_file = ".credentials.json"
    credential_keys = ("claudeAiOauth",)
    key_variables = ("ANTHROPIC_API_KEY",)
    sign_ins: Mapping[str, SignIn] = {
        "code": SignIn("Sign in", ("auth", "login", "--claudeai"), "code")
    }
    status_arguments = ("auth", "status")
    sign_out_arguments = ("auth", "logout")
    uses_key = re.compile(r'"authMethod": "api_key|"apiKeySource"')
    sign_in_screen = re.compile("Choose the text style|Select login method")
    api_host = "api.anthropic.com"
    early_decisions = ("allow", "ask", "deny")  # its own idea of a read is wider than ours

    def arguments(self, paths: Paths, own: Hooks, conversation: str | None) -> list[str]:
        return [
            *(["--resume", conversation] if conversation else []),
            *mcp_flags(paths),
            *self.session_flags(paths, own),
        ]

    def system_files(self, paths: Paths) -> dict[Path, str]:
        guard = _hook_group(guard_command(paths, self.name))
        settings = {
            "hooks": {event: [guard] for event in GUARD_EVENTS},
            "permissions": {"defaultMode": "default"},
            "env": {"DISABLE_AUTOUPDATER": "1", **VARIABLES},
        }
        return {Path("/etc/claude-code/managed-settings.json"): json.dumps(settings, indent=2)}

    def guard_flags(self, paths: Paths, own: Hooks) -> list[str]:
        return [*ASK_FLAGS, "--settings", json.dumps(self._settings(paths, own))]

    def session_flags(self, paths: Paths, own: Hooks, model: str = "") -> list[str]:
        """Return `guard_flags`, with the user's own model or else with `model`."""
        from helpers.agents.own_model import load_own_model  # spares the guard

        if not (server := load_own_model(paths)):
            return [*([f"--model={model}"] if model else []), *self.guard_flags(paths, own)]
        settings = self._settings(paths, own)
        settings["env"] = settings.get("env", {}) | _variables_for(server)
        settings["skipWebFetchPreflight"] = True  # that asks Anthropic about each site
        # In a file, for the key's sake. Unlike variables, it outranks the user's own settings.
        file = paths.run / f"own-model-{'terminal' if own else 'task'}.json"
        content = json.dumps(settings).encode()
        if not file.exists() or file.read_bytes() != content:  # the disk may be full
            write_atomic(file, content, durable=False)
        return [*ASK_FLAGS, "--settings", str(file), f"--model={server.model}"]

    def provider(self, paths: Paths) -> Provider | None:
        from helpers.agents.own_model import host_of, load_own_model

        if server := load_own_model(paths):
            return Provider(f"{server.model} at {host_of(server.address)}", server.address)
        variables = dict(os.environ)
        with suppress(OSError, ValueError, LookupError, TypeError):  # it complains of that itself
            variables |= json.loads((self.home() / "settings.json").read_bytes())["env"]
        for cloud in CLOUDS:
            if variables.get(f"CLAUDE_CODE_USE_{cloud}") in ("1", "true"):
                return Provider(cloud.replace("_", " ").title())
        address = variables.get("ANTHROPIC_BASE_URL")
        return Provider(host_of(address), address, needs_sign_in=True) if address else None

    def _settings(self, paths: Paths, own: Hooks) -> dict[str, Any]:
        hooks = {event: [_hook_group(command)] for event, command in own.items()}
        settings: dict[str, Any] = {
            "hooks": hooks,
            "permissions": {"allow": [f"mcp__{MCP_NAME}__{tool}" for tool in READ_ONLY_TOOLS]},
            "pluginConfigs": READ_AGENTS_MD,
        }
        if not in_our_image():
            for event in GUARD_EVENTS:
                hooks.setdefault(event, []).append(_hook_group(guard_command(paths, self.name)))
            settings["env"] = VARIABLES
        return settings

    def rehearsal(self, model_url: str) -> tuple[list[str], dict[str, str]]:
        return ["--print", "Go."], {
            "ANTHROPIC_BASE_URL": model_url,
            "ANTHROPIC_API_KEY": "made-up",
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
        }

    def skip_first_run(self, paths: Paths, *, signed_out: bool = False) -> None:
        """Answer the first-run dialogs. They are its sign-in too, so some wait for an account."""
        file = Path(os.environ.get(self.home_variable) or Path.home()) / ".claude.json"
        before = file.read_text(encoding="utf-8") if file.exists() else "{}"
        state = json.loads(before)
        project = state.setdefault("projects", {}).setdefault(str(paths.config), {})
        project["hasTrustDialogAccepted"] = True
        tokens = (*self.key_variables, "ANTHROPIC_AUTH_TOKEN", "CLAUDE_CODE_OAUTH_TOKEN")
        accounts = (self.credentials(), paths.data / OWN_MODEL_FILE)
        if any(map(Path.exists, accounts)) or any(map(os.environ.get, tokens)):
            state["hasCompletedOnboarding"] = True
        elif signed_out:  # not at each start: a cloud provider's account leaves no trace here
            state["hasCompletedOnboarding"] = False
        if state != json.loads(before):
            write_atomic(file, json.dumps(state, indent=2).encode())

    def classify(self, tool: str, given: Mapping[str, Any]) -> ToolCall:
        match tool, given:
            case "Bash", {"command": str(command)}:
                return ToolCall("shell", command)
            case "Read", {"file_path": str(file)}:
                return ToolCall("read", files=(file,))
            case "Grep", _:
                return ToolCall("search", given.get("glob") or "", (given.get("path") or ".",))
            case "Edit" | "MultiEdit" | "Write", {"file_path": str(file)}:
                return ToolCall("edit", files=(file,), edits=_edits(file, given))
            case "NotebookEdit", {"notebook_path": str(file)}:
                return ToolCall("edit", files=(file,))
            case "AskUserQuestion" | "ExitPlanMode", _:
                return ToolCall("question", given.get("plan") or "")
        return ToolCall("other")

    def render_output(self, event: ToolFinished, output: object) -> Reply:
        if event.call.tool == "Bash" and isinstance(output, str):  # it failed
            output = {"stdout": output, "stderr": "", "interrupted": False}
        return hook_reply("PostToolUse", updatedToolOutput=output)

    def render_refusal(self, reason: str) -> Reply:
        forget = hook_reply("UserPromptSubmit", suppressOriginalPrompt=True)
        return super().render_refusal(reason) | forget

    def runs_alone(self, call: ToolCall) -> bool:
        return call.kind in ("edit", "question")

    def tui(self) -> "Tui":
        from helpers.agents.claude_tui import ClaudeTui

        return ClaudeTui()

    def signal_folder(self, own_folder: Path) -> Path:
        return self.home() / "sessions"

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
                        yield "tool", call_text(part["name"], part["input"])
                    elif part.get("type") == "tool_result":
                        yield "output", text_of(part.get("content"))


def _variables_for(own: "OwnModel") -> dict[str, str]:
    """Return the variables that send all of Claude Code's requests to this server."""
    sizes = ("FABLE", "OPUS", "SONNET", "HAIKU")
    models = ("MODEL", *(f"DEFAULT_{size}_MODEL" for size in sizes))
    elsewhere = (
        *("ANTHROPIC_API_KEY", "ANTHROPIC_CUSTOM_HEADERS", "CLAUDE_CODE_OAUTH_TOKEN"),
        *(f"CLAUDE_CODE_USE_{cloud}" for cloud in CLOUDS),
    )
    return {
        **dict.fromkeys(elsewhere, ""),
        **{f"ANTHROPIC_{name}": own.model for name in models},
        "ANTHROPIC_BASE_URL": own.address,
        "ANTHROPIC_AUTH_TOKEN": own.api_key or "none",  # without one it sends the subscription's
        "CLAUDE_CODE_ATTRIBUTION_HEADER": "0",  # it varies, and so spoils the server's cache
        "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
        "CLAUDE_CODE_DISABLE_OFFICIAL_MARKETPLACE_AUTOINSTALL": "1",
        "CLAUDE_CODE_MAX_CONTEXT_TOKENS": str(own.context),
        "ENABLE_CLAUDEAI_MCP_SERVERS": "false",
        "ENABLE_TOOL_SEARCH": "false",  # else the model is not shown our tools
    }


def _edits(file: str, given: Mapping[str, Any]) -> tuple[FileEdit, ...]:
    match given:
        case {"content": str(content)}:
            return (FileEdit("write", file, content),)
        case {"old_string": str(old), "new_string": str(new)}:
            return (
                FileEdit("replace_all" if given.get("replace_all") else "replace", file, new, old),
            )
    return ()


def _hook_group(command: str) -> dict[str, Any]:
    return {"hooks": [{"type": "command", "command": command, "timeout": HOOK_TIMEOUT_S}]}


def mcp_flags(paths: Paths) -> list[str]:
    """Return flags that add our server beside the user's own. It inherits the environment."""
    if not (command := mcp_command(paths, Claude.name)):
        return []
    server = {"command": command[0], "args": command[1:]}
    return [f"--mcp-config={json.dumps({'mcpServers': {MCP_NAME: server}})}"]
