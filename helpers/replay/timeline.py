"""An automation's days before and after a change, as Change Desk draws them."""

import re
from collections import Counter
from datetime import date, timedelta
from typing import Literal

from msgspec import Struct

from helpers.base.text import single_line
from helpers.replay.results import SKIPPED, Replay, ReplayRun
from helpers.replay.summary import fields, moments, verdict, warnings

MAX_RUNS_A_DAY = 25  # that can be opened
MAX_LINES = 30
MAX_TEXT = 200
SLOT_MINUTES = 10  # runs this close share a mark
ENTITY = re.compile(r"(?<![\w.'\"])[a-z_]+\.\w+")

# `idle` did not run; `gone` ran only before the change, and `new` only after it.
Mark = Literal["same", "changed", "new", "gone", "idle", "unknown", "error"]
PRIORITY: list[Mark] = ["error", "gone", "new", "changed", "same", "unknown", "idle"]
OUTCOMES = {
    "failed_conditions": "Stopped by a condition",
    "aborted": "Ended early",
    "cancelled": "Cut short",
    "running": "Still running",
    "unknown": "Could not be replayed",
    **dict.fromkeys(SKIPPED, "Skipped: it was still running"),
}


class RunLine(Struct):
    time: str  # empty where it is that of the line before
    kind: Literal["trigger", "passed", "failed", "call", "other"]
    text: str
    detail: str = ""


class TimelineRun(Struct):
    time: str
    mark: Mark
    title: str
    after: list[RunLine]
    before: list[RunLine]  # only if it differs


class Tick(Struct):
    minute: int  # of the day
    mark: Mark


class TimelineDay(Struct):
    label: str
    first_minute: int  # that is in the period
    last_minute: int
    before: list[Tick]
    after: list[Tick]
    count: int
    runs: list[TimelineRun]
    left_out: int


class Timeline(Struct):
    headline: str
    has_before: bool
    is_whole: bool
    warnings: list[str]
    notes: list[str]
    days: list[TimelineDay]


class _Pair(Struct):
    """What one trigger led to, before the change and after it."""

    time: str
    mark: Mark
    before: ReplayRun | None
    after: ReplayRun | None


def timeline(before: Replay | None, after: Replay) -> Timeline:
    if before and before.error:  # it was broken, so there is nothing to compare with
        before = None
    pairs = _pairs(before, after)
    names = (before.names if before else {}) | after.names
    first, last = date.fromisoformat(after.start[:10]), date.fromisoformat(after.end[:10])
    days = [first + timedelta(offset) for offset in range((last - first).days + 1)]
    notes = dict.fromkeys([*after.gaps, *(before.gaps if before else []), *after.notes])
    return Timeline(
        _headline(before, after, pairs),
        before is not None,
        after.is_whole,
        [one for one in warnings(after) if after.ran or "never have run" not in one],
        [single_line(_with_names(note, names), 2 * MAX_TEXT) for note in notes],
        [_day(day, after, pairs, names) for day in days] if pairs else [],
    )


def _pairs(before: Replay | None, after: Replay) -> list[_Pair]:
    def by_second(replay: Replay | None) -> dict[tuple[str, int], ReplayRun]:
        seen, found = Counter[str](), {}
        for run in replay.runs if replay else []:
            second = run.time[:19] + run.time[-6:]
            seen[second] += 1
            found[second, seen[second]] = run
        return found

    old, new = by_second(before), by_second(after)
    pairs = []
    for key in sorted(old.keys() | new.keys()):
        was, now = old.get(key), new.get(key)
        if now or (was and was.has_run):
            pairs.append(_Pair(key[0], _mark(was, now, before, after), was, now))
    return pairs


def _mark(
    was: ReplayRun | None, now: ReplayRun | None, before: Replay | None, after: Replay
) -> Mark:
    if now.outcome == "unknown" and not now.calls if now else not after.is_whole:
        return "unknown"
    if not now or not now.has_run:
        return "gone" if was and was.has_run else "idle"
    if now.error and now.outcome != "unknown":
        return "error"
    if not before or (was.outcome == "unknown" if was else not before.is_whole):
        return "same"
    if not was or not was.has_run:
        return "new"
    old, new = ([(c.time[:19], c.action, c.data) for c in run.calls] for run in (was, now))
    return "same" if old == new else "changed"


def _headline(before: Replay | None, after: Replay, pairs: list[_Pair]) -> str:
    count = len(after.ran)
    if not count and not (after.is_whole and before and before.ran):
        return verdict(after).capitalize()
    head = f"{count:,} run{'' if count == 1 else 's'}" if count else "No runs"
    if not after.is_whole:
        head += " that could be replayed"
    elif before and before.is_whole:
        was = len(before.ran)
        head += ", as before" if was == count else f" instead of {was:,}"
    parts = [head]
    if gone := [pair.before for pair in pairs if pair.before and pair.mark == "gone"]:
        parts.append(f"no longer on {moments(gone, after, 1, '%A')}")
    if new := [pair.after for pair in pairs if pair.after and pair.mark == "new"]:
        parts.append(f"now also on {moments(new, after, 1, '%A')}")
    if changed := sum(pair.mark == "changed" for pair in pairs):
        parts.append(f"{changed:,} would have acted differently")
    return "; ".join(parts)


def _day(day: date, replay: Replay, pairs: list[_Pair], names: dict[str, str]) -> TimelineDay:
    prefix = day.isoformat()
    pairs = [pair for pair in pairs if pair.time.startswith(prefix)]
    telling = sorted(pairs, key=lambda pair: PRIORITY.index(pair.mark))
    shown = sorted(telling[:MAX_RUNS_A_DAY], key=lambda pair: pair.time)
    ran_before = [pair for pair in telling if pair.before and pair.before.has_run]
    return TimelineDay(
        f"{day:%a} {day.day}",
        _minute(replay.start) if replay.start.startswith(prefix) else 0,
        _minute(replay.end) if replay.end.startswith(prefix) else 24 * 60,
        _ticks([(pair.time, "gone" if pair.mark == "gone" else "same") for pair in ran_before]),
        _ticks([(pair.time, pair.mark) for pair in telling if pair.mark != "gone"]),
        sum(bool(pair.after and pair.after.has_run) for pair in pairs),
        [_run(pair, names) for pair in shown],
        len(pairs) - len(shown),
    )


def _ticks(runs: list[tuple[str, Mark]]) -> list[Tick]:
    """Return the first mark of each slot, the most telling last so that it is drawn on top."""
    ticks = [Tick(_minute(time), mark) for time, mark in reversed(runs)]
    slots = {tick.minute // SLOT_MINUTES: tick for tick in ticks}
    return sorted(slots.values(), key=lambda tick: -PRIORITY.index(tick.mark))


def _run(pair: _Pair, names: dict[str, str]) -> TimelineRun:
    after, before = _lines(pair.after, names), _lines(pair.before, names)
    differs = pair.mark in ("changed", "gone", "new") or not after
    return TimelineRun(
        pair.time[11:16], pair.mark, (after or before)[0].text, after, before if differs else []
    )


def _lines(run: ReplayRun | None, names: dict[str, str]) -> list[RunLine]:
    if not run:
        return []
    placed = [
        ((step.calls_before, 0), RunLine(step.time, "other", step.text, step.values), step.passed)
        for step in run.steps
    ]
    placed += [
        ((index, 1), RunLine(call.time, "call", call.action, fields(call.data)), None)
        for index, call in enumerate(run.calls[:MAX_LINES])
    ]
    lines = [RunLine(run.time, "trigger", run.trigger)]
    for _, line, passed in sorted(placed, key=lambda one: one[0])[:MAX_LINES]:
        line.kind = line.kind if passed is None else "passed" if passed else "failed"
        lines.append(line)
    if more := len(run.steps) + len(run.calls) + 1 - len(lines):
        lines.append(RunLine("", "other", f"{more:,} more steps"))
    if run.unknown:
        lines.append(RunLine("", "other", "Not known", ", ".join(run.unknown)))
    if run.error and run.outcome != "unknown":
        lines.append(RunLine("", "failed", "Error", run.error))
    elif run.outcome in OUTCOMES:
        lines.append(RunLine("", "other", OUTCOMES[run.outcome]))
    shown_time = ""
    for line in lines:
        time = line.time[11:16]
        line.time, shown_time = "" if time == shown_time else time, time or shown_time
        text = line.text if line.kind == "call" else _with_names(line.text, names)
        line.text = single_line(text, MAX_TEXT)
        line.detail = single_line(_with_names(line.detail, names), MAX_TEXT)
    return lines


def _with_names(text: str, names: dict[str, str]) -> str:
    return ENTITY.sub(lambda found: names.get(found[0], found[0]), text)


def _minute(time: str) -> int:
    return int(time[11:13]) * 60 + int(time[14:16])
