"""A stretch of time, as people give it, in the house's time zone."""

import re
from datetime import UTC, datetime, timedelta, tzinfo
from typing import NamedTuple

from helpers.base.errors import UserError

FORMS = "2026-03-01, '2026-03-01 18:30', 18:30, today or 'yesterday 22:00'"
DAYS_AGO = {"": 0, "today": 0, "yesterday": 1}


class Period(NamedTuple):
    start: datetime
    end: datetime
    zone: tzinfo

    def fields(self) -> dict[str, str]:
        """Return it as Core's commands take it."""
        return {"start_time": self.start.isoformat(), "end_time": self.end.isoformat()}

    def time(self, seconds: float) -> str:
        return datetime.fromtimestamp(seconds, self.zone).isoformat()


def period(zone: tzinfo, start: str | None, end: str | None, hours: float) -> Period:
    """Return the period. `hours` counts back from the end, where no start is given."""
    now = datetime.now(UTC)
    last = moment(end, zone, is_end=True) if end else now
    first = moment(start, zone) if start else last - timedelta(hours=hours)
    if first >= min(last, now):
        raise UserError(
            f"The start, {first.astimezone(zone):%F %R}, is after the end or in the future."
        )
    return Period(first, last if end else now + timedelta(hours=1), zone)  # Core may be ahead


def moment(text: str, zone: tzinfo, *, is_end: bool = False) -> datetime:
    """Return a time in UTC. A day alone is its first moment or, as an end, its last."""
    given = text.strip()
    parts = re.fullmatch(r"(today|yesterday|\d{4}-\d\d-\d\d|)[ t]*(\d\d?:.*)?", given.lower())
    try:
        if not parts or not given:
            raise ValueError
        day, time = parts.groups()
        if day in DAYS_AGO:
            day = str(datetime.now(zone).date() - timedelta(DAYS_AGO[day]))
        time = time and re.sub(r"^\d:", r"0\g<0>", time.upper())
        found = datetime.fromisoformat(f"{day}T{time or '00:00'}")
        found += timedelta(days=is_end and not time)
        return (found if found.tzinfo else found.replace(tzinfo=zone)).astimezone(UTC)
    except (ValueError, OverflowError) as error:
        raise UserError(f"{text!r} is not a time, such as {FORMS}.") from error
