"""Change Desk's operations."""

from typing import Annotated

from msgspec import Meta, Struct

from helpers.base.errors import UserError
from helpers.base.paths import Paths
from helpers.changes import apply, checkpoints, diffs
from helpers.changes import check as checking
from helpers.changes import undo as undoing
from helpers.changes.overview import Overview, overview
from helpers.changes.status_line import StatusLine, status_line
from helpers.changes.verdict import Verdict
from helpers.monitor.findings import Observation, latest


class DeskQuery(Struct, forbid_unknown_fields=True):
    limit: Annotated[int, Meta(ge=1, le=2_000)] = 30


class DeskState(Struct):
    monitor: Observation | None
    changes: Overview | None
    problem: str = ""  # why there are no `changes`


class EntryId(Struct, forbid_unknown_fields=True):
    id: int


class UndoCommand(EntryId):
    files: list[str] = []  # by default, all
    keep_later: bool = False
    consent: str = ""  # the token of the preview that the user has seen
    reload: bool = False


class UndoReply(Struct):
    """Either `preview` or `undone` is set."""

    preview: diffs.UndoPreview | None = None
    undone: undoing.UndoResult | None = None
    reloaded: list[str] = []
    not_reloaded: str = ""  # why


class ApplyOptions(Struct, forbid_unknown_fields=True):
    backup: bool = False


class Loaded(Struct):
    times: dict[str, float]  # by reload action; an empty one stands for a start


class InterruptedTurn(Struct):
    session: str
    before: float


def state(paths: Paths, request: DeskQuery) -> DeskState:
    """Return the list of changes and the monitor's findings."""
    try:
        return DeskState(latest(paths), overview(paths, request.limit))
    except UserError as error:  # the monitor is still worth showing
        return DeskState(latest(paths), None, str(error))


def status(paths: Paths) -> StatusLine:
    """Return what the line under the terminal says."""
    return status_line(paths)


def detail(paths: Paths, request: EntryId) -> diffs.Detail:
    """Return an entry's diffs."""
    return diffs.detail(paths, request.id)


def undo(paths: Paths, request: UndoCommand) -> UndoReply:
    """Undo an entry, or return a preview if there is something to warn of first."""
    wanted = undoing.UndoRequest(request.id, request.files, request.keep_later)
    preview = undoing.preview_undo(paths, wanted)
    if not preview.steps or (preview.is_in_doubt and request.consent != preview.token):
        return UndoReply(preview=preview)
    reply = UndoReply(undone=(undone := undoing.undo(paths, wanted, preview.token)))
    if request.reload:
        try:
            reply.reloaded = apply.reload(paths).reloads
        except UserError as error:
            reply.not_reloaded = str(error)
    undone.needs_reload = undone.needs_reload and apply.is_due(paths)
    return reply


def check(paths: Paths) -> Verdict:
    """Check the configuration."""
    return checking.check(paths)


def offer(paths: Paths) -> apply.Offer:
    """Return the ways to apply the checked changes."""
    return apply.offer(paths)


def reload(paths: Paths, request: ApplyOptions) -> apply.Applied:
    """Reload what has changed, and confirm it."""
    return apply.reload(paths, backup_first=request.backup)


def restart(paths: Paths, request: ApplyOptions) -> apply.Applied:
    """Restart Home Assistant if the check passes, and wait for it."""
    return apply.restart(paths, backup_first=request.backup)


def loaded(paths: Paths, request: Loaded) -> None:
    """Take note that Core has reloaded or started."""
    apply.on_loaded_elsewhere(paths, request.times)


def checkpoint(paths: Paths) -> None:
    """Take a checkpoint."""
    checkpoints.checkpoint(paths, "")


def close_turn(paths: Paths, request: InterruptedTurn) -> None:
    """Close the session's turn if it is still open, and take the first checkpoint if it is due."""
    checkpoints.prepare(paths)
    if request.session:
        checkpoints.abandon_turn(paths, request.session, request.before)
