"""`ha-api`."""

from typing import TYPE_CHECKING

import click

from helpers import house
from helpers.cli.common import Group
from helpers.cli.output import EXIT_CODES, domain_option, pattern_option, read_input, with_core

if TYPE_CHECKING:
    from helpers.ha.core import Core

hours_option = click.option(
    "--hours",
    type=click.FloatRange(0, 24 * 366, min_open=True),
    default=24,
    show_default=True,
    help="How far back to look.",
)


@click.group(cls=Group, epilog=EXIT_CODES)
def main() -> None:
    """Read Home Assistant's live states, actions and history. It changes nothing."""


@main.command()
@click.argument("entity")
@with_core
def state(core: "Core", entity: str) -> object:
    """One entity's state and attributes."""
    return house.states.get_state(core, entity)


@main.command()
@pattern_option
@domain_option
@with_core
def states(core: "Core", pattern: str | None, domain: str | None) -> object:
    """Entities and their states, by id or name."""
    return house.states.list_states(core, domain, pattern)


@main.command()
@domain_option
@with_core
def services(core: "Core", domain: str | None) -> object:
    """The actions that exist; with --domain, their fields too."""
    return house.states.list_actions(core, domain)


@main.command()
@click.argument("entity")
@hours_option
@with_core
def history(core: "Core", entity: str, hours: float) -> object:
    """An entity's past states, newest first."""
    return house.states.history(core, entity, hours)


@main.command()
@click.argument("entity", required=False)
@hours_option
@with_core
def logbook(core: "Core", entity: str | None, hours: float) -> object:
    """What happened and what caused it, newest first."""
    return house.states.logbook(core, entity, hours)


@main.command()
@click.argument("text")
@with_core
def template(core: "Core", text: str) -> object:
    """Render the Jinja template TEXT, or standard input for -."""
    return house.states.render_template(core, read_input(text) if text == "-" else text)
