"""Corrects one hour of a long-term statistic."""

import math
from datetime import UTC, datetime

from helpers.authoring.plan import Plan
from helpers.base.errors import UserError
from helpers.changes.core.catalog import STATISTIC_HOURS
from helpers.changes.core.statistic_hours import rows_of_hour
from helpers.changes.versions import CoreChange
from helpers.diagnosis.period import moment
from helpers.diagnosis.statistics import metadata_of
from helpers.ha.core import Core


def plan_statistic(core: Core, name: str, time: str, value: float) -> Plan:
    """Plan to set a meter's use in an hour, or a measurement's mean and extremes."""
    about = metadata_of(core, [name])[name]
    if not math.isfinite(value):
        raise UserError(f"{value} is not a number.")
    start = moment(time, core.zone()).replace(minute=0, second=0, microsecond=0)
    if about["has_sum"] and (slots := rows_of_hour(core, name, start, "5minute")):
        # Core corrects its five-minute figures from the given moment on.
        worst = max(slots, key=lambda slot: abs(slot["change"] or 0))
        start = datetime.fromtimestamp(worst["start"] / 1_000, UTC)
    if not (item := STATISTIC_HOURS.read(core, f"{name} {start.isoformat()}")):
        raise UserError(f"{name} has no statistics for the hour of {time}.")
    step = CoreChange("statistic", *item, dict.fromkeys(item.settings, value))
    unit = about["display_unit_of_measurement"] or ""
    return Plan(f"Set the s{item.title[1:]} to {value:g} {unit}".rstrip(), [step])
