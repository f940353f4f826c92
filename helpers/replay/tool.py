"""Replay as the agent meets it: the command's and the tool's one function, and after each save."""

from collections.abc import Sequence

import msgspec

from helpers.base.errors import UserError
from helpers.base.paths import Paths
from helpers.ha.core import Core, Json
from helpers.ha.yaml_text import dump
from helpers.replay.request import PATIENCE_S, replay, scenario
from helpers.replay.results import Replay
from helpers.replay.sources import Sources
from helpers.replay.summary import summary, warnings
from helpers.secrets.redactor import Redactor

AFTER_SAVE_S = 10.0
MAX_RUNS = 20  # that a model is shown


def replay_one(
    core: Core,
    paths: Paths,
    name: str,
    draft: str | None,
    when: Json,
    patience_s: float = PATIENCE_S,
) -> Replay:
    """Replay the draft, which is then called `name`, or else the automation of that name."""
    sources = Sources(paths.config)
    config = sources.named(core, name) if draft is None else sources.draft(draft, name)
    return replay(core, Redactor.for_home(paths), [config], sources.scripts(), when, patience_s)[0]


def replay_automation(
    core: Core,
    paths: Paths,
    name: str | None = None,
    config: Json | None = None,
    days: float | None = None,
    start: str | None = None,
    end: str | None = None,
    at: str | None = None,
    set: Sequence[str] = (),  # noqa: A002
    event: Sequence[str] = (),
) -> Json:
    if (name is None) == (config is None):
        raise UserError("Give either the name of an automation, or a draft as config.")
    when = scenario(days, start, end, at, set, event)
    found = replay_one(core, paths, name or "config", None if name else dump(config), when)
    latest = [msgspec.structs.replace(run, steps=[]) for run in found.runs[-MAX_RUNS:]]
    left_out = {"earlier_runs": len(found.runs) - MAX_RUNS} if len(found.runs) > MAX_RUNS else {}
    words = {"summary": summary(found), "warnings": warnings(found)}
    return {**words, **left_out, "runs": msgspec.to_builtins(latest)}


def with_replay(core: Core, paths: Paths, saved: Json) -> Json:
    """Add the last seven days to what a save returns. The save stands, whatever happens here."""
    try:
        found = replay_one(core, paths, saved["id"], None, {}, AFTER_SAVE_S)
    except Exception as error:
        return {**saved, "replay": [f"Not replayed. {error}"]}
    from_replay = [f"Replay: {warning}" for warning in warnings(found)]
    return {**saved, "warnings": saved["warnings"] + from_replay, "replay": summary(found)}
