"""The live agent's open requests for approval, from what its hooks have written down.

Hooks on tool calls only append their input to a journal, so that they cost the agent little.
"""

import shlex
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from helpers.agents.adapter import Adapter
from helpers.agents.events import ApprovalRequested, ToolCall, ToolCalled
from helpers.base.paths import Paths
from terminal.session.gate_lock import gate_lock

TURN_BOUNDARY = b"-"
MAX_JOURNAL_BYTES = 8 << 20  # kept past the end of a turn, for a subagent's sake


class OpenRequest(NamedTuple):
    key: str  # unlike any other request's
    call: ToolCall
    call_id: str  # empty if a hook of the user's has rewritten the call
    by_subagent: bool


class Journal(NamedTuple):
    asked: Sequence[OpenRequest] = ()
    latest: ToolCalled = ToolCalled(ToolCall("other"), "")


def record_command(paths: Paths) -> str:
    """Return a shell line that adds its input to the journal, or removes one that has a gap."""
    journal = shlex.quote(str(_journal(paths)))
    return f"{{ cat && echo; }} >>{journal} || rm -f {journal}"


def finish_command(paths: Paths, adapter: Adapter) -> str:
    """Return a shell line that notes which call has ended, and keeps none of its output."""
    return f"{adapter.call_id_filter} >>{shlex.quote(str(_finished(paths)))}"


def open_requests(paths: Paths, adapter: Adapter) -> list[OpenRequest]:
    """Return those that may be open, oldest first. One that was denied by key may be among them."""
    asked = _read(paths, adapter).asked
    finished = set()
    with suppress(OSError):
        finished = set(_finished(paths).read_text(errors="replace").replace('"', " ").split())
    return [one for one in asked if one.key not in finished and one.call_id not in finished]


def latest_input(paths: Paths, adapter: Adapter) -> Mapping[str, Any]:
    """Return the input of the last tool that was called in this turn."""
    return _read(paths, adapter).latest.call.input


def close_request(paths: Paths, request: OpenRequest) -> None:
    """Note that the request has been answered."""
    with suppress(OSError), _finished(paths).open("a") as file:
        file.write(f"{request.key}\n")


def open_turn(paths: Paths, adapter: Adapter, turn: str) -> bool:
    """Close the last turn, which Esc ends with no hook. Return False if `turn` is already running.

    Claude Code goes on working while the hook of a prompt that was sent in mid-turn runs.
    """
    with suppress(OSError), gate_lock(paths), (paths.run / "turn").open("a+") as last:
        last.seek(0)
        if turn and turn in (last.read(), _read(paths, adapter).latest.turn):
            return False
        _end_journal(paths, adapter)
        last.truncate(0)
        last.write(turn)
    return True


def close_turn(paths: Paths, adapter: Adapter) -> None:
    with suppress(OSError), gate_lock(paths):
        _end_journal(paths, adapter)


def _end_journal(paths: Paths, adapter: Adapter) -> None:
    """Forget a turn's requests. Only a subagent's can outlive it."""
    is_needed = any(one.by_subagent for one in open_requests(paths, adapter))
    if is_needed and _journal(paths).stat().st_size < MAX_JOURNAL_BYTES:
        with _journal(paths).open("ab") as file:
            file.write(TURN_BOUNDARY + b"\n")
    else:
        forget(paths)


def forget(paths: Paths) -> None:
    for file in (_journal(paths), _finished(paths)):
        file.unlink(missing_ok=True)


def _read(paths: Paths, adapter: Adapter) -> Journal:
    try:
        stat = _journal(paths).stat()
        return _parse(_journal(paths), adapter, (stat.st_size, stat.st_mtime_ns))
    except (OSError, ValueError, RecursionError):  # a damaged line may be the open request
        return Journal()


@lru_cache(maxsize=1)
def _parse(journal: Path, adapter: Adapter, version: object) -> Journal:
    called: list[ToolCalled] = []
    asked: list[OpenRequest] = []
    latest = Journal().latest
    *lines, unfinished = journal.read_bytes().split(b"\n")
    for number, line in enumerate(lines):
        if line == TURN_BOUNDARY:
            asked = [one for one in asked if one.by_subagent]
            continue
        event = adapter.read_event(line) if line else None
        if isinstance(event, ToolCalled):
            called.insert(0, event)
            latest = event
        elif isinstance(event, ApprovalRequested):
            # Only the earlier event has the call's id, and the folder that a patch applies to.
            start = next((one for one in called if _is_same(one.call, event.call)), None)
            if start:
                called.remove(start)
            if not event.by_subagent:
                asked = [
                    one for one in asked if one.by_subagent or not adapter.runs_alone(one.call)
                ]
            call, call_id, _ = start or ToolCalled(event.call, "")
            asked.append(OpenRequest(f"{latest.id}@{number}", call, call_id, event.by_subagent))
    return Journal() if unfinished else Journal(asked, latest)


def _is_same(started: ToolCall, asked: ToolCall) -> bool:
    """Compare two calls. An agent may add a reason to the input when it asks."""
    is_alike = (started.tool, started.text) == (asked.tool, asked.text)
    return is_alike and started.input.items() <= asked.input.items()


def _journal(paths: Paths) -> Path:
    return paths.run / "tool-calls"


def _finished(paths: Paths) -> Path:
    return paths.run / "tool-calls-finished"
