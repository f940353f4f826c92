"""`ha-ws`."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from helpers import authoring, diagnosis, house
from helpers.base.paths import Paths
from helpers.cli.common import Group
from helpers.cli.output import EXIT_CODES, pattern_option, with_core

if TYPE_CHECKING:
    from helpers.ha.core import Core


@click.group(cls=Group, epilog=EXIT_CODES)
def main() -> None:
    """Read Home Assistant's registries, dashboards and traces. It changes nothing."""


@main.command()
@pattern_option
@click.option("--orphans", is_flag=True, help="Only those that nothing provides any more.")
@with_core
def entity_registry(core: "Core", pattern: str | None, orphans: bool) -> object:
    """Registered entities, disabled ones too, with device and area."""
    return house.registry.list_registry_entities(core, pattern, orphans)


@main.command()
@pattern_option
@with_core
def device_registry(core: "Core", pattern: str | None) -> object:
    """Devices, with integration, maker and area."""
    return house.registry.list_devices(core, pattern)


@main.command()
@with_core
def areas(core: "Core") -> object:
    """Areas, with their floors and aliases."""
    return house.registry.list_areas(core)


@main.command()
@with_core
def labels(core: "Core") -> object:
    """Labels, and how much has each."""
    return house.registry.list_labels(core)


@main.command()
@click.argument("place", required=False)
@with_core
def dashboards(core: "Core", place: str | None) -> object:
    """The dashboards. With a path, its views and cards; with a PLACE of those, its config."""
    return authoring.dashboards.show_dashboard(core, Paths.find(), place)


@main.command()
@click.argument("entity", required=False)
@with_core
def helpers(core: "Core", entity: str | None) -> object:
    """The helpers and their types. With an ENTITY, its settings."""
    return authoring.ui_helpers.show_helpers(core, Paths.find(), entity)


@main.command()
@with_core
def exposed(core: "Core") -> object:
    """The entities that voice assistants can see."""
    return house.registry.list_exposed(core)


@main.command()
@click.option("--entity", required=True, help="An entity id.")
@click.option("--capabilities", is_flag=True, help="Add its triggers, conditions and actions.")
@with_core
def target_info(core: "Core", entity: str, capabilities: bool) -> object:
    """Where an entity belongs, and what uses it."""
    return house.registry.target_info(core, entity, capabilities)


@main.command()
@click.argument("name", required=False)
@click.option("--run", metavar="RUN_ID", help="Show this run step by step.")
@with_core
def traces(core: "Core", name: str | None, run: str | None) -> object:
    """Recent runs of automations and scripts. NAME is an id or entity id.

    For one automation it adds what may explain a run that did not happen.
    """
    return diagnosis.traces.traces(core, name, run)


@main.command()
@click.option(
    "--file",
    required=True,
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="YAML or JSON: the section alone, or one whole automation.",
)
@click.option("--section", required=True, type=click.Choice(["trigger", "condition", "action"]))
@with_core
def validate(core: "Core", file: Path, section: str) -> object:
    """Check triggers, conditions or actions, and the names in them."""
    return house.validation.validate_file(core, Paths.find().config, file, section)
