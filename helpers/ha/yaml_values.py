"""What Home Assistant's YAML loads into: ordinary values that know where they were written."""

from collections.abc import Hashable
from pathlib import Path
from typing import Any, Literal, NamedTuple, Self


class Place(NamedTuple):
    file: Path
    line: int  # from 1


class Text(str):
    """A string as written in a file. A secret's value is a plain `str`, never this."""

    place: Place

    @classmethod
    def at(cls, place: Place, value: str) -> Self:
        text = cls(value)
        text.place = place
        return text


class Block(dict[Hashable, Any]):
    """A mapping as written in a file."""

    place: Place
    column = 0


class Unresolved:
    """A value that we cannot know: an `!input`, an `!env_var`, or something that is missing."""

    def __init__(self, tag: str, argument: str, place: Place) -> None:
        self.tag, self.argument, self.place = tag, argument, place

    def __repr__(self) -> str:
        return f"{self.tag} {self.argument}"


CANNOT_LOAD = {"syntax", "unreadable", "missing-include", "missing-secret", "include-loop"}


class Problem(NamedTuple):
    """`file`, `kind` and `message` together stay the same when lines move."""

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
