"""`agent-terminal briefing`."""

import click

from helpers.base.paths import Paths
from helpers.cli.output import reporting


@click.command()
@click.option("--guide", is_flag=True, help="Print the Home Assistant field guide instead.")
@reporting
def briefing(guide: bool) -> object:
    """Print the agent's map: helpers, paths, safety rules and this house."""
    from helpers.consult.advice import advice
    from helpers.house.briefing import briefing, field_guide

    paths = Paths.find()
    return field_guide() if guide else briefing(paths, {"Second opinions": advice(paths)})
