"""`modbus-read`, `modbus-scan` and `modbus-toolbox`, and what `solar-toolbox` shares."""

import functools
import sys
from collections.abc import Callable
from decimal import Decimal, InvalidOperation
from typing import Any

import click

from helpers import solar
from helpers.cli.common import Command
from helpers.cli.output import prints_result
from helpers.house.report import Report
from helpers.solar.names import NUMBER_FORMATS, TABLES

Decorator = Callable[[Callable[..., Any]], Callable[..., Any]]

EXIT_CODES = "Exit codes: 0 fine, 1 refused or problems found, 2 wrong usage, 3 no answer."
UNCUT = {"default_map": {"limit": 0}}  # the user has named the size already
PORT = click.IntRange(1, 65_535)
UNIT = click.IntRange(0, 255)
ORDER = click.Choice(["big", "little"])

base_option = click.option(
    "--address-base",
    type=click.Choice(["zero", "one", "modicon"]),
    help="How the manual counts: the first holding register is 0, 1 or 40001.  [default: zero]",
)
open_only_option = click.option("--open-only", is_flag=True, help="Leave out what did not answer.")


def timeout_option(default: float) -> Decorator:
    seconds = click.FloatRange(0.01, 120)
    return click.option(
        "--timeout", type=seconds, default=default, show_default=True, help="Seconds."
    )


def target_options(command: Callable[..., Any]) -> Callable[..., Any]:
    """Add the options that name a device, and pass them on as one `target`."""

    @click.option("--host", required=True)
    @click.option("--port", type=PORT, default=502, show_default=True)
    @click.option("--unit", type=UNIT, default=1, show_default=True, help="The unit, or slave, id.")
    @click.option(
        "--framing", type=click.Choice(["tcp", "rtu"]), default="tcp", help="rtu is RTU over TCP."
    )
    @timeout_option(3)
    @click.option(
        "--chunk", type=click.IntRange(1, 125), default=124, help="Registers a request, at most."
    )
    @functools.wraps(command)
    def run(**arguments: Any) -> Any:
        fields = solar.device.Target.__struct_fields__
        target = solar.device.Target(**{name: arguments.pop(name) for name in fields})
        return command(target, **arguments)

    return run


def show_progress(done: int, total: int) -> None:
    if sys.stderr.isatty():
        click.echo(f"\rScanned {done} of {total} hosts", err=True, nl=done == total)
    elif done * 4 // total > (done - 1) * 4 // total:
        click.echo(f"Scanned {done} of {total} hosts", err=True)


def _scale(_: click.Context, __: click.Parameter, text: str) -> Decimal:
    try:
        if Decimal("1e-12") <= abs(scale := Decimal(text)) <= Decimal("1e12"):
            return scale
    except InvalidOperation:
        pass
    raise click.BadParameter("Give a factor with a decimal point, such as 0.1.")


@click.command(cls=Command, epilog=EXIT_CODES, context_settings=UNCUT)
@prints_result
@target_options
@click.option("--type", "table", type=click.Choice(TABLES), default="holding", show_default=True)
@click.option("--address", required=True, help="Decimal, or hexadecimal with 0x.")
@base_option
@click.option(
    "--count", type=click.IntRange(1, 65_536), help="Registers or bits.  [default: one value]"
)
@click.option("--decode", type=click.Choice([*NUMBER_FORMATS, "string"]))
@click.option(
    "--byte-order", type=ORDER, default="big", show_default=True, help="Within a register."
)
@click.option(
    "--word-order", type=ORDER, default="big", show_default=True, help="Of a value's registers."
)
@click.option("--scale", default="1", callback=_scale, help="Multiplies the decoded value.")
@click.option(
    "--snippet", is_flag=True, help="Add a Home Assistant `modbus:` sensor for the reading."
)
def read(
    target: Any,
    table: Any,
    address: str,
    address_base: str | None,
    count: int | None,
    decode: str | None,
    snippet: bool,
    **layout: Any,
) -> object:
    """Read Modbus registers or bits. It cannot write."""
    if not decode and solar.decoding.Decoding("", **layout) != solar.decoding.Decoding(""):
        raise click.UsageError("--byte-order, --word-order and --scale need --decode.")
    decoding = solar.decoding.Decoding(decode, **layout) if decode else None
    start = solar.addresses.wire_address(address, address_base, table)
    request = (target, table, start, count, decoding)
    sensor = {"snippet": solar.reading.snippet(*request)} if snippet else {}
    report = solar.reading.read(*request)
    return report._replace(facts={**report.facts, **sensor})


@click.command(cls=Command, epilog=EXIT_CODES, context_settings=UNCUT)
@click.argument("cidr")
@click.option("--port", type=PORT, default=502, show_default=True)
@open_only_option
@timeout_option(1)
@prints_result
def scan(cidr: str, port: int, open_only: bool, timeout: float) -> object:
    """Find the hosts in CIDR, 1,024 at most, that have the Modbus port open."""
    found = solar.scan.scan(cidr, [port], timeout, show_progress)
    opened = [each for each in found if each.state == "open"]
    rows = [each._asdict() for each in (opened if open_only else found)]
    return Report(rows, {"scanned": len(found), "open": len(opened)})


@click.command(cls=Command)
@prints_result
def toolbox() -> object:
    """Examples for the Modbus and solar tools, and the installed versions."""
    return solar.texts.examples()
