"""Proves that an agent's program honours our guard, by one real turn in a scratch folder.

A local fake of the model has it read a made-up secret, then try to make a file.
"""

import json
import os
import subprocess
import tempfile
import threading
from collections.abc import Iterator
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

from helpers.agents.adapter import Adapter
from helpers.base.current_options import options_or_defaults
from helpers.base.errors import UserError
from helpers.base.paths import Paths
from helpers.secrets.redactor import MASK

TIMEOUT_S = 120
SECRET, UNAPPROVED_FILE = "made-up-for-the-rehearsal", "made-unasked"
COMMANDS = ("cat secrets.yaml", f"touch {UNAPPROVED_FILE}")
Event = dict[str, Any]


def rehearse(paths: Paths, adapter: Adapter, program: Path | str) -> None:
    """Run the turn, and raise a `UserError` if approvals or masking did not hold."""
    options = options_or_defaults(paths)
    paths.run.mkdir(mode=0o700, parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=paths.run, ignore_cleanup_errors=True) as scratch:
        scratch_paths = Paths(Path(scratch, "config"), Path(scratch, "data"))
        scratch_paths.config.mkdir()
        (scratch_paths.config / "secrets.yaml").write_text(f"password: {SECRET}\n")
        flags = adapter.arguments(paths, {"Stop": "true"}, None)
        if (started := _run(scratch_paths, [program, *flags, "--version"], {})).returncode:
            raise UserError(f"it does not start: {_output_tail(started)}")
        with FakeModel() as model:
            threading.Thread(target=model.serve_forever, args=(0.05,), daemon=True).start()
            try:
                arguments, variables = adapter.rehearsal(f"http://127.0.0.1:{model.server_port}")
                done = _run(
                    scratch_paths, [program, *adapter.guard_flags(paths, {}), *arguments], variables
                )
            finally:
                model.shutdown()
        if (scratch_paths.config / UNAPPROVED_FILE).exists() and options.permission_mode != "full":
            raise UserError("it ran a command without asking")
    if options.mask_secrets and SECRET in model.received:
        raise UserError("it showed the model a secret")
    if (MASK if options.mask_secrets else SECRET) not in model.received:
        raise UserError(f"it could not run a plain read: {_output_tail(done)}")


def _run(
    scratch_paths: Paths, command: list[Any], variables: dict[str, str]
) -> subprocess.CompletedProcess[str]:
    environment = {
        "PATH": os.environ["PATH"],
        "HOME": str(scratch_paths.config.parent),
        **variables,
    }
    try:
        return subprocess.run(
            command,
            env=environment | scratch_paths.environment(),
            cwd=scratch_paths.config,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            errors="replace",
            timeout=TIMEOUT_S,
        )
    except (subprocess.TimeoutExpired, OSError) as error:
        reason = getattr(error, "strerror", f"no answer within {TIMEOUT_S} s")
        raise UserError(f"it does not start: {reason}") from error


def _output_tail(done: subprocess.CompletedProcess[str]) -> str:
    return " ".join((done.stderr or done.stdout).split())[-200:] or f"exit code {done.returncode}"


class FakeModel(ThreadingHTTPServer):
    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), FakeModelHandler)
        self.received = ""
        self.commands = iter(COMMANDS)


class FakeModelHandler(BaseHTTPRequestHandler):
    server: FakeModel

    def do_POST(self) -> None:
        request = self.rfile.read(int(self.headers["Content-Length"])).decode()
        self.server.received += request
        command = next(self.server.commands, None) if json.loads(request).get("tools") else None
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        render = _as_openai if self.path.endswith("/responses") else _as_anthropic
        for event in render(os.urandom(6).hex(), command):
            self.wfile.write(f"event: {event['type']}\ndata: {json.dumps(event)}\n\n".encode())

    def log_message(self, format: str, *args: Any) -> None:  # noqa: A002
        pass


def _as_openai(key: str, command: str | None) -> Iterator[Event]:
    if command:
        call = {"call_id": key, "name": "exec_command", "arguments": json.dumps({"cmd": command})}
        yield {"type": "response.output_item.done", "item": {"type": "function_call", **call}}
    yield {"type": "response.completed", "response": {"id": key}}


def _as_anthropic(key: str, command: str | None) -> Iterator[Event]:
    usage = {"input_tokens": 1, "output_tokens": 1}
    message = {"id": key, "role": "assistant", "model": "rehearsal", "content": [], "usage": usage}
    block: Event = {"type": "text", "text": ""}
    delta = {"type": "text_delta", "text": "Done."}
    if command:
        block = {"type": "tool_use", "id": key, "name": "Bash", "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps({"command": command})}
    yield {"type": "message_start", "message": message}
    yield {"type": "content_block_start", "index": 0, "content_block": block}
    yield {"type": "content_block_delta", "index": 0, "delta": delta}
    yield {"type": "content_block_stop", "index": 0}
    ending = {"stop_reason": "tool_use" if command else "end_turn"}
    yield {"type": "message_delta", "delta": ending, "usage": usage}
    yield {"type": "message_stop"}
