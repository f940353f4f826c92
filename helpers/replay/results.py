"""A replay's result. Times are ISO 8601, in the home's time zone."""

from typing import Any

from msgspec import Struct

SKIPPED = ("failed_single", "failed_max_runs", "disallowed_recursion_detected")


class ReplayCall(Struct):
    time: str
    action: str
    data: dict[str, Any]


class ReplayStep(Struct, omit_defaults=True):
    """A condition, a wait, an event or a stop."""

    time: str
    text: str
    calls_before: int  # its place among the run's calls
    passed: bool | None = None  # for a condition
    values: str = ""  # what the condition saw


class ReplayRun(Struct, omit_defaults=True):
    time: str
    trigger: str
    outcome: str  # as in Core's traces, or `running` at the period's end, or `unknown`
    calls: list[ReplayCall]
    steps: list[ReplayStep] = []
    error: str = ""
    unknown: list[str] = []  # what it read that has no history

    @property
    def has_run(self) -> bool:
        """Whether it is known to have passed its conditions, and begun its actions."""
        return bool(self.calls) or self.outcome not in ("failed_conditions", "unknown", *SKIPPED)


class Replay(Struct):
    start: str
    end: str
    is_moment: bool
    error: str  # why it could not start, or stopped early
    runs: list[ReplayRun]  # one for each time that a trigger fired, oldest first
    really_ran: int | None
    gaps: list[str]  # what could not be replayed
    problems: list[str]  # what would go wrong in the home too
    notes: list[str]
    names: dict[str, str]  # of entities

    @property
    def ran(self) -> list[ReplayRun]:
        return [run for run in self.runs if run.has_run]

    @property
    def is_whole(self) -> bool:
        """Whether no run can be missing."""
        return not self.error and not self.gaps
