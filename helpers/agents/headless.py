"""An agent with no screen that can still ask for approval: the terms in which we talk to one.

A driver only translates. Whoever runs the process hands it each line, and a way to write one.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any, Literal, NamedTuple

from helpers.agents.adapter import Adapter
from helpers.agents.events import ToolCall
from helpers.base.paths import Paths

Json = dict[str, Any]
StepKind = Literal["thought", "command", "edit", "tool", "message", "note"]


class Setup(NamedTuple):
    session: str  # the one to resume; empty for a new one
    instructions: str
    model: str = ""
    effort: str = ""


class Ready(NamedTuple):
    """It will take a prompt."""

    session: str


class Step(NamedTuple):
    kind: StepKind
    text: str


class Ask(NamedTuple):
    """A request for approval. The agent waits for `answer` to be called."""

    call: ToolCall
    answer: Callable[[bool, str], None]  # whether it is approved, and the user's message if not


class Usage(NamedTuple):
    """How much of one of the account's limits is spent."""

    minutes: int  # the length of the window
    percent: float
    resets: float | None


class Finished(NamedTuple):
    text: str
    failed: bool = False


Event = Ready | Step | Ask | Usage | Finished


class Driver(ABC):
    adapter: Adapter
    efforts: tuple[str, ...]
    conversation_glob: str  # below the agent's home, with {} for the session

    def __init__(self, setup: Setup, write: Callable[[Json], None]) -> None:
        self.setup, self.write, self.session = setup, write, setup.session

    @abstractmethod
    def arguments(self, paths: Paths) -> list[str]:
        """Return arguments with the live agent's guards and tools, but not its session's hooks."""

    @abstractmethod
    def greet(self) -> None:
        """Open the conversation. This leads to `Ready`, or to a failed `Finished`."""

    @abstractmethod
    def prompt(self, text: str) -> None:
        """Send a prompt. This leads to `Finished`."""

    @abstractmethod
    def read(self, message: Json) -> Iterator[Event]: ...

    def signed_out(self) -> Finished:
        return Finished(f"{self.adapter.label} is not signed in. Sign in in Settings.", failed=True)

    @classmethod
    def usage_in(cls, record: Mapping[str, Any]) -> list[Usage]:
        """Return what a record of the conversation file says of usage, if it is written there."""
        return []

    @classmethod
    def conversation_file(cls, session: str) -> Path | None:
        files = cls.adapter.home().glob(cls.conversation_glob.format(session))
        return next((file for file in files if file.stat().st_size), None)  # a full disk empties it
