"""Where each value and comment stands in a YAML text."""

import re
from bisect import bisect
from collections.abc import Iterator
from typing import Any, NamedTuple

import yaml

from helpers.ha.yaml_parser import read_events

LINE_BREAK = re.compile("\r\n|[\r\n\x85\u2028\u2029]")
REST_OF_LINE = re.compile(r"[^\r\n]*")
COMMENT = re.compile(r"#[^\r\n]*")
PROPERTIES = re.compile(r"(?:[&!]\S*\s+)*")
BLOCK_HEADER = re.compile(r"[|>][-+\d]*")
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
        read_events(text, self._read)

    def _read(self, events: Iterator[Any]) -> None:
        self._scalars: list[tuple[int, int]] = []
        self._last_block: tuple[int, int] | None = None  # where its `|` is, and where its text ends
        first = next((event for event in events if isinstance(event, yaml.NodeEvent)), None)
        self.root = self._span(first, events) if first else None

    def last_block_header(self, end: int) -> tuple[int, int] | None:
        """Return the span of the `|` or `>`, with its options, of a block whose text ends here."""
        if self._last_block and self._last_block[1] == end:
            return self._last_block[0], _skip(BLOCK_HEADER, self.text, self._last_block[0])
        return None

    def next_line(self, position: int) -> int:
        return self._line_starts[bisect(self._line_starts, position)]

    def line_end(self, position: int) -> int:
        return _skip(REST_OF_LINE, self.text, position)

    def line_start(self, position: int) -> int:
        return self._line_starts[bisect(self._line_starts, position) - 1]

    def comments(self, start: int, end: int) -> list[str]:
        found = []
        near = slice(bisect(self._scalars, (start, -1)), bisect(self._scalars, (end + 1, -1)))
        for scalar_start, scalar_end in [*self._scalars[near], (end, end)]:
            if start <= scalar_start <= end:
                found += COMMENT.findall(self.text, start, scalar_start)
                start = scalar_end
        return found

    def _span(self, event: Any, events: Iterator[Any]) -> YamlSpan:
        start, end = self._at(event.start_mark), self._at(event.end_mark)
        if not isinstance(event, yaml.CollectionStartEvent):
            body = start
            if getattr(event, "style", None) in ("|", ">"):
                end = self._block_end(start, end, event.value)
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

    def _block_end(self, start: int, end: int, value: str) -> int:
        """Return the end of a block's last line. Blank lines count if its value holds them."""
        header = _skip(PROPERTIES, self.text, start)
        last = self.line_end(start + len(self.text[start:end].rstrip()))
        for _ in range(
            value[len(value.rstrip()) :].removesuffix("\n").count("\n") + (value.isspace())
        ):
            last = self.line_end(self.next_line(last))
        self._last_block = header, last
        return last

    def _at(self, mark: Any) -> int:
        return int(self._line_starts[mark.line] + mark.column)


def _skip(pattern: re.Pattern[str], text: str, position: int) -> int:
    match = pattern.match(text, position)
    return match.end() if match else position
