"""One verdict on the configuration, with the problems that a change brought told from the old."""

import time
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from helpers.base.errors import UnreachableError, UserError
from helpers.base.paths import Paths
from helpers.changes import needs
from helpers.changes.checkpoints import prepare
from helpers.changes.history import Entry, open_history
from helpers.changes.inspection import (
    Configuration,
    Validated,
    cores_problems,
    supervisors_problems,
)
from helpers.changes.judging import Judged, gist, judge, key_of, may_stem_from
from helpers.changes.masking import redactor_for
from helpers.changes.mirror import build_mirror
from helpers.changes.present import Present
from helpers.changes.verdict import Issue, Memory, Verdict, digest_of, recall, remember
from helpers.changes.versions import Change, shown
from helpers.ha.core import Core
from helpers.ha.errors import RefusedError
from helpers.ha.supervisor import has_supervisor
from helpers.ha.yaml_values import ConfigProblem
from helpers.secrets.redactor import Redactor

MAX_ISSUES = 100
MAX_MESSAGE = 600
MAX_STANDING = 5_000
# Core runs with these, and most homes have some. They fail only the change that brings them.
TOLERATED_WHEN_OLD = {"unknown-entity", "unknown-action", "duplicate-key", "duplicate-id"}

Digests = dict[str, str] | None  # None for a configuration that does not load


class Subject(NamedTuple):
    """What is being checked."""

    entry: Entry | None
    changes: list[Change]  # from its start until now
    unchecked: list[Change]  # since the last check, if that is longer ago and missed some
    step: int  # the first one by which the files are, or will be, as now
    digest: str


class Evidence(NamedTuple):
    problems: list[ConfigProblem]
    former: list[ConfigProblem]
    missed: list[ConfigProblem]  # those of them that came with changes that were never checked
    by_core: list[ConfigProblem]
    unchecked: str
    before: Digests
    now: Digests


def check(paths: Paths, wanted: int | None = None) -> Verdict:
    """Judges the folder as it is now, against how it was before an entry: by default the latest."""
    prepare(paths)
    paths.run.mkdir(mode=0o700, parents=True, exist_ok=True)
    with TemporaryDirectory(prefix="before-", dir=paths.run) as mirrors:
        with open_history(paths) as history:
            present, redactor = Present(history), redactor_for(history)
            subject = _subject(present, wanted)
            for name, changes in (("entry", subject.changes), ("check", subject.unchecked)):
                if changes:
                    build_mirror(present, changes, Path(mirrors, name))
        now = Configuration(paths.config)
        before = Configuration(Path(mirrors, "entry")) if subject.changes else now
        last_checked = Configuration(Path(mirrors, "check")) if subject.unchecked else before
        if not before.main.exists() and not now.main.exists():
            raise UserError(f"{paths.config} has no configuration.yaml, so there is no check.")
        evidence = _gather(last_checked, before, now)  # Core may be slow: the history is free
        origin = last_checked.digests
    with open_history(paths) as history:
        memory = recall(history)
        needed = _needed(subject.changes, evidence.before, evidence.now, memory)
        judged = _judged(subject, evidence, memory, needed)
        needed |= _needed(subject.unchecked, origin, evidence.now, memory)
        verdict = _verdict(subject, evidence, _issues(judged, redactor), redactor)
        _learn(memory, subject, evidence, verdict, needed)
        remember(history, memory)
    return verdict


def _subject(present: Present, wanted: int | None) -> Subject:
    def matter(changes: list[Change]) -> bool:
        return any(needs.matters_to_core(change.path) for change in changes)

    if wanted is None:
        entry = next((one for one in present.entries if matter(present.changes(one))), None)
    else:
        entry = present.entry(wanted)
    changes = present.changes_since(entry.start) if entry else []
    step = present.history.step + matter(present.survey.changes)
    checked = recall(present.history).step
    has_missed = entry and matter(present.history.changes(checked, entry.start))
    unchecked = present.changes_since(checked) if has_missed else []
    return Subject(entry, changes, unchecked, step, digest_of(present))


def _gather(last_checked: Configuration, before: Configuration, now: Configuration) -> Evidence:
    validated: Validated = {}  # so that Core is asked once about an item that has not changed
    states = {last_checked, before, now}
    with ExitStack() as stack:
        try:
            core = stack.enter_context(Core.from_environment())
            core.require_running()
            found = {state: state.problems(core, validated) for state in states}
            by_core, unchecked = cores_problems(core), ""
        except (UnreachableError, RefusedError) as error:
            found, by_core = {state: state.problems(None, {}) for state in states}, []
            unchecked = f"Automations, scripts and entity names were not checked. {error}"
    problems = found[now].copy()
    if unchecked and has_supervisor() and now.digests is not None:
        try:
            by_core = supervisors_problems()
        except UserError as error:
            unchecked += f" {error}"
    if any(problem.stops_loading for problem in problems):  # said already, with the line
        by_core = [p for p in by_core if not p.message.startswith(("Error loading", "File "))]
    known = {(problem.file, problem.line, gist(problem)) for problem in problems}
    problems += [p for p in now.orphaned_since(before) if (p.file, p.line, gist(p)) not in known]
    missed = []
    if last_checked is not before and last_checked.digests is not None:
        missed = [one for one, is_new in judge(found[before], found[last_checked]) if is_new]
    return Evidence(
        problems, found[before], missed, by_core, unchecked, before.digests, now.digests
    )


def _needed(changes: list[Change], origin: Digests, now: Digests, memory: Memory) -> set[str]:
    """The reloads that lead from origin to now. Core never ran a state that does not load."""
    loaded = memory.loadable if origin is None else origin
    return needs.by_folder(changes) | (set() if now is None else needs.between(loaded or {}, now))


def _verdict(
    subject: Subject, evidence: Evidence, issues: list[Issue], redactor: Redactor
) -> Verdict:
    has_failed = any(issue.severity == "error" for issue in issues)
    return Verdict(
        "failed" if has_failed else "incomplete" if evidence.unchecked else "passed",
        time.time(),
        subject.entry.id if subject.entry else None,
        issues[:MAX_ISSUES],
        len(issues[MAX_ISSUES:]),
        redactor.mask(evidence.unchecked),
        subject.digest,
    )


def _learn(
    memory: Memory, subject: Subject, evidence: Evidence, verdict: Verdict, needed: set[str]
) -> None:
    memory.verdict, memory.step = verdict, subject.step
    loaded = (evidence.now, evidence.before, memory.loadable)
    memory.loadable = next((digests for digests in loaded if digests is not None), None)
    if subject.digest != memory.applied:
        serious = (one for one in evidence.missed if one.kind not in TOLERATED_WHEN_OLD)
        memory.introduced.update(map(key_of, serious))
    if not (subject.entry and subject.entry.kind == "undo"):  # what it undid was not accepted
        former = map(key_of, evidence.former)
        memory.standing = list(dict.fromkeys([*former, *memory.standing]))[:MAX_STANDING]
    if not evidence.unchecked and evidence.now is not None:  # else some problems are hidden
        said = map(key_of, evidence.by_core)
        memory.core_said = {key: memory.core_said.get(key, subject.step) for key in said}
        memory.introduced &= {issue.key for issue in verdict.issues}
    if subject.digest != memory.applied:
        memory.applied, memory.unapplied = "", memory.unapplied | needed
        memory.introduced |= {issue.key for issue in verdict.new_errors}


def _judged(subject: Subject, evidence: Evidence, memory: Memory, needed: set[str]) -> Judged:
    entry = subject.entry
    if not entry or not subject.changes:
        return [(problem, False) for problem in (*evidence.problems, *evidence.by_core)]
    judged = judge(evidence.problems, evidence.former)
    standing = set(memory.standing)
    for place, (problem, _) in enumerate(judged):
        # A syntax error had hidden it, or an undo has brought back something harmless.
        is_back = entry.kind == "undo" and problem.kind in TOLERATED_WHEN_OLD
        if (evidence.before is None or is_back) and key_of(problem) in standing:
            judged[place] = problem, False
    touched, configured = needs.integrations(needed), needs.integrations(evidence.now or ())
    for complaint in evidence.by_core:
        was_said = memory.core_said.get(key_of(complaint), subject.step + 1) <= entry.start
        judged.append((complaint, not was_said and may_stem_from(complaint, touched, configured)))
    return judged


def _issues(judged: Judged, redactor: Redactor) -> list[Issue]:
    issues = [
        Issue(
            shown(problem.file),
            problem.line,
            "warning" if problem.kind in TOLERATED_WHEN_OLD and not is_new else problem.severity,
            problem.message,
            is_new,
            key_of(problem),
        )
        for problem, is_new in judged
    ]
    issues.sort(key=lambda issue: (issue.severity, not issue.is_new, issue.file, issue.line))
    for issue in issues[:MAX_ISSUES]:
        issue.message = redactor.mask_line(issue.message, MAX_MESSAGE)
    return issues
