"""Finds the problems of the home as it is, and tells which of them it had at an earlier time."""

import re
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

from helpers.changes import reloads
from helpers.changes.history import RecordedChange
from helpers.changes.problem_matching import key_of, tell_new_from_old
from helpers.changes.snapshots import ConfigSnapshot, Snapshots, names_removed_by, stored_before
from helpers.checks.checker import Checker
from helpers.checks.files import file_problems
from helpers.checks.running import RunningItems
from helpers.checks.templates import templates_in
from helpers.ha.yaml_values import ConfigProblem
from helpers.references.documents import stored_documents
from helpers.references.index import Index
from helpers.references.names import Name


class Moment(NamedTuple):
    step: int | None  # None for now
    core_changes: int  # how many of those since the baseline had been made


class ProblemHistory:
    """Without `running`, which stands for Core, only the files are judged."""

    def __init__(
        self,
        past: Snapshots,
        baseline: int,
        core_changes: Sequence[RecordedChange],
        running: RunningItems | None,
    ) -> None:
        home = running.home if running else None
        self.past, self.home, self.running = past, home, running
        self.baseline, self.now = Moment(baseline, 0), Moment(None, len(core_changes))
        self.by_core: list[ConfigProblem] = []  # it can check only the present
        self.core_said: dict[str, int] = {}
        self._core_changes = [one.change for one in core_changes]
        self._stored = stored_documents(home.core, past.paths.config) if home else []
        self._snapshots: dict[int | None, ConfigSnapshot] = {None: past.now}
        self._indexes: dict[tuple[ConfigSnapshot, int], Index] = {}
        self._problems: dict[tuple[ConfigSnapshot, int], list[ConfigProblem]] = {}

    @cached_property
    def checker(self) -> Checker:
        assert self.running
        loaded = self.index(self.baseline).documents
        return Checker(
            self.running.home,
            self.running,
            {one for document in loaded for one in templates_in(document)},
        )

    def snapshot(self, moment: Moment) -> ConfigSnapshot:
        if moment.step not in self._snapshots:
            self._snapshots[moment.step] = self.past.at(moment.step or 0)
        return self._snapshots[moment.step]

    def index(self, moment: Moment) -> Index:
        assert self.home
        key = self.snapshot(moment), moment.core_changes
        if key not in self._indexes:
            stored = stored_before(self._stored, self._core_changes[moment.core_changes :])
            self._indexes[key] = Index(key[0].configuration, stored, self.home)
        return self._indexes[key]

    def problems(self, moment: Moment) -> list[ConfigProblem]:
        key = snapshot, _ = self.snapshot(moment), moment.core_changes
        if key not in self._problems:
            found = file_problems(snapshot.configuration)
            if self.home:
                found += self.checker.problems(self.index(moment), self._removed(moment))
            self._problems[key] = found
        return self._problems[key] + [one for one in self.by_core if self._had(one, moment)]

    def absent(self, moment: Moment) -> set[ConfigProblem]:
        """Return those of today's problems that were not there at an earlier time."""
        if not (now := self.problems(self.now)):
            return set()
        return {one for one, is_new in tell_new_from_old(now, self.problems(moment)) if is_new}

    def _removed(self, moment: Moment) -> set[Name]:
        """Return the names that have gone since the baseline, though Core may still list some."""
        index, changes = self.index(moment), self._core_changes[: moment.core_changes]
        if not index.configuration.loads:
            return set()
        removed = (name for change in changes for name in names_removed_by(change))
        gone = {name for name in removed if not index.home.has(*name)}
        if index.configuration is self.snapshot(self.baseline).configuration:
            return gone
        return (gone | self.index(self.baseline).defined) - index.defined

    def _had(self, complaint: ConfigProblem, moment: Moment) -> bool:
        """Tell whether Core had a complaint then: it said so, or what it is about is the same."""
        then, now = self.snapshot(moment), self.past.now
        said = self.core_said.get(key_of(complaint))
        if then is now or (said is not None and said <= (moment.step or 0)):
            return True
        touched = reloads.integrations(reloads.between(then.digests, now.digests))
        words = re.findall(r"(?:'|error: )(\w+)", complaint.message)
        named = reloads.integrations(now.digests).intersection(words)
        return bool(named) and touched.isdisjoint({*named, "custom_components"})
