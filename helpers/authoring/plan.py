"""A checked change to the house, which can be shown, or made all or not at all."""

import signal
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from helpers.base.errors import UserError
from helpers.base.files import locked, write_in_config
from helpers.base.paths import Paths
from helpers.changes.core.catalog import resource_of_kind
from helpers.changes.core.recorder import RecordingCore
from helpers.changes.core.undo import reverse_change
from helpers.changes.loaded import note_reload
from helpers.changes.merge import merge
from helpers.changes.snapshots import snapshots
from helpers.changes.versions import CoreChange
from helpers.checks.running import ITEM_KINDS
from helpers.ha.core import Core, Json

SAVED_WHOLE = ("dashboard_content", "config_entry", "energy")  # a save overwrites a newer edit
LINKS = ("area_id", "floor_id", "labels")


class PlannedEdit(NamedTuple):
    file: Path
    before: bytes
    after: bytes


@dataclass
class Plan:
    """A step that makes something has an empty key; later steps refer to it by its title."""

    title: str  # such as "Create the helper Guest mode"
    steps: list[CoreChange] = field(default_factory=list)
    edits: list[PlannedEdit] = field(default_factory=list)
    reloads: list[str] = field(default_factory=list)  # actions
    orphans: list[str] = field(default_factory=list)  # entities to remove, which has no undo
    summary: list[str] = field(default_factory=list)  # shown in place of the steps and edits
    warnings: list[str] = field(default_factory=list)
    outcome: Callable[[Core, list[str]], Json] = lambda _core, _keys: {}  # given the steps' keys


def carry_out(
    core: RecordingCore,
    paths: Paths,
    make_plan: Callable[[Core], Plan],
    on_written: Callable[[], object] = lambda: None,
) -> Json:
    """Make a plan and carry it out. If a part fails, the parts before it are taken back.

    `on_written` comes before the reloads, which take long enough for someone to kill the command.
    """
    with locked(paths.run / "items.lock"):
        plan, made, undoing = make_plan(core.unrecorded), list[CoreChange](), ExitStack()
        with _uninterrupted():
            try:
                _write_files(paths, plan.edits, undoing)
                recording = RecordingCore(core.unrecorded, paths, made.append)
                keys = _take_steps(recording, paths, plan.steps)
                for entity_id in plan.orphans:
                    recording.ws("config/entity_registry/remove", entity_id=entity_id)
            except (UserError, OSError) as error:
                unseen = RecordingCore(core.unrecorded, paths, lambda _: None)
                raise _take_back(unseen, paths, made, undoing, error) from error
            finally:
                for change in made:
                    core.record(change)
                on_written()
        try:
            _reload(core, paths, plan.reloads)
        except UserError as error:
            failure = _take_back(core, paths, made, undoing, error)
            with suppress(UserError):
                _reload(core, paths, plan.reloads)
            raise failure from error
    result = {"done": plan.title, "changed": plan.summary, "warnings": plan.warnings}
    return {key: value for key, value in result.items() if value} | plan.outcome(core, keys)


@contextmanager
def _uninterrupted() -> Iterator[None]:
    """Hold back Ctrl-C and its like until the block has ended."""
    before = signal.pthread_sigmask(
        signal.SIG_BLOCK, (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
    )
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def _write_files(paths: Paths, edits: list[PlannedEdit], undoing: ExitStack) -> None:
    def replace(file: Path, old: bytes, new: bytes) -> None:
        if file.read_bytes() != old:
            raise UserError(f"{file.name} has just been changed by someone else.")
        write_in_config(paths.config, file, new)

    for file, before, after in edits:
        replace(file, before, after)
        undoing.callback(replace, file, after, before)


def _reload(core: Core, paths: Paths, actions: list[str]) -> None:
    for action in actions:
        moment = time.time()
        core.call(action, slow=True)
        if action.partition(".")[0] not in ITEM_KINDS:  # Core can say which of those it has
            with suppress(UserError, OSError), snapshots(paths) as past:
                note_reload(past, action, moment)  # so that an undo offers it again


def _take_steps(core: RecordingCore, paths: Paths, steps: list[CoreChange]) -> list[str]:
    keys, ids = [], dict[str, str]()
    for step in steps:
        if step.kind in SAVED_WHOLE and step.before:
            step = _with_newer_edits(core.unrecorded, paths, step)
        elif step.after and step.kind not in SAVED_WHOLE:
            links = {name: _linked(step.after[name], ids) for name in LINKS if name in step.after}
            step = step._replace(after=step.after | links)
        try:
            keys.append(step.key if step.before == step.after else core.write(step))
        except UserError as error:
            error.args = (f"{step.title}: {error}",)
            raise
        ids[step.title] = keys[-1]
    return keys


def _with_newer_edits(core: Core, paths: Paths, step: CoreChange) -> CoreChange:
    """Return a step that keeps what changed since the plan: a helper may follow a rename."""
    item = resource_of_kind(paths, step.kind).read(core, step.key)
    if not item or (merged := merge(step.before, item.settings, step.after)).collides:
        raise UserError(f"{step.title}: someone else has just changed it.")
    return step._replace(before=item.settings, after=merged.theirs)


def _linked(value: Any, ids: dict[str, str]) -> Any:
    return (
        [ids.get(one, one) for one in value] if isinstance(value, list) else ids.get(value, value)
    )


def _take_back(
    core: RecordingCore, paths: Paths, made: list[CoreChange], undoing: ExitStack, cause: Exception
) -> UserError:
    """Reverse what was done, and return the error to raise. What stays is left in `made`."""
    try:
        while made:
            if not made[-1].kind:
                raise UserError(f"{made[-1].title}, which has no undo.")
            reverse_change(core, paths, made[-1])
            made.pop()
        undoing.close()  # last: if Core is gone, the files stay as it has things
    except (UserError, OSError) as error:
        return UserError(f"{cause} Not all could be taken back; see Change Desk. {error}")
    failure = UserError(f"Nothing was changed. {cause}")
    failure.exit_code = getattr(cause, "exit_code", 1)
    return failure
