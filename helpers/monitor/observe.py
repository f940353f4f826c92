"""One pass: read every source, compare with the pass before, and save."""

import time
from collections.abc import Iterator
from contextlib import suppress

from helpers.base.errors import UserError
from helpers.base.files import locked
from helpers.base.paths import Paths
from helpers.changes.diffs import title
from helpers.changes.history import open_history
from helpers.changes.masking import redactor_for
from helpers.changes.view import HistoryView, is_routine
from helpers.ha.core import Core
from helpers.ha.errors import BadTokenError
from helpers.monitor import sources
from helpers.monitor.findings import RISKS, Cause, Finding, Observation, folder_of, latest, save
from helpers.secrets.redactor import Redactor

MAX_FINDINGS = 200
MAX_UNLISTED = 20_000
MAX_RESOLVED = 50
RESOLVED_KEPT_S = 86_400
MAX_TEXT = 300


def observe(paths: Paths) -> Observation:
    """Run one pass and save it. If Core does not answer, that is a finding, not a failure."""
    with locked(folder_of(paths) / "lock"):
        observation = Observation(time.time(), [], [], {}, {})
        current: dict[str, Finding] = {}
        for finding in _read(paths, observation):
            if (first := current.setdefault(finding.key, finding)) is not finding:
                first.count += finding.count
        fresh = merge(observation, current, latest(paths))
        redactor = Redactor.for_home(paths)
        for finding in (one for one in observation.findings if current.get(one.key) is one):
            finding.title = redactor.mask_line(finding.title, MAX_TEXT)
            finding.detail = redactor.mask_line(finding.detail, MAX_TEXT)
        for texts in (observation.facts, observation.unread):
            texts.update({name: redactor.mask_line(text, MAX_TEXT) for name, text in texts.items()})
        with suppress(UserError, OSError):  # the findings matter more than their causes
            _add_causes(paths, fresh)
        save(paths, observation)
    return observation


def merge(
    observation: Observation, current: dict[str, Finding], previous: Observation | None
) -> list[Finding]:
    """Fill in the observation's findings, and return those that are listed for the first time."""
    earlier = previous.findings if previous else []
    known = {one.key: one for one in earlier if one.status != "resolved"}
    unlisted = set(previous.unlisted if previous else ())
    kept = {key: one for key, one in known.items() if one.source in observation.unread}
    for key, finding in (current := kept | current).items():
        if key in known:
            finding.since, finding.after_change = known[key].since, known[key].after_change
        if key in known or key in unlisted:
            finding.status = "persistent"
    for key in known.keys() - current.keys():
        known[key].status, known[key].resolved_at = "resolved", observation.time
    oldest = observation.time - RESOLVED_KEPT_S
    resolved = [
        one for one in earlier if one.key not in current and (one.resolved_at or 0) > oldest
    ]
    resolved.sort(key=lambda one: (-(one.resolved_at or 0), RISKS.index(one.risk)))
    ranked = sorted(current.values(), key=lambda one: (RISKS.index(one.risk), -one.since, one.key))
    observation.findings = ranked[:MAX_FINDINGS] + resolved[:MAX_RESOLVED]
    unconfirmed = unlisted - current.keys() if "entities" in observation.unread else ()
    observation.unlisted = [*(one.key for one in ranked[MAX_FINDINGS:]), *unconfirmed][
        :MAX_UNLISTED
    ]
    return [one for one in ranked[:MAX_FINDINGS] if one.key not in known]


def _read(paths: Paths, observation: Observation) -> Iterator[Finding]:
    facts, unread, in_core = observation.facts, observation.unread, sources.in_core(paths)
    try:
        with Core.from_environment() as core:
            yield from sources.read_api(core, facts)
            # While Core starts, most entities are unavailable for no fault of theirs.
            is_running = core.config()["state"] == "RUNNING"
            for name, read in in_core.items():
                try:
                    if not is_running:
                        raise UserError("Home Assistant is starting or stopping.")
                    yield from list(read(core, facts))
                except UserError as error:
                    unread[name] = str(error)
    except UserError as error:
        facts["Core"] = str(error)
        unread.update(dict.fromkeys(in_core, "Home Assistant cannot be reached."))
        if isinstance(error, BadTokenError):
            what = "Home Assistant refuses our token"
            yield sources.make_finding("api", "token", what, str(error), ("auth", "review"))
        else:
            what = "Home Assistant cannot be reached"
            yield sources.make_finding("api", "reach", what, str(error), ("system", "review"))
    try:
        yield from list(sources.read_supervisor())
    except UserError as error:
        unread["supervisor"] = str(error)


def _add_causes(paths: Paths, findings: list[Finding]) -> None:
    if not findings:
        return
    with open_history(paths) as history:
        redactor = redactor_for(history)
        changes = [
            entry
            for entry in history.entries()
            if (made := history.changes_of(entry)) and not is_routine(entry, made)
        ]
        for finding in findings:
            if before := next((entry for entry in changes if entry.time <= finding.since), None):
                finding.after_change = Cause(
                    before.id, title(HistoryView(history), before, redactor)
                )
