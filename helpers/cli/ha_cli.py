"""`ha-cli`."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

import click

from helpers import changes, house
from helpers.base.paths import Paths
from helpers.cli.common import Group
from helpers.cli.output import EXIT_CODES, json_object, with_core
from helpers.house import raw
from helpers.house.action_log import log_action

if TYPE_CHECKING:
    from helpers.changes.versions import CoreChange
    from helpers.ha.core import Core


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
    """GET a REST path, such as /api/events."""
    return core.get(_api_path(path))


@main.command()
@click.argument("path")
@click.argument("body", required=False)
@with_core
def post(core: "Core", path: str, body: str | None) -> object:
    """POST BODY to a REST path, unchecked."""
    with _recorded(core, f"ha-cli post {path}") as recording:
        return raw.post(recording, Paths.find(), _api_path(path), json_object(body))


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
        _recorded(core, f"ha-cli call {action}") as recording,
    ):
        return house.actions.call_action(recording, action, data, entity)


@main.command()
@click.argument("body")
@with_core
def ws(core: "Core", body: str) -> object:
    """Send one websocket command, such as '{"type": "get_config"}'."""
    message = json_object(body) or {}
    with _recorded(core, f"ha-cli ws {message.get('type')}") as recording:
        return raw.send(recording, Paths.find(), message)


@contextmanager
def _recorded(core: "Core", command: str) -> Iterator["Core"]:
    """Yield a client whose changes go to Change Desk."""
    made: list[CoreChange] = []
    try:
        yield changes.core.recorder.RecordingCore(core, Paths.find(), made.append)
    finally:
        if made:
            changes.tool_calls.add_core_changes(Paths.find(), command, made)


def _api_path(path: str) -> str:
    """Return the full REST path, given states, /states or /api/states."""
    return "/api/" + f"/{path.lstrip('/')}".removeprefix("/api/").lstrip("/")
