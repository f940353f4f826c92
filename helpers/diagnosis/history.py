"""What the recorder holds of the last days: states, and the logbook."""

from collections.abc import Sequence
from typing import Any

from helpers.base.errors import UserError
from helpers.diagnosis.period import Period
from helpers.ha.core import Core, Json
from helpers.ha.errors import RefusedError
from helpers.house.report import Report
from helpers.house.states import checked_id, get_state


def history(core: Core, entity_ids: Sequence[str], period: Period) -> Report:
    """List the entities' past states, newest first, so that a cut loses the oldest."""
    series = past_states(core, list(map(checked_id, entity_ids)), period)
    for entity_id in entity_ids:
        if checked_id(entity_id) not in series:  # one that is gone may still have a past
            get_state(core, entity_id)
    changes = [(row["lu"], name, row["s"]) for name, rows in series.items() for row in rows]
    rows = [
        {"time": period.time(seconds)}
        | ({"entity_id": entity_id} if len(entity_ids) > 1 else {})
        | {"state": state}
        for seconds, entity_id, state in sorted(changes, reverse=True)
    ]
    return Report(rows, zone=period.zone)


def past_states(core: Core, entity_ids: list[str], period: Period) -> dict[str, list[Json]]:
    """Return each entity's changes, oldest first: `s` is the state, and `lu` its time."""
    series: dict[str, list[Json]] = ask_integration(
        core,
        "history/history_during_period",
        entity_ids=entity_ids,
        minimal_response=True,
        no_attributes=True,
        **period.fields(),
    )
    return series


def logbook(core: Core, entity_ids: Sequence[str], period: Period) -> Report:
    only = {"entity_ids": list(map(checked_id, entity_ids))} if entity_ids else {}
    entries = ask_integration(core, "logbook/get_events", **only, **period.fields())
    for entity_id in {*only.get("entity_ids", ())} - {entry.get("entity_id") for entry in entries}:
        get_state(core, entity_id)
    rows = [
        {
            "time": period.time(entry["when"]),
            "entity_id": entry.get("entity_id") or entry.get("name"),
            "event": entry.get("message") or entry.get("state"),
            "cause": entry.get("context_entity_id") or _calling_action(entry),
        }
        for entry in reversed(entries)
    ]
    return Report(rows, zone=period.zone)


def ask_integration(core: Core, command: str, /, **fields: Any) -> Any:
    """Send a command of an integration that a house may be without."""
    try:
        return core.ws(command, **fields)
    except RefusedError as error:
        if error.code == "unknown_command":
            raise UserError(f"The {command.split('/')[0]} integration is not loaded.") from error
        raise


def _calling_action(entry: Json) -> str | None:
    service = entry.get("context_service")
    return f"{entry['context_domain']}.{service}" if service else None
