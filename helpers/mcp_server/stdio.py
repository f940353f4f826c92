"""Serves the tools to an agent on standard input and output, without the SDK and its 50 MB.

It lives as long as the agent and keeps no state. So when it has been idle it starts itself
afresh, which gives back all that the tools have loaded.
"""

import json
import os
import select
import sys
import threading
from typing import Any

from helpers.base.paths import Paths, own_module

IDLE_S = 60
VERSIONS = ("2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25")  # those with a handshake
PARSE_ERROR, METHOD_NOT_FOUND, INTERNAL_ERROR = -32700, -32601, -32603

_writing = threading.Lock()


def serve(paths: Paths, idle_s: float = IDLE_S) -> None:
    pending, has_worked = bytearray(), False
    while True:
        if not select.select([0], [], [], idle_s if has_worked else None)[0]:
            if not pending and threading.active_count() == 1:
                os.execv(sys.executable, own_module("helpers.mcp_server"))
            continue
        if not (received := os.read(0, 1 << 16)):
            return  # Python waits for the calls that are under way
        pending += received
        if b"\n" in received:
            *lines, pending = pending.split(b"\n")
            for line in filter(bytearray.strip, lines):
                threading.Thread(target=_answer, args=(paths, line)).start()
                has_worked = True


def _answer(paths: Paths, line: bytearray) -> None:
    try:
        request = dict(json.loads(line))
    except (ValueError, TypeError):
        return _send(None, error={"code": PARSE_ERROR, "message": "That is no JSON object."})
    if "id" not in request or "method" not in request:
        return None  # a notification
    try:
        result = _result(paths, request["method"], request.get("params") or {})
    except Exception as error:  # its text could hold a secret
        problem = f"The request failed ({type(error).__name__})."
        return _send(request["id"], error={"code": INTERNAL_ERROR, "message": problem})
    if result is None:
        return _send(request["id"], error={"code": METHOD_NOT_FOUND, "message": "Method not found"})
    return _send(request["id"], result=result)


def _result(paths: Paths, method: str, given: dict[str, Any]) -> dict[str, Any] | None:
    if method == "ping":
        return {}
    from helpers.mcp_server import calls

    match method:
        case "initialize":
            asked = given.get("protocolVersion")
            return {
                "protocolVersion": asked if asked in VERSIONS else VERSIONS[-1],
                "capabilities": {"tools": {}},
                "serverInfo": calls.SERVER_INFO,
                "instructions": calls.INSTRUCTIONS,
            }
        case "tools/list":
            return {"tools": calls.describe_tools()}
        case "tools/call":
            return calls.call_tool(paths, given["name"], given.get("arguments") or {})
    return None


def _send(key: object, **outcome: object) -> None:
    with _writing:
        print(json.dumps({"jsonrpc": "2.0", "id": key, **outcome}), flush=True)
