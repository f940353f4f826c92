"""Where each value and comment stands in a YAML text."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

import yaml

LINE_BREAK = re.compile("\r\n|[\r\n\x85\u2028\u2029]")
REST_OF_LINE = re.compile(r"[^\r\n]*")
COMMENT = re.compile(r"#[^\r\n]*")
UP_TO_DASH = re.compile(r"(?:\s|#[^\r\n]*+|[&!]\S*+)*+")


class YamlEntry(NamedTuple):
    start: int  # of its key, or its dash
    key: "YamlSpan | None"
    value: "YamlSpan"


class YamlSpan(NamedTuple):
    start: int
    end: int
    entries: list[YamlEntry]  # empty unless it is a block mapping or a block list


class YamlLayout:
    def __init__(self, text: str) -> None:
        self.text = text
        self._line_starts = [0, *(match.end() for match in LINE_BREAK.finditer(text))]
        self._scalars: list[tuple[int, int]] = []
        events: Iterator[Any] = yaml.parse(text, yaml.CSafeLoader)
        first = next((event for event in events if isinstance(event, yaml.NodeEvent)), None)
        self.root = self._span(first, events) if first else None

    def line_end(self, position: int) -> int:
        return _skip(REST_OF_LINE, self.text, position)

    def line_start(self, position: int) -> int:
        return self.text.rfind("\n", 0, position) + 1

    def comments(self, start: int, end: int) -> list[str]:
        found = []
        for scalar_start, scalar_end in [*self._scalars, (end, end)]:
            if start <= scalar_start <= end:
                found += COMMENT.findall(self.text, start, scalar_start)
                start = scalar_end
        return found

    def _span(self, event: Any, events: Iterator[Any]) -> YamlSpan:
        start, end = self._at(event.start_mark), self._at(event.end_mark)
        if not isinstance(event, yaml.CollectionStartEvent):
            body = start
            if getattr(event, "style", None) in ("|", ">"):
                end = start + len(self.text[start:end].rstrip())
                body = min(end, self.line_end(start))  # its first line may hold a comment
            self._scalars.append((body, end))
            return YamlSpan(start, end, [])
        children = []
        while not isinstance(inner := next(events), yaml.CollectionEndEvent):
            children.append(self._span(inner, events))
        if event.flow_style:
            return YamlSpan(start, self._at(inner.end_mark), [])
        if isinstance(event, yaml.MappingStartEvent):
            pairs = zip(children[::2], children[1::2], strict=True)
            entries = [YamlEntry(key.start, key, value) for key, value in pairs]
        else:
            after = [start, *(child.end for child in children)]
            entries = [
                YamlEntry(_skip(UP_TO_DASH, self.text, position), None, child)
                for position, child in zip(after, children, strict=False)
            ]
        return YamlSpan(start, children[-1].end, entries)

    def _at(self, mark: Any) -> int:
        return int(self._line_starts[mark.line] + mark.column)


def _skip(pattern: re.Pattern[str], text: str, position: int) -> int:
    match = pattern.match(text, position)
    return match.end() if match else position
