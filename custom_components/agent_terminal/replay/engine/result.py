"""What a replay finds: its runs, and what it could not know."""

import os
from collections import defaultdict
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any, ClassVar

import orjson

from . import clock, link

MAX_RECORDS = 50_000  # runs and calls
MAX_NAMED = 5


@dataclass(slots=True)
class Run:
    time: str
    trigger: str
    outcome: str = "running"
    error: str = ""
    calls: list[dict[str, Any]] = field(default_factory=list)
    steps: list[dict[str, Any]] = field(default_factory=list)
    unknown: list[str] = field(default_factory=list)  # what it read that has no history


current_run = ContextVar[Run | None]("current_run", default=None)


class Result:
    current: ClassVar["Result"]

    def __init__(self, job: dict[str, Any]) -> None:
        self._job = job
        self._records = 0
        self.runs: list[Run] = []
        self.really_ran: int | None = None
        self.names: dict[str, str] = {}
        self.last_unknown_read = 0.0
        # Sentences, each with the names that go in place of its {}.
        self.gaps = defaultdict[str, set[str]](set)  # because of these, runs may be missing
        self.problems = defaultdict[str, set[str]](set)  # these would be so in the home too
        self.notes = defaultdict[str, set[str]](set)

    def add_run(self, trigger: str) -> Run:
        self._count()
        self.runs.append(Run(clock.iso(clock.now), trigger))
        return self.runs[-1]

    def add_call(self, action: str, data: dict[str, Any]) -> None:
        if run := current_run.get():
            self._count()
            frozen = orjson.loads(link.encode(data))
            run.calls.append({"time": clock.iso(clock.now), "action": action, "data": frozen})

    def add_problem(self, text: str) -> None:
        if len(self.problems) < MAX_NAMED:
            self.problems[text] = set()

    def read_unknown(self, name: str) -> None:
        """Note that the run under way, if any, rests on something that cannot be known."""
        self.last_unknown_read = clock.now
        if (run := current_run.get()) and name not in run.unknown and len(run.unknown) < MAX_NAMED:
            run.unknown.append(name)

    def give_up(self, reason: str) -> None:
        self.send(f"The replay stopped on {clock.words(clock.now)}: {reason}.")
        os._exit(0)

    def send(self, error: str = "") -> None:
        for run in self.runs:
            run.steps = [step for step in run.steps if step]
        link.send(
            {
                "start": clock.iso(self._job["start"]),
                "end": clock.iso(self._job["end"]),
                "is_moment": self._job["is_moment"],
                "error": error,
                "runs": self.runs,
                "really_ran": self.really_ran,
                "gaps": _sentences(self.gaps),
                "problems": _sentences(self.problems),
                "notes": _sentences(self.notes),
                "names": self.names,
            }
        )

    def _count(self) -> None:
        self._records += 1
        if self._records > MAX_RECORDS:
            self.give_up(f"it had made {MAX_RECORDS:,} runs and calls by then")


def _sentences(found: dict[str, set[str]]) -> list[str]:
    return [
        sentence.replace("{}", _some(sorted(names))) if names else sentence
        for sentence, names in found.items()
    ]


def _some(names: list[str]) -> str:
    more = len(names) - MAX_NAMED
    return ", ".join(names[:MAX_NAMED]) + (f" and {more:,} more" if more > 0 else "")
