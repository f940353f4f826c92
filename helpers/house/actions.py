"""Calls an action. Core reports success for an entity that does not exist; we do not."""

from collections.abc import Sequence

from helpers.base.errors import UserError
from helpers.base.paths import Paths
from helpers.base.words import suggestion
from helpers.checks.audit import fatal_errors
from helpers.ha.core import Core, Json
from helpers.house.states import get_state, state_or_none
from helpers.references.scan import references
from helpers.secrets.redactor import MASK
from helpers.secrets.restore import holds_mask

GROUP_TARGETS = ("area_id", "device_id", "floor_id", "label_id")
MAX_STATES_SHOWN = 20
RESTARTING_UPDATES = ("Home Assistant Core", "Home Assistant Operating System")  # their titles
UPDATE_BACKS_UP = 8  # a bit of an update entity's supported_features


def call_action(core: Core, action: str, data: Json, entities: Sequence[str] = ()) -> Json:
    """Call an action if it and its targets exist. `data` may hold the target, as `area_id` etc."""
    if holds_mask(data):
        raise UserError(f"{MASK} stands for a secret that was not shown; no action can take it.")
    if entities:
        if "entity_id" in data:
            raise UserError("Name the entities once: beside the data, or in it.")
        data = {**data, "entity_id": list(entities)}
    actions = {
        f"{domain}.{name}": description
        for domain, descriptions in core.ws("get_services").items()
        for name, description in descriptions.items()
    }
    if action not in actions:
        raise UserError(f"Unknown action {action}{suggestion(action, actions) or '.'}")
    domain, name = action.split(".")
    named = [found.name for found in references({"entity_id": data.get("entity_id")})]
    takes_target = "target" in actions[action]
    if takes_target:
        _check_target(core, actions[action]["target"] or {}, data, named)
    responds = "response" in actions[action]
    if action == "update.install":
        done = _install_updates(core, data, named)
    else:
        done = core.ws(
            "call_service", domain=domain, service=name, service_data=data, return_response=responds
        )
    after = [state_or_none(core, entity_id) for entity_id in named[:MAX_STATES_SHOWN]]
    result = {
        "called": action,
        "states": {state["entity_id"]: state["state"] for state in after if state},
        "response": done.get("response"),
    }
    return {key: value for key, value in result.items() if value}


def _install_updates(core: Core, data: Json, named: list[str]) -> Json:
    """Check first if Core will restart, and back up whatever can be, unless `data` says not to."""
    if not named or data.keys() & GROUP_TARGETS:
        raise UserError("Name each update entity, so that it can be checked and backed up.")
    updates = {entity_id: get_state(core, entity_id)["attributes"] for entity_id in named}
    restarts = any(about.get("title") in RESTARTING_UPDATES for about in updates.values())
    if restarts and (errors := fatal_errors(core, Paths.find())):
        raise UserError(f"Not updated: the config check fails. {' '.join(errors.split())[-600:]}")
    for entity_id, about in updates.items():
        backup = {"backup": True} if about["supported_features"] & UPDATE_BACKS_UP else {}
        core.call("update.install", backup | data | {"entity_id": entity_id}, slow=True)
    return {}


def _check_target(core: Core, accepted: Json, data: Json, named: list[str]) -> None:
    filters = [entry.get("domain") for entry in accepted.get("entity") or [{}]]
    domains = {domain for names in filters for domain in names} if all(filters) else set()
    for entity_id in named:
        if get_state(core, entity_id)["state"] == "unavailable" and domains:
            raise UserError(f"{entity_id} is unavailable, so Core would skip it.")
        if domains and entity_id.split(".")[0] not in {*domains, "group"}:
            raise UserError(f"That action is for {', '.join(sorted(domains))}, not {entity_id}.")
    if groups := {key: data[key] for key in GROUP_TARGETS if key in data}:
        found = core.ws("extract_from_target", target=groups)
        for key, ids in found.items():
            if key.startswith("missing_") and ids:
                raise UserError(f"Unknown {key.removeprefix('missing_')}: {', '.join(ids)}.")
