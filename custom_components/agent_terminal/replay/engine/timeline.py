"""One entity's states through the period: recorded, made up, or unknown."""

import math
import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import chain, takewhile
from typing import Any, NamedTuple

import orjson
from homeassistant.const import STATE_UNKNOWN
from homeassistant.core import Context, State
from homeassistant.util.dt import utc_from_timestamp
from homeassistant.util.read_only_dict import ReadOnlyDict

from . import clock, link
from .result import Result

LONG_AGO_S = 86_400
START_UP_S = 600  # within this time of the history's start, every entity has its first state
# Attributes that the recorder leaves out, and that say what an entity is rather than how it is.
STEADY = re.compile(
    r"attribution|editable|entity_id|options|restored|(supported|min|max|has)_\w+|\w+_(list|modes)"
)


class _Attributes(ReadOnlyDict[str, Any]):
    """Attributes that report the reading of one that has no history."""

    entity_id: str
    doubtful: set[str]

    def __getitem__(self, key: str) -> Any:
        if key in self.doubtful:
            self._report(key)
        return super().__getitem__(key)

    def get(self, key: str, default: Any = None) -> Any:
        if key in self.doubtful:
            self._report(key)
        return super().get(key, default)

    def _report(self, key: str) -> None:
        name = f"{key} of {self.entity_id}"
        Result.current.gaps["The recorder leaves out {}; the present value is used."].add(name)
        Result.current.read_unknown(name)


class Row(NamedTuple):
    time: float
    state: str | None  # none once the entity is removed
    changed: float | None  # when the state last changed, if only attributes change here
    attributes: str | None  # JSON; none for the present ones
    user_id: str | None = None
    parent_id: str | None = None
    context_id: str | None = None


class Timeline:
    """`row` is the one in force, and `upcoming` the next."""

    def __init__(self, job: dict[str, Any], entity_id: str) -> None:
        self.entity_id, self._job = entity_id, job
        about = link.ask("entity", entity_id)
        self.present: dict[str, Any] = about["attributes"]
        unrecorded = [] if job["is_moment"] else about["unrecorded"]
        self._unrecorded = {key: self.present[key] for key in unrecorded if key in self.present}
        self._doubtful = {key for key in unrecorded if not STEADY.fullmatch(key)}
        self._attributes = lru_cache(1)(self._parse_attributes)  # they seldom change
        if name := self.present.get("friendly_name"):
            Result.current.names[entity_id] = str(name)
        self._unknown = Row(job["start"] - LONG_AGO_S, STATE_UNKNOWN, None, None)
        self._rows = self._all_rows(about)
        self.row: Row = next(self._rows)
        self.upcoming: Row | None = next(self._rows, None)

    @property
    def is_unknown(self) -> bool:
        return self.row is self._unknown

    def step(self) -> None:
        self.row, self.upcoming = self.upcoming, next(self._rows, None)

    def state(self) -> State | None:
        row = self.row
        if not row.state:
            return None
        updated = utc_from_timestamp(row.time)
        state = State(
            self.entity_id,
            row.state,
            last_changed=utc_from_timestamp(row.changed) if row.changed else updated,
            last_reported=updated,
            last_updated=updated,
            context=Context(row.user_id, row.parent_id, row.context_id),
            validate_entity_id=False,
        )
        state.attributes = self._attributes(row.attributes)
        return state

    def _parse_attributes(self, text: str | None) -> _Attributes:
        attributes = _Attributes(self._unrecorded | orjson.loads(text) if text else self.present)
        attributes.entity_id, attributes.doubtful = self.entity_id, self._doubtful
        return attributes

    def _all_rows(self, about: dict[str, Any]) -> Iterator[Row]:
        """Yield the state at the start, then each change. A made-up state ends the history."""
        made_up = [one for one in self._job["states"] if one[0] == self.entity_id]
        from_start = [state for _, state, when in made_up if when is None]
        changes = [Row(when, state, None, None) for _, state, when in made_up if when is not None]
        changes.sort(key=lambda row: row.time)
        if from_start:
            rows = iter([self._unknown._replace(state=from_start[-1])])
        else:
            rows = self._recorded(about, is_made_up=bool(changes))
        until = changes[0].time if changes else math.inf
        yield (last := next(rows))
        for last in takewhile(lambda row: row.time < until, rows):
            yield last
        for change in changes:
            if change.state == last.state:
                sentence = "{} was in that state already. To see it change, set another first."
                Result.current.notes[sentence].add(self.entity_id)
            else:
                yield (last := change)

    def _recorded(self, about: dict[str, Any], is_made_up: bool) -> Iterator[Row]:
        job, start = self._job, self._job["start"]
        present = about["present"] and Row(*about["present"], None)
        if job["is_moment"] and present:
            return iter(
                [Row(min(present.time, start), *present[1:2], min(present[2], start), None)]
            )
        rows: Iterator[Row] = iter(())
        if about["is_recorded"] and not job["is_moment"]:
            page = link.ask("states", self.entity_id, start, job["end"], True)
            later = page and link.rows("states", self.entity_id, page[-1][0], job["end"], False)
            rows = map(Row._make, chain(page, later))
        first = next(rows, present)
        if not first:
            if not is_made_up:
                Result.current.problems["There is no entity {}."].add(self.entity_id)
            return iter([self._unknown._replace(state=None)])
        if job["end"] > job["now"]:
            Result.current.gaps["What is still to come: {} stays as it is."].add(self.entity_id)
        if first.time <= start:
            return chain([first], rows)
        if self.entity_id.startswith("zone."):  # it is read for its place, which seldom moves
            return chain([first._replace(time=start, changed=None), first], rows)
        self._name_gap(first.time, about["is_recorded"])
        return chain([self._unknown, first], rows)

    def _name_gap(self, known_from: float, is_recorded: bool) -> None:
        oldest = self._job["oldest"] or math.inf
        if not is_recorded:
            sentence = "The recorder leaves out {}."
        elif known_from > self._job["end"]:
            sentence = "There is no history of {} in this period."
        else:
            since = oldest if known_from - oldest < START_UP_S else known_from
            sentence = f"There is no history of {{}} before {clock.words(since)}."
        Result.current.gaps[sentence].add(self.entity_id)
