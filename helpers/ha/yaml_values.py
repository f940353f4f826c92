"""What Home Assistant's YAML loads into: ordinary values that know where they were written."""

from collections.abc import Hashable
from pathlib import Path
from typing import Any, Literal, NamedTuple, Self


class Origin(NamedTuple):
    file: Path
    line: int  # from 1


class Text(str):
    """A string as written in a file. A secret's value is a plain `str`, never this."""

    origin: Origin

    @classmethod
    def at(cls, origin: Origin, value: str) -> Self:
        text = cls(value)
        text.origin = origin
        return text


class Block(dict[Hashable, Any]):
    """A mapping as written in a file."""

    origin: Origin
    column = 0


class Unresolved:
    """A value that we cannot know: an `!input`, an `!env_var`, or something that is missing."""

    def __init__(self, tag: str, argument: str, origin: Origin) -> None:
        self.tag, self.argument, self.origin = tag, argument, origin

    def __repr__(self) -> str:
        return f"{self.tag} {self.argument}"


CANNOT_LOAD = {"syntax", "unreadable", "missing-include", "missing-secret", "include-loop"}


class ConfigProblem(NamedTuple):
    """A fault in the YAML. Its `file`, `kind` and `message` stay the same when lines move."""

    file: str  # relative to the config folder
    line: int
    severity: Literal["error", "warning"]
    kind: str
    message: str

    @property
    def stops_loading(self) -> bool:
        return self.severity == "error" and self.kind in CANNOT_LOAD

    def __str__(self) -> str:
        return f"{self.file}:{self.line}: {self.severity}: {self.message}"
