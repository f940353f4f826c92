"""Replays the automations that an entry of Change Desk added or changed."""

from contextlib import suppress
from typing import NamedTuple

from helpers.base.errors import UserError
from helpers.base.paths import Paths
from helpers.changes.history import open_history
from helpers.changes.masking import redactor_for
from helpers.changes.view import HistoryView
from helpers.ha.core import Core, Json, is_configured
from helpers.ha.yaml_parser import ParseError
from helpers.ha.yaml_text import fingerprint
from helpers.replay.request import NoIntegrationError, replay
from helpers.replay.sources import Sources
from helpers.replay.timeline import Timeline, timeline
from helpers.secrets.redactor import Redactor
from terminal.operations.desk import EntryId

NAME_LENGTH = 100
PATIENCE_S = 120.0


class AutomationQuery(EntryId):
    index: int  # among those that `changed` returns


class Versions(NamedTuple):
    before: Json | None
    after: Json


def changed(paths: Paths, request: EntryId) -> list[str]:
    """Return the names of the automations that the entry added or changed."""
    if not is_configured():
        return []
    found, redactor = _changed(paths, Sources(paths.config), request.id)
    return [
        redactor.mask_line(str(after.get("alias") or after.get("id") or "Unnamed"), NAME_LENGTH)
        for _, after in found
    ]


def compare(paths: Paths, request: AutomationQuery) -> Timeline | None:
    """Return one automation's last seven days, or nothing if the integration is missing."""
    sources = Sources(paths.config)
    found, redactor = _changed(paths, sources, request.id)
    if not 0 <= request.index < len(found):
        raise UserError("That automation is no longer part of this change.")
    versions = [one for one in found[request.index] if one]
    with Core.from_environment() as core, suppress(NoIntegrationError):
        *before, after = replay(core, redactor, versions, sources.scripts(), {}, PATIENCE_S)
        return timeline(before[0] if before else None, after)
    return None


def _changed(paths: Paths, sources: Sources, entry: int) -> tuple[list[Versions], Redactor]:
    with open_history(paths) as history:
        view, redactor = HistoryView(history), redactor_for(history)
        files = [
            (change.path, [view.content(change.path, side) for side in change[1:]])
            for change in view.changes(view.entry(entry))
            if change.path.endswith((".yaml", ".yml"))
        ]
    old: dict[str, Json] = {}
    new: dict[str, Json] = {}
    for name, contents in files:
        if not any(b"trigger" in one or b"use_blueprint" in one for one in contents):
            continue
        with suppress(ParseError, UnicodeDecodeError):  # the check reports those
            sides = [sources.in_file(one.decode("utf-8-sig"), name) for one in contents]
            for automations, side in zip((old, new), sides, strict=True):
                automations |= {
                    str(one.get("id") or one.get("alias") or _behaviour(one)): one for one in side
                }
    return [
        Versions(old.get(key), after)
        for key, after in new.items()
        if _behaviour(after) != _behaviour(old.get(key, {}))
    ], redactor


def _behaviour(automation: Json) -> str:
    return fingerprint({**automation, "alias": "", "description": ""})
