"""Finds the lines of stores in a command's output, where they stand among other files' lines."""

import re
from collections.abc import Iterator, Set
from functools import cached_property
from pathlib import Path

from helpers.secrets.files import file_kind
from helpers.secrets.home import read_text
from helpers.secrets.lines import PREFIX, Span, indentation, lines_from
from helpers.secrets.stores import find_hidden, store_name_in


class StoreOutput:
    def __init__(self, stores: list[Path], names: Set[str]) -> None:
        self._stores, self._names = stores, names

    def is_named_in(self, text: str) -> bool:
        return "secret" in text.replace("!secret", "") or any(
            store.name in text for store in self._stores
        )

    def values(self) -> set[str]:
        return {line[start:end] for line, spans in self._lines.items() for start, end in spans}

    def spans(self, text: str) -> Iterator[Span]:
        """Yield what to hide of each line that is in a store, or was once by the look of it."""
        prefix, in_diff = re.compile(PREFIX).match, False
        for start, line in lines_from(text):
            if line.startswith(("diff --git ", "commit ")):
                in_diff = line.startswith("diff") and self._is_store(line.rpartition(" b/")[2])
            lead = prefix(line)
            assert lead
            if (
                in_diff
                and line[:1] in ("+", "-", " ", "@")
                and not re.match(r"(\+\+\+|---) [ab/]", line)
            ):
                skipped = line.find("@@", 2) + 2 if line[0] == "@" else 1
                yield from _shifted(_hidden_in(line[skipped:]), start + skipped)
            elif (found := self._known_line(line, 0)) is not None:
                yield from _shifted(found, start)
            elif lead["file"] and not self._is_store(lead["file"]):
                continue
            elif (found := self._known_line(line, lead.end())) is not None:
                yield from _shifted(found, start)
            elif lead["file"] or self._is_assignment(line[lead.end() :]):
                yield from _shifted(_hidden_in(line[lead.end() :]), start + lead.end())

    def _known_line(self, line: str, skipped: int) -> list[Span] | None:
        for start in (
            (skipped, skipped + 1)
            if line[skipped : skipped + 1] in ("+", "-", "<", ">")
            else (skipped,)
        ):
            rest = line[start:].replace("\ufeff", " ")
            if (spans := self._lines.get(rest.strip())) is not None:
                return _shifted(spans, start + indentation(rest))
        return None

    def _is_assignment(self, line: str) -> bool:
        """Tell whether a line gives one of the stores' names a value, as an older version would."""
        return line[:1].isalpha() and store_name_in(line) in self._names and "!secret" not in line

    def _is_store(self, path: str) -> bool:
        return (
            any(store.name == Path(path).name for store in self._stores)
            or file_kind(path) == "store"
        )

    @cached_property
    def _lines(self) -> dict[str, list[Span]]:
        """What to hide of each of the stores' lines, by the line less its indentation."""
        lines: dict[str, set[Span]] = {}
        for text in map(read_text, self._stores):
            start = end = 0
            for found in find_hidden(text):
                if found.start >= end:
                    start = text.rfind("\n", 0, found.start) + 1
                    line = next(lines_from(text, start))[1]
                    start, end = start + indentation(line), start + len(line)
                    spans = lines.setdefault(line.strip(), set())
                spans.add((found.start - start, found.end - start))
        return {line: sorted(spans) for line, spans in lines.items()}


def _hidden_in(line: str) -> list[Span]:
    return [(found.start, found.end) for found in find_hidden(line)]


def _shifted(spans: list[Span], offset: int) -> list[Span]:
    return [(start + offset, end + offset) for start, end in spans]
