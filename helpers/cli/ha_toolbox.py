"""`ha-toolbox` and `ha-mcp-status`."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from helpers import diagnosis, house
from helpers.base.paths import Paths
from helpers.cli import ha_api
from helpers.cli.common import Command, Group, json_option
from helpers.cli.output import EXIT_CODES, config_option, prints_result, with_core
from helpers.house.gitignore import gitignore

if TYPE_CHECKING:
    from helpers.ha.core import Core


@click.group(cls=Group, invoke_without_command=True, epilog=EXIT_CODES)
@json_option
@click.pass_context
def main(context: click.Context, as_json: bool) -> None:
    """Get your bearings in this Home Assistant. It changes nothing."""
    if not context.invoked_subcommand:
        context.invoke(orientation, as_json=as_json)
    elif as_json:
        context.default_map = {context.invoked_subcommand: {"as_json": True}}


main.add_command(ha_api.states)
main.add_command(ha_api.services)


@main.command()
@prints_result
def orientation() -> object:
    """The house, the folders and where to start. The default."""
    return house.toolbox.orientation(Paths.find())


@main.command()
@prints_result
def tools() -> object:
    """The helpers and other programs that are installed here."""
    return house.toolbox.installed_tools()


@main.command()
@config_option
@click.option("--offline", is_flag=True, help="Do not ask Core which entities and actions exist.")
@prints_result
def audit_config(config: Path | None, offline: bool) -> object:
    """Find faults in the YAML, with file and line. Warnings alone exit 0."""
    return house.validation.audit_folder(Paths.find(config).config, offline)


@main.command()
@click.argument("name")
@with_core
def refs(core: "Core", name: str) -> object:
    """Every use of an entity, action, device, area, floor or label, even one that is gone."""
    return diagnosis.usage.find_references(core, Paths.find(), name)


@main.command()
@with_core
def dead(core: "Core") -> object:
    """References to what does not exist."""
    return diagnosis.usage.dead_references(core, Paths.find())


@main.command()
@with_core
def unused(core: "Core") -> object:
    """Helpers, scripts and scenes that nothing is known to use."""
    return diagnosis.usage.unused(core, Paths.find())


@main.command()
@click.argument("entity", required=False)
@with_core
def updates(core: "Core", entity: str | None) -> object:
    """Is it safe to update? With an update ENTITY, the whole of its release notes."""
    return diagnosis.updates.update_report(core, Paths.find(), entity)


@main.command("gitignore")
def print_gitignore() -> None:
    """Print a .gitignore that keeps this home's secrets and databases out of git."""
    click.echo(gitignore(Paths.find()), nl=False)


@click.command(cls=Command)
@prints_result
def mcp_status() -> object:
    """Whether Home Assistant's MCP server, and ours, answer. Exits 1 if one is broken."""
    return house.mcp_status.mcp_report(Paths.find())
