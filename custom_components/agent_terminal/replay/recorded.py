"""Reads the recorder's database, a page at a time. These run in the recorder's threads.

Core's own history API leaves out events, and who caused each change.
"""

from datetime import UTC
from typing import Any

from homeassistant.components.recorder.db_schema import (
    EventData,
    Events,
    EventTypes,
    RecorderRuns,
    StateAttributes,
    States,
    StatesMeta,
)
from homeassistant.components.recorder.models import (
    bytes_to_ulid_or_none,
    bytes_to_uuid_hex_or_none,
)
from homeassistant.const import EVENT_HOMEASSISTANT_STARTED
from sqlalchemy import Connection, Select, func, select

PAGE = 2_000


def states(database: Connection, entity_id: str, after: float, end: float, first: bool) -> Any:
    """Return the next rows of an entity. The first page starts with its state at `after`."""
    number = database.scalar(
        select(StatesMeta.metadata_id).where(StatesMeta.entity_id == entity_id)
    )
    if number is None:
        return []
    when = States.last_updated_ts
    query = (
        select(when, States.state, States.last_changed_ts, StateAttributes.shared_attrs)
        .outerjoin(StateAttributes, States.attributes_id == StateAttributes.attributes_id)
        .where(States.metadata_id == number)
    )
    earlier = query.where(when <= after).order_by(when.desc()).limit(1)
    later = query.where(when > after, when <= end).order_by(when).limit(PAGE)
    return (_rows(database, States, earlier) if first else []) + _rows(database, States, later)


def events(database: Connection, kind: str, after: float, end: float, containing: str = "") -> Any:
    """Return the next events of one type."""
    when = Events.time_fired_ts
    query = (
        select(when, EventData.shared_data)
        .join(EventTypes, Events.event_type_id == EventTypes.event_type_id)
        .outerjoin(EventData, Events.data_id == EventData.data_id)
        .where(EventTypes.event_type == kind, when > after, when <= end)
    )
    if containing:
        query = query.where(EventData.shared_data.contains(containing, autoescape=True))
    return _rows(database, Events, query.order_by(when).limit(PAGE))


def extent(database: Connection, start: float, end: float) -> dict[str, Any]:
    """Return when the history begins, and the spans in which Core ran no automations."""
    ready = [row[0] for row in events(database, EVENT_HOMEASSISTANT_STARTED, start, float(1 << 40))]
    runs = select(RecorderRuns.start, RecorderRuns.end).order_by(RecorderRuns.start)
    outages, stopped = [], None
    for run in database.execute(runs):
        began, ended = (one and one.replace(tzinfo=UTC).timestamp() for one in run)
        up = next((when for when in ready if began <= when <= (ended or when)), began)
        if start < up and (stopped or began) < end:
            outages.append((stopped or began, up, stopped is not None))
        stopped = ended
    oldest = database.scalar(select(func.min(States.last_updated_ts)))
    return {"oldest": oldest, "outages": outages}


def _rows(database: Connection, table: Any, query: Select) -> list[tuple[Any, ...]]:
    """Return the rows, each ending in its context: the user, the parent and the id."""
    context = table.context_user_id_bin, table.context_parent_id_bin, table.context_id_bin
    return [  # row by row: held all at once, they would bring on a long garbage collection in Core
        (*row, bytes_to_uuid_hex_or_none(user), *map(bytes_to_ulid_or_none, (parent, own)))
        for *row, user, parent, own in database.execute(query.add_columns(*context))
    ]
