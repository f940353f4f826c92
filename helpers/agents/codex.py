"""OpenAI's Codex CLI."""

import json
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from helpers.agents import codex_settings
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
    text_of,
)
from helpers.agents.events import EditAction, FileEdit, ToolCall, ToolFinished
from helpers.agents.house_tools import MCP_NAME, MCP_VARIABLES, mcp_command
from helpers.base.current_options import options_or_defaults
from helpers.base.paths import Paths

if TYPE_CHECKING:
    from helpers.agents.tui import Tui

PATCHED_FILE = re.compile(r"^\s*\*\*\* (?:\w+ File|Move to):\s*(.*?)\s*$", re.M)
PATCH_HEADER = re.compile(r"\*\*\* (Add File|Delete File|Update File|Move to):(.*)")
PATCH_MARKS = ("*** Begin Patch", "*** End Patch", "*** End of File")
PATCH_ACTIONS: dict[str, EditAction] = {"Add File": "write", "Delete File": "delete"}


class Codex(Adapter):
    name = "codex"
    label = "Codex"
    package = "@openai/codex"
    version = "0.177.4"
    binary_glob = "@openai/codex-*/vendor/*/bin/codex"
    # Codex announces its state as OSC 7501. Only ESC and BEL end a line, so text cannot fake one.
    signal_filter = r"stdbuf -oL tr '\033\007\n' '\n\n ' | grep -a --line-buffered '^]7501;state='"
    refusal_ends_turn = True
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
    early_decisions = ("deny",)

    def arguments(self, paths: Paths, own: Hooks, conversation: str | None) -> list[str]:
        history_limit = options_or_defaults(paths).history_limit
        return [
            *(["resume", conversation] if conversation else []),
            "--no-daemon",  # else it copies 400 MB into its home and leaves an updater running
            "--no-alt-screen",
            # A resize or a resume redraws the history, by default only its last 1,000 rows.
            f"--config=tui.terminal_resize_reflow_max_rows={history_limit}",
            # Pastes are bracketed. Keys in a burst, as after a gap in the link, are typing.
            "--config=tui.disable_paste_burst=true",
            *self.guard_flags(paths, own),
            *mcp_flags(paths),
        ]

    def system_files(self, paths: Paths) -> dict[Path, str]:
        return codex_settings.system_files(paths)

    def guard_flags(self, paths: Paths, own: Hooks) -> list[str]:
        return codex_settings.guard_flags(paths, own)

    def provider(self, paths: Paths) -> Provider | None:
        import tomllib  # spares the guard

        from helpers.agents.own_model import host_of

        try:
            settings = tomllib.loads((self.home() / "config.toml").read_text(encoding="utf-8-sig"))
            settings |= settings.get("profiles", {}).get(settings.get("profile"), {})
            name = settings.get("model_provider", "openai")
            table = settings.get("model_providers", {}).get(name, {})
            address = settings.get("openai_base_url") if name == "openai" else table.get("base_url")
        except (OSError, ValueError, AttributeError, TypeError):  # it complains of that itself
            return None
        if not address:
            return None if name == "openai" else Provider(name)
        needs_sign_in = name == "openai" or bool(table.get("requires_openai_auth"))
        return Provider(host_of(address), address, needs_sign_in)

    def rehearsal(self, model_url: str) -> tuple[list[str], dict[str, str]]:
        provider = f'{{name="rehearsal",base_url="{model_url}/v1",wire_api="responses"}}'
        settings = (f"model_providers.rehearsal={provider}", 'model_provider="rehearsal"')
        flags = [f"--config={setting}" for setting in (*settings, 'model="rehearsal"')]
        return [*flags, "exec", "--skip-git-repo-check", "Go."], {}

    def classify(self, tool: str, given: Mapping[str, Any]) -> ToolCall:
        match tool, given:
            case "Bash", {"command": str(command)}:
                return ToolCall("shell", command)
            case "apply_patch", {"command": str(patch)}:
                return ToolCall("edit", "", tuple(PATCHED_FILE.findall(patch)), _edits(patch))
        return ToolCall("other")

    def loses_folder(self, event: Mapping[str, Any]) -> bool:
        return bool(event.get("workspace_cwd", event.get("cwd")) != event.get("cwd"))

    def render_output(self, event: ToolFinished, output: object) -> Reply:
        """Replace the output by calling it a failure, which is the only way that Codex offers."""
        text = output if isinstance(output, str) else json.dumps(output, ensure_ascii=False)
        return {"decision": "block", "reason": f"The tool ran. Its output, secrets masked:\n{text}"}

    def tui(self) -> "Tui":
        from helpers.agents.codex_tui import CodexTui

        return CodexTui(self.home())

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


def _edits(patch: str) -> tuple[FileEdit, ...]:
    """Return a patch's edits; none if a line is unclear, and it has to be shown as it is."""
    sections: list[tuple[FileEdit, list[str]]] = []
    for line in patch.strip().split("\n"):
        if header := PATCH_HEADER.match(line):
            path = header[2].strip()
            if header[1] == "Move to" and sections:
                sections[-1] = (sections[-1][0]._replace(move_to=path), sections[-1][1])
            else:
                sections.append((FileEdit(PATCH_ACTIONS.get(header[1], "patch"), path), []))
        elif sections and line[:1] in "+-@ " and not PATCH_HEADER.match(line.strip()):
            sections[-1][1].append(line)
        elif line.strip() not in PATCH_MARKS:
            return ()
    return tuple(
        edit._replace(new="".join(f"{line[1:]}\n" for line in lines))
        if edit.action == "write"
        else edit._replace(new="\n".join(lines).removeprefix("@@\n"))
        for edit, lines in sections
    )


def mcp_flags(paths: Paths) -> list[str]:
    """Return flags that add our server. Codex gives it only the variables that are named."""
    if not (command := mcp_command(paths, Codex.name)):
        return []
    server = {
        "command": command[0],
        "args": command[1:],
        "env_vars": [*MCP_VARIABLES, *paths.environment()],
        "startup_timeout_sec": 60,  # a Raspberry Pi is busy after a start
        "tool_timeout_sec": HOOK_TIMEOUT_S,
    }
    settings = {f"mcp_servers.{MCP_NAME}.{key}": value for key, value in server.items()}
    settings["mcp_optional_startup_grace_ms"] = 60_000  # else an early prompt goes without tools
    return [f"--config={key}={codex_settings.toml(value)}" for key, value in settings.items()]
