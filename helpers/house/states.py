"""What the house is doing, and has done: states, actions, history, the logbook and templates."""

from datetime import UTC, datetime, timedelta
from typing import Any
from urllib.parse import quote

from helpers.base.errors import UserError
from helpers.ha.core import Core, Json
from helpers.ha.errors import RefusedError
from helpers.house.references import IS_NAME
from helpers.house.report import Report
from helpers.house.words import filter_rows, suggestion


def state_or_none(core: Core, entity_id: str) -> Json | None:
    if not IS_NAME(entity_id.lower()):
        raise UserError(f"{entity_id!r} is not an entity id, such as light.kitchen; try find.")
    try:
        state: Json = core.get(f"/api/states/{entity_id.lower()}")
    except RefusedError as error:
        if error.code != 404:
            raise
        return None
    return state


def get_state(core: Core, entity_id: str) -> Json:
    state = state_or_none(core, entity_id)
    if not state:
        core.config()  # any other server would say 404 too
        known = [other["entity_id"] for other in core.states()]
        raise UserError(f"Unknown entity {entity_id}{suggestion(entity_id, known) or '.'}")
    return {key: state[key] for key in ("entity_id", "state", "attributes", "last_changed")}


def list_states(core: Core, domain: str | None = None, pattern: str | None = None) -> Report:
    rows = [
        {
            "entity_id": state["entity_id"],
            "state": state["state"],
            "unit": state["attributes"].get("unit_of_measurement"),
            "name": state["attributes"].get("friendly_name"),
        }
        for state in sorted(core.states(), key=lambda state: state["entity_id"])
        if not domain or state["entity_id"].startswith(f"{domain}.")
    ]
    return Report(filter_rows(rows, pattern, "entity_id", "name"))


def list_actions(core: Core, domain: str | None = None) -> Report:
    """List each domain's actions or, given a domain, its actions with their fields."""
    domains = {entry["domain"]: entry["services"] for entry in core.get("/api/services")}
    if not domain:
        return Report(
            [{"domain": name, "actions": sorted(domains[name])} for name in sorted(domains)]
        )
    if domain not in domains:
        raise UserError(
            f"No action has the domain {domain}. There are: {', '.join(sorted(domains))}."
        )
    return Report(
        [
            {
                "action": f"{domain}.{name}",
                "required": [
                    key for key, field in _fields(action).items() if field.get("required")
                ],
                "optional": [
                    key for key, field in _fields(action).items() if not field.get("required")
                ],
                "takes_target": "target" in action,
                "responds": "response" in action,
            }
            for name, action in sorted(domains[domain].items())
        ]
    )


def history(core: Core, entity_id: str, hours: float = 24) -> Report:
    """List an entity's past states, newest first, so that a cut loses the oldest."""
    options = f"filter_entity_id={_existing_id(core, entity_id)}&minimal_response&no_attributes"
    series = _get_recorded(core, "history", f"/api/history/period/{_period(hours)}&{options}")
    changes = series[0] if series else []
    return Report([{"time": row["last_changed"], "state": row["state"]} for row in changes[::-1]])


def logbook(core: Core, entity_id: str | None = None, hours: float = 24) -> Report:
    only = f"&entity={_existing_id(core, entity_id)}" if entity_id else ""
    return Report(
        [
            {
                "time": entry["when"],
                "entity_id": entry.get("entity_id") or entry.get("name"),
                "event": entry.get("message") or entry.get("state"),
                "cause": entry.get("context_entity_id") or _calling_action(entry),
            }
            for entry in _get_recorded(core, "logbook", f"/api/logbook/{_period(hours)}{only}")[
                ::-1
            ]
        ]
    )


def render_template(core: Core, template: str) -> str:
    return str(core.post("/api/template", {"template": template}))


def _fields(action: Json) -> Json:
    """Return an action's fields, out of their sections, which exist only in the editor."""
    flat: Json = {}
    for name, field in action.get("fields", {}).items():
        flat |= (field or {}).get("fields") or {name: field or {}}
    return flat


def _existing_id(core: Core, entity_id: str) -> str:
    return str(get_state(core, entity_id)["entity_id"])


def _period(hours: float) -> str:
    now = datetime.now(UTC)
    # With no end, Core stops a day after the start. Its clock may be ahead of ours.
    start, end = now - timedelta(hours=hours), now + timedelta(hours=1)
    return f"{quote(start.isoformat())}?end_time={quote(end.isoformat())}"


def _get_recorded(core: Core, integration: str, path: str) -> list[Any]:
    try:
        entries: list[Any] = core.get(path)
    except RefusedError as error:
        if error.code == 404:
            raise UserError(f"The {integration} integration is not loaded.") from error
        raise
    return entries


def _calling_action(entry: Json) -> str | None:
    service = entry.get("context_service")
    return f"{entry['context_domain']}.{service}" if service else None
