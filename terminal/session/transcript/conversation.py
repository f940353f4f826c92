"""Follows a known agent through its conversation file: its screen repeats itself on each resize."""

import json
from collections.abc import Callable
from pathlib import Path

from helpers.agents.adapter import Adapter
from terminal.session import saved
from terminal.session.history import plain_lines
from terminal.session.tmux import Pane, Tmux
from terminal.session.transcript.rendered import checksum

Write = Callable[[str, str], None]  # source, text

MAX_OUTPUT_CHARACTERS = 20_000  # of one tool's output
CONVERSATIONS_KEPT = 50
WARNINGS_KEPT = 200
WARNING_ROWS = 2_000
CRASH_LINES = 15


def log_conversation(
    tmux: Tmux, adapter: Adapter, write: Write, mask: Callable[[str], str]
) -> Path | None:
    """Log what was said since the last call, and return the folder to watch for more."""
    conversation = saved.last_conversation(tmux.paths, adapter.name)
    if not conversation or not Path(conversation.file).exists():
        return None
    offsets = saved.recall(tmux.paths, "transcript")
    offset = int(offsets.pop(conversation.id, 0))
    try:
        with open(conversation.file, "rb") as file:
            file.seek(offset)
            while (line := file.readline()).endswith(b"\n"):
                for source, text in _remarks(adapter, line):
                    if source == "output" and len(text) > MAX_OUTPUT_CHARACTERS:
                        text = mask(text)[:MAX_OUTPUT_CHARACTERS] + "\n[output cut]"
                    write(source, text)
                offset += len(line)
    finally:
        recent = [*offsets.items(), (conversation.id, str(offset))][-CONVERSATIONS_KEPT:]
        saved.remember(tmux.paths, "transcript", **dict(recent))
    return Path(conversation.file).parent


def log_warnings(tmux: Tmux, adapter: Adapter, pane: Pane, write: Write) -> None:
    """Log, once each, what only the screen has: warnings, and the last lines of a crash."""
    lines = plain_lines(tmux, pane, WARNING_ROWS)
    notes = [
        _paragraph(lines, row) for row, line in enumerate(lines) if adapter.warning.match(line)
    ]
    keys = {checksum("".join(note.split())[:60]): note for note in notes}  # however it wraps
    if pane.exit_code:
        last_lines = [*lines[-CRASH_LINES:], f"[exit code {pane.exit_code}]"]
        keys[checksum(pane.launch)] = "\n".join(last_lines)
    seen = [int(word) for word in pane.logged.split()]
    fresh = {key: note for key, note in list(keys.items())[-WARNINGS_KEPT:] if key not in seen}
    if fresh:
        write("warning", "\n".join(fresh.values()))
        kept = [*seen, *fresh][-WARNINGS_KEPT:]
        tmux.run(["set", "-p", "-t", pane.id, "@logged", " ".join(map(str, kept))])


def _remarks(adapter: Adapter, line: bytes) -> list[tuple[str, str]]:
    try:
        return list(adapter.remarks(json.loads(line)))
    except (ValueError, LookupError, TypeError, AttributeError):
        return []  # a record of a shape that the adapter does not know


def _paragraph(lines: list[str], row: int) -> str:
    following = lines[row : row + 6]
    return "\n".join(following[: following.index("")] if "" in following else following)
