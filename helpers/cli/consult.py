"""`consult`."""

import io
import signal
import sys
from contextlib import closing

import click

from helpers.agents.registry import CLIS
from helpers.base.paths import Paths
from helpers.cli.common import Command, echo_json, json_option


@click.command(cls=Command)
@click.argument("question", nargs=-1)
@click.option(
    "--agent",
    "names",
    multiple=True,
    type=click.Choice(sorted(CLIS)),
    help="Whom to ask; may be repeated.  [default: all that are enabled]",
)
@click.option(
    "--timeout",
    type=click.IntRange(1, 3_600),
    default=300,
    show_default=True,
    help="Seconds to wait for each.",
)
@json_option
def main(question: tuple[str, ...], names: tuple[str, ...], timeout: int, as_json: bool) -> None:
    """Ask other models for a second opinion. They read a copy of the config folder, less secrets.

    With no QUESTION, or with - as one of its words, standard input is read. Enable consultants in
    Settings first. Exits with 0 if at least one answered.
    """
    from helpers.consult.ask import MAX_QUESTION_CHARACTERS, consult

    if not question and sys.stdin.isatty():
        raise click.UsageError("Give a question, as arguments or on standard input.")
    text = " ".join(word for word in question if word != "-")
    if not question or "-" in question:
        piped = io.TextIOWrapper(sys.stdin.buffer, "utf-8-sig", "replace")
        text = f"{text}\n\n{piped.read(MAX_QUESTION_CHARACTERS + 1)}".removeprefix("\n\n")
    for number in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, signal.default_int_handler)
    was_answered = False
    text = text.encode(errors="replace").decode()
    with closing(consult(Paths.find(), text, names, timeout)) as replies:
        for reply in replies:
            was_answered |= bool(reply.answer)
            if as_json:
                echo_json(reply)
                continue
            facts = f" ({reply.model}, {reply.seconds:g} s)" if reply.model else ""
            click.secho(f"── {reply.label}{facts} ──", bold=True)
            click.echo(reply.answer or f"No answer. {reply.failure}")
            click.secho(f"Isolation: {reply.walls}\n" if reply.walls else "", dim=True)
    sys.exit(not was_answered)
