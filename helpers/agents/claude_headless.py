"""Claude Code in print mode, with JSON in both directions."""

import json
import uuid
from collections.abc import Iterator

from helpers.agents.claude import Claude, mcp_flags
from helpers.agents.headless import Ask, Driver, Event, Finished, Json, Ready, Step, Usage
from helpers.base.paths import Paths

NEED_A_SCREEN = "AskUserQuestion,EnterPlanMode,ExitPlanMode"
WINDOW_MINUTES = {"five_hour": 300, "seven_day": 10_080}
DENIED = "The user did not approve this. Do not try another way to do the same."


class ClaudeDriver(Driver):
    adapter: Claude = Claude()
    efforts = ("low", "medium", "high", "xhigh", "max")
    conversation_glob = "projects/*/{}.jsonl"

    def arguments(self, paths: Paths) -> list[str]:
        setup = self.setup
        self.session = setup.session or str(uuid.uuid4())
        flags = {
            "resume" if setup.session else "session-id": self.session,
            "input-format": "stream-json",
            "output-format": "stream-json",
            "permission-prompt-tool": "stdio",
            "disallowed-tools": NEED_A_SCREEN,
            "append-system-prompt": setup.instructions,
            "effort": setup.effort,
        }
        return [
            *("--print", "--verbose"),
            *(f"--{name}={value}" for name, value in flags.items() if value),
            *mcp_flags(paths),
            *self.adapter.session_flags(paths, {}, setup.model),
        ]

    def greet(self) -> None:
        request = {"subtype": "initialize"}
        self.write({"type": "control_request", "request_id": "greeting", "request": request})

    def prompt(self, text: str) -> None:
        # Unmarked, a leading / would run a command and @secrets.yaml would attach that file.
        message = {"role": "user", "content": text}
        self.write({"type": "user", "message": message, "client_composed": True})

    def read(self, message: Json) -> Iterator[Event]:
        match message:
            case {"type": "control_response", "response": {"request_id": "greeting"}}:
                yield Ready(self.session)
            case {"type": "control_request", "request_id": key, "request": request}:
                yield from self._request(key, request)
            case {"type": "assistant", "error": "authentication_failed"}:
                yield self.signed_out()
            case {"type": "assistant", "message": {"content": list(parts)}}:
                yield from filter(None, map(self._step, parts))
            case {"type": "system", "subtype": "api_retry"}:
                yield Step("note", f"Trying again after an error: {message.get('error')}")
            case {"type": "rate_limit_event", "rate_limit_info": limit}:
                windows = {limit.get("rateLimitType"): limit, **(limit.get("unifiedWindows") or {})}
                for name, minutes in WINDOW_MINUTES.items():
                    if (share := windows.get(name, {}).get("utilization")) is not None:
                        yield Usage(minutes, round(share * 100, 1), windows[name].get("resetsAt"))
            case {"type": "result", "is_error": failed}:  # its subtype says success regardless
                text = message.get("result") or "\n".join(message.get("errors", ()))
                yield Finished(text, failed)

    def _step(self, part: Json) -> Step | None:
        match part:
            case {"type": "text", "text": text}:
                return Step("message", text)
            case {"type": "thinking", "thinking": text} if text:
                return Step("thought", text)
            case {"type": "tool_use", "name": "Bash", "input": {"command": str(command)}}:
                return Step("command", command)
            case {"name": "Edit" | "Write", "input": {"file_path": str(file)}}:
                return Step("edit", file)
            case {"type": "tool_use", "name": name, "input": given}:
                return Step("tool", f"{name} {json.dumps(given, ensure_ascii=False)}")
        return None

    def _request(self, key: str, request: Json) -> Iterator[Ask]:
        def respond(**fields: object) -> None:
            self.write({"type": "control_response", "response": {"request_id": key, **fields}})

        def answer(approve: bool, why: str) -> None:
            allow = {"behavior": "allow", "updatedInput": request["input"]}
            deny = {"behavior": "deny", "message": f"{DENIED} They said: {why}" if why else DENIED}
            respond(subtype="success", response=allow if approve else deny)

        if request["subtype"] == "can_use_tool":
            yield Ask(self.adapter.read_call(request["tool_name"], request["input"], ""), answer)
        else:
            respond(subtype="error", error="Nobody can answer this in a task.")
