"""Switches an entity on and off by the clock, with one automation for each entity."""

import re
from collections.abc import Sequence

from helpers.base.errors import UserError
from helpers.base.paths import Paths
from helpers.ha.core import Core, Json
from helpers.house.items import set_item
from helpers.house.states import get_state

DAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
TIME = re.compile(r"([01]?[0-9]|2[0-3]):([0-5][0-9])(?::([0-5][0-9]))?")
ON_AND_OFF = {"cover": ("open_cover", "close_cover"), "valve": ("open_valve", "close_valve")}


def schedule_entity(
    core: Core,
    paths: Paths,
    entity_id: str,
    on_time: str,
    off_time: str,
    weekdays: Sequence[str] = (),
) -> Json:
    """Save the schedule. It switches on on `weekdays`; an earlier off time is on the next day."""
    on, off = _time(on_time), _time(off_time)
    if on == off:
        raise UserError("The on and off times are the same.")
    days = sorted(set(map(_day, weekdays)))
    state = get_state(core, entity_id)
    domain, name = state["entity_id"].split(".")
    on_action, off_action = ON_AND_OFF.get(domain, ("turn_on", "turn_off"))
    target = {"entity_id": state["entity_id"]}
    automation = {
        "alias": f"Schedule: {state['attributes'].get('friendly_name', entity_id)}",
        "description": "Made by Agent Terminal. Scheduling this entity again replaces it.",
        "triggers": [
            _trigger("on", on, days),
            _trigger("off", off, [(day + (off < on)) % 7 for day in days]),
        ],
        "actions": [
            {
                "if": [{"condition": "trigger", "id": "on"}],
                "then": [{"action": f"{domain}.{on_action}", "target": target}],
                "else": [{"action": f"{domain}.{off_action}", "target": target}],
            }
        ],
        "mode": "queued",
    }
    saved = set_item(core, paths, "automation", f"schedule_{domain}_{name}", automation)
    if get_state(core, saved["entity_id"])["state"] == "off":
        saved["warnings"].append(f"{saved['entity_id']} is turned off; turn it on to have it run.")
    return {"triggers": automation["triggers"], **saved}


def _trigger(name: str, time: str, days: list[int]) -> Json:
    only_on = {"weekday": [DAYS[day][:3] for day in days]} if days else {}
    return {"trigger": "time", "id": name, "at": time, **only_on}


def _time(text: str) -> str:
    if not (match := TIME.fullmatch(text.strip())):
        raise UserError(f"{text!r} is not a time from 00:00 to 23:59.")
    return ":".join(part.zfill(2) for part in match.groups("0"))


def _day(text: str) -> int:
    for number, day in enumerate(DAYS):
        if text.strip().lower() in (day, day[:3]):
            return number
    raise UserError(f"{text!r} is not a weekday; use mon, tue, wed, thu, fri, sat or sun.")
