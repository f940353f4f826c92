"""The list of changes, with what is not covered and the latest verdict."""

import os
from collections import defaultdict
from stat import S_ISREG

from msgspec import Struct

from helpers.base.paths import Paths
from helpers.changes.diffs import Summary, summarise, worth_listing
from helpers.changes.history import open_history
from helpers.changes.masking import redactor_for
from helpers.changes.repair import current_notice
from helpers.changes.signals import current_problem
from helpers.changes.verdict import CheckState, Verdict, digest_of
from helpers.changes.versions import shown
from helpers.changes.view import PENDING, HistoryView

MAX_EXAMPLES = 8


class LeftOut(Struct):
    reason: str
    count: int
    names: list[str]  # the first few


class Overview(Struct):
    entries: list[Summary]  # newest first
    older: int  # how many more there are
    changed_now: int  # files, in the running turn or else since the last checkpoint
    covered: int
    left_out: list[LeftOut]
    can_check: bool
    verdict: Verdict | None
    notice: str  # why checkpoints fail, or what a repair has lost
    is_stale: bool  # files have changed since the verdict


def overview(paths: Paths, limit: int) -> Overview:
    with open_history(paths) as history:
        view = HistoryView(history)
        since = min((entry.start for entry in history.running()), default=history.step)
        state, found = CheckState.load(history), view.tree.scan.found
        verdict, redactor = state.verdict, redactor_for(history)
        # Its entry, the changes that no checkpoint had, has got an id since.
        is_outdated = verdict and verdict.brought_by([PENDING]) and history.step >= state.step
        return Overview(
            [summarise(view, entry, redactor) for entry in view.entries[:limit]],
            len(view.entries[limit:]),
            len(worth_listing(view.changes_since(since))),
            sum(S_ISREG(stat.st_mode) for stat in found.values()),
            _left_out(view),
            can_check=paths.has_configuration() or bool(verdict),
            verdict=verdict,
            notice=current_problem(paths) or current_notice(history),
            is_stale=not verdict or bool(is_outdated) or verdict.digest != digest_of(view),
        )


def _left_out(view: HistoryView) -> list[LeftOut]:
    scan, groups = view.tree.scan, defaultdict(list)
    for path, reason in sorted(scan.left_out.items()):
        groups[reason].append(path)
    for path, stat in scan.found.items() if os.geteuid() else ():
        if S_ISREG(stat.st_mode) and not os.access(view.paths.config / path, os.R_OK):
            groups["unreadable"].append(path)
    return [
        LeftOut(reason, len(paths), [shown(path) for path in paths[:MAX_EXAMPLES]])
        for reason, paths in sorted(groups.items())
    ]
