"""Long-term statistics, and the spikes in them."""

from collections.abc import Sequence
from statistics import median

from helpers.base.errors import UserError
from helpers.base.words import filter_rows, suggestion
from helpers.diagnosis.history import ask_integration
from helpers.diagnosis.period import Period
from helpers.ha.core import Core, Json
from helpers.house.report import Report

VALUES = ("change", "mean", "min", "max")
SPIKE_FACTOR = 10  # times as far from the usual as nine in ten hours are
MIN_HOURS = 6  # with fewer, nothing is usual


def list_statistics(core: Core, pattern: str | None = None) -> Report:
    """List what has statistics, with the problems that Core sees in them."""
    issues = ask_integration(core, "recorder/validate_statistics")
    rows = [
        {
            "id": name,
            "kind": "sum" if about["has_sum"] else "mean",
            "unit": about["display_unit_of_measurement"],
            "problems": [issue["type"] for issue in issues.get(name, ())],
        }
        for name, about in sorted(_metadata(core).items())
    ]
    return Report(filter_rows(rows, pattern, "id", "problems"))


def statistics(core: Core, ids: Sequence[str], step: str, period: Period) -> Report:
    """List a meter's use, or a measurement's mean and extremes, for each step, newest first."""
    known = metadata_of(core, ids)
    series = _series(core, ids, step, period)
    found = [(row["start"], name, row) for name in ids for row in series.get(name, ())]
    rows = [
        {"start": period.time(start / 1_000)}
        | ({"id": name} if len(ids) > 1 else {})
        | {key: _rounded(row[key]) for key in VALUES if row.get(key) is not None}
        for start, name, row in sorted(found, key=lambda one: -one[0])
    ]
    totals = {
        name: _rounded(sum(row["change"] or 0 for row in series.get(name, ())))
        for name in ids
        if known[name]["has_sum"]
    }
    units = {name: known[name]["display_unit_of_measurement"] for name in ids}
    return Report(rows, {"unit": units} | ({"sum": totals} if totals else {}), zone=period.zone)


def spikes(core: Core, ids: Sequence[str], period: Period) -> Report:
    """List the hours that are far from what is usual, worst first. With no ids, of all meters."""
    known = metadata_of(core, ids) if ids else _metadata(core)
    found = []
    for name in ids or [name for name, about in known.items() if about["has_sum"]]:
        keys = ("change",) if known[name]["has_sum"] else ("min", "max")
        hours = _series(core, [name], "hour", period).get(name, ())
        values = [(row["start"], row[k]) for row in hours for k in keys if row.get(k) is not None]
        # A meter that mostly rests is judged by the hours in which it runs.
        active = [value for _, value in values if value or not known[name]["has_sum"]]
        if len(active) < MIN_HOURS * len(keys):
            continue
        usual = median(active)
        spread = sorted(abs(value - usual) for value in active)[(len(active) - 1) * 9 // 10]
        spread = max(spread, abs(usual) / (1 if known[name]["has_sum"] else SPIKE_FACTOR)) or 1
        unit = known[name]["display_unit_of_measurement"]
        for start, value in values:
            if (distance := abs(value - usual) / spread) > SPIKE_FACTOR:
                row = {"id": name, "hour": period.time(start / 1_000), "value": _rounded(value)}
                found.append((distance, row | {"usual": _rounded(usual), "unit": unit}))
    rows = [row for _, row in sorted(found, key=lambda one: -one[0])]
    facts = {"to_correct": "ha-cli statistic ID HOUR VALUE"} if rows else {}
    return Report(rows, facts, zone=period.zone)


def metadata_of(core: Core, ids: Sequence[str]) -> dict[str, Json]:
    known = _metadata(core)
    for name in ids:
        if name not in known:
            hint = suggestion(name, known) or "; a sensor needs a state_class for them."
            raise UserError(f"{name} has no statistics{hint}")
    return known


def _metadata(core: Core) -> dict[str, Json]:
    listed = ask_integration(core, "recorder/list_statistic_ids")
    return {about["statistic_id"]: about for about in listed}


def _series(core: Core, ids: Sequence[str], step: str, period: Period) -> dict[str, list[Json]]:
    # Core takes the whole of the day or month that an end falls in, even at its first moment.
    end = period.time(period.end.timestamp() - 1)
    series: dict[str, list[Json]] = core.ws(
        "recorder/statistics_during_period",
        statistic_ids=list(ids),
        period=step,
        types=VALUES,
        **period.fields() | {"end_time": end},
    )
    return series


def _rounded(value: float) -> float:
    return round(value, 4)  # sums bring float noise
