"""The actions. Administrators and automations may call them; other users may not."""

import asyncio
from functools import partial
from typing import Any

import voluptuous as vol
from homeassistant.components import persistent_notification
from homeassistant.core import HomeAssistant, ServiceCall, SupportsResponse
from homeassistant.exceptions import ServiceValidationError
from homeassistant.helpers import config_validation as cv
from homeassistant.helpers.service import async_register_admin_service

from .const import AGENTS, DOMAIN, ENDED, STATUSES
from .coordinator import Coordinator, sign_in_notification

TASK = {vol.Required("task_id"): cv.string}
AGENT = {vol.Optional("agent"): vol.In(AGENTS)}
PROMPT = {
    vol.Required("prompt"): cv.string,
    vol.Optional("wait"): vol.All(vol.Coerce(int), vol.Range(min=0, max=3_600)),
}
LISTING = {
    vol.Optional("limit"): vol.All(vol.Coerce(int), vol.Range(min=1, max=500)),
    vol.Optional("offset"): cv.positive_int,
    vol.Optional("status"): vol.In(STATUSES),
    vol.Optional("order"): vol.In(["created_asc", "updated_desc"]),
    vol.Optional("summary"): cv.boolean,
}
ACTIONS = {  # name: the add-on's operation, and its fields
    "start_task": ("start", PROMPT | AGENT),
    "continue_task": ("continue", TASK | PROMPT),
    "reply_task": ("reply", TASK | PROMPT),
    "cancel_task": ("cancel", TASK),
    "get_task": ("get", TASK),
    "list_tasks": ("list", LISTING),
    "start_login": ("start-login", AGENT),
    "logout": ("logout", AGENT),
    "get_login_status": ("login-status", AGENT),
}
ONLY_READ = ("get_task", "list_tasks", "get_login_status")
LOOK_S = 0.5


def register_actions(hass: HomeAssistant) -> None:
    for name, (operation, fields) in ACTIONS.items():
        response = SupportsResponse.ONLY if name in ONLY_READ else SupportsResponse.OPTIONAL
        handler = partial(_carry_out, operation)
        async_register_admin_service(hass, DOMAIN, name, handler, vol.Schema(fields), response)


async def _carry_out(operation: str, call: ServiceCall) -> dict[str, Any]:
    if not (entries := call.hass.config_entries.async_loaded_entries(DOMAIN)):
        raise ServiceValidationError(translation_domain=DOMAIN, translation_key="not_loaded")
    coordinator: Coordinator = entries[0].runtime_data
    fields = dict(call.data)
    wait = fields.pop("wait", 0)
    answer = await coordinator.client.call(operation, **fields)
    deadline = call.hass.loop.time() + wait
    while call.hass.loop.time() < deadline and answer["status"] not in ENDED:
        await asyncio.sleep(LOOK_S)
        answer = await coordinator.client.call("get", task_id=answer["task_id"])
        del answer["exchanges"]
    if operation == "start-login" and answer["address"]:
        _announce_sign_in(coordinator, answer["agent"])
    return answer


def _announce_sign_in(coordinator: Coordinator, agent: str) -> None:
    """Say where to finish the sign-in. Every user sees a notification, so it holds no code."""
    persistent_notification.async_create(
        coordinator.hass,
        "An administrator can finish it in Agent Terminal: open its menu, then **Settings**.",
        "A sign-in to Agent Terminal's agent is waiting",
        sign_in_notification(agent),
    )
    coordinator.sign_ins.add(agent)
