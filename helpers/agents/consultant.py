"""What `helpers.consult` may know about an agent CLI: how to put one question to it."""

import tomllib
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from helpers.agents.adapter import Cli
from helpers.base.errors import UserError

Record = Mapping[str, Any]


class ModelOptions(NamedTuple):
    model: str
    effort: str  # blank leaves it to the model
    reads_files: bool


class Invocation(NamedTuple):
    """How to start a consultant, which reads the question on stdin and prints JSON lines."""

    arguments: list[str]
    environment: dict[str, str]
    settings: dict[str, bytes]  # files for its home, by name


class ParsedOutput(NamedTuple):
    answer: str = ""
    failure: str = ""


class Consultant(ABC):
    cli: Cli
    vendor: str
    efforts: tuple[str, ...]
    credential_keys: tuple[str, ...] = ()  # of its credentials file; with none, it gets all of it
    token_fields: tuple[tuple[str, ...], ...]  # what a refresh changes in that file
    token_variables: tuple[str, ...] = ()  # a sign-in in place of that file
    shell_tools: tuple[str, ...] = ()  # the programs with which it reads files
    preferred_tools: tuple[str, ...] = ()  # programs that it prefers to those, where it sees them
    system_settings: Path | None = None  # it stops if this folder exists and cannot be read

    @abstractmethod
    def default_model(self) -> str: ...

    @abstractmethod
    def invocation(self, options: ModelOptions) -> Invocation: ...

    @abstractmethod
    def parse_answer(self, records: Iterable[Record]) -> ParsedOutput: ...

    def support_files(self, program: Path) -> list[Path]:
        """Return the files of its package that the program cannot do without."""
        return []

    def own_settings(self) -> dict[str, Any]:
        file = self.cli.home() / "config.toml"
        try:
            return tomllib.loads(file.read_text(encoding="utf-8-sig"))
        except FileNotFoundError:
            return {}
        except ValueError as error:
            raise UserError(f"{file} is not valid: {error}") from error
