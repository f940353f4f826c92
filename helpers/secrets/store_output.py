"""Finds the lines of stores in a command's output, where they stand among other files' lines."""

import re
from collections.abc import Iterator, Set
from functools import cached_property
from pathlib import Path

from helpers.secrets.files import file_kind
from helpers.secrets.home import read_text
from helpers.secrets.lines import PREFIX, Span, indentation, lines_from
from helpers.secrets.stores import find_hidden

DIFF_HEADS = ("--- a", "+++ b", "--- /", "+++ /")


class StoreOutput:
    def __init__(self, stores: list[Path], names: Set[str]) -> None:
        self._stores, self._names = stores, names
        self._verdicts = {store.name: True for store in stores}  # whether it is a store, by name

    def is_named_in(self, text: str) -> bool:
        return "secret" in text.replace("!secret", "") or any(
            store.name in text for store in self._stores
        )

    def values(self) -> set[str]:
        return {line[start:end] for line, spans in self._lines.items() for start, end in spans}

    def spans(self, text: str) -> Iterator[Span]:
        """Yield what to hide of each line that is in a store, or was once by the look of it."""
        in_diff, known = False, self._lines
        for match in re.finditer(rf"(?m)^{PREFIX}(?P<rest>[^\r\n]*)", text):
            line, file, rest = match[0], match["file"], match["rest"]
            if line.startswith(("diff --git ", "commit ")):
                in_diff = line.startswith("diff") and self._is_store(line.rpartition(" b/")[2])
            if in_diff and line.startswith(("+", "-", " ", "@")) and line[:5] not in DIFF_HEADS:
                skipped = line.find("@@", 2) + 2 if line[0] == "@" else 1
                yield from _shifted(_hidden_in(line[skipped:]), match.start() + skipped)
            elif line.strip() in known or not file or self._is_store(file):
                for shown in (line, rest, rest.lstrip("+<>\ufeff"), rest.removeprefix("-")):
                    if spans := known.get(shown.strip()):
                        yield from _shifted(spans, match.end() - len(shown.lstrip()))
                        break
                else:
                    if file or self._is_assignment(rest):
                        yield from _shifted(_hidden_in(rest), match.start("rest"))

    def _is_assignment(self, line: str) -> bool:
        """Tell whether a line gives one of the stores' names a value, as an older version would."""
        return line.partition(":")[0] in self._names and "!secret" not in line

    def _is_store(self, path: str) -> bool:
        name = path.rpartition("/")[2]
        if name not in self._verdicts:
            self._verdicts[name] = file_kind(name) == "store"
        return self._verdicts[name]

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
