"""`ha-replay`."""

import sys

import click

from helpers import replay
from helpers.cli.common import Command, echo_json, json_option
from helpers.cli.output import EXIT_CODES, read_input


@click.command("ha-replay", cls=Command, epilog=EXIT_CODES)
@click.argument("name", required=False)
@click.option("--file", metavar="DRAFT", help="One automation as YAML, or - for standard input.")
@click.option("--days", type=click.FloatRange(0, 366, min_open=True), help="[default: 7]")
@click.option("--from", "start", metavar="TIME", help="The start of the period.")
@click.option("--to", "end", metavar="TIME", help="Its end.  [default: now]")
@click.option("--at", metavar="TIME", help="Only this moment, with the present states.")
@click.option(
    "--set",
    "states",
    multiple=True,
    metavar="ENTITY=STATE[@TIME]",
    help="A made-up state: from the start, or as a change at TIME.",
)
@click.option(
    "--event", "events", multiple=True, metavar="TYPE[=JSON][@TIME]", help="A made-up event."
)
@json_option
def main(
    name: str | None,
    file: str | None,
    days: float | None,
    start: str | None,
    end: str | None,
    at: str | None,
    states: tuple[str, ...],
    events: tuple[str, ...],
    as_json: bool,
) -> None:
    """Show what an automation would have done, on the recorded history. It acts on nothing.

    NAME is its id, entity id or alias. TIME is like 22:00, "yesterday 22:00", "2026-10-25 02:30",
    sunset or sunset-00:30.

    Helpers, timers and scripts respond to its calls. Devices do not: they follow the history.
    """
    if (name is None) == (file is None):
        raise click.UsageError("Give either NAME or --file.")
    draft = file and read_input(file)
    found = replay.command.report(name or str(file), draft, days, start, end, at, states, events)
    lines = [*found["summary"], *(f"Warning: {warning}" for warning in found["warnings"])]
    echo_json(found) if as_json else click.echo("\n".join(lines))
    sys.exit(bool(found["error"]))
