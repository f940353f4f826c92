"""A checked change to the house, which can be shown, or made all or not at all."""

from collections.abc import Callable
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from helpers.base.errors import UserError
from helpers.base.files import locked, write_in_config
from helpers.base.paths import Paths
from helpers.changes.core.catalog import resource_of_kind
from helpers.changes.core.recorder import RecordingCore
from helpers.changes.core.undo import reverse_change
from helpers.changes.versions import CoreChange
from helpers.ha.core import Core, Json

SAVED_WHOLE = ("dashboard_content", "config_entry", "energy")  # a save overwrites a newer edit
LINKS = ("area_id", "floor_id", "labels")


class FileEdit(NamedTuple):
    file: Path
    before: bytes
    after: bytes


@dataclass
class Plan:
    """A step that makes something has an empty key; later steps refer to it by its title."""

    title: str  # such as "Create the helper Guest mode"
    steps: list[CoreChange] = field(default_factory=list)
    edits: list[FileEdit] = field(default_factory=list)
    reloads: list[str] = field(default_factory=list)  # actions
    orphans: list[str] = field(default_factory=list)  # entities to remove, which has no undo
    summary: list[str] = field(default_factory=list)  # shown in place of the steps and edits
    warnings: list[str] = field(default_factory=list)
    outcome: Callable[[Core, list[str]], Json] = lambda _core, _keys: {}  # given the steps' keys


def carry_out(core: RecordingCore, paths: Paths, make_plan: Callable[[Core], Plan]) -> Json:
    """Make a plan and carry it out. If a part fails, the parts before it are taken back."""
    with locked(paths.run / "items.lock"):
        plan = make_plan(core.unrecorded)
        made: list[CoreChange] = []
        undoing = ExitStack()
        try:
            recording = RecordingCore(core.unrecorded, paths, made.append)
            _write_files(paths, plan.edits, undoing)
            keys = _take_steps(recording, paths, plan.steps)
            for action in plan.reloads:
                recording.call(action, slow=True)
            for entity_id in plan.orphans:
                recording.ws("config/entity_registry/remove", entity_id=entity_id)
        except (UserError, OSError) as error:
            raise _take_back(core.unrecorded, paths, plan, made, undoing, error) from error
        finally:
            for change in made:
                core.record(change)
    result = {"done": plan.title, "changed": plan.summary, "warnings": plan.warnings}
    return {key: value for key, value in result.items() if value} | plan.outcome(core, keys)


def _write_files(paths: Paths, edits: list[FileEdit], undoing: ExitStack) -> None:
    def replace(file: Path, old: bytes, new: bytes) -> None:
        if file.read_bytes() != old:
            raise UserError(f"{file.name} has just been changed by someone else.")
        write_in_config(paths.config, file, new)

    for file, before, after in edits:
        replace(file, before, after)
        undoing.callback(replace, file, after, before)


def _take_steps(core: RecordingCore, paths: Paths, steps: list[CoreChange]) -> list[str]:
    keys, ids = [], dict[str, str]()
    for step in steps:
        if step.after:
            links = {name: _linked(step.after[name], ids) for name in LINKS if name in step.after}
            is_registry = step.kind not in SAVED_WHOLE
            step = step._replace(after=step.after | links if is_registry else step.after)
        if step.kind in SAVED_WHOLE and step.before:
            item = resource_of_kind(paths, step.kind).read(core.unrecorded, step.key)
            if item and item.settings == step.after:  # some helpers follow a rename themselves
                keys.append(step.key)
                continue
            if not item or item.settings != step.before:
                raise UserError(f"{step.title}: someone else has just changed it.")
        try:
            keys.append(core.write(step))
        except UserError as error:
            error.args = (f"{step.title}: {error}",)
            raise
        ids[step.title] = keys[-1]
    return keys


def _linked(value: Any, ids: dict[str, str]) -> Any:
    return (
        [ids.get(one, one) for one in value] if isinstance(value, list) else ids.get(value, value)
    )


def _take_back(
    core: Core,
    paths: Paths,
    plan: Plan,
    made: list[CoreChange],
    undoing: ExitStack,
    cause: Exception,
) -> UserError:
    """Reverse what was done, and return the error to raise. What stays is left in `made`."""
    try:
        undoing.close()
        while made:
            if not made[-1].kind:
                raise UserError(f"{made[-1].title}, which has no undo.")
            reverse_change(RecordingCore(core, paths, lambda _: None), paths, made[-1])
            made.pop()
    except (UserError, OSError) as error:
        return UserError(f"{cause} Not all could be taken back; see Change Desk. {error}")
    for action in plan.reloads:
        with suppress(UserError):
            core.call(action, slow=True)
    failure = UserError(f"Nothing was changed. {cause}")
    failure.exit_code = getattr(cause, "exit_code", 1)
    return failure
