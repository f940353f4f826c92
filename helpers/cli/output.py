"""Options, input and output that the Home Assistant commands share."""

import functools
import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from helpers import ha
from helpers.base.errors import UserError
from helpers.base.paths import Paths
from helpers.cli.common import json_option
from helpers.house.report import DEFAULT_LIMIT, Report, format_result, masking_errors
from helpers.secrets.redactor import Redactor

EXIT_CODES = (
    "Exit codes: 0 fine, 1 refused or problems found, 2 wrong usage, 3 Home Assistant "
    "unreachable, 4 bad token."
)
MAX_INPUT_CHARACTERS = 4 << 20  # all that the Supervisor's websocket proxy would take

config_option = click.option(
    "--config",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="The folder with configuration.yaml.  [default: the agent's]",
)
pattern_option = click.option("--pattern", help="A regular expression, such as 'battery|solar'.")
domain_option = click.option("--domain", help="Only this domain, such as light.")


def prints_result(command: Callable[..., Any]) -> Callable[..., None]:
    """Add --json and --limit, and print what the command returns, masked and bounded."""

    @json_option
    @click.option(
        "--limit",
        type=click.IntRange(0),
        default=DEFAULT_LIMIT,
        show_default=True,
        help="Rows to print; 0 prints everything, uncut.",
    )
    @functools.wraps(command)
    def run(as_json: bool, limit: int, **arguments: Any) -> None:
        paths = Paths.find(arguments.get("config"))
        redactor = Redactor.for_home(paths)
        with masking_errors(redactor):
            result = command(**arguments)
        click.echo(format_result(result, redactor, as_json=as_json, limit=limit, counted_in=paths))
        if isinstance(result, Report) and result.failed:
            click.get_current_context().exit(1)

    return run


def with_core(command: Callable[..., Any]) -> Callable[..., None]:
    """Pass a connected Core as the first argument, and print the result as `prints_result` does."""

    @prints_result
    @functools.wraps(command)
    def run(**arguments: Any) -> Any:
        with ha.core.Core.from_environment() as core:
            return command(core, **arguments)

    return run


def read_input(name: str) -> str:
    """Return the text of a file, or of standard input for `-`."""
    try:
        with click.open_file(name, encoding="utf-8-sig") as file:
            text: str = file.read(MAX_INPUT_CHARACTERS + 1)
    except UnicodeDecodeError as error:
        raise UserError(f"{name} is not UTF-8; save it as UTF-8.") from error
    if len(text) > MAX_INPUT_CHARACTERS:
        raise UserError(f"{name} is larger than 4 MiB.")
    return text


def json_object(argument: str | None) -> dict[str, Any] | None:
    """Parse a JSON object from the argument itself, from @FILE, or from standard input for @-."""
    if argument is None:
        return None
    text = read_input(argument[1:]) if argument.startswith("@") else argument
    try:
        value = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise UserError(f"The body is not valid JSON: {error}.") from error
    if not isinstance(value, dict):
        raise UserError('The body must be a JSON object, such as {"key": "value"}.')
    return value
