"""The installed commands, run as an agent runs them."""

import json
import re
import shlex
import socket
import subprocess
from importlib.metadata import distribution

import mcp  # noqa: F401  (it binds sys.stderr as it loads, which must not be CliRunner's)
import pytest
from click.testing import CliRunner

from helpers.house.briefing import TEXTS
from helpers.house.status import core_mcp_status
from tests.fakes.untidy_home import ADDON_OPTIONS, ADDON_SECRETS
from tests.waiting import free_port, until

SCRIPTS = distribution("agent-terminal").entry_points.select(group="console_scripts")


def run(command, stdin=None):
    """In this process, which is twenty times quicker."""
    name, *arguments = shlex.split(command)
    return CliRunner().invoke(SCRIPTS[name].load(), arguments, stdin, catch_exceptions=False)


def answer(command, stdin=None):
    result = run(f"{command} --json", stdin)
    assert result.exit_code == 0, result.output
    return json.loads(result.stdout)


def test_every_command_that_the_agent_is_shown_works(house, supervisor, tmp_path, monkeypatch):
    monkeypatch.delenv("HA_URL")
    for name, value in supervisor.environment().items():
        monkeypatch.setenv(name, value)
    supervisor.core.set_up_backups()
    monkeypatch.chdir(tmp_path)
    (tmp_path / "draft.yaml").write_text("- {trigger: state, entity_id: light.kitchen_lights}")
    texts = [run("agent-terminal briefing").stdout, *(f.read_text() for f in TEXTS.iterdir())]
    commands = set(re.findall(r"`([^`]+)`", "".join(texts))) - {",,", ".storage"}
    assert len(commands) > 35
    for command in sorted(commands):
        result = run(command)
        assert result.exit_code == 0, f"{command}\n{result.output}"
    assert ("POST", "/core/restart", None) in supervisor.requests


def test_the_briefing_has_a_capped_map_and_notes(house, paths, monkeypatch):
    monkeypatch.setenv("AGENT_TERMINAL_CONFIG_DIR", str(paths.config))
    (paths.config / "HA_SITE_NOTES.md").write_text("The boiler is old.\n" * 1_000)
    run("ha-site-memory refresh")
    text = run("agent-terminal briefing").stdout
    assert all(
        part in text for part in ("Test house", "Living Room", "boiler", "[cut]", "never run")
    )
    assert len(text) < 10_000


@pytest.mark.parametrize("command", ["ha-api state zone.home", "ha-ws areas"])
def test_down_a_bad_token_and_a_time_out_each_give_one_line(house, monkeypatch, command):
    def fails(code, words, **variables):
        for name, value in variables.items():
            monkeypatch.setenv(name, value)
        done = subprocess.run(command.split(), capture_output=True, text=True)
        assert (done.returncode, done.stdout, done.stderr.count("\n")) == (code, "", 1)
        assert words in done.stderr

    fails(4, "rejected the token in HA_TOKEN", HA_TOKEN="wrong")
    fails(3, "Connection refused", HA_URL=f"http://127.0.0.1:{free_port()}")
    with socket.create_server(("127.0.0.1", 0)) as silent:
        url = f"http://127.0.0.1:{silent.getsockname()[1]}"
        fails(3, "did not answer within", HA_URL=url, HA_TIMEOUT="0.05")


def test_a_dashboard_with_a_masked_card_is_saved_with_its_real_value(house, core):
    camera = {"type": "iframe", "url": "http://me:made-up-7@camera/"}
    core.ws("lovelace/config/save", config={"views": [{"cards": [camera]}]})
    board = answer("""ha-cli ws '{"type": "lovelace/config"}'""")
    assert "made-up" not in str(board)
    board["views"][0]["cards"].insert(0, {"type": "clock"})
    answer("ha-cli ws @-", json.dumps({"type": "lovelace/config/save", "config": board}))
    assert core.ws("lovelace/config") == {"views": [{"cards": [{"type": "clock"}, camera]}]}
    core.ws("lovelace/config/delete")


def test_an_addons_masked_options_are_saved_with_their_real_values(house, supervisor, monkeypatch):
    for name, value in supervisor.environment().items():
        monkeypatch.setenv(name, value)
    supervisor.answers["/addons/zwave/info"] = {"options": ADDON_OPTIONS}
    shown = answer("supervisor-api GET /addons/zwave/info")
    shown["options"]["log_level"] = "debug"
    answer("supervisor-api POST /addons/zwave/options @-", json.dumps(shown))
    assert supervisor.requests[-1][2] == {"options": ADDON_OPTIONS | {"log_level": "debug"}}
    written = str(shown) + (house.logs / "actions.jsonl").read_text()
    assert not [secret for secret in ADDON_SECRETS if secret in written]


def test_states_are_filtered_and_tokens_masked(house):
    listing = answer("ha-toolbox states --domain cover --pattern 'GARAGE|pergola'")
    assert [row["name"] for row in listing["items"]] == ["Garage Door", "Pergola Roof"]
    attributes = answer("ha-api state camera.demo_camera")["attributes"]
    assert attributes["access_token"] == attributes["entity_picture"][-15:] == "[masked-secret]"
    assert answer("ha-api template -", "{{ 'made-up-door-code-4711' }}") == "[masked-secret]"


def test_an_action_shows_in_the_state_the_history_and_the_logbook(house, tmp_path):
    (tmp_path / "body.json").write_text('{"entity_id": "fan.ceiling_fan"}', encoding="utf-8-sig")
    answer("ha-cli call fan.turn_off --entity fan.ceiling_fan")
    assert answer(f"ha-cli call fan.turn_on @{tmp_path}/body.json")["states"] == {
        "fan.ceiling_fan": "on"
    }
    until(
        lambda: (
            [row["state"] for row in answer("ha-api history fan.ceiling_fan")["items"]][:2]
            == ["on", "off"]
        )
    )
    assert answer("ha-api logbook fan.ceiling_fan")["items"][0]["cause"] == "fan.turn_on"
    answer("ha-cli post services/fan/turn_off @-", '{"entity_id": "fan.ceiling_fan"}')
    assert answer("ha-cli get /states/fan.ceiling_fan")["state"] == "off"


def test_an_action_that_responds_gives_its_response(house):
    weather = "weather.demo_weather_north"
    called = answer(
        f"""ha-cli call weather.get_forecasts --entity {weather} '{{"type": "daily"}}'"""
    )
    assert called["response"][weather]["forecast"]


def test_registries_are_joined(house, core):
    [device] = answer("ha-ws device-registry --pattern '^hall window'")["items"]
    core.ws("config/device_registry/update", device_id=device["id"], area_id="bedroom")
    [entity] = answer("ha-ws entity-registry --pattern cover.hall_window")["items"]
    assert (device["integration"], entity["area"]) == ("demo", "Bedroom")
    assert {"area_id": "bedroom", "devices": 1}.items() <= answer("ha-ws areas")["items"][0].items()
    info = answer("ha-ws target-info --entity cover.hall_window --capabilities")
    assert (info["area"], "cover.open_cover" in info["actions"]) == ("Bedroom", True)
    exposed = {"entity_id": "cover.hall_window", "assistants": ["conversation"]}
    assert exposed in answer("ha-ws exposed")["items"]
    actions = {row["action"]: row for row in answer("ha-api services --domain cover")["items"]}
    assert actions["cover.set_cover_position"]["required"] == ["position"]


@pytest.mark.parametrize(
    ("section", "text", "error"),
    [
        ("trigger", "trigger: time\nat: '07:00'", None),
        ("trigger", "alias: Whole\ntrigger: [{platform: sun, event: sunset}]\naction: []", None),
        ("trigger", "triggers: [{trigger: state}]\nactions: []", "entity_id"),
        ("condition", "condition: not\nconditions: [{condition: template}]", "value_template"),
        ("action", "action: light.turn_on\nentity_id: light.bedlight", "light.bed_light"),
    ],
)
def test_validate(house, tmp_path, section, text, error):
    (tmp_path / "draft.yaml").write_text(text)
    result = run(f"ha-ws validate --file {tmp_path}/draft.yaml --section {section}")
    assert result.exit_code == bool(error)
    assert (error or "valid: true") in result.stdout


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("ha-api state light.bedlight", "did you mean light.bed_light"),
        ("ha-api state ../config", "not an entity id"),
        ("ha-api states --pattern '*battery'", "not a regular expression"),
        ("ha-api services --domain lihgt", "No action has the domain"),
        ("ha-api template '{{ now( }}'", "TemplateSyntaxError"),
        ("ha-cli call light.turnon", "did you mean light.turn_on"),
        ("ha-cli call light.turn_on --entity light.gone", "Unknown entity"),
        ("ha-cli call light.turn_on --entity switch.ac", "is for light"),
        ("""ha-cli call light.turn_on '{"area_id": "attic"}'""", "Unknown areas: attic"),
        ("ha-cli call light.turn_on {", "not valid JSON"),
        ("ha-cli post /api/x @gone.json", "No such file"),
        ("""ha-cli post /api/x '{"a": "[masked-secret]"}'""", "stands for nothing"),
        ("ha-cli ws {}", 'needs a "type"'),
        ("supervisor-api FETCH /info", "must be one of"),
    ],
)
def test_bad_input_gets_one_line_that_names_the_cause(house, command, message):
    result = run(command)
    assert (result.exit_code, result.stdout, result.stderr.count("\n")) == (1, "", 1)
    assert message in result.stderr


def test_the_audit_needs_no_core_and_fails_only_on_errors(tmp_path):
    main = tmp_path / "configuration.yaml"
    main.write_text("sensor: !include_dir_list gone\n")
    assert (
        "not connected"
        in answer(f"ha-toolbox audit-config --config {tmp_path}")["entities_and_actions"]
    )
    main.write_text("\nsensor: !include gone.yaml\n")
    result = run(f"ha-toolbox audit-config --config {tmp_path}")
    assert result.exit_code == 1
    assert result.stdout.startswith("configuration.yaml:2: error: !include gone.yaml")


def test_mcp_status_sees_cores_integration(house, core):
    assert core_mcp_status(core).state == "not set up"
    flow = core.post("/api/config/config_entries/flow", {"handler": "mcp_server"})
    entry = core.post(f"/api/config/config_entries/flow/{flow['flow_id']}", {})["result"]
    try:
        assert [row["state"] for row in answer("ha-mcp-status")["items"]] == ["answers"] * 2
    finally:
        core.delete(f"/api/config/config_entries/entry/{entry['entry_id']}")
