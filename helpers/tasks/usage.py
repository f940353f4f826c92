"""The usage windows that an agent last reported, in a task or in its conversation file."""

import json
import time
from contextlib import suppress
from pathlib import Path

from helpers.agents.headless import Usage
from helpers.agents.registry import drivers
from helpers.base.paths import Paths
from helpers.base.stored import write_record

DAY_MINUTES = 1_440
TAIL_BYTES = 256 << 10


def note_usage(paths: Paths, agent: str, usage: Usage) -> None:
    write_record(_file(paths, agent, _window(usage)), {"format": 1, "usage": usage}, durable=False)


def current_usage(paths: Paths, agent: str, conversation: Path | None) -> dict[str, Usage]:
    """Return the usage of the `short` and the `long` window, unless it has been reset since."""
    reports: list[tuple[float, Usage]] = []
    for file in (_file(paths, agent, window) for window in ("short", "long")):
        with suppress(OSError, ValueError):
            reports.append((file.stat().st_mtime, Usage(*json.loads(file.read_bytes())["usage"])))
    if conversation:
        with suppress(OSError):
            written = conversation.stat().st_mtime
            reports += [(written, usage) for usage in _last_in(conversation, agent)]
    return {
        _window(usage): usage
        for when, usage in sorted(reports, key=lambda report: report[0])
        if time.time() < (usage.resets or when + usage.minutes * 60)
    }


def _last_in(conversation: Path, agent: str) -> list[Usage]:
    with conversation.open("rb") as file:
        file.seek(max(0, conversation.stat().st_size - TAIL_BYTES))
        lines = file.read(TAIL_BYTES).splitlines()
    for line in reversed(lines):
        with suppress(ValueError):  # the first and the last may be partial
            if found := drivers()[agent].usage_in(json.loads(line)):
                return found
    return []


def _window(usage: Usage) -> str:
    return "short" if usage.minutes <= DAY_MINUTES else "long"


def _file(paths: Paths, agent: str, window: str) -> Path:
    return paths.cache / f"usage-{agent}-{window}.json"
