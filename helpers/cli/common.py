"""What all of our commands share."""

from typing import Any

import click

from helpers.base.errors import UserError

json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")


class Command(click.Command):
    """A command that reports an expected failure as one line on stderr, with its exit code."""

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise  # click ends quietly on it, as `| head` expects
        except (UserError, OSError) as error:
            click.echo(f"Error: {error}", err=True)
            ctx.exit(error.exit_code if isinstance(error, UserError) else 1)


def echo_json(value: object) -> None:
    import msgspec  # spares `--help` its import

    click.echo(msgspec.json.encode(value))


class Group(Command, click.Group):
    """A `Command` with subcommands."""
