"""A replay in a few lines."""

import json
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from datetime import datetime, timedelta
from typing import Any

from helpers.base.text import single_line
from helpers.replay.results import SKIPPED, Replay, ReplayCall, ReplayRun

MAX_TIMES = 14
MAX_KINDS = 5
MAX_LINE = 500
TOO_MANY_A_DAY = 200
STOPPED = ("failed_conditions", "aborted")


def summary(replay: Replay) -> list[str]:
    """Return how often it ran, when, what it did, what stopped it, and what is not known."""
    ran = replay.ran
    if replay.error and not replay.runs:
        return ["It could not be replayed."]
    period = f"From {_day_and_time(replay.start)} to {_day_and_time(replay.end)}"
    if replay.is_moment:
        period = f"At {_day_and_time(replay.end, earlier_s=59)}, with the present states"
    really = "" if replay.really_ran is None else f" It really ran {times(replay.really_ran)}."
    lines = [f"{period}: {verdict(replay)}.{really}"]
    if ran:
        lines.append(f"When: {moments(ran, replay, MAX_TIMES)}")
    calls = Counter(describe(call) for run in ran for call in run.calls)
    if len(calls) > MAX_KINDS:
        calls = Counter(call.action for run in ran for call in run.calls)
    lines += [f"Calls {what} ({times(count)})" for what, count in calls.most_common(2 * MAX_KINDS)]
    for (start, cause), runs in _grouped(replay.runs, _hindrance):
        lines.append(f"{start} {times(len(runs))}{cause}: {_examples(runs, replay)}")
    lines += [f"Not known: {gap}" for gap in replay.gaps]
    lines += [f"Note: {note}" for note in replay.notes]
    return [single_line(line, MAX_LINE) for line in lines]


def warnings(replay: Replay) -> list[str]:
    """Return what its author should look into."""
    found = [replay.error] if replay.error else []
    for error, runs in _grouped(replay.runs, lambda run: run.outcome != "unknown" and run.error):
        found.append(f"It would have failed {times(len(runs))}: {error}")
    found += replay.problems
    if not replay.ran and replay.is_whole and not replay.is_moment:
        found.append("It would never have run in this period.")
    day, count = max(
        Counter(run.time[:10] for run in replay.ran).items(),
        key=lambda one: one[1],
        default=("", 0),
    )
    if count >= TOO_MANY_A_DAY:
        found.append(f"It would have run {times(count)} in one day, on {day}.")
    return [single_line(line, MAX_LINE) for line in found]


def verdict(replay: Replay) -> str:
    if count := len(replay.ran):
        partly = "" if replay.is_whole else ", as far as it could be replayed"
        return f"it would have run {times(count)}{partly}"
    return "it would not have run" if replay.is_whole else "it could not be replayed in full"


def times(count: int) -> str:
    return "once" if count == 1 else f"{count:,} times"


def moments(runs: list[ReplayRun], replay: Replay, most: int, weekday: str = "%a") -> str:
    """Return times such as "Tue 06:30, 18:00; Wed 06:30 and 4 more"."""
    length = datetime.fromisoformat(replay.end) - datetime.fromisoformat(replay.start)
    day_format = weekday if length.days <= 7 else f"{weekday} %-d %b"
    days = [
        f"{datetime.fromisoformat(day):{day_format}} {', '.join(run.time[11:16] for run in group)}"
        for day, group in _grouped(runs[:most], lambda run: run.time[:10], most)
    ]
    return "; ".join(days) + (f" and {len(runs) - most:,} more" if len(runs) > most else "")


def describe(call: ReplayCall) -> str:
    return f"{call.action} {fields(call.data)}".rstrip()


def fields(data: dict[str, Any]) -> str:
    """Return a call's data on one line, with its entities first."""
    entities = data.get("entity_id", [])
    rest = {key: value for key, value in data.items() if key != "entity_id"}
    return ", ".join(
        [
            *map(str, entities if isinstance(entities, list) else [entities]),
            *(f"{key}: {json.dumps(value, ensure_ascii=False)}" for key, value in rest.items()),
        ]
    )


def _hindrance(run: ReplayRun) -> tuple[str, str] | None:
    """Return what kept a run from its end, as the words before and after how often."""
    if run.outcome in STOPPED and run.steps and not run.error:
        verb = "Stopped" if run.outcome == "failed_conditions" else "Ended early"
        return verb, f" by `{single_line(run.steps[-1].text, 160)}`"
    if run.outcome in SKIPPED:
        return "Skipped", ", as it was still running"
    if run.outcome == "unknown":
        return "Could not be replayed", f", for want of {', '.join(run.unknown)}"
    return ("Cut short", "") if run.outcome == "cancelled" else None


def _examples(runs: list[ReplayRun], replay: Replay) -> str:
    """Return the latest few times, with the values that a condition saw."""
    latest = []
    for run in runs[-3:]:
        values = run.steps[-1].values if run.steps and run.outcome in STOPPED else ""
        latest.append(moments([run], replay, 1) + (f" ({values})" if values else ""))
    return ("last on " if len(runs) > len(latest) else "") + "; ".join(latest)


def _grouped(
    runs: Iterable[ReplayRun], key: Callable[[ReplayRun], Any], most: int = 2 * MAX_KINDS
) -> list[tuple[Any, list[ReplayRun]]]:
    groups = defaultdict[Any, list[ReplayRun]](list)
    for run in runs:
        if found := key(run):
            groups[found].append(run)
    return list(groups.items())[:most]


def _day_and_time(time: str, earlier_s: int = 0) -> str:
    return f"{datetime.fromisoformat(time) - timedelta(seconds=earlier_s):%a %-d %b %H:%M}"
