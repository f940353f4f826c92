"""Codex through `codex app-server`, since `codex exec` rejects whatever would ask."""

import json
import re
import shlex
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from importlib.metadata import version
from typing import Any

from helpers.agents.codex import Codex, mcp_flags
from helpers.agents.events import EditAction, FileEdit, ToolCall
from helpers.agents.headless import Ask, Driver, Event, Finished, Json, Ready, Setup, Step, Usage
from helpers.base.paths import Paths

# The app server takes these for each thread, and not on its command line.
THREAD_FLAGS = {"--sandbox": "sandbox", "--ask-for-approval": "approvalPolicy"}
METHOD_NOT_FOUND = -32601
ASKS_FOR_TOOL = re.compile(r'Allow the \S+ MCP server to run tool "([\w-]+)"\?')
SYSTEM_SHELL = re.compile(r"(/usr)?/bin/(ba|z)?sh")
EDIT_ACTIONS: dict[str, EditAction] = {"add": "write", "delete": "delete"}


class CodexDriver(Driver):
    adapter = Codex()
    efforts = ("low", "medium", "high", "xhigh")
    conversation_glob = "sessions/*/*/*/rollout-*-{}.jsonl"

    def __init__(self, setup: Setup, write: Callable[[Json], None]) -> None:
        super().__init__(setup, write)
        self._thread: Json = {"approvalsReviewer": "user", "model": setup.model or None}
        self._patches: dict[
            str, list[Json]
        ] = {}  # by item, since a request does not repeat its patch
        self._said = ""

    def arguments(self, paths: Paths) -> list[str]:
        self._thread |= {"cwd": str(paths.config), "developerInstructions": self.setup.instructions}
        flags, kept = self.adapter.guard_flags(paths, {}), []
        for flag, value in zip(flags[::2], flags[1::2], strict=True):
            if flag == "-c":
                kept += [flag, value]
            else:
                self._thread[THREAD_FLAGS[flag]] = value
        return [*kept, *mcp_flags(paths), "app-server"]

    def greet(self) -> None:
        client = {"name": "agent_terminal", "version": version("agent-terminal")}
        self._call("initialize", clientInfo=client)

    def prompt(self, text: str) -> None:
        self._said = ""
        self._call(
            "turn/start",
            threadId=self.session,
            input=[{"type": "text", "text": text}],
            effort=self.setup.effort or None,
            summary="auto",
        )

    def read(self, message: Json) -> Iterator[Event]:
        match message:
            case {"id": key, "method": method, "params": params}:
                yield from self._request(key, method, params)
            case {"id": "turn/steer", "error": {"message": why}}:
                yield Step("note", f"The agent did not get your message: {why}")
            case {"id": _, "error": {"message": why}}:
                yield Finished(why, failed=True)
            case {"id": "initialize"}:
                self.write({"method": "initialized"})
                self._call("account/read")
            case {"id": "account/read", "result": {"account": None, "requiresOpenaiAuth": True}}:
                yield self.signed_out()  # it would try again and again, and say nothing
            case {"id": "account/read"}:
                if self.session:
                    resumed = {"threadId": self.session, "excludeTurns": True}
                    self._call("thread/resume", **resumed, **self._thread)
                else:
                    self._call("thread/start", **self._thread)
            case {"id": "thread/start" | "thread/resume", "result": {"thread": {"id": session}}}:
                self.session = session
                yield Ready(session)
            case {"method": "item/started", "params": {"item": item}}:
                yield from self._begun(item)
            case {"method": "item/completed", "params": {"item": item, "threadId": self.session}}:
                yield from self._completed(item)
            case {"method": "account/rateLimits/updated", "params": {"rateLimits": limits}}:
                yield from _windows(limits, "windowDurationMins", "usedPercent", "resetsAt")
            case {"method": "error", "params": {"willRetry": True, "error": {"message": why}}}:
                yield Step("note", why)
            case {"method": "turn/completed", "params": {"turn": turn, "threadId": self.session}}:
                if turn["status"] == "completed":
                    yield Finished(self._said)
                else:
                    why = (turn.get("error") or {}).get("message")
                    yield Finished(why or f"The turn was {turn['status']}.", failed=True)

    @classmethod
    def usage_in(cls, record: Mapping[str, Any]) -> list[Usage]:
        match record:
            case {"payload": {"type": "token_count", "rate_limits": dict(limits)}}:
                return _windows(limits, "window_minutes", "used_percent", "resets_at")
        return []

    def _call(self, method: str, **params: object) -> None:
        self.write({"id": method, "method": method, "params": params})

    def _begun(self, item: Json) -> Iterator[Step]:
        match item:
            case {"type": "commandExecution", "command": command}:
                yield Step("command", command)
            case {"type": "fileChange", "changes": changes}:
                self._patches[item["id"]] = changes
                yield Step("edit", ", ".join(change["path"] for change in changes))
            case {"type": "mcpToolCall", "tool": tool, "arguments": arguments}:
                yield Step("tool", f"{tool} {json.dumps(arguments, ensure_ascii=False)}")
            case {"type": "imageView", "path": path}:
                yield Step("tool", f"view_image {path}")

    def _completed(self, item: Json) -> Iterator[Step]:
        match item:
            case {"type": "agentMessage", "text": text}:
                self._said = text
                yield Step("message", text)
            case {"type": "reasoning", "summary": parts}:
                yield from (Step("thought", part) for part in parts)
            case {"type": "webSearch", "query": query}:
                yield Step("tool", f"web_search {query}")

    def _request(self, key: object, method: str, params: Json) -> Iterator[Event]:
        def ask(call: ToolCall, field: str = "decision", **rest: object) -> Ask:
            def answer(approve: bool, why: str) -> None:
                if why and not approve:  # first, so that the model reads it with the refusal
                    turn = {"threadId": params["threadId"], "expectedTurnId": params["turnId"]}
                    self._call("turn/steer", **turn, input=[{"type": "text", "text": why}])
                result = {field: "accept" if approve else "decline", **rest}
                self.write({"id": key, "result": result})

            return Ask(call, answer)

        match method, params:
            case "item/commandExecution/requestApproval", {"command": str(command)}:
                yield ask(ToolCall("shell", _script(command), folder=params.get("cwd") or ""))
            case "item/fileChange/requestApproval", {"itemId": item} if item in self._patches:
                edits = tuple(map(_edit, self._patches[item]))
                files = tuple(path for one in edits for path in (one.path, one.move_to) if path)
                yield ask(ToolCall("edit", files=files, edits=edits))
            case "mcpServer/elicitation/request", {
                "_meta": {"codex_approval_kind": "mcp_tool_call"} as meta
            }:
                named = ASKS_FOR_TOOL.fullmatch(params["message"])
                tool = f"mcp__{params['serverName']}__{named[1]}" if named else params["message"]
                call = self.adapter.read_call(tool, meta.get("tool_params") or {}, "")
                yield ask(call, "action", content=None)
            case _:  # what we cannot show, nobody can approve
                refusal = {"code": METHOD_NOT_FOUND, "message": "Nobody can answer this in a task."}
                self.write({"id": key, "error": refusal})
                yield Step("note", f"Refused a request that a task cannot show: {method}")


def _script(command: str) -> str:
    """Return the model's own command, without the usual shell that Codex runs it in."""
    with suppress(ValueError):
        match shlex.split(command):
            case [shell, "-c" | "-lc", script] if SYSTEM_SHELL.fullmatch(shell):
                return script
    return command


def _edit(change: Json) -> FileEdit:
    kind = change["kind"]
    action = EDIT_ACTIONS.get(kind["type"], "patch")
    text = change["diff"].rstrip("\n") if action == "patch" else change["diff"]
    return FileEdit(action, change["path"], text, move_to=kind.get("move_path") or "")


def _windows(limits: Json, minutes: str, percent: str, resets: str) -> list[Usage]:
    if (limits.get("limitId") or limits.get("limit_id") or "codex") != "codex":
        return []  # the extra limit of one model
    windows = (limits.get("primary"), limits.get("secondary"))
    return [Usage(w[minutes], w[percent], w.get(resets)) for w in windows if w and w.get(minutes)]
