"""Says in plain words what one of our own tools or commands will do."""

import json
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import Any, TypeVar, get_args

from msgspec.structs import replace

from helpers.agents.events import ToolCall
from helpers.agents.house_tools import own_tool
from helpers.approvals.diffs import DiffTooLargeError, diff
from helpers.approvals.plans import PLANNERS, Planner, request_for
from helpers.approvals.request import ApprovalRequest, RequestPart
from helpers.base.errors import UserError
from helpers.base.paths import Paths
from helpers.guards.arguments import words_of
from helpers.guards.shell import NotPlainError
from helpers.ha.core import Core, Json
from helpers.ha.yaml_text import dump
from helpers.house import supervisor_requests
from helpers.house.item_stores import Kind
from helpers.house.items import get_item
from helpers.house.registry import Registries
from helpers.house.states import get_state

T = TypeVar("T")

CORE_PATIENCE_S = 2  # then the request shows with ids in place of names
MAX_NAMES = 3
# The model chose the input, so it may have any shape. The tool itself will refuse a wrong one.
WRONG_SHAPE = (AttributeError, LookupError, RecursionError, TypeError, ValueError)
NO_UNDO = "This cannot be undone."
ACTS_AT_ONCE = "It acts at once, and Change Desk cannot undo it."
VERBS = {
    **{verb: verb.replace("_", " ").capitalize() for verb in ("turn_on", "turn_off", "toggle")},
    "lock": "Lock",
    "unlock": "Unlock",
    "press": "Press",
    "trigger": "Run",
    "open_cover": "Open",
    "close_cover": "Close",
    "open_valve": "Open",
    "close_valve": "Close",
    **dict.fromkeys(("set_temperature", "set_value", "set_cover_position", "select_option"), "Set"),
}
SETTINGS = {
    "brightness_pct": "at {} %",
    "percentage": "at {} %",
    "position": "to {} %",
    "temperature": "to {}°",
    "value": "to {}",
    "option": "to {}",
}
HOUSE_ACTIONS = {
    "homeassistant.restart": "Restart Home Assistant",
    "homeassistant.stop": "Stop Home Assistant",
}
SUPERVISOR_REQUESTS = {
    "/core/check": "Check the configuration",
    "/core/restart": "Restart Home Assistant",
    "/core/stop": "Stop Home Assistant",
    "/core/update": "Update Home Assistant",
    "/os/update": "Update the operating system",
    "/host/restart": "Reboot the machine",
    "/host/reboot": "Reboot the machine",
    "/host/shutdown": "Shut down the machine",
    "/backups/new": "Make a backup",
}
CHANGE_DESK_COMMANDS = {
    "undo": "Undo a change in Change Desk",
    "reload": "Check the configuration, and reload what changed",
    "restart": "Check the configuration, and restart Home Assistant",
}


def explain(paths: Paths, call: ToolCall, plain: ApprovalRequest) -> ApprovalRequest:
    """Return the request in plain words, or `plain` for a call that we do not understand."""
    with suppress(UserError, NotPlainError, DiffTooLargeError, *WRONG_SHAPE):
        if call.kind != "shell":
            return _tool(paths, own_tool(call.tool), call.input, plain)
        words = words_of(call.text, paths.config)
        if not {"--help", "-h", "--classify"} & set(words):
            return _command(paths, words, plain)
    return plain


def _tool(
    paths: Paths, tool: str, given: Mapping[str, Any], plain: ApprovalRequest
) -> ApprovalRequest:
    verb, _, kind = tool.partition("_")
    if verb in ("set", "delete") and kind in get_args(Kind):
        return _item(paths, kind, given["id"], given["config"] if verb == "set" else None)  # type: ignore[arg-type]
    if planner := next((one for one in PLANNERS.values() if one.tool == tool), None):
        return _planned(paths, planner, given, plain)
    match tool:
        case "call_service":
            target = {"entity_id": given["entity_id"]} if given.get("entity_id") else {}
            action, data = f"{given['domain']}.{given['service']}", given.get("data") or {}
            code = RequestPart(
                "code", dump({**data, **target}).rstrip() if data or target else "", action
            )
            return _action(action, {**data, **target}, replace(plain, parts=[code]))
        case "schedule_entity":
            days = ", ".join(given.get("weekdays") or ["every day"])
            times = f"on at {given['on_time']} and off at {given['off_time']}, {days}"
            name = _names({"entity_id": given["entity_id"]})
            warning = "It saves an automation, which replaces any earlier schedule for it."
            return replace(plain, title=f"Switch {name} {times}", warning=warning)
        case "remove_device":
            name = _names({"device_id": given["device_id"]})
            return replace(plain, title=f"Remove {name} and its entities", warning=NO_UNDO)
    return plain


def _command(paths: Paths, words: list[str], plain: ApprovalRequest) -> ApprovalRequest:
    match words:
        case ["agent-terminal", "changes", verb, *_]:
            return replace(plain, title=CHANGE_DESK_COMMANDS[verb])
        case ["ha", *arguments]:
            return _supervisor(*supervisor_requests.ha_request(arguments), plain)
        case ["supervisor-api", method, path, *_]:
            return _supervisor(method.upper(), path, plain)
        case ["ha-cli", "call", action, *rest] if not action.startswith("-"):
            entities, data, remaining = [], {}, iter(rest)
            for word in remaining:
                if word.partition("=")[0] == "--entity":
                    entities.append(word.partition("=")[2] or next(remaining, ""))
                elif word != "--json":
                    data = {**json.loads(word)}
            return _action(action, {**data, "entity_id": entities} if entities else data, plain)
        case ["ha-cli", command, *rest] if command in PLANNERS:
            return _planned(paths, PLANNERS[command], PLANNERS[command].arguments(rest), plain)
        case ["ha-cli", "post" | "ws", *_]:
            return replace(plain, title="Send a request to Home Assistant", warning=ACTS_AT_ONCE)
    return plain


def _planned(
    paths: Paths, planner: Planner, given: Mapping[str, Any], plain: ApprovalRequest
) -> ApprovalRequest:
    """Return what the plan is now. One that cannot be made shows as it was asked for."""
    plan = _ask_core(lambda core: planner.plan(core, paths, **given))
    return request_for(plan) if plan else plain


def _action(action: str, data: Json, plain: ApprovalRequest) -> ApprovalRequest:
    names, verb = _names(data), VERBS.get(action.partition(".")[2])
    if verb and names:
        settings = (form.format(data[key]) for key, form in SETTINGS.items() if key in data)
        title = " ".join([verb, names, *settings])
    else:
        title = HOUSE_ACTIONS.get(action) or f"Call {action}{f' on {names}' if names else ''}"
    return replace(plain, title=title, warning=ACTS_AT_ONCE)


def _supervisor(method: str, path: str, plain: ApprovalRequest) -> ApprovalRequest:
    risk = supervisor_requests.classify(method, path)
    usual = "Ask the Supervisor" if risk == "read" else "Change something through the Supervisor"
    title = SUPERVISOR_REQUESTS.get(path, usual) if method == "POST" else usual
    is_final = risk == "dangerous" and not path.endswith(("/restart", "/reboot"))
    return replace(plain, title=title, warning=NO_UNDO if is_final else "")


def _item(paths: Paths, kind: Kind, name: str, config: Json | None) -> ApprovalRequest:
    """Return the request to save an automation, scene or script or, with None, to delete it."""
    found = _ask_core(lambda core: get_item(core, paths, kind, name)) or {}
    before, after = (
        {key: value for key, value in dict(item or {}).items() if key != "id"}
        for item in (found.get("config"), config)
    )
    shown = before or after
    verb = "Delete" if config is None else "Change" if found else "Save"
    title = f"{verb} the {kind} “{shown.get('alias') or shown.get('name') or name}”"
    changes = diff(*(dump(item) if item else "" for item in (before, after)))
    place = f" in {found['file']}" if found.get("file") else ""
    unsure = config is not None and not found
    label = f"id {name}{place}{', in place of any with that id' if unsure else ''}"
    return ApprovalRequest(title, [RequestPart("diff", changes, label)])


def _names(data: Mapping[str, Any]) -> str:
    """Return the names of all that an action is aimed at, as one phrase."""
    targets = [
        (key.removesuffix("_id"), str(one))
        for key in ("entity_id", "device_id", "area_id", "floor_id", "label_id")
        for one in (data[key] if isinstance(data.get(key), list) else [data.get(key)])
        if one
    ]
    first = targets[:MAX_NAMES]
    names = _ask_core(lambda core: [_name(core, *one) for one in first]) if first else None
    more = f" and {len(targets) - MAX_NAMES} more" if len(targets) > MAX_NAMES else ""
    return ", ".join(names or [key for _, key in first]) + more


def _name(core: Core, kind: str, key: str) -> str:
    with suppress(UserError, KeyError):
        if kind == "entity":
            return str(get_state(core, key)["attributes"]["friendly_name"])
        layout = Registries(core)
        known = {"device": layout.devices, "area": layout.areas, "floor": layout.floors}
        return str(known[kind][key]["name"] or key)
    return key


def _ask_core(question: Callable[[Core], T]) -> T | None:
    """Return Core's answer, or None if it fails or is slow: someone is waiting for the request."""

    def ask() -> T:
        with Core.from_environment() as core:
            return question(core)

    pool = ThreadPoolExecutor(1)
    try:
        return pool.submit(ask).result(CORE_PATIENCE_S)
    except (UserError, OSError):
        return None
    finally:
        pool.shutdown(wait=False)
