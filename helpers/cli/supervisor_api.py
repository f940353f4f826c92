"""`supervisor-api`, and our wrapper round the `ha` command."""

import click

from helpers import changes, house
from helpers.base.paths import Paths
from helpers.cli.common import Command
from helpers.cli.output import EXIT_CODES, json_object, prints_result
from helpers.house.report import ApiAnswer, Log, masking_errors
from helpers.secrets.redactor import Redactor


@click.command(cls=Command, epilog=EXIT_CODES)
@click.argument("method")
@click.argument("path")
@click.argument("body", required=False)
@click.option("--force", is_flag=True, help="Restart or update despite the config check.")
@click.option("--classify", is_flag=True, help="Only say: read, change or dangerous.")
@prints_result
def main(method: str, path: str, body: str | None, force: bool, classify: bool) -> object:
    """Send a request to the Supervisor, such as GET /core/info, and log it.

    BODY is a JSON object, @FILE, or @- for standard input.
    """
    if classify:
        return house.supervisor_requests.classify(method.upper(), path)
    data = json_object(body)
    answer = house.supervisor_requests.supervisor_request(
        Paths.find(), method.upper(), path, data, force=force
    )
    _note_change(method.upper(), path, f"supervisor-api {method.upper()} {path}")
    if path.partition("?")[0].endswith("/logs") and isinstance(answer, str):
        return Log(answer)
    return ApiAnswer(answer)


class PassthroughCommand(Command):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        ctx.params["arguments"] = args  # all of them are the real command's, --help included
        return []


@click.command(cls=PassthroughCommand)
def ha(arguments: list[str]) -> None:
    """Home Assistant's own command, logged, and with a config check before a restart or update."""
    paths = Paths.find()
    with masking_errors(Redactor.for_home(paths)):
        code = house.supervisor_requests.run_ha(paths, arguments)
    if not code:
        method, path = house.supervisor_requests.ha_request(arguments)
        _note_change(method, path, "ha" + path.replace("/", " "))
    click.get_current_context().exit(code)


def _note_change(method: str, path: str, command: str) -> None:
    """List a request with the turn in Change Desk, unless it leaves nothing changed."""
    is_passing = path.rstrip("/").endswith(("/restart", "/reload"))
    if not is_passing and house.supervisor_requests.classify(method, path) != "read":
        changes.tool_calls.add_irreversible(Paths.find(), command)
