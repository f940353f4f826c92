"""Gives a YAML text a new value by changing only the parts that differ. Every comment stays.

A round trip through a YAML library would re-indent and re-quote the whole file.
"""

import re
from bisect import bisect
from contextlib import suppress
from difflib import SequenceMatcher
from typing import Any, NamedTuple

from helpers.base.errors import UserError
from helpers.ha.yaml_layout import LINE_BREAK, YamlEntry, YamlLayout, YamlSpan
from helpers.ha.yaml_parser import ParseError
from helpers.ha.yaml_text import dump, fingerprint, parse

# Home Assistant's older and newer names for one key. A comment on it stays where it is.
RENAMED = {
    *(("trigger", "triggers"), ("condition", "conditions"), ("action", "actions")),
    *(("platform", "trigger"), ("service", "action")),
}
STARTS_ITEM = re.compile(r"^-\s", re.M)
STARTS_KEY = re.compile(r"^[\w'\"]", re.M)
ANCHOR = re.compile(r"(?<![^\s\[{,])&[\w-]")


class Excerpt(NamedTuple):
    """Some entries of a text's top level, which can be edited without reading the others."""

    text: str
    start: int
    end: int
    value: Any

    @property
    def lines_before(self) -> int:
        return len(LINE_BREAK.findall(self.text, 0, self.start))

    def rewritten(self, value: Any) -> str:
        """Return the whole text, with this part edited to hold `value`."""
        edited = rewrite(self.text[self.start : self.end], value)
        return self.text[: self.start] + edited + self.text[self.end :]


def part_around(text: str, line: int | None) -> Excerpt:
    """Return the entry that holds a line, or else the last, with its neighbours.

    Where an anchor ties them to the rest, return the whole text.
    """
    starts = [match.start() for match in STARTS_KEY.finditer(text)]
    starts = starts or [match.start() for match in STARTS_ITEM.finditer(text)]
    line_starts = [0, *(match.end() for match in LINE_BREAK.finditer(text))]
    own = bisect(starts, line_starts[line - 1]) - 1 if line else len(starts) - 1
    start, end = starts[own - 1] if own > 0 else 0, [*starts, len(text)][min(own + 2, len(starts))]
    if own >= 0 and not ANCHOR.search(text, start, end):
        with suppress(ParseError):  # an alias, or a quoted text that runs on at the margin
            return Excerpt(text, start, end, parse(text[start:end]))
    return Excerpt(text, 0, len(text), parse(text))


def rewrite(text: str, value: Any) -> str:
    """Return the text, edited to hold `value`. Refuse if it does not parse back to just that."""
    old = parse(text)
    if fingerprint(old) == fingerprint(value):
        return text
    with suppress(ParseError):  # as when an anchor that others use has gone
        edited = _Editor(text).rewritten(old, value)
        if fingerprint(parse(edited)) == fingerprint(value):
            return edited
    cause = ", which share an anchor with it" if ANCHOR.search(text) else ""
    raise UserError(
        f"That change would alter other parts of the file{cause}. "
        "Nothing was written; edit the file itself."
    )


class _Editor:
    def __init__(self, text: str) -> None:
        self.newline = next(iter(re.findall(r"\r\n|\r|\n", text)), "\n")
        self.is_unended = bool(text) and not text.endswith(("\n", "\r"))
        self.text = text + self.newline * self.is_unended
        self.layout = YamlLayout(self.text)
        self.edits: list[tuple[int, int, str]] = []

    def rewritten(self, old: Any, new: Any) -> str:
        root = self.layout.root
        if not root or not old:  # nothing but comments, `---` or `[]`
            rest = self.text[: root.start] + self.text[root.end :] if root else self.text
            return (rest if rest.strip() else "") + self.indented(dump(new), 0) + self.newline
        if not self.change(root, old, new):
            self.replace(root.start, root.end, new)
        if self.is_unended:
            self.strip_last_block()
        pieces, done = [], 0
        for start, end, replacement in sorted(self.edits, key=lambda edit: edit[:2]):
            pieces += [self.text[done:start], replacement]
            done = end
        return "".join([*pieces, self.text[done:]])

    def strip_last_block(self) -> None:
        """Write `|-` for a block on the last line, so that ending the line leaves it the same."""
        header = self.layout.last_block_header(len(self.text) - len(self.newline))
        if header and not any(start <= header[0] < end for start, end, _ in self.edits):
            self.edits.append((*header, re.sub("[+-]", "", self.text[slice(*header)]) + "-"))

    def change(self, span: YamlSpan, old: Any, new: Any) -> bool:
        """Edit the value in place. Return False if the caller must replace its whole entry."""
        if fingerprint(old) == fingerprint(new):
            return True
        if not span.entries:
            return self.change_inline(span, old, new)
        if isinstance(old, dict) and isinstance(new, dict):
            return self.change_mapping(span.entries, old, new)
        if isinstance(old, list) and isinstance(new, list) and new:
            self.change_list(span.entries, old, new)
            return True
        return False

    def change_inline(self, span: YamlSpan, old: Any, new: Any) -> bool:
        written = self.text[span.start : span.end]
        if isinstance(new, dict | list) and not (old and isinstance(old, dict | list)):
            return False
        text = dump(new, flow=True)
        if not written or "\n" in written + text or self.layout.comments(span.start, span.end):
            return False
        self.edits.append((span.start, span.end, text))
        return True

    def change_mapping(
        self, entries: list[YamlEntry], old: dict[Any, Any], new: dict[Any, Any]
    ) -> bool:
        merges = any(self.text.startswith("<<", entry.start) for entry in entries)
        added = {key: value for key, value in new.items() if key not in old}
        successors = {key: key for key in old if key in new}
        successors |= {was: now for was, now in RENAMED if was in old.keys() - new and now in added}
        if merges or len(entries) != len(old) or not successors:
            return False
        for entry, (key, value) in zip(entries, old.items(), strict=True):
            if key not in successors:
                self.remove(entry)
                continue
            last_kept, successor = entry, successors[key]
            added.pop(successor, None)
            if not self.change(entry.value, value, new[successor]):
                self.replace(entry.start, entry.value.end, {successor: new[successor]})
            elif entry.key and successor != key:
                self.edits.append((entry.start, entry.key.end, successor))
        if added:
            self.insert_after(last_kept, added)
        return True

    def change_list(self, entries: list[YamlEntry], old: list[Any], new: list[Any]) -> None:
        before, after = (list(map(fingerprint, items)) for items in (old, new))
        matcher = SequenceMatcher(None, before, after, autojunk=False)
        for how, old_start, old_end, new_start, new_end in matcher.get_opcodes():
            if how == "equal":
                continue
            paired = min(old_end - old_start, new_end - new_start)
            for step in range(paired):
                entry, item = entries[old_start + step], new[new_start + step]
                if not self.change(entry.value, old[old_start + step], item):
                    self.replace(entry.start, entry.value.end, [item])
            for entry in entries[old_start + paired : old_end]:
                self.remove(entry)
            if added := new[new_start + paired : new_end]:
                if old_end:
                    self.insert_after(entries[old_end - 1], added)
                else:
                    start = entries[0].start
                    self.edits.append((start, start, self.indented(dump(added) + "\n", start)))

    def replace(self, start: int, end: int, value: Any) -> None:
        end = self.layout.line_end(end)
        lines = [*self.layout.comments(start, end), dump(value)]
        self.edits.append((start, end, self.indented("\n".join(lines), start)))

    def remove(self, entry: YamlEntry) -> None:
        start, end = entry.start, self.layout.line_end(entry.value.end)
        line_start = self.layout.line_start(start)
        if comments := self.layout.comments(start, end):
            self.edits.append((start, end, self.indented("\n".join(comments), start)))
        elif self.text[line_start:start].strip():  # its list's dash stays, on a line of its own
            self.edits.append((start - 1, end, ""))
        else:
            self.edits.append((line_start, self.layout.next_line(end), ""))

    def insert_after(self, entry: YamlEntry, value: Any) -> None:
        end = self.layout.line_end(entry.value.end)
        self.edits.append((end, end, self.indented("\n" + dump(value), entry.start)))

    def indented(self, text: str, like: int) -> str:
        """Indent the lines after the first to the column of the position `like`."""
        indent = " " * (like - self.layout.line_start(like))
        return re.sub(r"\n(?!\n)", f"\n{indent}", text).replace("\n", self.newline)
