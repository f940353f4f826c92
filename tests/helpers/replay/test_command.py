"""`ha-replay` and the tools, against a real Core."""

import json
import time
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

import psutil
import pytest
from click.testing import CliRunner

from helpers.base.errors import UserError
from helpers.cli.ha_replay import main
from helpers.ha.core import Core
from helpers.ha.errors import RefusedError
from helpers.ha.yaml_text import parse
from helpers.mcp_server.calls import call_tool
from helpers.replay.request import replay, scenario
from helpers.replay.summary import summary, warnings
from helpers.secrets.redactor import Redactor
from tests.fakes.phone import user_token
from tests.waiting import until

BERLIN = ZoneInfo("Europe/Berlin")
NOTE = "actions: {action: past.note}"
NIGHT = """\
- id: night
  alias: Night light
  triggers: {trigger: state, entity_id: binary_sensor.stairs, to: "on"}
  conditions: {condition: numeric_state, entity_id: sensor.stairs_lux, below: 30}
  actions: {action: past.note, data: {code: !secret door_code, text: !secret door_code}}
"""
DIMMED = f"""\
triggers:
  - trigger: light.brightness_changed
    target: {{entity_id: light.bed_light}}
    options: {{threshold: {{type: any}}}}
{NOTE}
"""
FEEDS_ITSELF = """\
mode: queued
triggers: [{trigger: time, at: "12:00"}, {trigger: state, entity_id: input_boolean.guest}]
actions: {action: input_boolean.toggle, entity_id: input_boolean.guest}
"""


def provided(expression):
    return f'triggers: {{trigger: time, at: "12:00"}}\nconditions: "{{{{ {expression} }}}}"\n{NOTE}'


def doing(actions):
    return f'triggers: {{trigger: time, at: "12:00"}}\nactions: {actions}'


def days_ago(days, hour, minute=0):
    today = datetime.now(BERLIN).replace(hour=hour, minute=minute, second=0, microsecond=0)
    return today - timedelta(days)


def replays(home, *drafts, **when):
    with home.client() as core:
        configs = list(map(parse, drafts))
        return replay(core, Redactor.for_home(home.paths), configs, {}, scenario(**when))


def tool(paths, name, /, **arguments):
    return json.loads(call_tool(paths, name, arguments)["content"][0]["text"])


def engines(home):
    return psutil.Process(home.process.pid).children(recursive=True)


def test_time_and_sun_triggers_fire_at_the_known_times(recorded_home):
    def times(start, end, *triggers):
        drafts = [f"triggers: {{{trigger}}}\n{NOTE}" for trigger in triggers]
        found = replays(recorded_home, *drafts, start=start, end=end)
        assert all(one.is_whole for one in found)
        return [[run.time[5:16] + run.time[-6:-3] for run in one.ran] for one in found]

    night, sunset, low_sun = times(
        *("2026-10-24", "2026-10-26"),
        'trigger: time, at: "02:30"',
        "trigger: sun, event: sunset",
        "trigger: numeric_state, entity_id: sun.sun, attribute: elevation, below: -6",
    )
    assert night == ["10-24T02:30+02", "10-25T02:30+02", "10-25T02:30+01"]  # the hour is repeated
    # By the almanac, the sun sets on Berlin at 17:53 and 16:51, and dusk ends 36 minutes later.
    assert [one[:10] + one[-3:] for one in sunset] == ["10-24T17:5+02", "10-25T16:5+01"]
    assert "10-24T18:25" < low_sun[0] < "10-24T18:35" < "10-25T17:23" < low_sun[1] < "10-25T17:33"
    assert times("2026-03-28", "2026-03-31", 'trigger: time, at: "02:30"') == [
        ["03-28T02:30+01", "03-30T02:30+02"]  # the hour is left out
    ]


def test_it_says_why_it_did_not_run_from_the_files_and_keeps_secrets(recorded_home, ha_replay):
    rows = [(days_ago(9, 0), "binary_sensor.stairs", "off")]
    for day, lux in ((8, "5"), (3, "12"), (2, "45")):
        rows += [
            (days_ago(day, 22), "sensor.stairs_lux", lux),
            (days_ago(day, 23, 10), "binary_sensor.stairs", "on"),
            (days_ago(day, 23, 15), "binary_sensor.stairs", "off"),
        ]
    recorded_home.record(rows)
    (recorded_home.config / "automations.yaml").write_text(NIGHT)  # and Core has not loaded it
    assert ha_replay("Night light").splitlines()[1:4] == [
        f"When: {days_ago(3, 0):%a} 23:10",
        'Calls past.note code: "[masked-secret]", text: "[masked-secret]" (once)',
        "Stopped once by `sensor.stairs_lux below 30`: "
        f"{days_ago(2, 0):%a} 23:10 (sensor.stairs_lux was 45)",
    ]
    runs = ha_replay("night", "--json", "--from", f"{days_ago(3, 22):%F %R}")["runs"]
    when = days_ago(3, 23, 10).isoformat(timespec="milliseconds")
    assert [run["outcome"] for run in runs] == ["finished", "failed_conditions"]
    assert (runs[0]["time"], runs[0]["trigger"]) == (when, "binary_sensor.stairs: off → on")
    data = dict.fromkeys(("code", "text"), "[masked-secret]")
    assert runs[0]["calls"] == [{"time": when, "action": "past.note", "data": data}]
    said = ha_replay("night", "--from", f"{days_ago(1, 0):%F}", "--to", "6:00")
    assert "it would not have run." in said
    assert "Meanwhile binary_sensor.stairs was off." in said


def test_what_if_needs_no_history(recorded_home, ha_replay):
    draft = """\
triggers:
  - {trigger: sun, event: sunset}
  - {trigger: time, at: "23:59"}
  - {trigger: state, entity_id: binary_sensor.gate, to: "on", for: {minutes: 10}}
  - {trigger: event, event_type: knock, event_data: {by: a@1.example}}
conditions: {condition: state, entity_id: person.anna, state: home}
actions: [{delay: {hours: 1}}, {action: past.note}]
"""

    def runs(*arguments):
        found = ha_replay("--json", *arguments, draft=draft)["runs"]
        return [(run["trigger"], [call["time"][11:16] for call in run["calls"]]) for run in found]

    assert runs("--at", "2026-06-21 sunset", "--set", "person.anna=home") == [("sunset", ["22:32"])]
    assert runs("--at", "sunset", "--set", "person.anna=not_home") == [("sunset", [])]
    gate = "--set", "binary_sensor.gate=off", "--set", "binary_sensor.gate=on@9:00"
    knock = "--event", 'knock={"by": "a@1.example"}@11:00'
    assert runs("--at", "12:00", "--set", "person.anna=home", *gate, *knock) == [
        ("binary_sensor.gate: off → on, for 10 min", ["10:10"]),
        ("event 'knock'", ["12:00"]),
    ]


def test_a_real_automation_that_was_off_says_so(recorded_home, ha_replay):
    (recorded_home.config / "automations.yaml").write_text(f"id: off1\n{provided('true')}")
    with recorded_home.client() as core:
        core.call("automation.reload")
        core.call("automation.turn_off", {"entity_id": "all"})
    said = ha_replay("off1", "--set", "person.anna=home")
    assert "it would have run 7 times. It really ran 0 times." in said
    assert "It was really turned off on" in said
    assert "It did not read person.anna" in said


def test_what_cannot_be_known_is_named_and_never_shown_as_would_not_have_run(recorded_home):
    now = time.time()
    recorded_home.record([(None, "sensor.private", "1"), (now - 7_200, "sensor.young", "1")])
    with recorded_home.client() as core:
        for brightness in (10, 20):
            core.call("light.turn_on", {"entity_id": "light.bed_light", "brightness": brightness})
        device = core.ws("config/device_registry/list")[0]["id"]
    cases = {
        f"triggers: {{trigger: webhook, webhook_id: a}}\n{NOTE}": "no history: webhook",
        f"triggers: {{trigger: mqtt, topic: a}}\n{NOTE}": "no history: mqtt",
        f"triggers: {{trigger: device, domain: zha, device_id: {device}}}\n{NOTE}": "zha device",
        f"triggers: {{trigger: event, event_type: private_event}}\n{NOTE}": "private_event events",
        f"triggers: {{trigger: state, entity_id: sensor.young, to: '5'}}\n{NOTE}": "young before",
        provided("states('sensor.private') | float > 0"): "The recorder leaves out sensor.private",
        provided("state_attr('light.bed_light', 'brightness') == 1"): "brightness of light.bed",
        f"triggers: {{trigger: homeassistant.restart_required}}\n{NOTE}": "restart_required",
        DIMMED: "brightness of light.bed_light",
        doing("[{action: past.answer, response_variable: r}, {condition: '{{ r.a }}'}]"): (
            "The response of past.answer"
        ),
    }
    for result, named in zip(replays(recorded_home, *cases), cases.values(), strict=True):
        said = "\n".join([*summary(result), *warnings(result)])
        assert named in said
        assert "not have run" not in said
        assert "never" not in said
        assert {run.outcome for run in result.runs} <= {"unknown"}, said


def test_mistakes_and_runaways_are_warnings(recorded_home):
    cases = {
        f"triggers: {{trigger: stat}}\n{NOTE}": "would not load it: Invalid trigger 'stat'",
        f"triggers: {{trigger: state, entity_id: light.typo}}\n{NOTE}": "no entity light.typo",
        provided("'a' | float > 1"): "A condition has an error: In 'template' condition",
        provided("false"): "never have run",
        doing("{action: notify.nobody}"): "failed 7 times: Action notify.nobody not found",
        doing("{action: past.note, data: {a: '{{ typo }}'}}"): "'typo' is undefined",
        f"triggers: {{trigger: time_pattern, minutes: /5}}\n{NOTE}": "times in one day",
        doing("{repeat: {while: '{{ true }}', sequence: {action: past.note}}}"): "endless loop",
        FEEDS_ITSELF: "endless loop",
    }
    for result, named in zip(replays(recorded_home, *cases), cases.values(), strict=True):
        assert named in "\n".join(warnings(result))


@pytest.mark.parametrize(
    ("arguments", "draft", "cause"),
    [
        (["nothing"], None, "No automation is called nothing"),
        ([], "a: [", "-:2: did not find"),
        ([], "- {alias: a}\n- {alias: b}", "must hold one automation"),
        (["--at", "teatime"], NOTE, "'teatime' is not a time"),
        (["--at", "25:00"], NOTE, "'25:00' is not a time"),
        (["--at", "12:00", "--days", "1"], NOTE, "not both"),
        (["--from", "today", "--to", "yesterday"], NOTE, "must end after it starts"),
        (["--set", "person.anna"], NOTE, "is not ENTITY=STATE"),
        (["--set", "anna=home"], NOTE, "anna is not an entity id"),
        (["--set", "a.b=c@2020-01-01"], NOTE, "outside the period"),
        (["--event", "a=[1]"], NOTE, "is not TYPE"),
    ],
)
def test_bad_input_is_named(ha_replay, arguments, draft, cause):
    assert cause in ha_replay(*arguments, draft=draft, exit_code=1)


def test_a_draft_cannot_spell_out_a_secret(ha_replay):
    draft = """\
triggers: {trigger: time, at: "12:00"}
variables: {code: !secret door_code, all: !include secrets.yaml}
actions: {action: past.note, data: {text: "{{ (code ~ all) | upper }}"}}
"""
    (run,) = ha_replay("--json", "--at", "12:00", draft=draft)["runs"]
    assert run["calls"][0]["data"] == {"text": "(!SECRET DOOR_CODE)(!INCLUDE SECRETS.YAML)"}


def test_a_script_from_cores_blueprint_is_followed_as_the_files_have_it(recorded_home, ha_replay):
    with recorded_home.client() as core:
        device = core.ws("config/device_registry/list")[0]["id"]
    inputs = f"{{notify_device: {device}, message: Sure}}"
    blueprint = f"{{path: homeassistant/confirmable_notification.yaml, input: {inputs}}}"
    (recorded_home.config / "scripts.yaml").write_text(f"ask: {{use_blueprint: {blueprint}}}")
    (run,) = ha_replay("--json", "--at", "12:00", draft=doing("{action: script.ask}"))["runs"]
    assert run["outcome"] == "running"  # nobody answers
    assert [call["data"].get("message") for call in run["calls"]] == [None, "Sure"]


def test_a_save_returns_its_replay(recorded_home, monkeypatch):
    monkeypatch.setattr("helpers.replay.tool.AFTER_SAVE_S", 200)  # the machine may be busy
    never = parse(f"triggers: {{trigger: time, at: '6:30'}}\nconditions: '{{{{ false }}}}'\n{NOTE}")
    saved = tool(recorded_home.paths, "set_automation", id="early", config=never)
    assert saved["warnings"] == ["Replay: It would never have run in this period."]
    assert saved["replay"][1].startswith("Stopped 7 times by `{{ false }}`")
    draft = tool(
        recorded_home.paths, "replay_automation", config={**never, "conditions": []}, days=30
    )
    assert (len(draft["runs"]), draft["earlier_runs"]) == (20, 10)


def test_without_the_integration_a_save_stands_and_the_command_leads_to_it(house):
    config = parse("triggers: {trigger: time, at: '6:30'}\nactions: {event: x}")
    saved = tool(house, "set_automation", id="early", config=config)
    done = CliRunner().invoke(main, ["early"])
    assert saved["loaded"]
    assert done.exit_code == 1
    assert "press Install" in done.output
    assert "press Install" in saved["replay"][0]


def test_a_replay_changes_no_state_file_or_log(recorded_home, ha_replay):
    home, proof = recorded_home, recorded_home.config / "touched"
    draft = """\
triggers: {trigger: time_pattern, hours: /6}
actions:
  - {action: shell_command.touch, data: {file: FILE}}
  - {action: light.toggle, entity_id: light.bed_light}
  - {action: counter.increment, entity_id: counter.visits}
  - {action: persistent_notification.create, data: {message: Hello}}
  - {action: system_log.write, data: {message: Hello}}
  - {event: hello}
  - {action: homeassistant.stop}
  - {action: past.note, data: {a: "{{ 1 / 0 }}"}}
"""

    def snapshot():
        files = {  # Core writes these by itself, at any time
            file: file.read_bytes()
            for file in home.config.rglob("*")
            if file.is_file() and not {".storage", "home-assistant_v2"} & {*file.parts, file.stem}
        }
        states = [core.get(f"/api/states/{one}") for one in ("light.bed_light", "counter.visits")]
        return files, states, home.log.read_bytes(), core.ws("config/entity_registry/list")

    def leaves_all_as_it_was():
        before = snapshot()
        runs = ha_replay("--json", draft=draft.replace("FILE", str(proof)))["runs"]
        assert {len(run["calls"]) for run in runs} == {6}
        return snapshot() == before

    with home.client() as core:
        core.ws("subscribe_events")
        assert any(leaves_all_as_it_was() for _ in range(3))  # Core may log something of its own
        assert not list(home.config.glob("custom_components/*/replay/engine/__pycache__"))
        events = iter(lambda: core.socket().next_event(0), None)
        fired = {event["data"].get("entity_id", event["event_type"]) for event in events}
        assert not fired & {"call_service", "hello", "counter.visits", "automation.draft"}
        assert not proof.exists()
        core.call("shell_command.touch", {"file": str(proof)})
        assert proof.exists()


def test_the_process_is_lowly_has_no_token_and_ends_with_its_caller(recorded_home):
    slow = "{% for a in range(99999) %}{% for b in range(99999) %}{% endfor %}{% endfor %}"
    draft = f"triggers: {{trigger: time_pattern, hours: 1}}\nconditions: '{slow}'\n{NOTE}"
    request = {"format": 1, "automations": [draft]}
    until(lambda: not engines(recorded_home))
    with recorded_home.client() as core:
        for _ in range(4):
            core.ws("agent_terminal/replay", **request)
        with pytest.raises(RefusedError, match="Other replays are waiting"):
            core.ws("agent_terminal/replay", **request)
        until(lambda: len(engines(recorded_home)) > 1, timeout=200)
        running = engines(recorded_home)  # the first one, and its fork
        assert [(one.nice() >= 10, one.environ()) for one in running] == [(True, {})] * 2
        assert core.config()["state"] == "RUNNING"
    until(lambda: not engines(recorded_home))
    child = Core(recorded_home.url, user_token(recorded_home, "system-users"))
    with child, pytest.raises(RefusedError, match="Unauthorized"):
        child.ws("agent_terminal/replay", **request)


def test_a_restart_is_sat_out_and_short_memory_is_refused(recorded_home, tmp_path):
    home, memory = recorded_home, tmp_path / "meminfo"
    memory.write_text("MemAvailable:     204800 kB\n")
    start = datetime.now(BERLIN).isoformat()
    home.stop()
    mount = 'mount --bind "$0" /proc/meminfo && exec "$@"'
    home.launcher = ["/usr/bin/unshare", "--mount", "/bin/sh", "-c", mount, memory]
    home.start()
    drafts = [
        f"triggers: {{trigger: homeassistant, event: start}}\n{NOTE}",
        f"triggers: {{trigger: homeassistant, event: shutdown}}\n{NOTE}",
        f"triggers: {{trigger: state, entity_id: light.ceiling_lights}}\n{NOTE}",  # set at start-up
    ]
    try:
        with pytest.raises(UserError, match="needs 300 MB, and 200 MB are free"):
            replays(home, *drafts)
    finally:
        memory.write_text("MemAvailable:    2048000 kB\n")
    found = replays(home, *drafts, start=start)
    assert [len(one.ran) for one in found] == [1, 1, 0]
    assert "Home Assistant was not running" in found[2].notes[0]
