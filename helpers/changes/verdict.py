"""The result of a check, and what is remembered between checks."""

from collections.abc import Collection
from hashlib import sha1
from typing import Literal, Self

import msgspec
from msgspec import Struct

from helpers.changes import reloads
from helpers.changes.history import History
from helpers.changes.view import HistoryView


class Issue(Struct):
    file: str  # or the name of a dashboard or helper; empty where Core names none
    line: int  # 0 outside files
    severity: Literal["error", "warning"]
    message: str
    is_new: bool
    key: str  # stays the same when lines move
    entry: int | None = None  # the one that brought a new problem

    def __str__(self) -> str:
        place = f"{self.file}:{self.line}" if self.line else self.file
        return f"{place}: {self.message}" if place else self.message


class Verdict(Struct):
    status: Literal["passed", "failed", "incomplete"]
    time: float
    entry: int | None  # the latest that brought a new error
    issues: list[Issue]  # the worst first
    more: int  # how many are not listed
    unchecked: str  # what could not be checked, and why
    digest: str  # of what it judged

    @property
    def new_errors(self) -> list[Issue]:
        return [issue for issue in self.issues if issue.is_new and issue.severity == "error"]

    def brought_by(self, entries: Collection[int]) -> list[Issue]:
        return [issue for issue in self.issues if issue.entry in entries]


class LastLoaded(Struct):
    """What Home Assistant last loaded. Checks judge against it."""

    started: float  # when Core did
    step: int  # the latest by which all the files were loaded
    core_change: int  # the id of the latest change through Core at that time
    digests: dict[str, str]  # of what each reload last read, which may be later than `step`


class CheckState(Struct):
    """What checks remember. Problems are named by their keys."""

    verdict: Verdict | None = None
    step: int = 0  # the one that the verdict is about
    due: list[str] = []  # the reloads that differ from what is loaded, as of the verdict
    loaded: LastLoaded | None = None
    core_said: dict[str, int] = {}  # by which step each of Core's complaints was there
    core_passed: str = ""  # the digest of the settings that last passed Core's own check
    brought_by: dict[str, list[int]] = {}  # the entries that brought each new problem

    @classmethod
    def load(cls, history: History) -> Self:
        return msgspec.convert(history.fact("checks", {}), cls)

    def save(self, history: History) -> None:
        history.set_fact("checks", msgspec.to_builtins(self))


def blobs_of(view: HistoryView) -> dict[str, str]:
    """Return the content's id of each file that Core may read."""
    files = view.history.files() | view.tree.files
    return {path: now.blob for path, now in files.items() if now and reloads.matters_to_core(path)}


def digest_of(view: HistoryView) -> str:
    """Return a text that changes with each file that Core reads, and each change through Core."""
    parts = sorted(blobs_of(view).items()), view.history.last_core_change
    return sha1(ascii(parts).encode()).hexdigest()
