"""Commands that manage the agent CLIs."""

import click

from helpers.agents.install import install, install_patiently, resolve_version
from helpers.agents.registry import ADAPTERS, CLIS
from helpers.base.errors import UserError
from helpers.base.paths import Paths


@click.command()
@click.argument("name", type=click.Choice(list(CLIS)))
@click.option("--wait", is_flag=True, help="Keep trying until it works.")
def install_agent(name: str, wait: bool) -> None:
    """Install the tested version of an agent from its maker's package."""
    (install_patiently if wait else install)(Paths.find(), CLIS[name])


@click.command()
@click.argument("name", type=click.Choice(list(ADAPTERS)))
@click.argument("version", default="latest")
def update_agent(name: str, version: str) -> None:
    """Move an agent to VERSION: `latest` (the default), `tested` or a number.

    The new version must first pass a rehearsal of approvals and masking, or the old one stays.
    """
    from helpers.agents.rehearsal import rehearse

    paths, adapter = Paths.find(), ADAPTERS[name]
    number = resolve_version(adapter, version)
    try:
        install(paths, adapter, number, vet=lambda program: rehearse(paths, adapter, program))
    except UserError as error:
        raise UserError(f"Rolled back from {adapter.label} {number}: {error}") from error
    click.echo(f"{adapter.label} {number} is installed. `agent-terminal restart` starts it.")
