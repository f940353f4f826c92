"""What the rest of the product may know about an agent CLI."""

import json
import os
import re
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from helpers.agents.events import (
    ApprovalRequested,
    Conversation,
    Event,
    SessionBegan,
    ToolCall,
    ToolCalled,
    ToolFinished,
    TurnBegan,
    TurnEnded,
)
from helpers.agents.permissions import Decision
from helpers.base.paths import Paths

if TYPE_CHECKING:
    from helpers.agents.tui import Tui

Activity = Literal["idle", "working", "approval", "question"]
Remark = tuple[str, str]  # who or what, and the text
Reply = dict[str, Any]  # what a hook prints, as JSON
Hooks = Mapping[str, str]  # shell commands, by event

HOOK_TIMEOUT_S = 300  # the longest hook is a configuration check on a Raspberry Pi


class SignIn(NamedTuple):
    """One way of signing in, by the agent's own command."""

    label: str
    arguments: tuple[str, ...]
    needs: Literal["device", "code", "callback"]  # a code shown here, or what is pasted back
    first: str = ""  # what the user must do beforehand


class Provider(NamedTuple):
    """Where the user has pointed an agent, in place of its vendor."""

    name: str
    address: str = ""  # empty for a cloud whose address the agent works out
    needs_sign_in: bool = False


class Cli:
    """What it takes to install an agent and to sign it in."""

    name: str
    label: str
    package: str  # on npm
    version: str  # the one that our tests run
    binary_glob: str  # the native program, below node_modules
    home_variable: str
    credentials_file: str  # in its home
    credential_keys: tuple[str, ...]  # that file holds one of these
    key_variables: tuple[str, ...]  # API keys, which are billed by use
    sign_ins: Mapping[str, SignIn]  # the first is the default
    status_arguments: tuple[str, ...]  # exit with 0 when signed in; with none, the file decides
    sign_out_arguments: tuple[str, ...]
    uses_key: re.Pattern[str]  # in the output of the status command

    def home(self) -> Path:
        return Path(os.environ.get(self.home_variable) or Path.home() / f".{self.name}")

    def credentials(self) -> Path:
        return self.home() / self.credentials_file

    def command(self, program: str) -> list[str]:
        return [program]

    def provider(self, paths: Paths) -> Provider | None:
        """Return where its requests go, unless that is to its vendor."""
        return None

    def skip_first_run(self, paths: Paths, *, signed_out: bool = False) -> None:
        """Answer the first-run dialogs that `system_files` cannot. Only for our image."""


class Adapter(Cli, ABC):
    """An agent that can run in the terminal."""

    environment: Mapping[str, str] = {}
    signal_filter: str | None = None  # a shell filter: terminal output in, state signals out
    # Reads a hook's input, and prints the id of its tool call.
    call_id_filter = """grep -ao '"tool_use_id": *"[^"]*"'"""
    warning: re.Pattern[str]  # a line of the screen that the conversation file lacks
    restores_refused_prompt = False  # puts it back in the prompt
    refusal_ends_turn = False  # if the refused prompt came in the middle of one
    redraw_signal = 0  # makes it draw its whole conversation, if a resize does not
    sign_in_screen: re.Pattern[str]
    api_host: str
    sandbox_arguments: tuple[str, ...] = ()  # exit with 0 if its sandbox can start
    early_decisions: tuple[Decision, ...]  # those that its PreToolUse hook may make

    @abstractmethod
    def system_files(self, paths: Paths) -> dict[Path, str]:
        """Return what guards every run in our image, hand-started and headless ones too."""

    @abstractmethod
    def guard_flags(self, paths: Paths, own: Hooks) -> list[str]:
        """Return flags for the caller's hooks. Outside our image they replace `system_files`."""

    @abstractmethod
    def rehearsal(self, model_url: str) -> tuple[list[str], dict[str, str]]:
        """Return arguments and variables for one headless turn with a stand-in for the model."""

    def read_event(self, payload: bytes) -> Event | None:
        """Return the event that a hook was given on standard input; None for one we do not use."""
        event = json.loads(payload)
        session, by_subagent = event.get("session_id", ""), "agent_id" in event
        file = event.get("transcript_path")
        resumable = file and not by_subagent and event.get("source") != "startup"
        conversation = Conversation(session, file) if resumable else None
        turn = event.get("turn_id") or event.get("prompt_id") or ""
        match event["hook_event_name"]:
            case "SessionStart":
                return SessionBegan(conversation)
            case "UserPromptSubmit":
                prompt = event.get("prompt") or ""
                return TurnBegan(session, prompt, conversation, by_subagent, turn)
            case "PreToolUse":
                return ToolCalled(self.tool_call(event), event.get("tool_use_id", ""), turn)
            case "PermissionRequest":
                return ApprovalRequested(self.tool_call(event), by_subagent)
            case "PostToolUse":
                return ToolFinished(self.tool_call(event), event.get("tool_response"))
            case "Stop":
                return TurnEnded(session, bool(event.get("stop_hook_active")))
        return None

    def tool_call(self, event: Mapping[str, Any]) -> ToolCall:
        """Return the call that a hook's event is about."""
        call = self.read_call(event["tool_name"], event.get("tool_input"), event.get("cwd", ""))
        return call._replace(
            session=event.get("session_id", ""), loses_folder=self.loses_folder(event)
        )

    def read_call(self, tool: str, given: object, folder: str) -> ToolCall:
        """Return the call of one of the agent's tools with the input `given`."""
        arguments = given if isinstance(given, dict) else {"input": given}
        return self.classify(tool, arguments)._replace(tool=tool, input=arguments, folder=folder)

    @abstractmethod
    def classify(self, tool: str, given: Mapping[str, Any]) -> ToolCall:
        """Return a call's kind, with its text, files and edits."""

    def render_decision(
        self, event: ToolCalled | ApprovalRequested, decision: Decision, reason: str
    ) -> Reply | None:
        """Return the hook's reply for a decision; None where the agent must be left to itself."""
        if isinstance(event, ApprovalRequested):
            allow = hook_reply("PermissionRequest", decision={"behavior": "allow"})
            return allow if decision == "allow" else None
        if decision not in self.early_decisions:
            return None
        return hook_reply(
            "PreToolUse", permissionDecision=decision, permissionDecisionReason=reason
        )

    @abstractmethod
    def render_output(self, event: ToolFinished, output: object) -> Reply:
        """Return the hook's reply that shows the model `output` in place of the real one."""

    def render_refusal(self, reason: str) -> Reply:
        """Return the hook's reply that shows `reason` and keeps a prompt from the model."""
        return {"decision": "block", "reason": reason}

    def render_follow_up(self, prompt: str) -> Reply:
        """Return the hook's reply that sends the model back to work when its turn would end."""
        return {"decision": "block", "reason": prompt}

    def loses_folder(self, event: Mapping[str, Any]) -> bool:
        """Return whether the request for approval will name another folder than the call's."""
        return False

    @abstractmethod
    def arguments(self, paths: Paths, own: Hooks, conversation: str | None) -> list[str]:
        """Return the arguments for the TUI, inline, with the caller's `own` hooks."""

    @abstractmethod
    def signal_folder(self, own_folder: Path) -> Path:
        """Return where state signals appear. `signal_filter` writes to `own_folder`/launch."""

    @abstractmethod
    def activity(self, folder: Path, launch: str, pid: int) -> Activity | None:
        """Return what the agent is doing; None until it has reached its prompt."""

    @abstractmethod
    def remarks(self, record: Mapping[str, Any]) -> Iterator[Remark]:
        """Yield the readable part of one record of the conversation file."""

    @abstractmethod
    def tui(self) -> "Tui":
        """Return how its screen is read and worked. It loads lazily, to spare the guard."""

    def runs_alone(self, call: ToolCall) -> bool:
        """Return whether the agent asks for nothing else until this call is over."""
        return False


def hook_reply(event: str, **fields: object) -> dict[str, Any]:
    return {"hookSpecificOutput": {"hookEventName": event, **fields}}


def text_of(content: Any) -> str:
    """Return a message's text. In both vendors' formats it is a string or a list of parts."""
    if isinstance(content, str):
        return content
    return "\n".join(part["text"] for part in content or () if "text" in part)


def call_text(tool: str, arguments: Mapping[str, Any]) -> str:
    """Return a call as lines of text. JSON's escapes would hide a secret from masking."""
    return "\n".join([tool, *(f"{name}: {value}" for name, value in arguments.items())])
