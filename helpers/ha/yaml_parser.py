"""Parses one YAML text as Core does (YAML 1.1, libyaml), within limits, keeping line numbers."""

from collections.abc import Callable, Hashable
from pathlib import Path
from typing import Any

import yaml

from helpers.ha.yaml_values import Block, Origin, Text

MAX_DEPTH = 100  # libyaml's composer recurses in C, and would crash the process further down
MAX_VALUES = 3_000_000  # with aliases expanded


class ParseError(Exception):
    def __init__(self, message: str, line: int) -> None:
        super().__init__(message)
        self.line = line


class Parser(yaml.CSafeLoader):
    """A parser that calls `on_tag` for the value of each `!tag`, and reports repeated keys."""

    def __init__(
        self,
        text: str,
        file: Path,
        on_tag: Callable[[str, str, Origin], Any],
        on_duplicate: Callable[[Hashable, Origin], None],
    ) -> None:
        super().__init__(text)
        self.size = 0
        self._text, self._file = text, file
        self._on_tag, self._on_duplicate = on_tag, on_duplicate
        self._depth = 0
        self._checked: set[yaml.Node] = set()

    def tree(self) -> yaml.Node | None:
        """Return the root node. Nodes know their positions in the text."""
        try:
            root = self.get_single_node()
        except yaml.MarkedYAMLError as error:
            raise _parse_error(error) from error
        except yaml.reader.ReaderError as error:
            line = self._text.encode().count(b"\n", 0, error.position) + 1
            raise ParseError(error.reason, line) from error
        if root and "&" in self._text and "*" in self._text:
            self.size = _expanded_size(root, {}, 0)
        if self.size > MAX_VALUES:
            raise ParseError(f"it expands to more than {MAX_VALUES:,} values", 1)
        return root

    def value(self, root: yaml.Node | None) -> Any:
        try:
            return root and self.construct_document(root)
        except yaml.MarkedYAMLError as error:
            raise _parse_error(error) from error

    def descend_resolver(self, parent: yaml.Node | None, index: object) -> None:
        self._depth += 1
        self.size += 1
        if parent and self._depth > MAX_DEPTH:
            raise ParseError(f"nested more than {MAX_DEPTH} deep", parent.start_mark.line + 1)

    def ascend_resolver(self) -> None:
        self._depth -= 1

    def construct_object(self, node: yaml.Node, deep: bool = False) -> Any:
        if node.tag == "tag:yaml.org,2002:str" and isinstance(node.value, str):
            origin = self._origin(node)
            if getattr(node, "style", None) in ("|", ">"):
                origin = Origin(self._file, origin.line + 1)
            return Text.at(origin, node.value)
        try:
            return super().construct_object(node, deep=True)
        except (ValueError, KeyError, IndexError, AttributeError) as error:  # as for 2026-13-45
            kind = node.tag.rpartition(":")[2]
            raise ParseError(f"not a valid {kind}; quote it", self._origin(node).line) from error

    def flatten_mapping(self, node: yaml.MappingNode) -> None:
        if node not in self._checked:  # once merged, overridden keys would look like duplicates
            self._checked.add(node)
            seen = set()
            for key, _ in node.value:
                if isinstance(key.value, str) and not key.tag.endswith(":merge"):
                    if (key.tag, key.value) in seen:
                        self._on_duplicate(key.value, self._origin(key))
                    seen.add((key.tag, key.value))
        super().flatten_mapping(node)

    def _block(self, node: Any) -> Block:
        block = Block(self.construct_mapping(node))
        block.origin, block.column = self._origin(node), node.start_mark.column
        return block

    def _tagged(self, suffix: str, node: yaml.Node) -> Any:
        if not isinstance(node.value, str) or not node.value.strip():
            raise ParseError(f"{node.tag} needs one name after it", self._origin(node).line)
        return self._on_tag(node.tag, node.value, self._origin(node))

    def _origin(self, node: yaml.Node) -> Origin:
        return Origin(self._file, node.start_mark.line + 1)


Parser.add_constructor("tag:yaml.org,2002:map", Parser._block)
Parser.add_multi_constructor("!", Parser._tagged)


def _parse_error(error: yaml.MarkedYAMLError) -> ParseError:
    """Reword PyYAML's error, without its excerpt of the file, which could be a secret."""
    message = str(error.problem)
    if "unhashable" in message:
        message = "a mapping is used as a key; a template that starts with {{ needs quotes"
    elif "cannot start any token" in message:
        message = "a tab used as indentation, or an unquoted value that starts with @, ` or %"
    elif error.context and error.context_mark:
        message += f" ({error.context} from line {error.context_mark.line + 1})"
    return ParseError(message, error.problem_mark.line + 1 if error.problem_mark else 1)


def _expanded_size(node: yaml.Node, known: dict[yaml.Node, int], depth: int) -> int:
    if isinstance(node, yaml.ScalarNode):
        return 1
    if depth > MAX_DEPTH:
        raise ParseError("an alias contains itself", node.start_mark.line + 1)
    if node not in known:
        children = node.value
        if isinstance(node, yaml.MappingNode):
            children = [part for pair in children for part in pair]
        known[node] = 1 + sum(_expanded_size(child, known, depth + 1) for child in children)
    return known[node]
