"""`agent-terminal savings`."""

import click

from helpers import compact
from helpers.base.paths import Paths
from helpers.cli.common import echo_json, json_option


@click.command()
@json_option
def savings(as_json: bool) -> None:
    """Say how many characters our commands and tools have spared the agent.

    Each table is counted against the same rows as JSON, and each grouped log against the same
    records one by one. What was cut off does not count.
    """
    found = compact.savings.load_savings(Paths.find())
    echo_json(found) if as_json else click.echo(found)
