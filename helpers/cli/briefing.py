"""`agent-terminal briefing`."""

import click

from helpers import house
from helpers.base.paths import Paths
from helpers.cli.output import prints_result


@click.command()
@click.option("--guide", is_flag=True, help="Print the Home Assistant field guide instead.")
@prints_result
def briefing(guide: bool) -> object:
    """Print the agent's map: helpers, paths, safety rules and this house."""
    from helpers.consult.advice import advice

    if guide:
        return house.briefing.field_guide()
    paths = Paths.find()
    return house.briefing.briefing(paths, {"Second opinions": advice(paths)})
