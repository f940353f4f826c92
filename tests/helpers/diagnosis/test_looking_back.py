import json
from datetime import datetime
from pathlib import Path
from zoneinfo import ZoneInfo

import pytest
from PIL import Image

from helpers.base.errors import UserError
from helpers.checks.core_check import cores_problems
from helpers.diagnosis.period import moment
from helpers.guards.places import Places
from helpers.house.items import set_item
from tests.helpers.cli.test_ha_commands import answer, run
from tests.waiting import until

BERLIN = ZoneInfo("Europe/Berlin")


@pytest.fixture
def addon(house, supervisor, monkeypatch):
    for name, value in supervisor.environment().items():
        monkeypatch.setenv(name, value)
    return supervisor


def log(core, message, level="error"):
    core.call("system_log.write", {"message": message, "level": level, "logger": "made.up"})


@pytest.mark.parametrize(
    ("text", "is_end", "utc"),
    [
        ("2026-07-01", False, "2026-06-30 22:00"),
        ("2026-03-29", True, "2026-03-29 22:00"),  # a day of 23 hours
        (" 2026-01-01 7:05 ", True, "2026-01-01 06:05"),
        ("2026-01-01T07:05:00Z", False, "2026-01-01 07:05"),
        ("2026-10-25 02:30:00+01:00", False, "2026-10-25 01:30"),
    ],
)
def test_times_are_in_the_houses_zone(text, is_end, utc):
    assert f"{moment(text, BERLIN, is_end=is_end):%F %R}" == utc


@pytest.mark.parametrize(
    "text", ["", "1.3.2026", "2026-02-30", "25:00", "last night", "0001-01-01"]
)
def test_other_times_are_refused(text):
    with pytest.raises(UserError, match="is not a time, such as"):
        moment(text, BERLIN)


def test_several_entities_between_two_times(house, core):
    for entity_id, state in [("sensor.back_b", "early"), ("sensor.back_b", "unavailable")]:
        core.post(f"/api/states/{entity_id}", {"state": state})
    start = datetime.now(BERLIN)
    core.ws("call_service", domain="switch", service="toggle", target={"entity_id": "switch.ac"})
    both = "switch.ac sensor.back_b"
    since = f"--from '{start:%F %T.%f}'"
    until(lambda: len(answer(f"ha-api history {both} {since}")["items"]) == 3)
    assert "early" not in run(f"ha-api history {both} {since}").stdout
    text = run(f"ha-api history {both} --to '{start:%F %T.%f}' --hours 1").stdout
    assert ("sensor.back_b | early" in text, text.endswith("time_zone: Europe/Berlin\n")) == (
        True,
        True,
    )
    [entry] = answer(f"ha-api logbook {both} {since}")["items"]
    assert (entry["cause"], datetime.fromisoformat(entry["time"]).utcoffset()) == (
        "switch.toggle",
        start.utcoffset(),
    )
    for options in ("--state unavailable,unknown", "--pattern ^unavailable"):
        assert "sensor.back_b | unavailable" in run(f"ha-api states {options}").stdout
    assert "switch.ac" not in run("ha-api states --state unavailable").stdout
    assert "Unknown entity" in run("ha-api state sensor.union_all_select").stderr
    core.delete("/api/states/sensor.back_b")
    assert answer("ha-api history sensor.back_b")["items"]


def test_an_automation_with_no_trace_says_what_is_known(house, core):
    core.post("/api/states/sensor.gate", {"state": "shut"})
    core.post("/api/states/sensor.gate", {"state": "ajar"})
    trigger = {"trigger": "state", "entity_id": ["sensor.gate", "sensor.gone"], "to": "open"}
    item = {"alias": "Gate", "triggers": [trigger], "actions": []}
    set_item(core, house, "automation", "gate", item, allow_unknown=True)
    core.call("automation.turn_off", {"entity_id": "automation.gate"})
    until(
        lambda: answer("ha-ws traces gate")["last_24_hours"]["automation.gate"].startswith("off at")
    )
    known = answer("ha-ws traces automation.gate")
    assert (known["items"], known["last_triggered"], known["triggers"]) == ([], "never", [trigger])
    assert known["automation"].startswith("off since 20")
    assert [part[:7] for part in known["last_24_hours"]["sensor.gate"].split(", ")] == [
        "ajar at",
        "shut at",
    ]
    assert known["last_24_hours"]["sensor.gone"] == "does not exist"
    core.delete("/api/states/sensor.gate")


def test_the_noisiest_entity_with_and_without_the_database_at_hand(house, core, paths, monkeypatch):
    for number in range(150):
        core.post("/api/states/sensor.chatter", {"state": number})
    until(lambda: answer("ha-api database")["items"][0]["rows"] >= 150)
    assert answer("ha-api database")["size"].endswith(" MiB")
    monkeypatch.setenv("AGENT_TERMINAL_CONFIG_DIR", str(paths.config))
    report = answer("ha-api database")
    assert (report["items"][0]["entity_id"], "hour" in report["counted"]) == (
        "sensor.chatter",
        True,
    )
    core.delete("/api/states/sensor.chatter")


def test_logs_are_grouped_masked_and_found_by_an_addons_name(house, core, addon, monkeypatch):
    for _ in range(3):
        log(core, "Pump stalled with made-up-door-code-4711")
    command = "ha-api logs --pattern 'pump stalled'"
    until(lambda: "Pump stalled with [masked-secret] [×3 since" in run(command).stdout)
    assert answer(command).count("Pump stalled") == 3
    assert run("ha-api logs --pattern door-code-47").stdout == "none\n"
    assert "×3" in run("supervisor-api GET '/core/logs?lines=50'").stdout
    answer("ha-api logs 'agent terminal'")
    assert addon.requests[-1][1] == "/addons/local_agent_terminal/logs"
    assert "core, supervisor, host, local_agent_terminal" in run("ha-api logs ../x").stderr
    monkeypatch.delenv("SUPERVISOR_TOKEN")
    assert "×3" in run(command).stdout


def test_what_a_mere_check_logs_is_marked(house, core):
    (house.config / "packages/draft.yaml").write_text("template: [{sensor: [{name: Draft}]}]\n")
    assert cores_problems(core, house)
    command = "ha-api logs --pattern packages/draft"
    until(lambda: "may never have been loaded" in run(command).stdout)
    assert "never" not in answer(command)


def test_the_update_report_and_repairs(house, core, addon):
    log(core, "The option pump is deprecated", "warning")
    (house.config / "packages/bad.yaml").write_text(
        "automation: [{id: bad, alias: Bad, triggers: [{trigger: a}], actions: []}]\n"
    )
    core.call("automation.reload")
    assert "Automation Bad failed to set up" in [
        row["title"] for row in answer("ha-api repairs")["items"]
    ]
    report = answer("ha-toolbox updates")
    assert report["versions"] == {"core": "2026.11.0", "supervisor": "2026.08.0"}
    assert "The option pump is deprecated" in report["deprecations"]
    assert (report["concerns"][0], report["free_gb"] > 0) == (
        "The configuration fails the check.",
        True,
    )
    assert "automation.bad" in str(report["check"])
    assert not [concern for concern in report["concerns"] if "Could not" in concern]
    notes = {one["entity_id"]: one.get("notes", "") for one in report["pending"]}
    assert "Long release notes" in notes["update.demo_living_room_bulb_update"] + str(notes)


def test_commands_that_answer_by_event_and_pictures(house):
    def ws(**message):
        return answer("ha-cli ws --wait 0.5 @-", json.dumps(message))

    assert ws(type="render_template", template="{{ 6 * 7 }}")["result"] == 42
    assert ws(type="subscribe_events", event_type="made_up") == []
    health = run("""ha-cli ws '{"type": "system_health/info"}'""")
    assert "database_engine: sqlite" in health.stdout
    picture = answer("ha-cli get /api/camera_proxy/camera.demo_camera")["picture"]
    assert Places(house, house.config).may_read(picture)
    with Image.open(Path(picture)) as image:
        assert (image.format, image.load() is not None) == ("JPEG", True)
    assert "no end" in run("ha-cli get /api/camera_proxy_stream/camera.demo_camera").stderr
