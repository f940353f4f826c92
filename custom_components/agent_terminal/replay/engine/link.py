"""The pipes to the integration: a line of JSON for each question, answer and result."""

import os
import sys
from collections.abc import Iterator
from typing import Any

import orjson
from homeassistant.helpers.json import json_encoder_default


def receive() -> Any:
    if not (line := sys.stdin.buffer.readline()):
        os._exit(1)  # Core is gone
    return orjson.loads(line)


def send(value: object, prefix: bytes = b"") -> None:
    sys.stdout.buffer.write(prefix + encode(value) + b"\n")
    sys.stdout.buffer.flush()


def ask(*question: object) -> Any:
    """Return the answer of `Home`. The clock stands still meanwhile."""
    send(question, b"?")
    return receive()


def rows(table: str, key: str, after: float, end: float, *rest: object) -> Iterator[list[Any]]:
    """Yield the rows of a table of the recorder's, asking for each page when it is needed."""
    while page := ask(table, key, after, end, *rest):
        yield from page
        after = page[-1][0]


def encode(value: object) -> bytes:
    return orjson.dumps(value, default=_plain, option=orjson.OPT_NON_STR_KEYS)


def _plain(value: object) -> object:
    try:
        return json_encoder_default(value)
    except TypeError:
        return getattr(value, "template", None) or str(value)
