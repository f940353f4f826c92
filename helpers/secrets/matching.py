"""Finds known secrets in a text, in time that is linear in the text however many there are."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from functools import cached_property
from itertools import accumulate

from ahocorasick_rs import BytesAhoCorasick, Implementation

from helpers.secrets.known import PAIR, KnownSecrets
from helpers.secrets.lines import PREFIX, Span, indentation, one_byte_each
from helpers.secrets.values import is_generated

MIN_WRAPPED = 8  # a shorter value that is split over two lines is a coincidence
MIN_EMBEDDED = 20  # a generated value of this length is none, even inside a longer word
BYTES_IN_A_ROW = 3
# These end in a letter or a digit, yet what follows is a word of its own.
SEPARATOR = r"(?:\\[nrt]|%[0-9A-F]{2}|\[[\d;]*m| -[pP]|(?:^|[\n-])\d+-)\Z"


class Matcher:
    def __init__(self, known: KnownSecrets) -> None:
        self.known = known
        self.values_by_name: dict[str, set[str]] = {}
        for name, _, value in (pair.partition(PAIR) for pair in known.pairs):
            self.values_by_name.setdefault(name, set()).add(value)

    @cached_property
    def _values(self) -> "_Search":
        """A line may break at a value's space, which is then lost."""
        values = set(self.known.anywhere)
        for value in self.known.anywhere:
            if " " in value and len(value) < 200:
                values |= {value[:at] + value[at + 1 :] for at, c in enumerate(value) if c == " "}
        return _Search(values)

    @cached_property
    def _names(self) -> "_Search":
        return _Search(set(self.values_by_name))

    def credentials(self, text: str) -> Iterator[Span]:
        """Yield the credentials, also where a terminal has wrapped one."""
        lines = text.split("\n")
        stripped = list(map(str.strip, lines))
        if found := list(self._values.find("".join(stripped))):
            starts = [0, *accumulate(map(len, stripped))]
            offsets = [0, *accumulate(map(len, lines))]
            indents: dict[int, int] = {}

            def place(index: int) -> int:
                row = bisect_right(starts, index) - 1
                if row not in indents:
                    indents[row] = indentation(lines[row])
                return offsets[row] + row + indents[row] + index - starts[row]

            for index, value in found:
                start, end = place(index), place(index + len(value) - 1) + 1
                if (end - start == len(value) or len(value) >= MIN_WRAPPED) and (
                    _stands_alone(text, start, end)
                    or (len(value) >= MIN_EMBEDDED and is_generated(value))
                ):
                    yield start, end
        if self.known.byte_keys:
            yield from self._byte_keys(text)

    def beside_names(self, text: str) -> Iterator[Span]:
        """Yield the values that follow their own name and a `:` or `=`."""
        for start, name in self._names.find(text):
            end = start + len(name)
            after = text[end : end + 40]
            rest = after.lstrip("\\\"' \t")
            if rest[:1] in (":", "=") and not _joins(text, start - 1, -1):
                position = end + len(after) - len(rest[1:].lstrip("\\\"' \t\xa0"))
                for value in self.values_by_name[name]:
                    if text.startswith(value, position) and _ends_value(
                        text, position + len(value)
                    ):
                        yield position, position + len(value)

    def whole_lines(self, text: str, values: set[str]) -> Iterator[Span]:
        """Yield these values where one is all that its line says, as after `cut -d: -f2`."""
        for start, value in _Search(values).find(text):
            end = start + len(value)
            before = text[max(0, start - 80) : start].rpartition("\n")[2]
            after = text[end : end + 40].partition("\n")[0]
            if not after.strip("\"', \t\r") and re.fullmatch(rf"{PREFIX}[\s\"']*", before):
                yield start, end

    def is_unfinished(self, text: str) -> bool:
        """Tell whether the text stops in what could be the middle of a credential."""
        tail = "".join(text.split())
        for value in ("".join(value.split()) for value in self.known.anywhere):
            start = tail.rfind(value[:4], -len(value) + 1)
            if start >= 0 and value.startswith(tail[start:]):
                return True
        return False

    @cached_property
    def _byte_runs(self) -> set[tuple[str, ...]]:
        keys = [key.split(",") for key in self.known.byte_keys]
        return {
            tuple(key[at : at + BYTES_IN_A_ROW])
            for key in keys
            for at in range(len(key) - BYTES_IN_A_ROW + 1)
        }

    def _byte_keys(self, text: str) -> Iterator[Span]:
        """Yield the numbers of a key that is written as a list, even of a part of one."""
        number = r"(\d{1,3}|0x\w\w?)"
        items = [*re.finditer(rf"- {number}(?=[ \r]*$)|[\[,]\s*{number}(?=\s*[,\]])", text, re.M)]
        values = [item[item.lastindex or 0] for item in items]
        for at in range(len(items) - BYTES_IN_A_ROW + 1):
            if tuple(values[at : at + BYTES_IN_A_ROW]) in self._byte_runs:
                yield from (
                    item.span(item.lastindex or 0) for item in items[at : at + BYTES_IN_A_ROW]
                )


class _Search:
    def __init__(self, values: set[str]) -> None:
        self._values = list(filter(None, values))
        patterns = map(one_byte_each, self._values)
        self._search = BytesAhoCorasick(
            list(patterns), implementation=Implementation.NoncontiguousNFA
        )

    def find(self, text: str) -> Iterator[tuple[int, str]]:
        for index, start, _ in self._search.find_matches_as_indexes(one_byte_each(text), True):
            if text.startswith(self._values[index], start):
                yield start, self._values[index]


def _stands_alone(text: str, start: int, end: int) -> bool:
    """Tell whether a stretch is no part of a longer word, number, address or entity id."""
    value = text[start:end]
    links = ".-" if value.isalpha() or value.isdigit() else "."  # `a-Hunter22` is no coincidence
    if value[-1].isalnum() and _joins(text, end, 1, links):
        return False
    if value[0].isalnum() and _joins(text, start - 1, -1, links):
        return bool(re.search(SEPARATOR, text[max(0, start - 12) : start]))
    return True


def _joins(text: str, index: int, step: int, links: str = ".-") -> bool:
    """Tell whether the character at `index` continues a word, going in the direction of `step`."""
    near, far = (text[at] if 0 <= at < len(text) else " " for at in (index, index + step))
    return near.isalnum() or near == "_" or (near in links and far.isalnum())


def _ends_value(text: str, index: int) -> bool:
    """Tell whether a value ends here: `name: Home` is not in `name: Home office`."""
    after = text[index : index + 2]
    return not _joins(text, index, 1) and not (after[:1] in (" ", "/", ":") and after[1:].isalnum())
