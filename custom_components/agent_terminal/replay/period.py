"""Turns the times of a request, such as `yesterday 22:00` or `sunset`, into timestamps."""

import re
from collections.abc import Callable
from datetime import date, datetime, time, timedelta
from typing import Any

from homeassistant.core import HomeAssistant, valid_entity_id
from homeassistant.exceptions import HomeAssistantError
from homeassistant.helpers.sun import get_astral_event_date
from homeassistant.util import dt as dt_util

DAY_S = 86_400
DEFAULT_DAYS = 7
MAX_DAYS = 366
MOMENT_S = 60
DAYS = {"yesterday": -1, "today": 0, "tomorrow": 1}
TIME = re.compile(
    r"(?P<day>yesterday|today|tomorrow|\d{4}-\d\d-\d\d)?\s*"
    r"(?:(?P<sun>sunrise|sunset)(?P<sign>[+-])?)?(?P<clock>\d\d?:\d\d(?::\d\d)?)?"
)

Choice = Callable[[list[float]], float]


def period_of(hass: HomeAssistant, request: dict[str, Any]) -> dict[str, Any]:
    """Return the `start` and `end`, and the made-up `states` and `events` with their times."""
    now = dt_util.utcnow().timestamp()
    has_period = bool(request.keys() & {"days", "start", "end"})
    at = request.get("at")
    if at and has_period:
        raise HomeAssistantError("Give either a moment or a period, not both.")
    if not at and not has_period and any(not when for *_, when in request["events"]):
        at = "now"

    def resolve(text: str, near: float, choose: Choice) -> float:
        return now if text == "now" else choose(_meanings(hass, text, near))

    def before(text: str, limit: float) -> float:
        return resolve(text, limit, lambda all_: max(all_, key=lambda one: (one <= limit, one)))

    def after(text: str, limit: float) -> float:
        return resolve(text, limit, lambda all_: min(all_, key=lambda one: (one <= limit, one)))

    if at:
        start = end = resolve(at, now, lambda all_: all_[len(all_) // 2])
    else:
        length = request.get("days", DEFAULT_DAYS) * DAY_S
        if "start" not in request:
            end = before(request.get("end", "now"), now)
            start = end - length
        elif "end" in request:
            start = before(request["start"], now)
            end = after(request["end"], start)
        else:
            start = before(request["start"], now)
            end = start + length if "days" in request or start >= now else now

    def place(text: str) -> float:
        when = before(text, end + DAY_S / 2 if at else end)
        if not at and not start <= when <= end:
            raise HomeAssistantError(f"{text} is outside the period that is replayed.")
        return when

    for entity_id, *_ in request["states"]:
        if not valid_entity_id(entity_id):
            raise HomeAssistantError(f"{entity_id} is not an entity id, such as person.anna.")
    states = [(*what, place(when) if when else None) for *what, when in request["states"]]
    events = [(*what, place(when) if when else start) for *what, when in request["events"]]
    if at:
        times = [start, *(when for *_, when in states + events if when)]
        start, end = min(times) - 1, max(times) + MOMENT_S - 1
    if not 0 < end - start <= MAX_DAYS * DAY_S:
        raise HomeAssistantError(f"The period must end after it starts, within {MAX_DAYS} days.")
    period = {"start": start, "end": end, "now": now, "is_moment": bool(at)}
    return period | {"states": states, "events": events}


def _meanings(hass: HomeAssistant, text: str, near: float) -> list[float]:
    """Return the one time that the text names or, if it has no day, those on three days."""
    found = TIME.fullmatch(text.strip().lower())
    try:
        if not found or not found[0]:
            return [dt_util.as_utc(datetime.fromisoformat(text.strip())).timestamp()]
        if found["day"] in DAYS:
            days = [dt_util.now().date() + timedelta(DAYS[found["day"]])]
        elif found["day"]:
            days = [date.fromisoformat(found["day"])]
        else:
            middle = dt_util.as_local(dt_util.utc_from_timestamp(near)).date()
            days = [middle + timedelta(offset) for offset in DAYS.values()]
        return [_on_day(hass, found, day).timestamp() for day in days]
    except (ValueError, OverflowError) as error:
        raise HomeAssistantError(
            f"{text!r} is not a time. Write 22:00, yesterday 22:00, 2026-10-25 02:30, sunset or "
            "sunset-00:30."
        ) from error


def _on_day(hass: HomeAssistant, found: re.Match[str], day: date) -> datetime:
    clock = time(*map(int, (found["clock"] or "0").split(":")))
    if not found["sun"]:
        return datetime.combine(day, clock, dt_util.get_default_time_zone())
    if not (event := get_astral_event_date(hass, found["sun"], day)):
        raise HomeAssistantError(f"There is no {found['sun']} on {day}.")
    offset = timedelta(hours=clock.hour, minutes=clock.minute, seconds=clock.second)
    return event - offset if found["sign"] == "-" else event + offset
