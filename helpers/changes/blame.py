"""Finds the entry that brought each new problem."""

from collections import defaultdict
from collections.abc import Sequence

from helpers.changes.history import Entry, RecordedChange
from helpers.changes.problem_history import Moment, ProblemHistory
from helpers.changes.problem_matching import key_of
from helpers.changes.view import PENDING
from helpers.ha.yaml_values import ConfigProblem


def blame(
    comparison: ProblemHistory,
    new: set[ConfigProblem],
    entries: Sequence[Entry],
    core_changes: Sequence[RecordedChange],
    known: dict[str, list[int]],
) -> dict[ConfigProblem, int]:
    """Return each problem's entry: the latest before which it was absent, and after which not.

    `entries` are those since the baseline, newest first. `known` is what `remembered` last gave.
    """
    blamed: dict[ConfigProblem, int] = {}
    ids = {entry.id for entry in entries}
    for key, alike in _by_key(new).items():
        if len(alike) <= len(earlier := known.get(key, ())) and ids.issuperset(earlier):
            blamed.update(zip(alike, earlier, strict=False))
    for entry in entries:
        left = new - blamed.keys()
        if left and entry is not entries[-1]:
            order = entry.id if entry.id != PENDING else float("inf")
            start = Moment(entry.start, sum(one.entry < order for one in core_changes))
            stop = Moment(entry.stop, sum(one.entry <= order for one in core_changes))
            left = (left & comparison.absent(start)) - comparison.absent(stop)
        blamed.update(dict.fromkeys(left, entry.id))
    return blamed


def remembered(blamed: dict[ConfigProblem, int]) -> dict[str, list[int]]:
    """Return what spares the next check the search. Pending changes get another id by then."""
    entries = {key: [blamed[one] for one in alike] for key, alike in _by_key(set(blamed)).items()}
    return {key: ids for key, ids in entries.items() if PENDING not in ids}


def _by_key(problems: set[ConfigProblem]) -> dict[str, list[ConfigProblem]]:
    grouped = defaultdict(list)
    for problem in sorted(problems):
        grouped[key_of(problem)].append(problem)
    return grouped
