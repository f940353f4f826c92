"""Against a real Core."""

import json
import os
import subprocess
import time

import pytest

from helpers.agents.events import TurnBegan, TurnEnded
from helpers.agents.permissions import command_variables
from helpers.base.errors import UserError
from helpers.changes import apply, hooks
from helpers.changes.check import check
from helpers.changes.history import open_history
from helpers.changes.overview import overview
from helpers.monitor.observe import observe
from tests.helpers.changes.folder import Folder
from tests.waiting import until

GOOD = """\
- id: porch
  alias: Porch
  triggers: [{trigger: event, event_type: dusk}]
  actions: [{action: light.turn_on, target: {entity_id: light.bed_light}}]
"""
STALE = GOOD.replace("orch", "tale").replace("bed_light", "long_gone")
BLUEPRINT = """\
blueprint: {name: Test, domain: automation, input: {event: {name: Event}}}
triggers: [{trigger: event, event_type: !input event}]
actions: [{delay: 1}]
"""


@pytest.fixture
def home(house, core):
    folder = Folder(house)
    folder.write("automations.yaml", GOOD)
    core.call("automation.reload")
    folder.checkpoint()
    return folder


@pytest.fixture
def supervised(home, supervisor, monkeypatch):
    monkeypatch.delenv("HA_URL")
    for name, value in supervisor.environment().items():
        monkeypatch.setenv(name, value)
    return supervisor


def after(home, name, text):
    with home.turn():
        home.write(name, text)
    return check(home.paths)


def said(verdict):
    return [(issue.is_new, issue.severity, issue.file) for issue in verdict.issues]


@pytest.mark.parametrize(
    ("good", "bad", "words"),
    [
        ("trigger: event", "trigger: evnt", "evnt"),
        ("  actions:", "  condtions: []\n  actions:", "condtions: unknown option"),
        ("id: porch", "id: 17", "put it in quotes"),
        ("bed_light", "bed_lihgt", "did you mean light.bed_light"),
        ("light.turn_on", "light.turn_onn", "unknown action"),
    ],
)
def test_what_cores_own_check_passes_fails_ours(home, core, good, bad, words):
    verdict = after(home, "automations.yaml", GOOD.replace(good, bad))
    assert core.check_config() == {"result": "valid", "errors": None, "warnings": None}
    assert (verdict.status, said(verdict)) == ("failed", [(True, "error", "automations.yaml")])
    assert words in verdict.issues[0].message
    offer = apply.offer(home.paths)
    assert not offer.can_reload
    assert not offer.can_restart


def test_an_old_problem_stays_old_when_it_moves_or_was_hidden(home, core):
    home.write("automations.yaml", STALE)
    core.call("automation.reload")
    assert check(home.paths).status == "passed"  # the owner has loaded it
    verdict = after(home, "automations.yaml", GOOD + STALE)
    assert (verdict.status, said(verdict)) == ("passed", [(False, "warning", "automations.yaml")])
    verdict = after(home, "automations.yaml", GOOD + STALE + STALE.replace("tale", "econd"))
    assert [(issue.is_new, issue.line) for issue in verdict.issues] == [(True, 12), (False, 8)]
    home.undo()
    verdict = after(home, "automations.yaml", "- [")
    assert said(verdict) == [(True, "error", "automations.yaml")]
    home.undo()
    assert check(home.paths).status == "passed"
    assert apply.offer(home.paths).can_reload


def test_cores_complaints_are_told_apart_and_masked(home):
    home.write("packages/old.yaml", "no_such_integration:\n")
    verdict = after(
        home, "packages/new.yaml", "input_number: {a: {min: !secret door_code, max: 1}}"
    )
    new, old = sorted(verdict.issues, key=lambda issue: -issue.entry)
    assert [one.kind for one in home.entries() if one.id in (new.entry, old.entry)] == [
        "turn",
        "outside",
    ]
    assert "no_such_integration" in old.message
    assert "input_number" in new.message
    assert "4711" not in new.message


def test_removing_a_script_that_is_in_use_fails(home, core):
    home.write("scripts.yaml", "chime: {sequence: [{delay: 0}]}\n")
    home.write("automations.yaml", GOOD.replace("light.turn_on", "script.chime"))
    apply.reload(home.paths)
    (issue,) = after(home, "scripts.yaml", "").new_errors
    assert str(issue) == "automations.yaml:4: unknown action script.chime; this change removed it"


def test_a_changed_blueprint_is_judged_by_the_automations_that_use_it(home):
    file = home.write("blueprints/automation/desk.yaml", BLUEPRINT)
    try:
        use = "- {id: a, use_blueprint: {path: desk.yaml, input: {event: dusk}}}\n"
        assert after(home, "automations.yaml", use).status == "passed"
        verdict = after(home, file, BLUEPRINT.replace("delay: 1", "dlay: 1"))
        assert said(verdict) == [(True, "error", "blueprints/automation/desk.yaml")]
    finally:
        file.unlink()


def test_the_agent_is_told_once_and_its_repair_is_part_of_the_turn(home):
    event = TurnBegan("s", "Edit the porch")
    hooks.before_turn(home.paths, "codex", event)
    with home.command(session="s"):
        home.write("automations.yaml", GOOD.replace("bed_light", "nothing"))
    reply = hooks.after_turn(home.paths, TurnEnded(event.session))
    assert "error: automations.yaml:4: unknown entity light.nothing" in reply
    with home.command(session="s"):
        home.write("scripts.yaml", "broken: [")
    assert hooks.after_turn(home.paths, TurnEnded(event.session)) is None
    assert home.entries()[0].names == ["automations.yaml", "scripts.yaml"]

    hooks.before_turn(home.paths, "codex", event)
    with home.command(session="s"):
        home.write("scenes.yaml", "[]")
    assert hooks.after_turn(home.paths, TurnEnded("s")) is None  # those failures are another turn's
    assert check(home.paths).status == "failed"
    assert not apply.offer(home.paths).can_reload


def test_the_smallest_reload_covers_every_change_since_the_last(home, core):
    after(home, "automations.yaml", f"# only a comment\n{GOOD}")
    assert apply.offer(home.paths).reloads == []
    home.write("packages/a.yaml", "script: {from_desk: {sequence: [{delay: 0}]}}")
    home.checkpoint()
    home.write("automations.yaml", GOOD.replace("dusk", "dawn"))
    assert apply.reload(home.paths).reloads == ["automation.reload", "script.reload"]
    assert core.get("/api/states/script.from_desk")["state"] == "off"
    check(home.paths)
    assert apply.offer(home.paths).reloads == []


def test_a_restart_is_offered_where_no_reload_will_do_but_never_on_a_failure(
    home, supervised, real_core
):
    after(home, "packages/a.yaml", "logger: {default: info}")
    offer = apply.offer(home.paths)
    assert (offer.reloads, offer.restart_for, offer.can_restart) == ([], ["logger"], True)
    home.write("automations.yaml", GOOD.replace("trigger: event", "trigger: evnt"))
    with pytest.raises(UserError, match="Not restarted"):
        apply.restart(home.paths, backup_first=True)
    assert not supervised.requests
    home.undo()
    real_core.set_up_backups()
    apply.restart(home.paths, backup_first=True)
    asked = [path for _, path, _ in supervised.requests]
    assert asked == ["/core/restart"]
    assert apply.offer(home.paths).restart_for == []


def test_a_backup_has_the_owners_key_and_retention_or_is_not_made(home, core, real_core):
    core.ws("backup/config/update", create_backup={"agent_ids": ["backup.local"], "password": None})
    before = real_core.backups()
    with pytest.raises(UserError, match="no encryption key"):
        apply.reload(home.paths, backup_first=True)
    assert real_core.backups() == before
    real_core.set_up_backups()
    for _ in range(2):
        apply.reload(home.paths, backup_first=True)
    assert real_core.backups() == [{"encrypted": True, "automatic": True}]


def test_with_core_down_the_verdict_is_never_a_pass(home, monkeypatch):
    monkeypatch.setenv("HA_URL", "http://127.0.0.1:9")
    verdict = after(home, "scripts.yaml", "{}")
    assert (verdict.status, "Cannot reach" in verdict.unchecked) == ("incomplete", True)
    assert after(home, "scripts.yaml", "a: [").status == "failed"


def test_a_dashboard_is_restored_through_core_and_other_stores_are_refused(home, core):
    board = core.ws("lovelace/dashboards/create", url_path="desk-test", title="Test")
    store = f".storage/lovelace.{board['id']}"
    core.ws("lovelace/config/save", url_path="desk-test", config={"views": [{"title": "Old"}]})
    home.write(".storage/desk_test", "old")
    original = home.read(store)
    home.checkpoint()
    core.ws("lovelace/config/save", url_path="desk-test", config={"views": []})
    home.write(".storage/desk_test", "new")
    turn = home.checkpoint()
    outcome = home.undo(turn)
    assert "would write over it" in outcome.refused[".storage/desk_test"]
    assert (
        core.ws("lovelace/config", url_path="desk-test") == json.loads(original)["data"]["config"]
    )
    assert home.read(store) == original
    core.ws("lovelace/dashboards/delete", dashboard_id=board["id"])
    (home.root / ".storage/desk_test").unlink()


def test_a_fault_is_not_reloaded_by_way_of_a_redo_or_a_later_change(home):
    home.write("automations.yaml", GOOD.replace("trigger: event", "trigger: evnt"))
    broken = home.checkpoint()
    home.write("scenes.yaml", "[]")
    with pytest.raises(UserError, match="Nothing was reloaded"):
        apply.reload(home.paths)
    undone = home.undo(broken)
    assert check(home.paths).status == check(home.paths).status == "passed"
    home.undo(undone.id)
    with pytest.raises(UserError, match="Nothing was reloaded"):
        apply.reload(home.paths)


def test_a_turn_is_not_blamed_for_what_the_owner_breaks_meanwhile(home):
    for text in ("", "script: {fine: {sequence: [{delay: 0}]}}"):
        home.write("automations.yaml", GOOD)
        hooks.before_turn(home.paths, "codex", TurnBegan("live", "Add a script"))
        home.write("automations.yaml", GOOD.replace("trigger: event", "trigger: evnt"))
        if text:
            with home.command():
                home.write("packages/a.yaml", text)
        assert hooks.after_turn(home.paths, TurnEnded("live")) is None
    with pytest.raises(UserError, match="Nothing was reloaded"):
        apply.reload(home.paths)


def test_a_fault_from_before_a_second_prompt_is_still_reported(home):
    event = TurnBegan("s", "Edit the porch")
    hooks.before_turn(home.paths, "codex", event)
    with home.command(session="s"):
        home.write("automations.yaml", GOOD.replace("bed_light", "nothing"))
    hooks.before_turn(home.paths, "codex", TurnBegan("s", "And be quick"))
    assert "light.nothing" in hooks.after_turn(home.paths, TurnEnded(event.session))
    assert hooks.after_turn(home.paths, TurnEnded(event.session)) is None


def test_with_core_down_the_supervisor_runs_cores_check(home, supervised):
    supervised.core_is_down = True
    main = home.read("configuration.yaml").replace("Europe/Berlin", "Europe/Nowhere")
    (issue,) = after(home, "configuration.yaml", main).new_errors
    assert "Europe/Nowhere" in issue.message
    assert not apply.offer(home.paths).can_restart


def test_an_error_stays_new_and_names_its_turn_however_many_follow(home):
    with home.turn() as guilty:
        home.write("automations.yaml", GOOD.replace("bed_light", "bed_lihgt"))
    for number in range(3):
        with home.turn():
            home.write("automations.yaml", f"# {number}\n" + home.read("automations.yaml"))
            home.write("scripts.yaml", f"other: {{sequence: [{{delay: {number}}}]}}")
        if number:  # with and without a check in between
            verdict = check(home.paths)
            assert [(issue.entry, issue.line) for issue in verdict.new_errors] == [
                (guilty, number + 5)
            ]
            assert verdict.entry == guilty
            assert not apply.offer(home.paths).can_reload
    assert f"(came with {guilty})" in home.cli("check").stdout
    home.undo(guilty)
    assert apply.reload(home.paths) == apply.Applied(["script.reload"], [])


def test_only_what_differs_from_what_is_loaded_is_offered(home, core):
    after(home, "packages/a.yaml", "logger: {default: info}\nscene: {name: a, entities: {}}")
    assert apply.offer(home.paths).restart_for == ["logger"]
    home.undo()
    check(home.paths)
    assert (apply.offer(home.paths).reloads, apply.offer(home.paths).restart_for) == ([], [])

    after(home, "automations.yaml", GOOD.replace("dusk", "dawn"))
    core.call("automation.reload")
    check(home.paths)
    assert apply.offer(home.paths).reloads == []
    home.undo()
    check(home.paths)
    assert apply.offer(home.paths).reloads == ["automation.reload"]


def test_the_server_checks_again_once_core_is_back_and_notices_a_reload(home, core, real_core, app):
    assert "incomplete" in home.cli("check", HA_URL="http://127.0.0.1:9").stdout
    app.env |= real_core.environment() | home.paths.environment()
    app.run()
    until(lambda: overview(home.paths, 1).verdict.status == "passed")
    after(home, "scenes.yaml", "- {name: Dusk, entities: {light.bed_light: 'on'}}")
    assert apply.offer(home.paths).reloads == ["scene.reload"]
    core.call("scene.reload")
    until(lambda: not apply.offer(home.paths).reloads)


def test_a_rename_that_leaves_a_use_behind_is_a_new_error_of_its_turn(home, core):
    board = {"views": [{"cards": [{"type": "tile", "entity": "light.bed_light"}]}]}
    core.ws("lovelace/config/save", config=board)
    rename = {"type": "config/entity_registry/update", "entity_id": "light.bed_light"}
    try:
        hooks.before_turn(home.paths, "codex", TurnBegan("live", "Rename it"))
        with home.command("ha-cli ws"):
            message = json.dumps(rename | {"new_entity_id": "light.bed"})
            subprocess.run(
                ["ha-cli", "ws", message], check=True, env=os.environ | command_variables()
            )
        reply = hooks.after_turn(home.paths, TurnEnded("live"))
        assert "automations.yaml:4: unknown entity light.bed_light; this change removed it" in reply
        assert "error: dashboard Overview, views/0/cards/0/entity: unknown entity" in reply
        hooks.after_turn(home.paths, TurnEnded("live"))
        verdict = after(home, "scripts.yaml", "other: {sequence: []}")
        assert {issue.entry for issue in verdict.new_errors} == {home.entries()[1].id}
    finally:
        core.ws("lovelace/config/delete")
        core.ws(rename["type"], entity_id="light.bed", new_entity_id="light.bed_light")


def test_a_warning_goes_back_to_the_agent_too(home):
    hooks.before_turn(home.paths, "codex", TurnBegan("live", "Wait for it"))
    with home.command():
        home.write(
            "scripts.yaml", """a: {sequence: [{wait_template: "{{ has_value('sun.nope') }}"}]}"""
        )
    assert "warning: scripts.yaml:1: unknown entity sun.nope" in hooks.after_turn(
        home.paths, TurnEnded("live")
    )
    assert check(home.paths).status == "passed"


def test_what_our_check_makes_core_log_is_no_finding_of_the_monitor(home, core):
    verdict = after(home, "packages/a.yaml", "template: [{sensor: [{name: Logged}]}]")
    assert "required key 'state'" in verdict.new_errors[0].message
    home.undo()
    assert check(home.paths).status == "passed"
    assert "Invalid config for 'template'" in str(core.ws("system_log/list"))
    assert "template" not in str(observe(home.paths).findings)


def test_what_version_1_remembered_still_opens(home):
    issue = {
        "file": "a.yaml",
        "line": 1,
        "severity": "error",
        "message": "m",
        "is_new": True,
        "key": "k",
    }
    verdict = {"status": "failed", "time": 1, "entry": 1, "issues": [issue], "more": 0}
    with open_history(home.paths) as history:
        verdict |= {"unchecked": "", "digest": "d"}
        history.set_fact(
            "checks", {"verdict": verdict, "step": 1, "unapplied": ["a.reload"], "applied": ""}
        )
    assert overview(home.paths, 1).verdict.status == "failed"
    assert check(home.paths).status == "passed"


def test_an_undo_just_after_a_reload_is_still_due_when_the_server_hears_of_that(home):
    after(home, "scenes.yaml", "- {name: Dusk, entities: {light.bed_light: 'on'}}")
    moment = time.time()
    apply.reload(home.paths)
    home.undo()
    apply.on_loaded_elsewhere(home.paths, {"scene.reload": moment})
    check(home.paths)
    assert apply.offer(home.paths).reloads == ["scene.reload"]
