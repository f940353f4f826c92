"""What the house is doing: states, actions and templates."""

import re
from datetime import UTC, datetime

from helpers.base.errors import UserError
from helpers.base.words import filter_rows, suggestion
from helpers.ha.core import Core, Json
from helpers.house.report import Report

ENTITY_ID = re.compile(r"[a-z0-9]+(_[a-z0-9]+)*\.[a-z0-9]+(_[a-z0-9]+)*")  # as Core takes them


def checked_id(entity_id: str) -> str:
    if not ENTITY_ID.fullmatch(entity_id.lower()):
        raise UserError(f"{entity_id!r} is not an entity id, such as light.kitchen; try find.")
    return entity_id.lower()


def state_or_none(core: Core, entity_id: str) -> Json | None:
    """Ask over the websocket: Core refuses a URL with an id that looks like SQL."""
    entity_id = checked_id(entity_id)
    with core.subscription("subscribe_entities", entity_ids=[entity_id]) as events:
        state = next(events)["a"].get(entity_id)
    if not state:
        return None
    return {
        "entity_id": entity_id,
        "state": state["s"],
        "attributes": state["a"],
        "last_changed": datetime.fromtimestamp(state["lc"], UTC).isoformat(),
    }


def get_state(core: Core, entity_id: str) -> Json:
    state = state_or_none(core, entity_id)
    if not state:
        known = [other["entity_id"] for other in core.states()]
        raise UserError(f"Unknown entity {entity_id}{suggestion(entity_id, known) or '.'}")
    return state


def list_states(
    core: Core, domain: str | None = None, pattern: str | None = None, state: str | None = None
) -> Report:
    """List the entities. `state` may name several, between commas.

    A pattern that finds no id or name is tried on the states.
    """
    wanted = {one.strip() for one in state.lower().split(",")} if state else ()
    rows = [
        {
            "entity_id": one["entity_id"],
            "state": one["state"],
            "unit": one["attributes"].get("unit_of_measurement"),
            "name": one["attributes"].get("friendly_name"),
        }
        for one in sorted(core.states(), key=lambda one: one["entity_id"])
        if not domain or one["entity_id"].startswith(f"{domain}.")
        if not wanted or one["state"].lower() in wanted
    ]
    named = filter_rows(rows, pattern, "entity_id", "name")
    return Report(named or filter_rows(rows, pattern, "state"))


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


def render_template(core: Core, template: str) -> str:
    return str(core.post("/api/template", {"template": template}))


def _fields(action: Json) -> Json:
    """Return an action's fields, out of their sections, which exist only in the editor."""
    flat: Json = {}
    for name, field in action.get("fields", {}).items():
        flat |= (field or {}).get("fields") or {name: field or {}}
    return flat
