"""Prints a list of objects as a table, which names each key once."""

import json
import re
from collections import Counter
from contextlib import suppress
from datetime import datetime, tzinfo
from typing import Any

from helpers.base.text import escape_controls

Row = dict[str, Any]

MIN_ROWS = 3
LONG = 19  # characters, as in a time
ISO_TIME = re.compile(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?(Z|[+-]\d\d:\d\d)")
# The keys under which Core gives seconds, or for statistics milliseconds, since 1970.
TIME_KEYS = re.compile(r"\w+_at|timestamp|first_occurred|when|start|end|last_reset|l[cu]")


def table(rows: list[Row], zone: tzinfo | None = None) -> list[str]:
    """Return the lines, without empty columns. With a zone, times are short and in it."""
    return _lines(_grid(rows, zone))


def rows_in(answer: Any) -> list[Row] | None:
    """Return the list of objects that an API's answer is, or that is all it holds."""
    if isinstance(answer, dict) and len(answer) == 1 and "views" not in answer:
        [answer] = answer.values()  # a dashboard is read to be saved again, so it stays whole
    is_list = isinstance(answer, list) and len(answer) >= MIN_ROWS
    return answer if is_list and all(isinstance(row, dict) for row in answer) else None


def factored_table(rows: list[Row], zone: tzinfo | None) -> list[str]:
    """Return a table that spells out only once what is long and repeated."""
    names = dict.fromkeys(name for row in rows for name in row)
    same = {
        name: rows[0][name]
        for name in names
        if all(name in row and row[name] == rows[0][name] for row in rows)
    }
    rest = [
        {name: value for name, value in row.items() if name not in same and value != {}}
        for row in rows
    ]
    header, *grid = _grid(rest, zone)
    for line in grid:
        for at in reversed(range(len(line))):
            if at and len(line[at]) >= LONG and line[at] == line[at - 1]:
                line[at] = "="
            elif re.fullmatch(r"=|@\d+", line[at]):
                line[at] = to_json(line[at])
    counts = Counter(text for line in grid for text in line if len(text) >= LONG)
    repeated = (text for text, count in counts.items() if count >= MIN_ROWS)
    short = {text: f"@{number}" for number, text in enumerate(repeated, 1)}
    return [
        *[f"in every row: {to_json(same)}"] * bool(same),
        *["= repeats the cell to its left"] * any("=" in line for line in grid),
        *(f"{name} is {text}" for text, name in short.items()),
        *_lines([header, *([short.get(text, text) for text in line] for line in grid)]),
    ]


def cell(value: Any) -> str:
    if isinstance(value, list) and not any(isinstance(item, list | dict) for item in value):
        return ", ".join(map(cell, value))
    is_json = isinstance(value, dict | list | bool)
    text = to_json(value) if is_json else "" if value is None else str(value)
    return escape_controls(text).replace("\n", r"\n")


def to_json(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))


def short_time(moment: datetime) -> str:
    """Return it to the second. Only in the hour that the clocks repeat does it have an offset."""
    is_ambiguous = moment.replace(fold=0).utcoffset() != moment.replace(fold=1).utcoffset()
    return (moment if is_ambiguous else moment.replace(tzinfo=None)).isoformat(" ", "seconds")


def _grid(rows: list[Row], zone: tzinfo | None) -> list[list[str]]:
    names = dict.fromkeys(name for row in rows for name in row)
    columns = [name for name in names if any(cell(row.get(name)) for row in rows)]
    cells = [[cell(_timed(name, row.get(name), zone)) for name in columns] for row in rows]
    return [list(map(cell, columns)), *cells]


def _lines(grid: list[list[str]]) -> list[str]:
    return [" | ".join(line).rstrip(" |") for line in grid]


def _timed(name: str, value: Any, zone: tzinfo | None) -> Any:
    with suppress(ValueError, OverflowError):
        if zone and isinstance(value, str) and ISO_TIME.fullmatch(value):
            return short_time(datetime.fromisoformat(value).astimezone(zone))
        if zone and isinstance(value, int | float) and value > 1e9 and TIME_KEYS.fullmatch(name):
            return short_time(datetime.fromtimestamp(value / 1e3 if value > 1e11 else value, zone))
    return value
