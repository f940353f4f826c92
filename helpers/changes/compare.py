"""The unified diff of two contents: `diff` compares the real lines, and masked ones are shown."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from helpers.changes.text_tools import unified_diff
from helpers.secrets.redactor import Redactor

MAX_LINES = 2_000
MAX_LINE_LENGTH = 1_000
# Masking a registry of 10 MB takes seconds, so only what is shown is masked, with this many
# lines round it: more than any private key spans.
MASKING_MARGIN = 200
HUNK = re.compile(rb"@@ -(\d+)(?:,\d+)? \+(\d+)(?:,\d+)? @@")


class Comparison(NamedTuple):
    notes: list[str]
    lines: list[str]  # from the first @@
    added: int
    removed: int


def compare(path: str, old: bytes, new: bytes, redactor: Redactor) -> Comparison:
    notes = []
    if old != new and (b"\0" in old or b"\0" in new):
        return Comparison([f"Not text: from {len(old):,} to {len(new):,} bytes."], [], 0, 0)
    if old and new and (b"\r\n" in old) != (b"\r\n" in new):
        notes.append("Its line endings changed.")
        old, new = old.replace(b"\r\n", b"\n"), new.replace(b"\r\n", b"\n")
    if old and new and old.endswith(b"\n") != new.endswith(b"\n"):
        notes.append("Its last newline was " + ("added." if new.endswith(b"\n") else "removed."))
    old, new = (text and text.removesuffix(b"\n") + b"\n" for text in (old, new))
    rows = list(_rows(unified_diff(old, new))) if old != new else []
    if len(rows) > MAX_LINES:
        notes.append(f"Only the first {MAX_LINES:,} of {len(rows):,} lines are shown.")
    shown = rows[:MAX_LINES]
    before = _masked(path, old, [number for sign, number in shown if sign == "-"], redactor)
    after = _masked(path, new, [number for sign, number in shown if sign in "+ "], redactor)
    texts = {"-": before, "+": after, " ": after}
    lines = [sign + _readable(texts[sign][at]) if sign in texts else sign for sign, at in shown]
    signs = [sign for sign, _ in rows]
    return Comparison(notes, lines, signs.count("+"), signs.count("-"))


def _rows(diff: bytes) -> Iterator[tuple[str, int]]:
    """Yield each line's sign and its index in its own side; or a hunk's header."""
    before = after = 0
    for line in diff[diff.index(b"\n@@") + 1 : -1].split(b"\n"):
        if hunk := HUNK.match(line):
            before, after = int(hunk[1]) - 1, int(hunk[2]) - 1
            yield hunk[0].decode(), 0
        else:
            sign = chr(line[0])
            yield sign, before if sign == "-" else after
            before, after = before + (sign != "+"), after + (sign != "-")


def _masked(path: str, content: bytes, wanted: list[int], redactor: Redactor) -> dict[int, str]:
    """Return the wanted lines, masked, by their index."""
    text = content.decode(errors="backslashreplace")
    kind = redactor.file_kind(path, text)
    stretches: list[list[int]] = []
    for index in wanted:
        if not stretches or index - MASKING_MARGIN > stretches[-1][1]:
            stretches.append([max(index - MASKING_MARGIN, 0), 0])
        stretches[-1][1] = index + MASKING_MARGIN
    lines = text.split("\n")
    masked: dict[int, str] = {}
    for start, end in stretches:
        stretch = redactor.mask_file(path, "\n".join(lines[start:end]), kind)
        masked.update(enumerate(stretch.split("\n"), start))
    return masked


def _readable(line: str) -> str:
    """Spell out control characters, which could steer a terminal or disguise a line."""
    line = line.removesuffix("\r")
    line = line if len(line) <= MAX_LINE_LENGTH else f"{line[:MAX_LINE_LENGTH]}…"
    return "".join(c if c.isprintable() or c == "\t" else ascii(c)[1:-1] for c in line)
