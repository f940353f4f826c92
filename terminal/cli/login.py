"""`agent-terminal login`."""

from typing import TextIO

import click
import segno

from helpers.agents import sign_in
from helpers.agents.adapter import Cli
from helpers.agents.callback import forward_callback
from helpers.agents.registry import CLIS
from helpers.base.errors import UserError
from helpers.base.paths import Paths
from terminal.session.accounts import adopt_account
from terminal.session.tmux import Tmux

METHODS = [method for adapter in CLIS.values() for method in adapter.sign_ins]
PASTE_PROMPTS = {"code": "Paste the code", "callback": "Paste the address that did not load"}


@click.command()
@click.argument("name", type=click.Choice(list(CLIS)), required=False)
@click.option("--method", type=click.Choice(METHODS), help="[default: the agent's first]")
@click.option("--callback", metavar="ADDRESS", help="Finish a sign-in that ended at localhost.")
@click.option(
    "--import",
    "file",
    type=click.File(encoding="utf-8-sig", errors="replace"),
    help="Take over an auth.json; - reads standard input.",
)
@click.option("--allow-api-key", is_flag=True, help="Import even a key that is billed by use.")
@click.option("--sign-out", is_flag=True, help="Remove the credentials.")
def login(
    name: str | None,
    method: str | None,
    callback: str | None,
    file: TextIO | None,
    allow_api_key: bool,
    sign_out: bool,
) -> None:
    """Sign an agent in or out. With no NAME, show each agent's status."""
    paths, actions = Paths.find(), sum(map(bool, (method, callback, file, sign_out)))
    if actions > bool(name):
        raise click.UsageError("Name an agent, and one thing to do with it.")
    if name:
        adapter = CLIS[name]
        if sign_out:
            sign_in.sign_out(paths, adapter)
        elif callback:
            forward_callback(adapter, callback)
        elif file:
            text = file.read(sign_in.MAX_CREDENTIALS_BYTES + 1)
            sign_in.import_credentials(paths, adapter, text, allow_key=allow_api_key)
        else:
            _sign_in(paths, adapter, method or next(iter(adapter.sign_ins)))
        adopt_account(Tmux(paths), name, signed_in=not sign_out)
    for adapter in [CLIS[name]] if name else CLIS.values():
        found = sign_in.account(paths, adapter)
        click.echo(f"{adapter.label}: {found.sign_in_status if name else found}")


def _sign_in(paths: Paths, adapter: Cli, method: str) -> None:
    attempt = sign_in.Attempt(paths, adapter, method)
    try:
        click.echo(f"{attempt.way.first}\nOpen: {attempt.address}".strip())
        if attempt.code:
            segno.make(attempt.address).terminal(compact=True, border=2)
            click.echo(f"Enter this code there: {attempt.code}\nWaiting…")
        while not attempt.code and not attempt.wait(0):
            try:
                attempt.submit(click.prompt(PASTE_PROMPTS[attempt.way.needs]))
                break
            except UserError as error:
                click.echo(error, err=True)
        attempt.wait()
    finally:
        attempt.cancel()
