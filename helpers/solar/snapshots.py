"""Records registers in a file, and compares two records."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, Literal

import msgspec

from helpers.base.errors import UserError
from helpers.base.stored import write_record
from helpers.house.report import Report
from helpers.solar import sunspec
from helpers.solar.addresses import wire_address
from helpers.solar.device import Device, Table, Target
from helpers.solar.names import TABLES

MAX_FILE_BYTES = 16 << 20


class Span(msgspec.Struct):
    table: Table
    address: int  # on the wire
    count: int
    values: list[int] = []
    model: int | None = None  # of SunSpec
    error: str | None = None  # why there are no values


class Snapshot(msgspec.Struct):
    format: Literal[1]
    taken: str
    target: Target
    spans: list[Span]


def parse_span(text: str, base: str | None) -> Span:
    match = re.fullmatch(rf"({'|'.join(TABLES)}):(\w+):([1-9][0-9]{{0,4}})", text)
    if not match:
        raise UserError(
            f"{text!r} is not a range. Write TYPE:ADDRESS:COUNT, such as holding:100:20."
        )
    table = msgspec.convert(match[1], Table)
    return Span(table, wire_address(match[2], base, table), int(match[3]))


def take(target: Target, spans: Sequence[Span]) -> Snapshot:
    """Read the spans, or with none the whole SunSpec map. A span that fails keeps its error."""
    with Device(target) as device:
        wanted = spans or [
            Span("holding", block.address, block.length, model=block.model)
            for block in sunspec.find_blocks(device)
        ]
        taken = [_read(device, span) for span in wanted]
    if all(span.error for span in taken):
        raise UserError(taken[0].error if taken else f"{target} has an empty SunSpec map.")
    return Snapshot(1, datetime.now(UTC).isoformat(timespec="seconds"), target, taken)


def record(target: Target, spans: Sequence[Span], file: Path) -> Report:
    """Take a snapshot and save it in a new file."""
    if file.is_symlink() or file.exists():
        raise UserError(f"{file} exists. It may be the only record of old settings, so it stays.")
    snapshot = take(target, spans)
    write_record(file, snapshot)
    rows = [
        {
            "type": s.table,
            "wire_address": s.address,
            "count": s.count,
            "model": s.model,
            "error": s.error,
        }
        for s in snapshot.spans
    ]
    return Report(rows, {"saved": str(file)}, failed=any(span.error for span in snapshot.spans))


def load(file: Path) -> Snapshot:
    if file.stat().st_size > MAX_FILE_BYTES:
        raise UserError(f"{file} is larger than any snapshot.")
    try:
        return msgspec.json.decode(file.read_text(encoding="utf-8-sig"), type=Snapshot)
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise UserError(f"{file} is not a snapshot that this version can read: {error}") from error


def diff(before: Snapshot, after: Snapshot) -> Report:
    """List the values that differ, counting those that only one of the snapshots holds."""
    old, new = dict(_entries(before)), dict(_entries(after))
    missing: dict[str, Any] = {"value": "not read"}
    rows = []
    for key in sorted(old.keys() | new.keys()):
        was, now = old.get(key, missing), new.get(key, missing)
        if was["value"] != now["value"]:
            about = {name: {**was, **now}.get(name) for name in ("point", "unit", "setting")}
            rows.append(
                {
                    "type": key[0],
                    "wire_address": key[1],
                    "before": was["value"],
                    "after": now["value"],
                    **about,
                }
            )
    facts = {name: f"{s.target}, {s.taken}" for name, s in (("from", before), ("to", after))}
    return Report(rows, facts, failed=bool(rows))


def _read(device: Device, span: Span) -> Span:
    try:
        values, error = device.read(span.table, span.address, span.count), None
    except UserError as failure:
        values, error = [], str(failure)
    return msgspec.structs.replace(span, values=values, error=error)


def _entries(snapshot: Snapshot) -> Iterator[tuple[tuple[str, int], dict[str, Any]]]:
    """Yield SunSpec points by their scaled values, and all else register by register."""
    for span in (span for span in snapshot.spans if span.values):
        rows = []
        if span.model is not None:
            with suppress(UserError):
                rows = sunspec.points(
                    sunspec.ModelBlock(span.model, span.address, span.count), span.values
                )
        if not rows or not rows[0]["point"]:
            rows = [
                {"wire_address": at, "value": value}
                for at, value in enumerate(span.values, span.address)
            ]
        yield from (((span.table, row["wire_address"]), row) for row in rows)
