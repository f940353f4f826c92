"""`ha-screenshot`."""

import shutil
import subprocess
import sys

import click

from helpers.agents.permissions import in_our_image
from helpers.base.errors import UserError
from helpers.base.paths import Paths, own_module
from helpers.cli.common import Command, echo_json, json_option

PACKAGES = ("chromium", "fonts-dejavu-core")


@click.command("ha-screenshot", cls=Command)
@click.argument("dashboard")
@json_option
def main(dashboard: str, as_json: bool) -> None:
    """Photograph a dashboard at desktop and phone sizes, and report what is broken on it.

    DASHBOARD is its path in the address bar, such as my-home or my-home/kitchen.
    Exits with 1 if a card is broken, a resource fails or the console shows an error.
    """
    from helpers.base.options import load_options
    from helpers.dashboard.check import check_dashboard

    paths = Paths.find()
    if not load_options(paths).dashboard_check:
        raise UserError("The dashboard check is off. The user can turn on `dashboard_check`.")
    found = check_dashboard(paths, dashboard, _chromium)
    problems = [
        *(f"Broken card: {text}" for text in found.broken_cards),
        *(f"Failed resource: {text}" for text in found.failed_resources),
        *(f"Console error: {text}" for text in found.console_errors),
    ]
    if as_json:
        echo_json(found)
    else:
        pictures = [f"Picture: {picture}" for picture in found.pictures]
        for line in [*pictures, f"Cards: {found.cards}", *(problems or ["No problems found."])]:
            click.echo("".join(letter if letter.isprintable() else " " for letter in line))
    sys.exit(bool(problems))


def _chromium() -> str:
    """Return Chromium's path. In our image, install it first."""
    if in_our_image():  # even if it is there, since an installation may be under way
        if not shutil.which("chromium"):
            click.echo("Installing Chromium. This takes a few minutes, once per update.", err=True)
        # In a session of its own: an agent that tires of waiting must not kill apt half way.
        installer = subprocess.run(
            own_module(__name__), input="", capture_output=True, text=True, start_new_session=True
        )
        if installer.returncode:
            raise UserError(f"Chromium could not be installed: {installer.stderr.strip()}")
    if program := shutil.which("chromium"):
        return program
    raise UserError("Chromium is not installed. On Debian: sudo apt-get install chromium")


if __name__ == "__main__":
    from helpers.addon.packages import install

    try:
        install(Paths.find(), "apt", PACKAGES)
    except UserError as error:
        sys.exit(str(error))
