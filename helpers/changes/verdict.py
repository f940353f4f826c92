"""The result of a check, and what is remembered between checks."""

from hashlib import sha1
from typing import Literal, Self

import msgspec
from msgspec import Struct

from helpers.changes import reloads
from helpers.changes.findings import TOLERATED_WHEN_OLD, Digests, Findings, Scope
from helpers.changes.history import History
from helpers.changes.problem_matching import key_of
from helpers.changes.versions import Change
from helpers.changes.view import HistoryView
from helpers.ha.yaml_values import ConfigProblem

MAX_STANDING = 5_000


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


class CheckState(Struct):
    """What checks remember. Problems are named by their keys."""

    verdict: Verdict | None = None
    step: int = 0  # the one that the verdict is about
    core_said: dict[str, int] = {}  # by which step each of Core's complaints was there
    standing: list[str] = []  # the problems that were there before some change
    loadable: Digests = None  # of the last configuration that loaded
    unapplied: set[str] = set()  # the reloads that are due
    introduced: set[str] = set()  # the errors that came with changes not yet applied
    applied: str = ""  # the digest of the files when they were last applied

    @classmethod
    def load(cls, history: History) -> Self:
        return msgspec.convert(history.fact("checks", {}), cls)

    def save(self, history: History) -> None:
        history.set_fact("checks", msgspec.to_builtins(self))

    @property
    def holds_back_reloads(self) -> bool:
        """An automation that has been broken for a year is no reason not to reload the others."""
        issues = self.verdict.issues if self.verdict else []
        return any(issue.severity == "error" and issue.key in self.introduced for issue in issues)

    def reloads_for(self, changes: list[Change], before: Digests, now: Digests) -> set[str]:
        """Return the reloads that apply some changes. Core never ran a state that does not load."""
        running = self.loadable if before is None else before
        by_content = set() if now is None else reloads.between(running or {}, now)
        return reloads.by_folder(changes) | by_content

    def was_said_by(self, complaint: ConfigProblem, step: int) -> bool:
        return self.core_said.get(key_of(complaint), step + 1) <= step

    def record(self, scope: Scope, findings: Findings, verdict: Verdict) -> None:
        """Take in the outcome of a check."""
        if scope.digest != self.applied:
            self._note_unapplied(scope, findings, verdict)
        if not (scope.entry and scope.entry.kind == "undo"):  # what it undid was not accepted
            standing = dict.fromkeys([*map(key_of, findings.before), *self.standing])
            self.standing = list(standing)[:MAX_STANDING]
        if not findings.not_checked and findings.digests_now is not None:  # no problem is hidden
            said = map(key_of, findings.by_core)
            self.core_said = {key: self.core_said.get(key, scope.step) for key in said}
            self.introduced &= {issue.key for issue in verdict.issues}
        loadable = (findings.digests_now, findings.digests_before, self.loadable)
        self.loadable = next((digests for digests in loadable if digests is not None), None)
        self.verdict, self.step = verdict, scope.step

    def mark_applied(self, done: set[str] | None, digest: str) -> None:
        """Note that these reloads were called, or with None that all is applied."""
        if self.verdict and self.verdict.digest == digest:  # else there is more by now
            self.unapplied = set() if done is None else self.unapplied - done
            self.applied, self.introduced = digest, set()

    def _note_unapplied(self, scope: Scope, findings: Findings, verdict: Verdict) -> None:
        now, self.applied = findings.digests_now, ""
        self.unapplied |= self.reloads_for(scope.changes, findings.digests_before, now)
        self.unapplied |= self.reloads_for(scope.unchecked, findings.digests_last_checked, now)
        self.introduced |= {issue.key for issue in verdict.new_errors}
        self.introduced |= {
            key_of(one) for one in findings.missed if one.kind not in TOLERATED_WHEN_OLD
        }


def digest_of(view: HistoryView) -> str:
    """Return a text that changes whenever a file that Core reads does."""
    files = view.history.files() | view.tree.files
    blobs = [
        (path, now.blob) for path, now in files.items() if now and reloads.matters_to_core(path)
    ]
    return sha1(ascii(sorted(blobs)).encode()).hexdigest()
