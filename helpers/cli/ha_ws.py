"""`ha-ws`."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from helpers import house
from helpers.base.paths import Paths
from helpers.cli.common import Group
from helpers.cli.output import EXIT_CODES, pattern_option, with_core

if TYPE_CHECKING:
    from helpers.ha.core import Core


@click.group(cls=Group, epilog=EXIT_CODES)
def main() -> None:
    """Read Home Assistant's registries and traces, and validate YAML. It changes nothing."""


@main.command()
@pattern_option
@with_core
def entity_registry(core: "Core", pattern: str | None) -> object:
    """Registered entities, disabled ones too, with device and area."""
    return house.registry.list_registry_entities(core, pattern)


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
    """Recent runs of automations and scripts. NAME is an id or entity id."""
    return house.traces.traces(core, name, run)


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
