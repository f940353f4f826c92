"""One verdict on the home as it is, judged against what Home Assistant last loaded.

A problem is new if that had none like it. So is one from the agent's latest change, loaded or not.
"""

import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from hashlib import sha1
from typing import NamedTuple

from helpers.base.errors import UnreachableError, UserError
from helpers.base.paths import Paths
from helpers.changes import reloads
from helpers.changes.blame import blame, remembered
from helpers.changes.checkpoints import prepare
from helpers.changes.history import Entry, RecordedChange, open_history
from helpers.changes.loaded import core_started, last_loaded, note_all_loaded
from helpers.changes.masking import redactor_for
from helpers.changes.problem_history import ProblemHistory
from helpers.changes.problem_matching import key_of
from helpers.changes.signals import announce
from helpers.changes.snapshots import Snapshots, snapshots
from helpers.changes.verdict import CheckState, Issue, LastLoaded, Verdict, digest_of
from helpers.changes.versions import shown
from helpers.changes.view import HistoryView
from helpers.checks.core_check import cores_problems, supervisors_problems
from helpers.checks.running import RunningItems
from helpers.ha.core import Core
from helpers.ha.errors import RefusedError
from helpers.ha.supervisor import has_supervisor
from helpers.ha.yaml_values import CANNOT_LOAD, ConfigProblem
from helpers.references.names import LiveHome
from helpers.secrets.redactor import Redactor

MAX_ISSUES = 100
MAX_MESSAGE = 600
# Core runs with any other kind, and most homes have some. They fail only while they are new.
ALWAYS_FAIL = {
    *CANNOT_LOAD,
    "fatal",
    "core",
    "invalid",
    "sign-in",
    "missing-blueprint",
    "unknown-input",
}


class CheckScope(NamedTuple):
    """What has happened since the baseline."""

    baseline: int  # a step
    entries: list[Entry]  # those that may have brought a problem, newest first
    core_changes: list[RecordedChange]
    step: int  # the first one by which the files are, or will be, as now
    digest: str
    redactor: Redactor


class Checked(NamedTuple):
    verdict: Verdict
    comparison: ProblemHistory


def check(paths: Paths, wanted: int | None = None) -> Verdict:
    """Judge the home. What came with the entry `wanted` or later is new, even if it is loaded."""
    with checking(paths, wanted) as checked:
        return checked.verdict


@contextmanager
def checking(
    paths: Paths, wanted: int | None = None, *, is_thorough: bool = False
) -> Iterator[Checked]:
    """Judge the home, and keep the means at hand. `is_thorough` always runs Core's check."""
    with suppress(UserError, OSError):  # with no checkpoint, every problem is old
        prepare(paths)
    with snapshots(paths) as past, ExitStack() as stack:
        with open_history(paths) as history:
            state = CheckState.load(history)
        state.core_passed = "" if is_thorough else state.core_passed
        try:
            home = LiveHome(stack.enter_context(Core.from_environment()))
            checked = _judge(past, state, wanted, home, "")
        except (UnreachableError, RefusedError) as error:
            unchecked = f"Automations, scripts and entity names were not checked. {error}"
            checked = _judge(past, state, wanted, None, unchecked)
        with suppress(UserError, OSError), open_history(paths) as history:  # the disk may be full
            state.save(history)
        announce(paths)
        yield checked


def _judge(
    past: Snapshots, state: CheckState, wanted: int | None, home: LiveHome | None, unchecked: str
) -> Checked:
    """Return the verdict, and note in `state` what the next check needs."""
    paths = past.paths
    if home or not state.loaded:  # a Core that is starting may never finish
        state.loaded = last_loaded(past, state.loaded)
    running = RunningItems(home) if home else None
    if past.now.configuration.loads:
        stale = running.differing(past.now.configuration.documents) if running else ()
        due = reloads.between(state.loaded.digests, past.now.digests)
        state.due = sorted(due | {f"{kind}.reload" for kind in stale})
        if running and not state.due:
            state.loaded = note_all_loaded(past, state.loaded)
    scope = _scope(paths, state.loaded, wanted)
    comparison = ProblemHistory(past, scope.baseline, scope.core_changes, running)
    before, now = comparison.snapshot(comparison.baseline).configuration, past.now.configuration
    if not before.main.exists() and not now.main.exists():
        raise UserError(f"{paths.config} has no configuration.yaml, so there is no check.")
    if now.loads:  # else the files' own problems say it better
        try:
            comparison.by_core = _ask_core(past, state, home, scope.step)
        except UserError as error:
            unchecked = f"{unchecked} {error}".strip()
    comparison.core_said = state.core_said
    new = comparison.absent(comparison.baseline) if scope.entries else set()
    if not before.loads:  # it hid its other problems
        new = {problem for problem in new if problem.kind in ALWAYS_FAIL}
    blamed = blame(comparison, new, scope.entries, scope.core_changes, state.brought_by)
    verdict = _verdict(comparison.problems(comparison.now), blamed, unchecked, scope)
    state.verdict, state.step, state.brought_by = verdict, scope.step, remembered(blamed)
    return Checked(verdict, comparison)


def _scope(paths: Paths, loaded: LastLoaded, wanted: int | None) -> CheckScope:
    with open_history(paths) as history:
        view = HistoryView(history)
        latest = next(filter(view.may_break, view.entries), None)
        ours = latest if latest and latest.kind in ("turn", "tool", "undo") else None
        first = ours if wanted is None else view.entry(wanted)
        baseline = min(loaded.step, first.start) if first else loaded.step
        core_changes = history.core_changes_since(loaded.core_change, first.id if first else None)
        core_changes = [one for one in core_changes if one.change.may_break]
        changers = {one.entry for one in core_changes}
        entries = [
            entry
            for entry in view.entries
            if entry.id in changers
            or ((entry.stop is None or entry.stop > baseline) and view.may_break(entry))
        ]
        step = history.step + view.has_unrecorded_settings
        return CheckScope(
            baseline, entries, core_changes, step, digest_of(view), redactor_for(history)
        )


def _ask_core(
    past: Snapshots, state: CheckState, home: LiveHome | None, step: int
) -> list[ConfigProblem]:
    """Run Core's own check, unless only automations and scripts have changed since it passed."""
    asked = core_started(past.paths), sorted(past.now.digests.items())
    digest = sha1(ascii(asked).encode()).hexdigest()
    if not home:
        return supervisors_problems() if has_supervisor() else []
    problems = [] if digest == state.core_passed else cores_problems(home.core, past.paths)
    state.core_passed = "" if problems else digest
    state.core_said = {key: state.core_said.get(key, step) for key in map(key_of, problems)}
    return problems


def _verdict(
    problems: list[ConfigProblem],
    blamed: dict[ConfigProblem, int],
    unchecked: str,
    scope: CheckScope,
) -> Verdict:
    issues = [
        Issue(
            shown(problem.file),
            problem.line,
            problem.severity if problem in blamed or problem.kind in ALWAYS_FAIL else "warning",
            problem.message,
            problem in blamed,
            key_of(problem),
            blamed.get(problem),
        )
        for problem in problems
    ]
    issues.sort(key=lambda issue: (issue.severity, not issue.is_new, issue.file, issue.line))
    for issue in issues[:MAX_ISSUES]:
        issue.file = scope.redactor.mask_line(issue.file, MAX_MESSAGE)
        issue.message = scope.redactor.mask_line(issue.message, MAX_MESSAGE)
    errors = [issue for issue in issues if issue.severity == "error"]
    culprits = {issue.entry for issue in errors}
    return Verdict(
        "failed" if errors else "incomplete" if unchecked else "passed",
        time.time(),
        next((entry.id for entry in scope.entries if entry.id in culprits), None),
        issues[:MAX_ISSUES],
        len(issues[MAX_ISSUES:]),
        scope.redactor.mask(unchecked),
        scope.digest,
    )
