"""A masked record of what was asked of Home Assistant, one JSON object a line."""

import json
import logging
import os
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, Literal

from helpers.base.files import locked
from helpers.base.paths import Paths
from helpers.secrets.redactor import Redactor

log = logging.getLogger(__name__)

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
    """Add a line if the disk allows. The action may be the one that frees some space."""
    line = {"version": 1, "time": datetime.now(UTC).isoformat(timespec="seconds"), **entry}
    try:
        with locked(paths.run / "actions.lock"):
            _append_whole(paths.logs / "actions.jsonl", f"{json.dumps(line)}\n".encode())
    except OSError as error:
        if entry["outcome"] != "started":
            log.warning("This request is missing from the action log: %s.", error.strerror)


def _append_whole(path: Path, line: bytes) -> None:
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    if path.exists() and path.stat().st_size > MAX_LOG_BYTES:
        path.replace(path.with_suffix(".1.jsonl"))
    with open(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_APPEND, 0o600), "ab", 0) as file:
        size = file.tell()
        try:
            while line:
                line = line[file.write(line) :]
        except OSError:
            file.truncate(size)  # or the next line would be joined to half of this one
            raise
