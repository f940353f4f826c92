"""The tools: for each, its name, its operation, and what the model is told about it."""

import functools
from collections.abc import Callable
from typing import Any, NamedTuple

from helpers.authoring.dashboards import plan_dashboard, show_dashboard
from helpers.authoring.organize import plan_organize
from helpers.authoring.plan import Plan, carry_out
from helpers.authoring.rename import plan_rename
from helpers.authoring.ui_helpers import plan_helper
from helpers.base.paths import Paths
from helpers.changes.core.recorder import RecordingCore
from helpers.diagnosis.history import history
from helpers.diagnosis.logs import logs
from helpers.diagnosis.period import period
from helpers.diagnosis.traces import traces
from helpers.diagnosis.usage import find_references
from helpers.ha.core import Core, Json
from helpers.house import items, registry, states
from helpers.house.actions import call_action
from helpers.house.find import find
from helpers.house.item_stores import Kind
from helpers.house.report import Report
from helpers.house.schedule import schedule_entity
from helpers.house.status import ha_status
from helpers.house.validation import check_config
from helpers.replay.tool import replay_automation, with_replay


class Tool(NamedTuple):
    name: str
    operation: Callable[..., Any]
    description: str
    read_only: bool = True
    idempotent: bool = True
    open_world: bool = False


def call_service(
    core: Core,
    domain: str,
    service: str,
    entity_id: str | list[str] | None = None,
    data: Json | None = None,
) -> Json:
    entities = [entity_id] if isinstance(entity_id, str) else entity_id or []
    return call_action(core, f"{domain}.{service}", data or {}, entities)


def get_history(
    core: Core, entity_ids: list[str], start: str | None = None, end: str | None = None
) -> Report:
    return history(core, entity_ids, period(core.zone(), start, end, hours=24))


def carried_out(plan: Callable[..., Plan]) -> Callable[..., Json]:
    """Return an operation with the arguments of a function that makes a plan."""

    @functools.wraps(plan)
    def operation(core: RecordingCore, paths: Paths, **given: Any) -> Json:
        return carry_out(core, paths, lambda core: plan(core, paths, **given))

    return operation


def organize(core: RecordingCore, paths: Paths, changes: Json) -> Json:
    return carry_out(core, paths, lambda core: plan_organize(core, changes))


def item_tools(kind: Kind, shape: str) -> list[Tool]:
    def read(core: Core, paths: Paths, id: str) -> Json:  # noqa: A002
        return items.get_item(core, paths, kind, id)

    def save(
        core: Core,
        paths: Paths,
        id: str,  # noqa: A002
        config: Json,
        allow_unknown: bool = False,
    ) -> Json:
        saved = items.set_item(core, paths, kind, id, config, allow_unknown)
        return with_replay(core, paths, saved) if kind == "automation" else saved

    def delete(core: Core, paths: Paths, id: str) -> Json:  # noqa: A002
        return items.delete_item(core, paths, kind, id)

    saving = f"""Create the {kind} with this id, or replace the whole of it. config is {shape}.
        It is validated, saved with the file's comments kept, reloaded, and taken back unless it
        loads. Unknown entities and actions are refused unless allow_unknown. Leave a value such as
        "!secret name" or "[masked-secret]" as it is: the real one is kept. Returns what it
        replaced."""
    return [
        Tool(f"get_{kind}", read, f"One {kind}'s config and file, by its id or entity id."),
        Tool(f"set_{kind}", save, saving, read_only=False),
        Tool(f"delete_{kind}", delete, f"Delete one {kind}, and return it.", read_only=False),
    ]


PATTERN = "pattern is a regular expression, such as battery|solar."
TOOLS = [
    Tool("ha_status", ha_status, "Home Assistant's version and state, and its entity counts."),
    Tool("find", find, "Rank the entities that a phrase may mean, by name, alias, area and more."),
    Tool("list_entities", states.list_states, f"Entities and their states. {PATTERN}"),
    Tool("get_state", states.get_state, "One entity's state and attributes."),
    Tool("list_services", states.list_actions, "Actions; with a domain, their fields too."),
    Tool("list_devices", registry.list_devices, f"Devices with their ids and areas. {PATTERN}"),
    Tool(
        "list_registry_entities",
        registry.list_registry_entities,
        f"Registered entities, disabled ones too, with integration, device and area. {PATTERN}",
    ),
    Tool(
        "get_traces",
        traces,
        """Recent runs of automations and scripts, or of the one whose id or entity id is name.
        With run_id, that run's steps. For an automation, also why it may not have run.""",
    ),
    Tool(
        "find_references",
        find_references,
        "Every use of an entity, action, device, area or label, in YAML, dashboards and helpers.",
    ),
    Tool(
        "get_history",
        get_history,
        "Past states. start and end are local, such as 2026-03-01 18:30; by default the last day.",
    ),
    Tool(
        "get_logs",
        logs,
        f"A log, with repeats grouped. source is core, supervisor, host or an add-on. {PATTERN}",
    ),
    Tool(
        "get_dashboard",
        show_dashboard,
        """The dashboards. With a path as place, its views and cards; with one of their places,
        its config.""",
    ),
    Tool(
        "replay_automation",
        replay_automation,
        """What an automation (name), or a draft (config), would have done on the recorded history:
        7 days, or start to end. It acts on nothing. Use it to prove a change, or to learn why one
        did not run. What-if: at is one moment, with no history; set is ENTITY=STATE[@TIME]; event
        is TYPE[=JSON][@TIME]. A time is like 22:00, yesterday 22:00, sunset or ISO.""",
    ),
    Tool(
        "check_config",
        check_config,
        "Core's config check, what failed to load, and faults in the YAML with file and line.",
    ),
    Tool(
        "call_service",
        call_service,
        """Call an action, such as domain light, service turn_on. data holds its fields, and
        targets such as area_id. A device may take a moment to report its new state.""",
        read_only=False,
        idempotent=False,
        open_world=True,
    ),
    Tool(
        "schedule_entity",
        schedule_entity,
        """Switch an entity on and off at HH:MM, local time, replacing its earlier schedule.
        weekdays (mon to sun; default all) are the days of on_time; an earlier off_time falls on
        the next day. To end it, delete the automation that this returns.""",
        read_only=False,
    ),
    *item_tools("automation", "{alias, triggers, conditions, actions, mode}"),
    *item_tools("scene", "{name, entities: {entity id: state, or {state, attributes}}}"),
    *item_tools("script", "{alias, sequence, fields, mode}"),
    Tool(
        "rename_entities",
        carried_out(plan_rename),
        """Rename {old id: new id} in the registry and everywhere that each is used, and reload.
        If an old one is gone and the new one exists, only the uses move.""",
        read_only=False,
        idempotent=False,
    ),
    Tool(
        "set_dashboard",
        carried_out(plan_dashboard),
        """Save config at a place: my-home (a whole dashboard, {title, views}),
        my-home/views/0/cards (adds to that list), or my-home/views/0/cards/2 (replaces it; or
        insert before it, or delete). All but adding needs get_dashboard's revision.""",
        read_only=False,
        idempotent=False,
    ),
    Tool(
        "set_helper",
        carried_out(plan_helper),
        """Create a helper: name is its type, such as input_boolean, timer, template/sensor,
        group/light or utility_meter; without settings it says what that needs. With its entity id
        as name, change the given settings, or delete it.""",
        read_only=False,
        idempotent=False,
    ),
    Tool(
        "organize",
        organize,
        """changes is {labels, floors, areas, devices, entities}, each {name or id: settings}.
        Settings: name, icon, floor, area, add_labels, remove_labels, aliases, enabled, hidden.
        What is missing is created; null removes a label, floor, area or orphaned entity.""",
        read_only=False,
    ),
    Tool(
        "remove_device",
        registry.remove_device,
        "Remove a device and its entities for good, if its integration allows that.",
        read_only=False,
    ),
]
