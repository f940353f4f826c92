"""`agent-terminal changes`. It works with or without the server."""

import sys

import click

from helpers import changes as desk
from helpers.base.errors import UserError
from helpers.base.paths import Paths
from helpers.cli import changes_text as text
from helpers.cli.common import Group, echo_json, json_option

id_argument = click.argument("id_", metavar="[ID]", type=click.IntRange(0), required=False)


@click.group(cls=Group)
def changes() -> None:
    """See what changed in the config folder, check it, and undo it.

    With no ID, a command takes the latest change. ID 0 is what no checkpoint has yet.
    """


@changes.command("list")
@click.option("--limit", type=click.IntRange(1), default=30, show_default=True)
@json_option
def list_(limit: int, as_json: bool) -> None:
    """List turns and checkpoints, newest first, and what is not covered."""
    found = desk.overview.overview(Paths.find(), limit)
    echo_json(found) if as_json else click.echo(text.overview(found))


@changes.command()
@id_argument
@json_option
def diff(id_: int | None, as_json: bool) -> None:
    """Show what a turn or checkpoint changed, with secrets masked."""
    try:
        found = desk.diffs.detail(Paths.find(), id_)
    except desk.view.NothingChangedError as nothing:
        echo_json({"entry": None, "files": []}) if as_json else click.echo(nothing)
    else:
        echo_json(found) if as_json else click.echo(text.detail(found))


@changes.command()
@click.argument("label", nargs=-1)
def checkpoint(label: tuple[str, ...]) -> None:
    """Record what has changed since the checkpoint before, and print the new one's ID."""
    click.echo(desk.checkpoints.checkpoint(Paths.find(), " ".join(label)).id)


@changes.command()
@id_argument
@click.option("--yes", "-y", is_flag=True, help="Do not ask.")
@click.option(
    "--file", "files", multiple=True, metavar="PATH", help="Only this file, folder or item."
)
@click.option("--keep-later", is_flag=True, help="Leave what has a later edit that collides.")
@click.option("--force", is_flag=True, help="With --yes: go on despite later edits and overlaps.")
def undo(id_: int | None, yes: bool, files: tuple[str, ...], keep_later: bool, force: bool) -> None:
    """Revert what a turn or checkpoint changed. An undo can itself be undone."""
    paths = Paths.find()
    names = [name.removeprefix(f"{paths.config}/").removeprefix("./").rstrip("/") for name in files]
    request = desk.undo.UndoRequest(id_, names, keep_later)
    preview = desk.undo.preview_undo(paths, request)
    click.echo(text.preview(preview))
    if not preview.steps:
        cause = (
            "it cannot be reversed"
            if preview.refused or preview.irreversible
            else "all is as it was"
        )
        raise UserError(f"Nothing to undo: {cause}.")
    if yes and not force and (preview.conflicts or preview.overlaps):
        keep = ", or --keep-later to leave those files" if preview.conflicts else ""
        raise UserError(f"Nothing was undone. Add --force to go on all the same{keep}.")
    if not yes and not sys.stdin.isatty():
        raise UserError("Nothing was undone. Add --yes, since there is no terminal to ask at.")
    if not yes:
        click.confirm("Undo?", abort=True)
    result = desk.undo.undo(paths, request, preview.token)
    touches_core = result.needs_reload
    result.needs_reload = touches_core and desk.apply.is_due(paths)
    click.echo(text.undone(result))
    if touches_core and (verdict := desk.overview.overview(paths, 1).verdict):
        click.echo(text.verdict(verdict, desk.apply.offer(paths)))
    sys.exit(any(name in preview.steps for name in result.refused))


@changes.command()
@id_argument
@json_option
def check(id_: int | None, as_json: bool) -> None:
    """Check the configuration. What is not loaded yet is new, as is all since ID.

    Exits 1 on failure.
    """
    paths = Paths.find()
    verdict = desk.check.check(paths, id_)
    offer = desk.apply.offer(paths)
    if as_json:
        echo_json({"verdict": verdict, "offer": offer})
    else:
        click.echo(text.verdict(verdict, offer))
    sys.exit(verdict.status == "failed")


@changes.command()
def reload() -> None:
    """Check, then call the smallest set of reloads that applies the changes."""
    paths = Paths.find()
    done = desk.apply.reload(paths)
    called = f"Called {', '.join(done.reloads)}." if done.reloads else "There is nothing to reload."
    click.echo("\n".join([called, *text.not_working(done), *text.advice(desk.apply.offer(paths))]))
    sys.exit(bool(done.not_working))


@changes.command()
@click.option("--backup", "backup_first", is_flag=True, help="Make a backup first.")
def restart(backup_first: bool) -> None:
    """Check, restart Home Assistant, and wait for it. Refuses if the check fails.

    If it does not come back, the last configuration that ran is put back.
    """
    done = desk.apply.restart(Paths.find(), backup_first=backup_first)
    click.echo("\n".join(["Home Assistant has restarted.", *text.not_working(done)]))
    sys.exit(bool(done.not_working))
