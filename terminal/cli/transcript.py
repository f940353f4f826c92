"""`agent-terminal transcript`."""

import click

from helpers.base.errors import UserError
from helpers.base.options import load_options
from helpers.base.paths import Paths
from terminal.session.transcript import log


@click.command()
@click.argument("lines", type=click.IntRange(min=1), default=200)
@click.option("--follow", "-f", is_flag=True, help="Go on printing as it grows.")
def transcript(lines: int, follow: bool) -> None:
    """Print the last LINES lines (default 200) of the transcript, in which secrets are masked."""
    paths = Paths.find()
    text = log.read_all(paths)
    if not text and not load_options(paths).transcript:
        raise UserError("The transcript is turned off in the options.")
    click.echo(b"".join(text.splitlines(keepends=True)[-lines:]), nl=False)
    for more in log.follow(paths) if follow else ():
        click.echo(more, nl=False)
