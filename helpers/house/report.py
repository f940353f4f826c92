"""Turns a result into what a model or a person reads: masked, compact, and bounded."""

import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any, NamedTuple

from helpers import ha
from helpers.base.errors import UserError
from helpers.base.text import escape_controls
from helpers.secrets.redactor import Redactor

DEFAULT_LIMIT = 100
MAX_CHARACTERS = 20_000  # about 5,000 tokens; the agents cut longer output without saying where


class Report(NamedTuple):
    rows: list[dict[str, Any]] | None = None
    facts: Mapping[str, Any] = {}
    failed: bool = False  # a command then exits with 1
    row_format: str | None = None  # in place of a table


def format_result(
    result: Any, redactor: Redactor, *, as_json: bool, limit: int = DEFAULT_LIMIT
) -> str:
    """Return a result as masked text. `limit` counts rows and scales the size; 0 lifts both."""
    room = MAX_CHARACTERS * max(limit, DEFAULT_LIMIT) // DEFAULT_LIMIT if limit else None
    if isinstance(result, Report) and result.rows is not None:
        facts = redactor.mask_data(dict(result.facts))
        rows = redactor.mask_data(result.rows[: limit or None])
        while room and len(rows) > 1 and len(_listing(result, facts, rows, as_json)) > room:
            rows = rows[: len(rows) * 9 // 10]
        text = _listing(result, facts, rows, as_json)
    else:
        value = redactor.mask_data(dict(result.facts) if isinstance(result, Report) else result)
        text = _json(value) if as_json else _text(value)
    if not room or len(text) <= room:
        return text
    note = f"cut at {room:,} of {len(text):,} characters; limit 0 gives all"
    return _json({"cut": note, "start": text[:room]}) if as_json else f"{text[:room]}\n[{note}]"


@contextmanager
def masking_errors(redactor: Redactor) -> Iterator[None]:
    """Mask the message of a `UserError`: Core quotes what it rejects, which may be a secret."""
    try:
        yield
    except UserError as error:
        error.args = (escape_controls(redactor.mask(str(error)))[:MAX_CHARACTERS],)
        raise


def _listing(report: Report, facts: dict[str, Any], rows: list[Any], as_json: bool) -> str:
    total = len(report.rows or [])
    if as_json:
        return _json({**facts, "total": total, "cut": len(rows) < total, "items": rows})
    if report.row_format:
        lines = [_cell(report.row_format.format_map(row)) for row in rows]
    else:
        names = dict.fromkeys(name for row in rows for name in row)
        columns = [name for name in names if any(_cell(row.get(name)) for row in rows)]
        table = [columns, *([_cell(row.get(name)) for name in columns] for row in rows)]
        lines = [" | ".join(cells).rstrip(" |") for cells in table] if rows else ["none"]
    if len(rows) < total:
        lines.append(f"[cut: {len(rows):,} of {total:,} shown; narrow it, or raise the limit]")
    return "\n".join([*lines, _text(facts)] if facts else lines)


def _cell(value: Any) -> str:
    if isinstance(value, list):
        return ", ".join(map(_cell, value))
    text = _json(value) if isinstance(value, dict | bool) else "" if value is None else str(value)
    return escape_controls(text).replace("\n", r"\n")


def _text(value: Any) -> str:
    if isinstance(value, str):
        return escape_controls(value.replace("\r\n", "\n").rstrip("\n"))
    return ha.yaml_text.dump(value)


def _json(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))
