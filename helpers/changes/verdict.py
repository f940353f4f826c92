"""The result of a check, and what is remembered between checks."""

from hashlib import sha1
from typing import Literal

import msgspec
from msgspec import Struct

from helpers.changes.history import History
from helpers.changes.needs import matters_to_core
from helpers.changes.present import Present


class Issue(Struct):
    file: str  # empty where Core names none
    line: int
    severity: Literal["error", "warning"]
    message: str
    is_new: bool
    key: str  # stays the same when lines move

    def __str__(self) -> str:
        return f"{self.file}:{self.line}: {self.message}" if self.file else self.message


class Verdict(Struct):
    status: Literal["passed", "failed", "incomplete"]
    time: float
    entry: int | None  # "new" means: not there before this entry
    issues: list[Issue]  # the worst first
    more: int  # how many are not listed
    unchecked: str  # what could not be checked, and why
    digest: str  # of the files that it judged

    @property
    def new_errors(self) -> list[Issue]:
        return [issue for issue in self.issues if issue.is_new and issue.severity == "error"]


class Memory(Struct):
    verdict: Verdict | None = None
    step: int = 0  # the one that the verdict is about
    core_said: dict[str, int] = {}  # by which step each of Core's complaints was there
    standing: list[str] = []  # keys of problems that were there before some change
    loadable: dict[str, str] | None = None  # digests of the last configuration that loaded
    unapplied: set[str] = set()  # needs
    introduced: set[str] = set()  # keys of errors that came with changes not yet applied
    applied: str = ""  # the digest of the files when they were last applied


def recall(history: History) -> Memory:
    return msgspec.convert(history.fact("checks", {}), Memory)


def remember(history: History, memory: Memory) -> None:
    history.note("checks", msgspec.to_builtins(memory))


def digest_of(present: Present) -> str:
    """Changes whenever a file that Core reads does."""
    files = present.history.files() | present.survey.files
    blobs = [(path, now.blob) for path, now in files.items() if now and matters_to_core(path)]
    return sha1(ascii(sorted(blobs)).encode()).hexdigest()
