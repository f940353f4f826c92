"""Takes each run's outcome and steps from Core's own tracing."""

from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any

from homeassistant.components.trace import ActionTrace
from homeassistant.core import State
from homeassistant.helpers.trace import TraceElement, script_execution_get

from . import clock, wording
from .result import Result, Run, current_run

MAX_STEPS = 200  # that are kept of one run
MAX_STEPS_AT_ONCE = 10_000
# A run that ends in one of these ways might have gone on, had all that it read been known.
DOUBTFUL = ("failed_conditions", "aborted", "error")


@dataclass(slots=True)
class _Visit:
    element: TraceElement
    step: dict[str, Any]  # in its place among the run's, and filled in when the trace ends
    time: float
    calls_before: int
    reads: dict[str, State | None] = field(default_factory=dict)


_visits = ContextVar[list[_Visit] | None]("visits", default=None)  # of the trace under way


def note_read(entity_id: str, state: State | None) -> None:
    """Keep a state that the step under way has read, to show why a condition failed."""
    if (visits := _visits.get()) and visits[-1].time == clock.now:
        visits[-1].reads.setdefault(entity_id, state)


def install() -> None:
    begin, finish, visit = ActionTrace.__init__, ActionTrace.finished, TraceElement.__init__
    moment, count = 0.0, 0

    def beginning(trace: ActionTrace, *arguments: Any) -> None:
        begin(trace, *arguments)
        trace.visits, trace.run = [], current_run.get()
        _visits.set(trace.visits)

    def visiting(element: TraceElement, variables: Any, path: str) -> None:
        nonlocal moment, count
        visit(element, variables, path)
        moment, count = clock.now, count + 1 if moment == clock.now else 0
        if count > MAX_STEPS_AT_ONCE:
            Result.current.give_up(
                f"it is in an endless loop, and took {MAX_STEPS_AT_ONCE:,} steps with no time "
                "passing. It may trigger itself, or repeat until a device answers"
            )
        run, visits = current_run.get(), _visits.get()
        if run and visits is not None and len(run.steps) < MAX_STEPS:
            run.steps.append({})
            visits.append(_Visit(element, run.steps[-1], clock.now, len(run.calls)))

    def finishing(trace: ActionTrace) -> None:
        finish(trace)
        if trace.run and not trace.not_triggered:
            _describe(trace.run, trace.visits, trace._config)
            if trace.key.startswith("automation."):
                _conclude(trace.run, trace._error)
            elif trace._error and trace.run.outcome != "running":  # one that was not waited for
                trace.run.error = f"{trace.key}: {trace._error}"
        trace.visits.clear()

    ActionTrace.__init__, ActionTrace.finished = beginning, finishing
    TraceElement.__init__ = visiting


def _conclude(run: Run, error: Exception | None) -> None:
    run.outcome = "error" if error else script_execution_get() or "cancelled"
    run.error = str(error or "")
    if run.unknown and run.outcome in DOUBTFUL:
        run.outcome = "unknown"


def _describe(run: Run, visits: list[_Visit], config: dict[str, Any]) -> None:
    condition = "?"  # the path of the last one, whose parts are not steps of their own
    for index, one in enumerate(visits):
        path, result = one.element.path, one.element._result or {}
        if path.startswith((f"{condition}/", "trigger")):
            continue
        node = wording.node_at(config, path)
        if text := wording.condition(node):
            condition, reads = path, dict(one.reads)
            for part in visits[index + 1 :]:
                if not part.element.path.startswith(f"{path}/"):
                    break
                reads |= part.reads
            values = wording.values(node, reads, result)
            if one.element._error and not run.unknown:  # which Core takes for false
                Result.current.add_problem(f"A condition has an error: {one.element._error}")
            one.step.update(text=text, values=values, passed=bool(result.get("result")))
        elif text := wording.other_step(node, result):
            one.step.update(text=text)
        if one.step:
            one.step.update(time=clock.iso(one.time), calls_before=one.calls_before)
