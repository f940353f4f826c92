"""The agents that can be consulted. None takes along the user's hooks, plugins or MCP servers."""

import json
import os
import shlex
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

import tomli_w

from helpers.agents.adapter import hook_reply
from helpers.agents.claude import Claude
from helpers.agents.codex import Codex
from helpers.agents.codex_settings import hook_flags
from helpers.agents.consultant import Consultant, Invocation, ModelOptions, ParsedOutput, Record
from helpers.agents.kimi import Kimi
from helpers.agents.permissions import in_our_image
from helpers.base.errors import UserError

EFFORTS = ("low", "medium", "high", "xhigh", "max")


class ClaudeConsultant(Consultant):
    cli = Claude()
    vendor = "Anthropic"
    efforts = EFFORTS
    credential_keys = ("claudeAiOauth",)  # the rest of the file holds the sign-ins of MCP servers
    token_fields = tuple(
        ("claudeAiOauth", name)
        for name in ("accessToken", "refreshToken", "expiresAt", "refreshTokenExpiresAt")
    )
    token_variables = ("CLAUDE_CODE_OAUTH_TOKEN", "ANTHROPIC_AUTH_TOKEN")

    def default_model(self) -> str:
        return "opus"

    def invocation(self, options: ModelOptions) -> Invocation:
        arguments = [
            *("--print", "--output-format=json", "--no-session-persistence"),
            *("--restricted", "--safe-mode", "--strict-mcp-config", "--permission-mode=dontAsk"),
            f"--tools={'Read,Grep,Glob' if options.reads_files else ''}",
            f"--model={options.model}",
            *([f"--effort={options.effort}"] if options.effort else []),
        ]
        environment = {"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1"}
        if gateway := os.environ.get("ANTHROPIC_BASE_URL"):
            environment["ANTHROPIC_BASE_URL"] = gateway
        return Invocation(arguments, environment, {})

    def parse_answer(self, records: Iterable[Record]) -> ParsedOutput:
        for record in records:
            match record:
                case {"type": "result", "is_error": False, "result": str(answer)}:
                    return ParsedOutput(answer)
                case {"type": "result"}:
                    return ParsedOutput(failure=str(record.get("result") or record.get("subtype")))
        return ParsedOutput()


class CodexConsultant(Consultant):
    cli = Codex()
    vendor = "OpenAI"
    efforts = EFFORTS
    token_fields = (
        *(("tokens", name) for name in ("id_token", "access_token", "refresh_token")),
        ("last_refresh",),
    )
    # No bash, awk or curl: none of these can open a connection.
    shell_tools = ("sh", "cat", "find", "grep", "head", "ls", "nl", "sed", "sort", "tail", "wc")
    preferred_tools = ("bash",)
    system_settings = Path("/etc/codex")
    disabled_features = (
        *("apps", "browser_use", "computer_use", "goals", "hooks", "image_generation", "plugins"),
        *("daemon_auto_start", "multi_agent", "shell_snapshot", "unbounded_connection_retries"),
    )

    def default_model(self) -> str:
        return "gpt-6.2-sol"

    def support_files(self, program: Path) -> list[Path]:
        package = program.parents[1]
        names = ("bin/codex-code-mode-host", "codex-path/rg", "codex-package.json")
        return [package / name for name in names]

    def invocation(self, options: ModelOptions) -> Invocation:
        tools = dict.fromkeys(("shell_tool", "view_image"), options.reads_files)
        settings: dict[str, object] = {
            "model": options.model,
            "sandbox_mode": "danger-full-access",  # its own sandbox cannot start inside ours
            "approval_policy": "never",
            "allow_login_shell": False,
            "cli_auth_credentials_store": "file",
            "web_search": "disabled",
            "project_doc_max_bytes": 0,
            "analytics": {"enabled": False},
            "features": dict.fromkeys(self.disabled_features, False) | tools,
        }
        if options.effort:
            settings["model_reasoning_effort"] = options.effort
        own = self.own_settings()
        if gateway := own.get("model_providers", {}).get(name := own.get("model_provider")):
            settings |= {"model_provider": name, "model_providers": {name: gateway}}
        arguments = ["exec", "--json", "--skip-git-repo-check", "--ephemeral"]
        if in_our_image():
            # With no chroot it finds our requirements.toml, which makes every command ask, and it
            # cannot run the guard that would answer. Here the sandbox is what limits a command.
            allow = json.dumps(hook_reply("PermissionRequest", decision={"behavior": "allow"}))
            arguments += hook_flags({"PermissionRequest": [shlex.join(["echo", allow])]})
        return Invocation([*arguments, "-"], {}, {"config.toml": tomli_w.dumps(settings).encode()})

    def parse_answer(self, records: Iterable[Record]) -> ParsedOutput:
        answer = failure = ""
        for record in records:
            match record:
                case {"type": "item.completed", "item": {"type": "agent_message", "text": text}}:
                    answer = str(text)
                case {"type": "turn.completed"}:
                    return ParsedOutput(answer)
                case {"error": {"message": text}} | {"type": "error", "message": text}:
                    failure = str(text)
        return ParsedOutput(failure=failure)


class KimiConsultant(Consultant):
    cli = Kimi()
    vendor = "Moonshot AI"
    efforts = ("low", "high", "max")
    token_fields = (("access_token",), ("refresh_token",), ("expires_at",), ("expires_in",))
    shell_tools = ("sh", "rg")
    provider = "managed:kimi-code"

    def default_model(self) -> str:
        """Return the subscription's model, which signing in has recorded."""
        with suppress(UserError):  # `invocation` reports broken settings
            if (model := str(self.own_settings().get("default_model"))).startswith("kimi-code/"):
                return model
        return "kimi-code/kimi-for-coding"

    def support_files(self, program: Path) -> list[Path]:
        return [program.parents[1] / "package.json"]

    def invocation(self, options: ModelOptions) -> Invocation:
        own = self.own_settings()
        settings = {
            "default_model": options.model,
            "providers": {k: v for k, v in own.get("providers", {}).items() if k == self.provider},
            "models": {
                name: model
                for name, model in own.get("models", {}).items()
                if model.get("provider") == self.provider
            },
            "thinking": own.get("thinking", {}),
            # An empty list would allow every tool.
            "tools": {"enabled": ["Read", "Grep", "Glob"] if options.reads_files else ["none"]},
        }
        environment = {"KIMI_DISABLE_TELEMETRY": "1", "KIMI_CODE_NO_AUTO_UPDATE": "1"}
        environment["OPENSSL_CONF"] = os.devnull  # Node stops if it may not read the machine's
        if options.effort:
            environment["KIMI_MODEL_THINKING_EFFORT"] = options.effort
        arguments = ["--output-format=stream-json", "--stdin", "--prompt"]
        return Invocation(arguments, environment, {"config.toml": tomli_w.dumps(settings).encode()})

    def parse_answer(self, records: Iterable[Record]) -> ParsedOutput:
        answer = ""
        for record in records:
            if record.get("role") == "assistant":
                answer = "" if record.get("tool_calls") else str(record.get("content") or "")
        return ParsedOutput(answer)
