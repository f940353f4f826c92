"""Turns a result into what a model or a person reads: masked, compact, and bounded."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from datetime import tzinfo
from typing import Any, NamedTuple

from helpers import compact, ha
from helpers.base.errors import UserError
from helpers.base.paths import Paths
from helpers.base.text import escape_controls
from helpers.compact.tables import cell, factored_table, rows_in, table, to_json
from helpers.secrets.redactor import Redactor

DEFAULT_LIMIT = 100
MAX_CHARACTERS = 20_000  # about 5,000 tokens; the agents cut longer output without saying where


class Report(NamedTuple):
    rows: list[dict[str, Any]] | None = None
    facts: Mapping[str, Any] = {}
    failed: bool = False  # a command then exits with 1
    row_format: str | None = None  # in place of a table
    zone: tzinfo | None = None  # to show the rows' times in


class ApiAnswer(NamedTuple):
    """What an API said. It is exact as JSON; as text, a list of objects is a table."""

    value: Any
    zone: tzinfo | None = None


class Log(NamedTuple):
    """It is exact as JSON; as text, records that repeat are grouped."""

    text: str
    notes: Mapping[str, str] = {}  # to put after these words, wherever they stand

    def annotated(self) -> str:
        text = self.text
        for words, note in self.notes.items():
            text = text.replace(words, f"{words} {note}")
        return text


class _Output(NamedTuple):
    text: str
    plain: int = 0  # for a table or a log: the characters of the same content, not compacted


def format_result(
    result: Any,
    redactor: Redactor,
    *,
    as_json: bool,
    limit: int = DEFAULT_LIMIT,
    counted_in: Paths | None = None,
) -> str:
    """Return a result as masked text. `limit` counts rows and scales the size; 0 lifts both."""
    room = MAX_CHARACTERS * max(limit, DEFAULT_LIMIT) // DEFAULT_LIMIT if limit else None
    text, plain = _output(result, redactor, as_json, limit, room)
    if not room or len(text) <= room:
        if plain and counted_in:
            compact.savings.count(counted_in, plain, len(text))
        return text
    note = f"cut at {room:,} of {len(text):,} characters; limit 0 gives all"
    return to_json({"cut": note, "start": text[:room]}) if as_json else f"{text[:room]}\n[{note}]"


def tool_text(result: Any, paths: Paths, redactor: Redactor, limit: int) -> str:
    """Return what an MCP tool answers: listings and logs as text, and all else as JSON."""
    is_listing = isinstance(result, Log) or (isinstance(result, Report) and result.rows is not None)
    return format_result(result, redactor, as_json=not is_listing, limit=limit, counted_in=paths)


@contextmanager
def masking_errors(redactor: Redactor) -> Iterator[None]:
    """Mask the message of a `UserError`: Core quotes what it rejects, which may be a secret."""
    try:
        yield
    except UserError as error:
        error.args = (escape_controls(redactor.mask(str(error)))[:MAX_CHARACTERS],)
        raise


def _output(
    result: Any, redactor: Redactor, as_json: bool, limit: int, room: int | None
) -> _Output:
    is_answer = isinstance(result, ApiAnswer)
    if isinstance(result, Log) and not as_json:
        return _log(redactor.mask_data(result.annotated()), room)
    if is_answer and not as_json and (rows := rows_in(result.value)):
        result = Report(rows, zone=result.zone)
    elif isinstance(result, ApiAnswer | Log):
        result = result[0]
    if not isinstance(result, Report) or result.rows is None:
        value = redactor.mask_data(dict(result.facts) if isinstance(result, Report) else result)
        return _Output(to_json(value) if as_json else _text(value))
    zone = {"time_zone": str(result.zone)} if result.zone else {}
    facts = redactor.mask_data({**result.facts, **zone})
    rows, total = redactor.mask_data(result.rows[: limit or None]), len(result.rows)
    while True:
        exact = to_json({**facts, "total": total, "cut": len(rows) < total, "items": rows})
        text = exact if as_json else _listing(result, facts, rows, is_answer)
        if not room or len(rows) <= 1 or len(text) <= room:
            return _Output(text, 0 if as_json else len(to_json(rows) if is_answer else exact))
        rows = rows[: len(rows) * 9 // 10]


def _listing(report: Report, facts: dict[str, Any], rows: list[Any], is_answer: bool) -> str:
    if report.row_format:
        lines = [cell(report.row_format.format_map(row)) for row in rows]
    else:
        lines = (factored_table if is_answer else table)(rows, report.zone) if rows else ["none"]
    if len(rows) < (total := len(report.rows or [])):
        lines.append(f"[cut: {len(rows):,} of {total:,} shown; narrow it, or raise the limit]")
    return "\n".join([*lines, _text(facts)] if facts else lines)


def _log(text: str, room: int | None) -> _Output:
    groups = compact.logs.grouped(text)
    shown = compact.logs.fitting(groups, room - 200) if room else groups  # less the note
    lines = [escape_controls(str(group)) for group in shown]
    if len(shown) < len(groups):
        lines.append(
            f"[cut: {len(shown):,} of {len(groups):,} distinct records shown, errors first; "
            "narrow it, or raise the limit]"
        )
    return _Output("\n".join(lines) or "none", sum(group.characters for group in shown))


def _text(value: Any) -> str:
    if isinstance(value, str):
        return escape_controls(value.replace("\r\n", "\n").rstrip("\n"))
    return ha.yaml_text.dump(value)
