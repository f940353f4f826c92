"""`solar-toolbox`."""

from pathlib import Path
from typing import Any

import click

from helpers import solar
from helpers.base.paths import Paths
from helpers.cli import modbus
from helpers.cli.common import Group, json_option
from helpers.cli.output import config_option, prints_result
from helpers.house.report import Report

MAX_LIST = 16
EXISTING_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)


def numbers_option(name: str, kind: Any, default: str, about: str) -> modbus.Decorator:
    """Return an option that takes a list of numbers, separated by commas or spaces."""

    def parse(context: click.Context, option: click.Parameter, text: str) -> list[int]:
        numbers = [kind(word, option, context) for word in text.replace(",", " ").split()]
        if len(numbers) > MAX_LIST:
            raise click.BadParameter(f"Give at most {MAX_LIST}.")
        return list(dict.fromkeys(numbers))

    return click.option(name, default=default, show_default=True, callback=parse, help=about)


@click.group(cls=Group, invoke_without_command=True, epilog=modbus.EXIT_CODES)
@json_option
@click.pass_context
def main(context: click.Context, as_json: bool) -> None:
    """Commission inverters, meters and batteries. It never writes to a device."""
    if not context.invoked_subcommand:
        context.invoke(modbus.toolbox, as_json=as_json)
    else:
        context.default_map = {context.invoked_subcommand: {"as_json": as_json, "limit": 0}}


@main.command()
@prints_result
def brief() -> object:
    """The field guide."""
    return solar.texts.text("brief")


@main.command()
@click.argument("cidr")
@numbers_option("--ports", modbus.PORT, "502,80,443,1502", "The ports to try.")
@numbers_option("--units", modbus.UNIT, "1,126,71", "The unit ids to ask for a SunSpec map.")
@modbus.open_only_option
@modbus.timeout_option(1)
@prints_result
def discover(
    cidr: str, ports: list[int], units: list[int], open_only: bool, timeout: float
) -> object:
    """Scan CIDR, and recognise SunSpec devices and common gateways."""
    found = solar.scan.scan(cidr, ports, timeout, modbus.show_progress)
    shown = [port for port in found if port.state == "open" or not open_only]
    # An answer takes longer than a handshake.
    return Report(solar.discover.discover(shown, units, 2 * timeout))


@main.command()
@prints_result
@modbus.target_options
@click.option("--model", type=int, multiple=True, help="Only this SunSpec model; may be repeated.")
def sunspec(target: Any, model: tuple[int, ...]) -> object:
    """Read a SunSpec device, with scale factors applied."""
    return solar.sunspec.report(target, model, click.get_current_context().params["as_json"])


@main.command()
@config_option
@click.option("--offline", is_flag=True, help="Read the files even if Core is running.")
@prints_result
def audit_ha(config: Path | None, offline: bool) -> object:
    """Audit the Energy dashboard's sensors. Warnings alone exit 0."""
    return solar.energy.audit(Paths.find(config).config, offline)


@main.command()
@click.argument("host")
@numbers_option("--ports", modbus.PORT, "", "TCP ports to try, such as 502,80.")
@click.option("--mqtt", type=modbus.PORT, help="An MQTT port, such as 1883; 8883 means TLS.")
@modbus.timeout_option(3)
@prints_result
def check(host: str, ports: list[int], mqtt: int | None, timeout: float) -> object:
    """Check DNS, TCP and MQTT reach. MQTT_USERNAME and MQTT_PASSWORD sign in."""
    return solar.reach.check(host, ports, mqtt, timeout)


@main.command()
@prints_result
def snapshot_plan() -> object:
    """What to record before touching an installer's settings."""
    return solar.texts.text("plan")


@main.command()
@prints_result
@modbus.target_options
@click.option(
    "--range",
    "ranges",
    multiple=True,
    metavar="TYPE:ADDRESS:COUNT",
    help="[default: all of SunSpec]",
)
@modbus.base_option
@click.option("--output", required=True, type=click.Path(path_type=Path), help="A new JSON file.")
def snapshot(
    target: Any, ranges: tuple[str, ...], address_base: str | None, output: Path
) -> object:
    """Record registers in a file."""
    spans = [solar.snapshots.parse_span(text, address_base) for text in ranges]
    return solar.snapshots.record(target, spans, output)


@main.command()
@click.argument("before", type=EXISTING_FILE)
@click.argument("after", type=EXISTING_FILE, required=False)
@prints_result
def diff(before: Path, after: Path | None) -> object:
    """Compare two snapshots, or one with the device as it is now. Exits 1 if they differ."""
    old = solar.snapshots.load(before)
    new = solar.snapshots.load(after) if after else solar.snapshots.take(old.target, old.spans)
    return solar.snapshots.diff(old, new)
