"""Change Desk's operations. `terminal/static/desk/types.ts` is the twin of their results."""

import time
from collections.abc import Callable
from contextlib import ExitStack, suppress
from hashlib import sha1
from threading import Event
from typing import TYPE_CHECKING, Annotated

import msgspec
from msgspec import Meta, Struct

from helpers.base.errors import UserError
from helpers.base.paths import Paths
from helpers.cli.operation import run_operation

if TYPE_CHECKING:
    from helpers.changes.undo import Request

WAIT_S = 50  # proxies commonly give up on a silent request after 60
SETTLE_S = 0.2  # one edit is often several writes
POLL_S = 5  # where the system allows no more watches


class Arguments(Struct, forbid_unknown_fields=True):
    id: int | None = None
    files: list[str] = []
    keep_later: bool = False
    consent: str | None = None
    reload: bool = False
    backup: bool = False
    limit: Annotated[int, Meta(ge=1, le=2_000)] = 30
    seen: str = ""
    session: str = ""
    before: float = 0


def state(paths: Paths, arguments: Arguments) -> dict[str, object]:
    from helpers.changes.overview import overview
    from helpers.monitor.findings import latest

    found: dict[str, object] = {"monitor": latest(paths), "changes": None, "problem": ""}
    try:
        found["changes"] = overview(paths, arguments.limit)
    except UserError as error:  # the monitor is still worth showing
        found["problem"] = str(error)
    return {**found, "token": sha1(msgspec.json.encode(found)).hexdigest()}


def wait(paths: Paths, arguments: Arguments) -> object:
    """The state, once it differs from the one that was `seen`."""
    from helpers.changes import history
    from helpers.changes.watch import watching
    from helpers.monitor import findings

    deadline, folders = (
        time.monotonic() + WAIT_S,
        [history.folder_of(paths), findings.folder_of(paths)],
    )
    if (now := state(paths, arguments))["token"] != arguments.seen:
        return now
    with ExitStack() as stack:
        stirred, pause = Event(), WAIT_S if now["problem"] else POLL_S
        if not now["problem"]:  # a folder that is too large to scan is too large to watch
            with suppress(OSError):
                stirred, pause = stack.enter_context(watching(paths, folders)), WAIT_S
                stirred.set()  # something may have happened before the watch began
        while now["token"] == arguments.seen and (left := deadline - time.monotonic()) > 0:
            stirred.wait(min(pause, left))
            time.sleep(SETTLE_S)
            stirred.clear()
            now = state(paths, arguments)
    return now


def detail(paths: Paths, arguments: Arguments) -> object:
    from helpers.changes import diffs

    return diffs.detail(paths, arguments.id)


def undo(paths: Paths, arguments: Arguments) -> object:
    """Done at once if there is nothing to warn of. Else the user must see the preview first."""
    from helpers.changes import undo as undoing

    request = _request(arguments)
    preview = undoing.preview_undo(paths, request)
    is_clean = not (preview.conflicts or preview.overlaps or preview.entry.state == "running")
    if not preview.steps or not (is_clean or arguments.consent == preview.token):
        return {"preview": preview}
    result: dict[str, object] = undoing.undo(paths, request, preview.token)._asdict()
    if arguments.reload:
        try:
            result["reloaded"] = reload(paths, arguments)
        except UserError as error:
            result["not_reloaded"] = str(error)
    return result


def check(paths: Paths, arguments: Arguments) -> object:
    from helpers.changes import check as checking

    return checking.check(paths, arguments.id)


def offer(paths: Paths, arguments: Arguments) -> object:
    from helpers.changes import apply

    return apply.offer(paths)


def reload(paths: Paths, arguments: Arguments) -> object:
    from helpers.changes import apply

    return apply.reload(paths, backup_first=arguments.backup)


def restart(paths: Paths, arguments: Arguments) -> None:
    from helpers.changes import apply

    apply.restart(paths, backup_first=arguments.backup)


def dismiss(paths: Paths, arguments: Arguments) -> None:
    from helpers.changes import apply

    apply.dismiss(paths)


def checkpoint(paths: Paths, arguments: Arguments) -> int:
    from helpers.changes import checkpoints

    return checkpoints.checkpoint(paths, "").id


def observe(paths: Paths, arguments: Arguments) -> None:
    from helpers.monitor import observe as observing

    observing.observe(paths)


def logs(paths: Paths, arguments: Arguments) -> object:
    from helpers.monitor.logs import recent_logs

    return recent_logs(paths)


def mcp(paths: Paths, arguments: Arguments) -> object:
    from helpers.house.status import own_mcp_status

    return own_mcp_status(paths)._asdict()


def settle(paths: Paths, arguments: Arguments) -> None:
    """For when the live agent has come to rest: a turn of its that is still open was cut off."""
    from helpers.changes import checkpoints

    checkpoints.prepare(paths)
    if arguments.session:
        checkpoints.abandon_turn(paths, arguments.session, arguments.before)


def _request(arguments: Arguments) -> "Request":
    from helpers.changes.undo import Request

    if arguments.id is None:
        raise UserError("Say which change to undo.")
    return Request(arguments.id, arguments.files, arguments.keep_later)


OPERATIONS: list[Callable[[Paths, Arguments], object]] = [
    *(state, wait, detail, undo, check, offer, reload, restart, dismiss, checkpoint),
    *(observe, logs, mcp, settle),
]


if __name__ == "__main__":
    run_operation(OPERATIONS, Arguments)
