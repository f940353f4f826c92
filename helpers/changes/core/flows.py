"""Fills in the forms of a config flow or an options flow from one set of settings."""

from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from helpers.base.errors import UserError
from helpers.ha.core import Core, Json

API = "/api/config/config_entries"
CONFIG_FLOW, OPTIONS_FLOW = f"{API}/flow", f"{API}/options/flow"
MENU_CHOICE = "next_step_id"
MAX_STEPS = 20


class Forms(NamedTuple):
    fields: list[Json]
    is_whole: bool  # else the flow does not say whether more forms follow


def run_flow(core: Core, path: str, handler: str, wanted: Json, now: Json | None = None) -> Json:
    """Go through a flow, and return its last answer. What only `now` has is cleared."""
    answer = core.post(path, {"handler": handler})
    try:
        for _ in range(MAX_STEPS):
            if answer["type"] == "create_entry":
                return dict(answer)
            answer = _submit(core, path, answer, wanted, now or {})
        raise UserError("Its set-up does not end.")
    except UserError:
        _abort(core, path, answer)
        raise


def read_forms(core: Core, path: str, handler: str, wanted: Json | None = None) -> Forms:
    """Return a flow's fields, going only as far as is sure to save nothing."""
    answer, fields = core.post(path, {"handler": handler}), list[Json]()
    try:
        while answer["type"] == "menu" or answer.get("last_step") is False:
            try:
                following = _submit(core, path, answer, wanted or {}, {})
            except UserError:
                if wanted is not None:
                    raise
                break  # the saved options are no longer valid
            fields += answer.get("data_schema") or [] if answer["type"] == "form" else []
            answer = following
        return Forms(fields + (answer.get("data_schema") or []), bool(answer.get("last_step")))
    finally:
        _abort(core, path, answer)


def filled_in(fields: list[Json], wanted: Json | None = None, now: Json | None = None) -> Json:
    """Return the values that a form shows, with `wanted` over them. None clears a field."""
    wanted, now, values = wanted or {}, now or {}, {}
    for field in fields:
        name, value = field["name"], None
        if "schema" in field:  # a section, whose fields may also be given without it
            value = filled_in(field["schema"], wanted | (wanted.get(name) or {}), now.get(name))
        elif name in wanted or name in now:
            value = wanted.get(name)
        else:
            value = field.get("description", {}).get("suggested_value", field.get("default"))
        if value is not None:
            values[name] = value
    return values


def all_fields(fields: list[Json]) -> Iterator[Json]:
    """Yield the fields, out of their sections."""
    for field in fields:
        yield from all_fields(field["schema"]) if "schema" in field else [field]


def require_filled(fields: list[Json], values: Json) -> None:
    missing = [field for field in fields if _is_required(field) and field["name"] not in values]
    if missing:
        raise UserError(f"It needs {', '.join(map(_described, missing))}. {offered(fields)}")


def offered(fields: list[Json]) -> str:
    return f"It takes: {', '.join(field['name'] for field in all_fields(fields))}."


def _submit(core: Core, path: str, step: Json, wanted: Json, now: Json) -> Json:
    if step["type"] == "menu":
        if wanted.get(MENU_CHOICE) not in step["menu_options"]:
            kinds = ", ".join(f"{step['handler']}/{kind}" for kind in sorted(step["menu_options"]))
            raise UserError(f"Name one of these: {kinds}.")
        values = {MENU_CHOICE: wanted[MENU_CHOICE]}
    elif step["type"] == "form":
        values = filled_in(step["data_schema"] or [], wanted, now)
        require_filled(step["data_schema"] or [], values)
    else:
        raise UserError(f"Home Assistant ended its set-up: {step.get('reason') or step['type']}.")
    answer: Json = core.post(f"{path}/{step['flow_id']}", values)
    if answer.get("errors"):
        raise UserError(f"Home Assistant did not take its settings: {answer['errors']}.")
    return answer


def _abort(core: Core, path: str, step: Json) -> None:
    with suppress(UserError):
        core.delete(f"{path}/{step['flow_id']}")


def _is_required(field: Json) -> bool:
    return bool(field.get("required")) and "default" not in field


def _described(field: Json) -> str:
    [(kind, about)] = (field.get("selector") or {field.get("type"): {}}).items()
    options = (about or {}).get("options") or ()
    choices = [one["value"] if isinstance(one, dict) else one for one in options]
    return f"{field['name']} ({' or '.join(choices) or kind})"
