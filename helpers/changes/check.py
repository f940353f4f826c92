"""One verdict on the configuration, with the problems that a change brought told from the old.

It audits up to three states of the folder: as it is, as it was without the change in question,
and as it was at the last check. `findings` gathers their problems, `blame` says which are new, and
`CheckState` carries to the next check what the files cannot tell.
"""

import os
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from helpers.base.errors import UserError
from helpers.base.paths import Paths
from helpers.changes.blame import judge_all
from helpers.changes.checkpoints import prepare
from helpers.changes.findings import TOLERATED_WHEN_OLD, Findings, Scope, gather
from helpers.changes.history import Entry, open_history
from helpers.changes.inspection import Configuration
from helpers.changes.masking import redactor_for
from helpers.changes.mirror import build_mirror
from helpers.changes.problem_matching import Judged, key_of
from helpers.changes.reloads import matters_to_core
from helpers.changes.signals import announce
from helpers.changes.undo_plan import reversed_files
from helpers.changes.verdict import CheckState, Issue, Verdict, digest_of
from helpers.changes.versions import Change, shown
from helpers.changes.view import HistoryView
from helpers.secrets.redactor import Redactor

MAX_ISSUES = 100
MAX_MESSAGE = 600
MEMORY_DISK = "/dev/shm"  # so that the check works on a full disk


def check(paths: Paths, wanted: int | None = None) -> Verdict:
    """Judge the folder. What came with an entry or later is new; by default with the latest."""
    return _check(paths, lambda view: _since_entry(view, wanted))


def check_turns(paths: Paths, turns: Sequence[int]) -> Verdict:
    """Judge the folder. Only what these turns brought is new, not what others saved meanwhile."""
    return _check(paths, lambda view: _of_turns(view, [view.entry(turn) for turn in turns]))


def _check(paths: Paths, find_scope: Callable[[HistoryView], Scope]) -> Verdict:
    with suppress(UserError, OSError):  # with no checkpoint, every problem is old
        prepare(paths)
    paths.run.mkdir(mode=0o700, parents=True, exist_ok=True)
    scratch = MEMORY_DISK if os.access(MEMORY_DISK, os.W_OK) else paths.run
    with TemporaryDirectory(prefix="agent-terminal-check-", dir=scratch) as mirrors:
        with open_history(paths) as history:
            view, redactor = HistoryView(history), redactor_for(history)
            scope = find_scope(view)
            before = _without(view, scope.changes, Path(mirrors, "before"))
            last_checked = _without(view, scope.unchecked, Path(mirrors, "checked"))
        now = Configuration(paths.config)
        if not (before or now).main.exists() and not now.main.exists():
            raise UserError(f"{paths.config} has no configuration.yaml, so there is no check.")
        findings = gather(last_checked or before or now, before or now, now)  # Core may be slow
    with open_history(paths) as history:
        state = CheckState.load(history)
    verdict = _verdict(scope, findings, judge_all(scope, findings, state), redactor)
    with suppress(UserError), open_history(paths) as history:  # the disk may be full
        state = CheckState.load(history)
        state.record(scope, findings, verdict)
        state.save(history)
    announce(paths)
    return verdict


def _since_entry(view: HistoryView, wanted: int | None) -> Scope:
    if wanted is None:
        entry = next((one for one in view.entries if _matter(view.changes(one))), None)
    else:
        entry = view.entry(wanted)
    if not entry:
        return _scope(view, None, [], has_others=False)
    earlier = view.history.changes(CheckState.load(view.history).step, entry.start)
    return _scope(view, entry, view.changes_since(entry.start), has_others=_matter(earlier))


def _of_turns(view: HistoryView, turns: list[Entry]) -> Scope:
    own = sorted((change for turn in turns for change in view.changes(turn)), key=lambda c: c.path)
    changes = [Change(step.path, step.after, step.before) for step, _ in reversed_files(view, own)]
    everybodys = view.changes_since(CheckState.load(view.history).step)
    return _scope(view, turns[0], changes, has_others=_matter([*{*everybodys} ^ {*changes}]))


def _scope(
    view: HistoryView, entry: Entry | None, changes: list[Change], *, has_others: bool
) -> Scope:
    """`has_others` says that there are changes besides these that no check has seen."""
    unchecked = view.changes_since(CheckState.load(view.history).step) if has_others else []
    step = view.history.step + _matter(view.tree.changes)
    return Scope(entry, changes, unchecked, step, digest_of(view))


def _matter(changes: list[Change]) -> bool:
    return any(matters_to_core(change.path) for change in changes)


def _without(view: HistoryView, changes: list[Change], mirror: Path) -> Configuration | None:
    """Return the configuration as it would be without these changes, if there are any."""
    if not changes:
        return None
    build_mirror(view, changes, mirror)
    return Configuration(mirror)


def _verdict(scope: Scope, findings: Findings, judged: Judged, redactor: Redactor) -> Verdict:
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
    has_failed = any(issue.severity == "error" for issue in issues)
    return Verdict(
        "failed" if has_failed else "incomplete" if findings.not_checked else "passed",
        time.time(),
        scope.entry.id if scope.entry else None,
        issues[:MAX_ISSUES],
        len(issues[MAX_ISSUES:]),
        redactor.mask(findings.not_checked),
        scope.digest,
    )
