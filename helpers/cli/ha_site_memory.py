"""`ha-site-memory`."""

from typing import TYPE_CHECKING

import click

from helpers import house
from helpers.base.paths import Paths
from helpers.cli.common import Group
from helpers.cli.output import EXIT_CODES, prints_result, with_core

if TYPE_CHECKING:
    from helpers.ha.core import Core


@click.group(cls=Group, epilog=EXIT_CODES)
def main() -> None:
    """A map of floors, areas, devices and aliases, with your HA_SITE_NOTES.md."""


@main.command()
@with_core
def refresh(core: "Core") -> object:
    """Read the house afresh."""
    return house.site_memory.summary(house.site_memory.refresh(core, Paths.find()))


@main.command()
@prints_result
def status() -> object:
    """What the map holds, and how old it is."""
    return house.site_memory.status(Paths.find())


@main.command()
@click.argument("phrase", nargs=-1, required=True)
@prints_result
def find(phrase: tuple[str, ...]) -> object:
    """Rank the entities that PHRASE may mean. Exits 1 if there are none."""
    return house.find.find(Paths.find(), " ".join(phrase))
