"""Commands that manage the agent CLIs."""

import click

from helpers.agents.install import install
from helpers.agents.registry import ADAPTERS
from helpers.base.paths import Paths


@click.command()
@click.argument("name", type=click.Choice(list(ADAPTERS)))
def install_agent(name: str) -> None:
    """Install the tested version of an agent from its maker's package."""
    install(Paths.find(), ADAPTERS[name])
