"""Shows what an edit will do to a file."""

import difflib
import operator
import os
from itertools import takewhile
from pathlib import Path

from helpers.agents.events import FileEdit
from helpers.approvals.request import MAX_CHARACTERS, RequestPart

MAX_FILE_BYTES = 4 << 20
CONTEXT_LINES = 2
MAX_COMPARED_LINES = 2_000  # difflib takes quadratic time; more are shown as replaced whole


class DiffTooLargeError(Exception):
    pass


def edit_part(edit: FileEdit, folder: Path, config: Path) -> RequestPart:
    """Return the edit as a diff against the file as it is now."""
    file = folder / edit.path
    name = shown_path(file, config)
    if edit.action == "patch":
        moved = f", moved to {shown_path(folder / edit.move_to, config)}" if edit.move_to else ""
        return RequestPart("diff", edit.new, name + moved)
    before = _read(file)
    if edit.action == "delete":
        return RequestPart("diff", diff(before or "", ""), f"{name}, deleted")
    if before is None:
        return RequestPart("diff", diff(edit.old, edit.new), f"{name}, a new file")
    if edit.action == "write":
        return RequestPart("diff", diff(before, edit.new), name)
    everywhere = edit.action == "replace_all"
    if edit.old and edit.old in before:
        after = before.replace(edit.old, edit.new, -1 if everywhere else 1)
        return RequestPart("diff", diff(before, after), name)
    # An agent matches more loosely than we do, such as straight quotes for curly ones.
    return RequestPart("diff", diff(edit.old, edit.new), name + ", at every match" * everywhere)


def shown_path(file: Path, config: Path) -> str:
    """Return where a write would land, past any symlink, and short if that is in `config`."""
    real = Path(os.path.realpath(file))
    return str(real.relative_to(config) if real.is_relative_to(config) else real)


def diff(before: str, after: str) -> str:
    """Return the changed lines with a little context. `@@ line N` heads each later part."""
    old, new = _lines(before), _lines(after)
    same_start = _count_same(old, new)
    same_end = _count_same(old[same_start:][::-1], new[same_start:][::-1])
    start, end = max(0, same_start - CONTEXT_LINES), max(0, same_end - CONTEXT_LINES)
    old, new = old[start : len(old) - end], new[start : len(new) - end]
    if max(len(old), len(new)) > MAX_COMPARED_LINES:
        if sum(map(len, old + new)) > MAX_CHARACTERS:
            raise DiffTooLargeError
        groups = [[("replace", 0, len(old), 0, len(new))]]
    else:
        groups = [*difflib.SequenceMatcher(None, old, new).get_grouped_opcodes(CONTEXT_LINES)]
    lines = []
    for group in groups:
        if first := start + group[0][1]:
            lines.append(f"@@ line {first + 1}")
        for tag, old_from, old_to, new_from, new_to in group:
            is_same = tag == "equal"
            lines += [(" " if is_same else "-") + line for line in old[old_from:old_to]]
            lines += [] if is_same else [f"+{line}" for line in new[new_from:new_to]]
    return "\n".join(lines)


def _count_same(old: list[str], new: list[str]) -> int:
    return sum(1 for _ in takewhile(bool, map(operator.eq, old, new)))


def _lines(text: str) -> list[str]:
    return text.replace("\r\n", "\n").removesuffix("\n").split("\n") if text else []


def _read(file: Path) -> str | None:
    if not file.is_file():
        return None
    if file.stat().st_size > MAX_FILE_BYTES:
        raise DiffTooLargeError
    return file.read_text(encoding="utf-8", errors="replace")
