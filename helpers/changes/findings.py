"""Gathers the problems of each state of the folder that a check compares."""

from contextlib import ExitStack
from typing import NamedTuple

from helpers.base.errors import UnreachableError, UserError
from helpers.changes.history import Entry
from helpers.changes.inspection import (
    Configuration,
    Validated,
    cores_problems,
    supervisors_problems,
)
from helpers.changes.problem_matching import gist, tell_new_from_old
from helpers.changes.versions import Change
from helpers.ha.core import Core
from helpers.ha.errors import RefusedError
from helpers.ha.supervisor import has_supervisor
from helpers.ha.yaml_values import ConfigProblem

# Core runs with these, and most homes have some. They fail only the change that brings them.
TOLERATED_WHEN_OLD = {"unknown-entity", "unknown-action", "duplicate-key", "duplicate-id"}

Digests = dict[str, str] | None  # by reload action; None for a configuration that does not load


class Scope(NamedTuple):
    """What a check is about."""

    entry: Entry | None
    changes: list[Change]  # what problems may be blamed on
    unchecked: list[Change]  # all since the last check, if that is more than `changes`
    step: int  # the first one by which the files are, or will be, as now
    digest: str


class Findings(NamedTuple):
    now: list[ConfigProblem]
    before: list[ConfigProblem]
    missed: list[ConfigProblem]  # those of `before` that came with changes which no check saw
    by_core: list[ConfigProblem]
    not_checked: str  # what could not be checked, and why
    digests_last_checked: Digests
    digests_before: Digests
    digests_now: Digests


def gather(last_checked: Configuration, before: Configuration, now: Configuration) -> Findings:
    """Audit each state, with Core's help if it runs. Two of them may be the same object."""
    validated: Validated = {}  # so that Core is asked once about an item that has not changed
    states = {last_checked, before, now}
    with ExitStack() as stack:
        try:
            core = stack.enter_context(Core.from_environment())
            core.require_running()
            found = {state: state.problems(core, validated) for state in states}
            by_core, not_checked = cores_problems(core), ""
        except (UnreachableError, RefusedError) as error:
            found, by_core = {state: state.problems(None, {}) for state in states}, []
            not_checked = f"Automations, scripts and entity names were not checked. {error}"
    problems = found[now].copy()
    if not_checked and has_supervisor() and now.digests is not None:
        try:
            by_core = supervisors_problems()
        except UserError as error:
            not_checked += f" {error}"
    if any(problem.stops_loading for problem in problems):  # said already, with the line
        by_core = [p for p in by_core if not p.message.startswith(("Error loading", "File "))]
    known = {(problem.file, problem.line, gist(problem)) for problem in problems}
    problems += [p for p in now.orphaned_since(before) if (p.file, p.line, gist(p)) not in known]
    missed = []
    if last_checked is not before and last_checked.digests is not None:
        missed = [
            one for one, is_new in tell_new_from_old(found[before], found[last_checked]) if is_new
        ]
    digests = (last_checked.digests, before.digests, now.digests)
    return Findings(problems, found[before], missed, by_core, not_checked, *digests)
