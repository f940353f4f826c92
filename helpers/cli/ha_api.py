"""`ha-api`."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import click

from helpers import diagnosis, house
from helpers.base.paths import Paths
from helpers.cli.common import Group
from helpers.cli.output import (
    EXIT_CODES,
    domain_option,
    pattern_option,
    prints_result,
    read_input,
    with_core,
)

if TYPE_CHECKING:
    from helpers.diagnosis.period import Period
    from helpers.ha.core import Core

STATISTICS_HOURS = {"5minute": 6, "hour": 48, "day": 31 * 24, "week": 182 * 24, "month": 366 * 24}
SPIKES_HOURS = 90 * 24


def period_options(command: Callable[..., object]) -> Callable[..., object]:
    times = "In the house's zone, such as 2026-03-01, '2026-03-01 18:30' or 'yesterday 22:00'."
    hours = click.FloatRange(0, 24 * 366 * 30, min_open=True)
    command = click.option("--hours", type=hours, help="How far back, in place of --from.")(command)
    command = click.option("--to", "end", metavar="TIME", help="A day counts whole.")(command)
    return click.option("--from", "start", metavar="TIME", help=times)(command)


def _period(core: "Core", given: dict[str, Any], usual_hours: float = 24) -> "Period":
    hours = given["hours"] or usual_hours
    return diagnosis.period.period(core.zone(), given["start"], given["end"], hours)


@click.group(cls=Group, epilog=EXIT_CODES)
def main() -> None:
    """Read Home Assistant's live states, actions, history and logs. It changes nothing."""


@main.command()
@click.argument("entity")
@with_core
def state(core: "Core", entity: str) -> object:
    """One entity's state and attributes."""
    return house.states.get_state(core, entity)


@main.command()
@pattern_option
@domain_option
@click.option("--state", help="Only in this state, such as unavailable, or on,open.")
@with_core
def states(core: "Core", pattern: str | None, domain: str | None, state: str | None) -> object:
    """Entities and their states, by id or name."""
    return house.states.list_states(core, domain, pattern, state)


@main.command()
@domain_option
@with_core
def services(core: "Core", domain: str | None) -> object:
    """The actions that exist; with --domain, their fields too."""
    return house.states.list_actions(core, domain)


@main.command()
@click.argument("entities", metavar="ENTITY...", nargs=-1, required=True)
@period_options
@with_core
def history(core: "Core", entities: tuple[str, ...], **period: Any) -> object:
    """Past states, newest first; by default of the last day."""
    return diagnosis.history.history(core, entities, _period(core, period))


@main.command()
@click.argument("entities", metavar="[ENTITY]...", nargs=-1)
@period_options
@with_core
def logbook(core: "Core", entities: tuple[str, ...], **period: Any) -> object:
    """What happened and what caused it, newest first; by default in the last day."""
    return diagnosis.history.logbook(core, entities, _period(core, period))


@main.command()
@click.argument("ids", metavar="[ID]...", nargs=-1)
@click.option("--by", type=click.Choice([*STATISTICS_HOURS]), default="day", show_default=True)
@click.option("--spikes", is_flag=True, help="Find unusual hours; with no ID, in every meter.")
@pattern_option
@period_options
@with_core
def statistics(
    core: "Core", ids: tuple[str, ...], by: str, spikes: bool, pattern: str | None, **period: Any
) -> object:
    """Long-term statistics, newest first. With no ID, which there are, and their problems."""
    if spikes:
        return diagnosis.statistics.spikes(core, ids, _period(core, period, SPIKES_HOURS))
    if not ids:
        return diagnosis.statistics.list_statistics(core, pattern)
    return diagnosis.statistics.statistics(
        core, ids, by, _period(core, period, STATISTICS_HOURS[by])
    )


@main.command()
@with_core
def database(core: "Core") -> object:
    """The database's size, and the entities that fill it, noisiest first."""
    return diagnosis.database.database(core, Paths.find())


@main.command()
@click.argument("source", default="core")
@pattern_option
@click.option("--lines", type=click.IntRange(2, 100_000), default=2_000, show_default=True)
@prints_result
def logs(source: str, pattern: str | None, lines: int) -> object:
    """A log, with repeats grouped. SOURCE is core, supervisor, host or an add-on's name."""
    return diagnosis.logs.logs(Paths.find(), source, pattern, lines)


@main.command()
@with_core
def repairs(core: "Core") -> object:
    """The open repairs, gravest first."""
    return diagnosis.repairs.repairs(core)


@main.command()
@click.argument("text")
@with_core
def template(core: "Core", text: str) -> object:
    """Render the Jinja template TEXT, or standard input for -."""
    return house.states.render_template(core, read_input(text) if text == "-" else text)
