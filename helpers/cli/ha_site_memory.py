"""`ha-site-memory`."""

from typing import TYPE_CHECKING

import click

from helpers.base.paths import Paths
from helpers.cli.common import Group
from helpers.cli.output import EXIT_CODES, asking_core, reporting

if TYPE_CHECKING:
    from helpers.ha.core import Core


@click.group(cls=Group, epilog=EXIT_CODES)
def main() -> None:
    """A map of floors, areas, devices and aliases, with your HA_SITE_NOTES.md."""


@main.command()
@asking_core
def refresh(core: "Core") -> object:
    """Read the house afresh."""
    from helpers.house import site_memory

    return site_memory.summary(site_memory.refresh(core, Paths.find()))


@main.command()
@reporting
def status() -> object:
    """What the map holds, and how old it is."""
    from helpers.house import site_memory

    return site_memory.status(Paths.find())


@main.command()
@click.argument("phrase", nargs=-1, required=True)
@reporting
def find(phrase: tuple[str, ...]) -> object:
    """Rank the entities that PHRASE may mean. Exits 1 if there are none."""
    from helpers.house.find import find

    return find(Paths.find(), " ".join(phrase))
