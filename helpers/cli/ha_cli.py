"""`ha-cli`."""

import functools
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import TYPE_CHECKING, Any

import click

from helpers import authoring, changes, house
from helpers.base.paths import Paths
from helpers.cli.common import Group
from helpers.cli.output import EXIT_CODES, json_object, with_core
from helpers.house.action_log import log_action

if TYPE_CHECKING:
    from helpers.authoring.plan import Plan
    from helpers.changes.core.recorder import RecordingCore
    from helpers.changes.versions import CoreChange
    from helpers.ha.core import Core, Json

body_argument = click.argument("body", required=False, callback=lambda _, __, v: json_object(v))
delete_option = click.option("--delete", is_flag=True, help="Remove it; give no BODY.")
unknown_option = click.option("--allow-unknown", is_flag=True, help="Save despite unknown names.")


def planned(command: Callable[..., "Plan"]) -> Callable[..., None]:
    """Add --dry-run, and carry out or describe the plan that the command returns."""

    @click.option("--dry-run", is_flag=True, help="Only say what would change.")
    @with_core
    @functools.wraps(command)
    def run(core: "Core", dry_run: bool, **arguments: Any) -> object:
        paths, name = Paths.find(), f"ha-cli {command.__name__}"
        make_plan = functools.partial(command, **arguments)
        if dry_run:
            from helpers.approvals.plans import request_for  # brings in YAML

            return f"Would do: {request_for(make_plan(core)).as_text()}"
        made: list[CoreChange] = []
        with (
            log_action(paths, name, "change", arguments),
            _recorded(core, name, made) as recording,
            ExitStack() as entry,
        ):
            entry.enter_context(changes.tool_calls.own_command(paths, name, made))
            return authoring.plan.carry_out(recording, paths, make_plan, on_written=entry.close)

    return run


@click.group(cls=Group, epilog=EXIT_CODES)
def main() -> None:
    """Act on Home Assistant, or use its APIs directly.

    A BODY is a JSON object, @FILE, or @- for standard input. Changes are logged.
    """


@main.command()
@with_core
def config(core: "Core") -> object:
    """Core's version, location, units and loaded integrations."""
    settings = core.config()
    return {**settings, "components": sorted(n for n in settings["components"] if "." not in n)}


@main.command()
@click.argument("path")
@with_core
def get(core: "Core", path: str) -> object:
    """GET a REST path, such as /api/events. A camera's picture is saved to a file."""
    return house.raw.get(core, Paths.find(), _api_path(path))


@main.command()
@click.argument("path")
@click.argument("body", required=False)
@with_core
def post(core: "Core", path: str, body: str | None) -> object:
    """POST BODY to a REST path, unchecked."""
    with _recorded(core, f"ha-cli post {path}", []) as recording:
        return house.raw.post(recording, Paths.find(), _api_path(path), json_object(body))


@main.command()
@click.argument("action", metavar="DOMAIN.ACTION")
@click.argument("body", required=False)
@click.option("--entity", multiple=True, help="An entity to act on; may be repeated.")
@with_core
def call(core: "Core", action: str, body: str | None, entity: tuple[str, ...]) -> object:
    """Call an action, once it and its targets are known to exist."""
    data = json_object(body) or {}
    with (
        log_action(Paths.find(), "ha-cli call", "change", [action, *entity, data]),
        _recorded(core, f"ha-cli call {action}", []) as recording,
    ):
        return house.actions.call_action(recording, action, data, entity)


@main.command()
@click.argument("body")
@click.option(
    "--wait",
    type=click.FloatRange(0, 600, min_open=True),
    default=2,
    show_default=True,
    help="Seconds for which a subscription's events are collected.",
)
@with_core
def ws(core: "Core", body: str, wait: float) -> object:
    """Send one websocket command, such as '{"type": "get_config"}'."""
    message = json_object(body) or {}
    with _recorded(core, f"ha-cli ws {message.get('type')}", []) as recording:
        return house.raw.send(recording, Paths.find(), message, wait)


@main.command()
@click.argument("ids", metavar="OLD NEW [OLD NEW]...", nargs=-1, required=True)
@planned
def rename(core: "Core", ids: tuple[str, ...]) -> "Plan":
    """Rename entities in the registry, the YAML, templates, dashboards, helpers and energy.

    It reloads what changed, and lists what it could not follow. If OLD is gone and NEW exists, the
    uses of OLD move to NEW.
    """
    return authoring.rename.plan_rename(core, Paths.find(), authoring.rename.paired(ids))


@main.command()
@click.argument("place")
@body_argument
@click.option("--revision", help="As ha-ws dashboards showed it. Not needed to add at an end.")
@click.option("--insert", is_flag=True, help="Put BODY before PLACE.")
@delete_option
@unknown_option
@planned
def dashboard(
    core: "Core",
    place: str,
    body: "Json | None",
    revision: str | None,
    insert: bool,
    delete: bool,
    allow_unknown: bool,
) -> "Plan":
    """Create a dashboard, or change one view or card of it.

    \b
    my-home '{"title": "Home", "views": [{"title": "Hall"}]}'  creates one
    my-home/views/0/cards '{"type": "tile", "entity": "light.hall"}'  adds a card
    my-home/views/0/cards/2 '{...}' --revision 1a2b3c4d  replaces one
    """
    return authoring.dashboards.plan_dashboard(
        core, Paths.find(), place, body, revision, insert, delete, allow_unknown
    )


@main.command()
@click.argument("name", metavar="TYPE|ENTITY")
@body_argument
@delete_option
@unknown_option
@planned
def helper(
    core: "Core", name: str, body: "Json | None", delete: bool, allow_unknown: bool
) -> "Plan":
    """Create a helper, or change or remove one. Without a BODY it says what a TYPE needs.

    \b
    input_boolean '{"name": "Guests"}'
    template/sensor '{"name": "Total", "state": "{{ 1 + 1 }}"}'
    group/light '{"name": "Hall", "entities": ["light.a", "light.b"]}'
    sensor.total '{"unit_of_measurement": "W"}'  changes only that; null clears one
    """
    return authoring.ui_helpers.plan_helper(core, Paths.find(), name, body, delete, allow_unknown)


@main.command()
@body_argument
@planned
def organize(core: "Core", body: "Json | None") -> "Plan":
    """Set up floors, areas and labels, and sort entities and devices into them.

    Give any of these, by name or id. What is missing is created, and null removes a floor, area,
    label or orphaned entity.

    \b
    {"labels": {"Night": {"color": "blue"}}, "floors": {"Upstairs": {"level": 1}},
     "areas": {"Attic": {"floor": "Upstairs"}, "Old room": null},
     "devices": {"Plug 7": {"name": "Heater", "area": "Attic", "enabled": true}},
     "entities": {"light.a, light.b": {"add_labels": ["Night"], "hidden": false},
                  "sensor.gone": null}}
    """
    return authoring.organize.plan_organize(core, body or {})


@main.command(context_settings={"ignore_unknown_options": True})  # for a VALUE below zero
@click.argument("id_", metavar="ID")
@click.argument("hour")
@click.argument("value", type=float)
@planned
def statistic(core: "Core", id_: str, hour: str, value: float) -> "Plan":
    """Correct a spike: set a meter's use, or a measurement, in an HOUR such as '2026-03-01 18:00'.

    ha-api statistics --spikes finds them.
    """
    return authoring.statistics.plan_statistic(core, id_, hour, value)


@contextmanager
def _recorded(core: "Core", command: str, made: list["CoreChange"]) -> Iterator["RecordingCore"]:
    """Yield a client whose changes go to Change Desk, by way of the list."""
    try:
        yield changes.core.recorder.RecordingCore(core, Paths.find(), made.append)
    finally:
        if made:
            changes.tool_calls.add_core_changes(Paths.find(), command, made)


def _api_path(path: str) -> str:
    """Return the full REST path, given states, /states or /api/states."""
    return "/api/" + f"/{path.lstrip('/')}".removeprefix("/api/").lstrip("/")
