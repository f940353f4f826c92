"""Decides which of a check's problems came with the change in question."""

import re

from helpers.changes import reloads
from helpers.changes.findings import TOLERATED_WHEN_OLD, Findings, Scope
from helpers.changes.problem_matching import Judged, key_of, tell_new_from_old
from helpers.changes.verdict import CheckState
from helpers.ha.yaml_values import ConfigProblem


def judge_all(scope: Scope, findings: Findings, state: CheckState) -> Judged:
    """Return each problem, with whether it is new."""
    if not scope.entry or not scope.changes:
        return [(problem, False) for problem in (*findings.now, *findings.by_core)]
    standing = set(state.standing)

    def was_hidden(problem: ConfigProblem) -> bool:
        """Tell whether it is old: hidden by a syntax error, or harmless and back by an undo."""
        assert scope.entry
        is_back = scope.entry.kind == "undo" and problem.kind in TOLERATED_WHEN_OLD
        return (findings.digests_before is None or is_back) and key_of(problem) in standing

    ours = [
        (one, is_new and not was_hidden(one))
        for one, is_new in tell_new_from_old(findings.now, findings.before)
    ]
    # Core can check only the present, so go by when it first complained, and of what.
    needed = state.reloads_for(scope.changes, findings.digests_before, findings.digests_now)
    touched, configured = (
        reloads.integrations(needed),
        reloads.integrations(findings.digests_now or ()),
    )
    return ours + [
        (
            one,
            not state.was_said_by(one, scope.entry.start)
            and _may_stem_from(one, touched, configured),
        )
        for one in findings.by_core
    ]


def _may_stem_from(complaint: ConfigProblem, touched: set[str], configured: set[str]) -> bool:
    """Tell whether a complaint of Core's names an integration that was changed, or names none."""
    named = configured.intersection(re.findall(r"(?:'|error: )(\w+)", complaint.message))
    return not named or not touched.isdisjoint({*named, "custom_components"})
