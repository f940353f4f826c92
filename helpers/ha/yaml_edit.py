"""Gives a YAML text a new value by changing only the parts that differ. Every comment stays.

A round trip through a YAML library would re-indent and re-quote the whole file.
"""

import re
from difflib import SequenceMatcher
from typing import Any

from helpers.base.errors import UserError
from helpers.ha.yaml_layout import YamlEntry, YamlLayout, YamlSpan
from helpers.ha.yaml_parser import ParseError
from helpers.ha.yaml_text import dump, fingerprint, parse

# Home Assistant's older and newer names for one key. A comment on it stays where it is.
RENAMED = {
    *(("trigger", "triggers"), ("condition", "conditions"), ("action", "actions")),
    *(("platform", "trigger"), ("service", "action")),
}


def rewrite(text: str, value: Any) -> str:
    """Return the text, edited to hold `value`. Refuse if it does not parse back to just that."""
    old = parse(text)
    if fingerprint(old) == fingerprint(value):
        return text
    edited = _Editor(text).rewritten(old, value)
    try:
        if fingerprint(parse(edited)) == fingerprint(value):
            return edited
    except ParseError:
        pass  # as when an anchor that others use has gone
    raise UserError(
        "That change would alter other parts of the file, which probably share an anchor with "
        "it. Nothing was written; edit the file itself."
    )


class _Editor:
    def __init__(self, text: str) -> None:
        self.newline = "\r\n" if "\r\n" in text else "\n"
        self.text = text if text.endswith("\n") or not text else text + self.newline
        self.layout = YamlLayout(self.text)
        self.edits: list[tuple[int, int, str]] = []

    def rewritten(self, old: Any, new: Any) -> str:
        root = self.layout.root
        if not root or not old:  # nothing but comments, `---` or `[]`
            rest = self.text[: root.start] + self.text[root.end :] if root else self.text
            return (rest if rest.strip() else "") + self.indented(dump(new), 0) + self.newline
        if not self.change(root, old, new):
            self.replace(root.start, root.end, new)
        pieces, done = [], 0
        for start, end, replacement in sorted(self.edits, key=lambda edit: edit[:2]):
            pieces += [self.text[done:start], replacement]
            done = end
        return "".join([*pieces, self.text[done:]])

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
        for _, old_start, old_end, new_start, new_end in matcher.get_opcodes():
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
            self.edits.append((line_start, self.text.index("\n", end) + 1, ""))

    def insert_after(self, entry: YamlEntry, value: Any) -> None:
        end = self.layout.line_end(entry.value.end)
        self.edits.append((end, end, self.indented("\n" + dump(value), entry.start)))

    def indented(self, text: str, like: int) -> str:
        """Indent the lines after the first to the column of the position `like`."""
        indent = " " * (like - self.layout.line_start(like))
        return re.sub(r"\n(?!\n)", f"\n{indent}", text).replace("\n", self.newline)
