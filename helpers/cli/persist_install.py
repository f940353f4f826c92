"""`persist-install`."""

import click

from helpers.addon import packages
from helpers.agents.permissions import in_our_image
from helpers.base.errors import UserError
from helpers.base.paths import Paths
from helpers.cli.common import Command


@click.command(cls=Command)
@click.argument("manager", type=click.Choice(["apt", "pip", "list"]))
@click.argument("names", metavar="[NAME]...", nargs=-1)
@click.option("--remove", is_flag=True, help="Take them off the list instead.")
def main(manager: str, names: tuple[str, ...], remove: bool) -> None:
    """Install apt or pip packages, and have them come back after an update."""
    if not in_our_image():
        raise UserError("This works only in the add-on or its image. Here, use apt or pip.")
    paths = Paths.find()
    if manager != "list":
        if not names:
            raise click.UsageError("Name at least one package.")
        change = packages.forget if remove else packages.keep
        change(paths, "apt" if manager == "apt" else "pip", names)
    kept = packages.load_list(paths)
    click.echo(f"apt: {' '.join(kept.apt) or '(none)'}\npip: {' '.join(kept.pip) or '(none)'}")
