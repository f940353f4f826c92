"""Parses one YAML text as Core does (YAML 1.1), within limits, keeping line numbers."""

import re
from collections.abc import Callable, Hashable, Iterator
from pathlib import Path
from typing import Any, TypeVar

import yaml
from yaml.constructor import SafeConstructor
from yaml.resolver import Resolver

from helpers.ha.yaml_values import Block, Origin, Text

MAX_DEPTH = 100
MAX_VALUES = 1_500_000  # with aliases expanded; 2,000 automations have a tenth of that
STANDARD = "tag:yaml.org,2002:"
STRING, MERGE = f"{STANDARD}str", f"{STANDARD}merge"
T = TypeVar("T")


class ParseError(Exception):
    def __init__(self, message: str, line: int) -> None:
        super().__init__(message)
        self.line = line


def read_events(text: str, read: Callable[[Iterator[Any]], T]) -> T:
    """Give a text's events to `read`. Like Core, try PyYAML's own parser if libyaml refuses."""
    errors = []
    for kind in (yaml.CSafeLoader, yaml.SafeLoader):
        try:
            return read(iter(kind(text).get_event, None))
        except yaml.MarkedYAMLError as error:
            errors.append(_parse_error(error))
        except yaml.reader.ReaderError as error:  # both refuse the same characters
            line = text.encode().count(b"\n", 0, error.position) + 1
            raise ParseError(error.reason, line) from error
    raise max(errors, key=lambda error: error.line)  # the other got past the earlier one


class Parser:
    """A parser that calls `on_tag` for the value of each `!tag`, and reports repeated keys."""

    def __init__(
        self,
        file: Path,
        on_tag: Callable[[str, str, Origin], Any],
        on_duplicate: Callable[[Hashable, Origin], None],
    ) -> None:
        self.size = 0  # how many values there are, with aliases expanded
        self._file, self._on_tag, self._on_duplicate = file, on_tag, on_duplicate
        self._tags: dict[str, str] = {}  # of plain scalars, which repeat a great deal
        self._origin = Origin(file, 1)

    def parse(self, text: str) -> Any:
        return read_events(text, self._document)

    def _document(self, events: Iterator[Any]) -> Any:
        self.size, self._events = 0, events
        self._anchors: dict[str, tuple[Any, int] | None] = {}  # with sizes; None while it is open
        next(events)
        if isinstance(next(events), yaml.StreamEndEvent):
            return None
        value = self._value(next(events), 0)
        next(events)
        if not isinstance(extra := next(events), yaml.StreamEndEvent):
            message = "a file holds one document, and this --- starts a second"
            raise ParseError(message, extra.start_mark.line + 1)
        return value

    def _value(self, event: Any, depth: int) -> Any:
        if (line := event.start_mark.line + 1) != self._origin.line:
            self._origin = Origin(self._file, line)
        self.size += 1
        if self.size > MAX_VALUES:
            raise ParseError(f"it expands to more than {MAX_VALUES:,} values", 1)
        if event.anchor is None:
            return self._written_out(event, depth)
        if isinstance(event, yaml.AliasEvent):
            if not (anchored := self._anchors.get(event.anchor)):
                is_open = event.anchor in self._anchors
                why = (
                    "contains itself" if is_open else "has no anchor; quote text that starts with *"
                )
                raise ParseError(f"an alias {why}", line)
            self.size += anchored[1]
            return anchored[0]
        if event.anchor in self._anchors:
            raise ParseError("an anchor of this name is defined already", line)
        self._anchors[event.anchor], start = None, self.size
        value = self._written_out(event, depth)
        self._anchors[event.anchor] = value, self.size - start
        return value

    def _written_out(self, event: Any, depth: int) -> Any:
        if type(event) is yaml.ScalarEvent:
            return self._scalar(event)
        if depth >= MAX_DEPTH:
            raise ParseError(f"nested more than {MAX_DEPTH} deep", self._origin.line)
        if event.tag not in (None, "!") and not event.tag.startswith(STANDARD):
            raise ParseError(f"{event.tag} needs one name after it", self._origin.line)
        if type(event) is yaml.MappingStartEvent:
            return self._mapping(event, depth + 1)
        items = []
        while type(event := next(self._events)) is not yaml.SequenceEndEvent:
            items.append(self._value(event, depth + 1))
        return items

    def _mapping(self, event: Any, depth: int) -> Block:
        block, merged = Block(), {}
        block.origin, block.column = self._origin, event.start_mark.column
        while type(event := next(self._events)) is not yaml.MappingEndEvent:
            if type(event) is yaml.ScalarEvent and self._tag_of(event) == MERGE:
                merged.update(self._merged(next(self._events), depth))
                continue
            key, origin = self._value(event, depth), self._origin
            if isinstance(key, dict | list):
                message = "a mapping is used as a key; a template that starts with {{ needs quotes"
                raise ParseError(message, origin.line)
            if key in block:
                self._on_duplicate(key, origin)
            block[key] = self._value(next(self._events), depth)
        if merged:
            merged.update(block)
            block.clear()
            block.update(merged)
        return block

    def _merged(self, event: Any, depth: int) -> dict[Hashable, Any]:
        value = self._value(event, depth)
        sources = value if isinstance(value, list) else [value]
        if type(event) is yaml.ScalarEvent or not all(isinstance(one, dict) for one in sources):
            message = "<< takes a mapping or a list of them, written in this file"
            raise ParseError(message, event.start_mark.line + 1)
        return {key: item for source in reversed(sources) for key, item in source.items()}

    def _scalar(self, event: Any) -> Any:
        tag, text, origin = self._tag_of(event), event.value, self._origin
        if tag == STRING:
            if event.style in ("|", ">"):
                origin = Origin(self._file, origin.line + 1)
            elif event.style == '"' and not text.isascii():  # an emoji may be escaped in two halves
                text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
            return Text.at(origin, text)
        if tag.startswith("!"):
            if not text.strip():
                raise ParseError(f"{tag} needs one name after it", origin.line)
            return self._on_tag(tag, text, origin)
        try:
            return SafeConstructor().construct_document(yaml.ScalarNode(tag, text))
        except (yaml.YAMLError, ValueError, LookupError, AttributeError) as error:  # 2026-13-45
            raise ParseError(
                f"not a valid {tag.rpartition(':')[2]}; quote it", origin.line
            ) from error

    def _tag_of(self, event: Any) -> str:
        if event.tag not in (None, "!"):
            return str(event.tag)
        if not event.implicit[0] or event.value == "=":
            return STRING
        if not (tag := self._tags.get(event.value)):
            resolver: Any = Resolver()
            tag = self._tags[event.value] = resolver.resolve(
                yaml.ScalarNode, event.value, event.implicit
            )
        return str(tag)


def _parse_error(error: yaml.MarkedYAMLError) -> ParseError:
    """Reword PyYAML's error, without its excerpts of the file, which could be secrets."""
    message = re.sub(r",? but found .*| '.'$", "", str(error.problem))
    if "cannot start any token" in message:
        message = "a tab used as indentation, or an unquoted value that starts with @, ` or %"
    elif error.context and error.context_mark:
        message += f" ({error.context} from line {error.context_mark.line + 1})"
    return ParseError(message, error.problem_mark.line + 1 if error.problem_mark else 1)
