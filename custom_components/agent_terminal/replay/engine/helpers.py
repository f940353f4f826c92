"""Runs the helpers that an automation sets, and repeats what others did to them."""

from collections import defaultdict
from typing import Any

from homeassistant.const import STATE_UNAVAILABLE, STATE_UNKNOWN
from homeassistant.core import HomeAssistant, State
from homeassistant.helpers import entity_registry
from homeassistant.helpers.restore_state import RestoreEntity
from homeassistant.helpers.state import async_reproduce_state
from homeassistant.setup import async_setup_component
from homeassistant.util import dt as dt_util

from .history import History
from .timeline import Timeline

SETTINGS = {  # of each kind of helper; its attributes have the same names
    "counter": ("initial", "step", "minimum", "maximum"),
    "input_boolean": (),
    "input_button": (),
    "input_datetime": ("has_date", "has_time"),
    "input_number": ("min", "max", "step", "mode", "unit_of_measurement"),
    "input_select": ("options",),
    "input_text": ("min", "max", "pattern", "mode"),
    "timer": ("duration",),
}


def key_of(hass: HomeAssistant, entity_id: str) -> str:
    """Return a helper's or script's key in the configuration. Its entity may have been renamed."""
    entry = entity_registry.async_get(hass).async_get(entity_id)
    return entry.unique_id if entry else entity_id.partition(".")[2]


async def set_up_helpers(hass: HomeAssistant, history: History, timelines: list[Timeline]) -> None:
    configs = defaultdict[str, dict[str, Any]](dict)
    at_start: dict[str, State] = {}
    for timeline in timelines:
        state = timeline.state() or State(timeline.entity_id, STATE_UNKNOWN, timeline.present)
        # A running timer shows the duration of that run, and not its own.
        attributes = {**state.attributes, **(timeline.present if state.state != "idle" else {})}
        config = {key: attributes.get(key) for key in (*SETTINGS[state.domain], "icon")}
        config |= {"name": state.name, "restore": state.domain == "timer" or None}
        configs[state.domain][key_of(hass, state.entity_id)] = {
            key: value for key, value in config.items() if value is not None
        }
        if _has_value(state):
            at_start[state.entity_id] = state

    async def last_state(entity: RestoreEntity) -> State | None:
        return at_start.get(entity.entity_id)

    RestoreEntity.async_get_last_state = last_state
    for domain, config in configs.items():
        await async_setup_component(hass, domain, {domain: config})
    for timeline in timelines:
        recorded, made = timeline.state(), hass.states.get(timeline.entity_id)
        if recorded and made:
            times = {"last_changed": recorded.last_changed, "last_updated": recorded.last_updated}
            history.put(made.entity_id, State(made.entity_id, made.state, made.attributes, **times))
        _repeat_next(hass, history, timeline)


def _repeat_next(hass: HomeAssistant, history: History, timeline: Timeline) -> None:
    def repeat() -> None:
        old = timeline.state()
        timeline.step()
        new = timeline.state()
        if _has_value(new) and new.context.id not in history.own_contexts:
            hass.async_create_task(_repeat(hass, old, new, timeline.row.context_id is None))
        _repeat_next(hass, history, timeline)

    if timeline.upcoming:
        history.call_at(timeline.upcoming.time, repeat)


async def _repeat(hass: HomeAssistant, old: State | None, new: State, is_made_up: bool) -> None:
    async def call(action: str, **data: Any) -> None:
        data["entity_id"] = new.entity_id
        await hass.services.async_call(new.domain, action, data, True, new.context)

    if new.domain == "timer" and new.state == "active" and not is_made_up:
        left = _end_of(new) - new.last_updated.replace(microsecond=0)
        await call("start", duration=left)
    elif old and old.state == new.state:
        pass  # a restart wrote it again, with the effects of the real runs in it
    elif new.domain == "input_button":
        await call("press")
    elif new.domain != "timer" or not old or not _end_of(old) or new.last_updated < _end_of(old):
        await async_reproduce_state(hass, State(new.entity_id, new.state), context=new.context)


def _end_of(timer: State) -> Any:
    return dt_util.parse_datetime(timer.attributes.get("finishes_at", ""))


def _has_value(state: State | None) -> bool:
    return state is not None and state.state not in (STATE_UNAVAILABLE, STATE_UNKNOWN)
