"""A masked record of what was asked of Home Assistant, one JSON object a line."""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from typing import Any, Literal

from helpers.base.files import locked
from helpers.base.paths import Paths
from helpers.secrets.redactor import Redactor

Risk = Literal["read", "change", "dangerous"]
MAX_LOG_BYTES = 1 << 20  # then it becomes the one older file
MAX_REQUEST_CHARACTERS = 4_000


@contextmanager
def log_action(paths: Paths, tool: str, risk: Risk, request: Any) -> Iterator[dict[str, Any]]:
    """Log a request and its outcome. A change is logged at its start too, in case of a reboot."""
    request = Redactor.for_home(paths).mask_data(request)
    if len(text := json.dumps(request)) > MAX_REQUEST_CHARACTERS:
        request = f"{text[:MAX_REQUEST_CHARACTERS]} [cut]"
    entry = {"tool": tool, "risk": risk, "request": request, "outcome": "done"}
    if risk != "read":
        _append(paths, {**entry, "outcome": "started"})
    try:
        yield entry
    except BaseException as error:
        # Not its message: a server may quote the request in it, password and all.
        entry["outcome"] = f"failed: {type(error).__name__}"
        raise
    finally:
        _append(paths, entry)


def _append(paths: Paths, entry: dict[str, Any]) -> None:
    log = paths.logs / "actions.jsonl"
    line = {"version": 1, "time": datetime.now(UTC).isoformat(timespec="seconds"), **entry}
    log.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with locked(paths.run / "actions.lock"):
        if log.exists() and log.stat().st_size > MAX_LOG_BYTES:
            log.replace(log.with_suffix(".1.jsonl"))
        with open(os.open(log, os.O_WRONLY | os.O_CREAT | os.O_APPEND, 0o600), "a") as file:
            file.write(json.dumps(line) + "\n")
