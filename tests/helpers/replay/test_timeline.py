"""Which automations a change touched, and how their weeks are compared."""

import pytest

from helpers.replay.results import Replay, ReplayCall, ReplayRun
from helpers.replay.timeline import timeline
from terminal.operations.desk import EntryId
from terminal.operations.replay import changed
from tests.helpers.changes.folder import Folder

MONDAY, TUESDAY = "2026-10-19T06:30:00.050+02:00", "2026-10-20T06:30:00.050+02:00"
BODY = "triggers: [{trigger: time, at: '6:30'}], actions: [{event: %s}]"


def ran(time, action="light.turn_on"):
    return ReplayRun(time, "time", "finished", [ReplayCall(time, action, {})])


def week(*runs, gaps=(), error=""):
    period = "2026-10-18T12:00:00.000+02:00", "2026-10-25T11:00:00.000+01:00"
    return Replay(*period, False, error, list(runs), None, list(gaps), [], [], {})


BOTH = week(ran(MONDAY), ran(TUESDAY))


@pytest.mark.parametrize(
    ("before", "after", "headline"),
    [
        (None, BOTH, "2 runs"),
        (None, week(), "It would not have run"),
        (BOTH, BOTH, "2 runs, as before"),
        (BOTH, week(ran(MONDAY)), "1 run instead of 2; no longer on Tuesday 06:30"),
        (BOTH, week(), "No runs instead of 2; no longer on Monday 06:30 and 1 more"),
        (week(ran(MONDAY, "a.b"), ran(TUESDAY)), BOTH, "2 runs, as before; 1 would have acted"),
        (BOTH, week(gaps=["webhook"]), "It could not be replayed in full"),
        (BOTH, week(error="It does not load"), "It could not be replayed in full"),
        (BOTH, week(ran(MONDAY), gaps=["webhook"]), "1 run that could be replayed"),
        (week(gaps=["webhook"]), BOTH, "2 runs"),
    ],
)
def test_the_headline_claims_only_what_is_known(before, after, headline):
    assert timeline(before, after).headline.removesuffix(" differently") == headline


def test_only_automations_that_may_behave_differently_are_replayed(paths, monkeypatch):
    monkeypatch.setenv("HA_URL", "http://127.0.0.1:1")  # which is not asked
    folder = Folder(paths)
    moved, renamed = f"{{id: m, {BODY % 'a'}}}", f"{{id: r, alias: %s, {BODY % 'a'}}}"
    folder.write("automations.yaml", f"[{moved}, {renamed % 'Old'}, {{id: edited, {BODY % 'a'}}}]")
    with folder.turn() as turn:
        folder.write("automations.yaml", f"[{renamed % 'New'}, {{id: edited, {BODY % 'b'}}}]")
        added = f"{{alias: Added, {BODY % '!secret word'}}}"
        folder.write("packages/a.yaml", f"\ufeffautomation hall: [{moved}, {added}]\r\n")
        folder.write("template.yaml", f"[{{sensor: [], {BODY % 'a'}}}]")
        folder.write("blueprints/automation/a.yaml", f"{{blueprint: {{}}, {BODY % 'a'}}}")
        folder.write("broken.yaml", "triggers: [")
    assert changed(paths, EntryId(turn)) == ["edited", "Added"]
