"""Each kind of mistake: we report it, and then a real Core fails on it. Sound YAML passes both."""

import json
from types import SimpleNamespace

import pytest

from helpers.base.paths import Paths
from helpers.changes.check import check
from helpers.changes.checkpoints import checkpoint
from helpers.checks.action_calls import TARGET_KEYS, fields_of
from helpers.checks.entities import entity_domains
from helpers.checks.tables import table
from helpers.ha.errors import RefusedError
from helpers.references.names import LiveHome
from tests.fakes.core import RealCore
from tests.waiting import until

pytestmark = pytest.mark.xdist_group("mistakes")

LAMP = "action: light.turn_on, entity_id: light.bed_light"
HEATER = "entity_id: climate.hvac"
DOOR = "entity_id: binary_sensor.movement_backyard"
# Steps that raise at each run, with what we say of them.
RAISING = {
    "field_typo": (f"{LAMP}, data: {{brightnes_pct: 5}}", "did you mean brightness_pct?"),
    "removed_field": (f"{LAMP}, data: {{kelvin: 2700}}", "did you mean color_temp_kelvin?"),
    "range": (f"{LAMP}, data: {{brightness_pct: 255}}", "255 is outside the range, 0 to 100"),
    "no_number": (f"{LAMP}, data: {{brightness_pct: 50%}}", "takes a number"),
    "choice": (f"{LAMP}, data: {{flash: shrot}}", "did you mean short?"),
    "no_target": ("action: light.turn_on", "needs a target"),
    "mode": (
        f"action: climate.set_hvac_mode, {HEATER}, data: {{hvac_mode: heating}}",
        "mean heat?",
    ),
    "own_range": (
        f"action: climate.set_temperature, {HEATER}, data: {{temperature: 70}}",
        "7 to 35",
    ),
    "option": (
        "action: select.select_option, entity_id: select.speed, data: {option: Light_speed}",
        "did you mean light_speed?",
    ),
    "volume": (
        "action: media_player.volume_set, entity_id: all, data: {volume_level: 50}",
        "0 to 1",
    ),
    "missing": ("action: persistent_notification.create, data: {title: a}", "the field message"),
    "feature": (
        "action: cover.set_cover_position, entity_id: cover.garage_door, data: {position: 5}",
        "does not support",
    ),
    "response": (
        "action: weather.get_forecasts, entity_id: all, data: {type: daily}",
        "needs a response_variable",
    ),
    "float": (
        """variables: {a: "{{ states('sun.sun') | float * 2 }}"}""",
        "gives `float` what it cannot",
    ),
    "text": (
        """variables: {a: "{{ states('sensor.outside_temperature') > 20 }}"}""",
        "text as a number",
    ),
}
# Steps that switch nothing, in silence.
SILENT = {
    "domain": ("action: light.turn_off, entity_id: switch.decorative_lights", "it is for light"),
    "area": ("action: light.turn_off, target: {area_id: no_such_room}", "unknown area"),
    "area_name": ("action: light.turn_off, target: {area_id: Living Room}", "its id, living_room"),
    "floor": ("action: light.turn_off, target: {floor_id: attic}", "unknown floor attic"),
    "label": ("action: light.turn_off, target: {label_id: [cosy]}", "unknown label cosy"),
    "device": ("action: light.turn_off, target: {device_id: lamp}", "unknown device lamp"),
}
# Triggers that do not fire when their entity changes.
DEAF = {
    "case": (f"trigger: state, {DOOR}, to: 'On'", "did you mean on?"),
    "word_on_screen": (f"trigger: state, {DOOR}, to: detected", "did you mean on?"),
    "cover": (
        "trigger: state, entity_id: cover.garage_door, to: 'on'",
        "it can be closed, closing",
    ),
    "person": ("trigger: state, entity_id: person.owner, to: Home", "did you mean home?"),
    "number": ("trigger: numeric_state, entity_id: light.bed_light, above: 0", "never a number"),
}
LIKELY_DEAF = "trigger: numeric_state, entity_id: light.bed_light, attribute: brightnes, above: 0"
# Sections that leave sensor.NAME without a state.
ABSENT = {
    "no_state": ("template: [{sensor: [{name: no_state}]}]", "required key 'state'"),
    "dashes": (
        "template: [{sensor: [{name: dashes}, {state: '1'}, {device_class: power}]}]",
        "'state'",
    ),
    "bracket": (
        """template: [{sensor: [{name: bracket, state: "{{ states('sun.sun' }}"}]}]""",
        "invalid template",
    ),
    "unit": (
        "template: [{sensor: [{name: unit, state: '{{ \"high\" }}', unit_of_measurement: W}]}]",
        "not a number",
    ),
    "legacy": (
        "sensor: [{platform: template, sensors: {legacy: {value_template: '1'}}}]",
        "under `template:`",
    ),
    "sql": (
        "sensor: [{platform: sql, name: sql, query: SELECT 1 AS a, column: a}]",
        "under `sql:`",
    ),
}
ABSENT |= {
    f"also_{n}": (f"template: [{{sensor: [{{name: also_{n}}}]}}]", "'state'") for n in range(4)
}
TRIGGER_ID = """\
automation:
- id: trigger_id
  alias: trigger_id
  triggers: [{trigger: event, event_type: lit, id: lit}]
  conditions: [{condition: trigger, id: light}]
  actions: []
"""
SOUND = """\
logger: {logs: {template.py: error}}
input_select: {scene: {options: [Day, Night]}}
input_number: {level: {min: 0, max: 500}}
zone: [{name: Work, latitude: 1, longitude: 1}]
template:
- sensor:
  - {name: Twice, unit_of_measurement: W, state: "{{ states('sensor.resting') | float * 2 }}"}
  - {name: Own, state: "{{ this.state }}"}
script:
  greet:
    fields: {who: {required: true, selector: {text: }}}
    sequence: [{action: persistent_notification.create, data: {message: "{{ who + '!' }}"}}]
automation:
- id: sound
  alias: Sound
  initial_state: false
  variables: {max: 5}
  triggers:
  - &motion {trigger: state, entity_id: binary_sensor.movement_backyard, to: "on"}
  - {<<: *motion, to: ["off", unavailable], id: "7"}
  - triggers: [{trigger: state, entity_id: person.owner, to: Work, id: nested}]
  - {trigger: state, entity_id: [cover.garage_door, light.bed_light], to: [open, "on"]}
  - {trigger: state, entity_id: input_select.scene, to: Night}
  - {trigger: numeric_state, entity_id: sensor.resting, above: 1}
  - {trigger: numeric_state, entity_id: light.bed_light, attribute: brightness, above: 1}
  conditions:
  - or:
    - {condition: trigger, id: [0, 7, nested]}
    - {condition: switch.is_off, target: {entity_id: switch.ac}}
    - "{{ states | map(attribute='entity_id') | select('match', 'switch.heating') | list }}"
    - "{{ state_attr('light.bed_light', 'brightness') > 3 }}"
  actions:
  - {action: scene.create, data: {scene_id: before, snapshot_entities: light.bed_light}}
  - {action: group.set, data: {object_id: made, entities: "light.bed_light, switch.ac"}}
  - {action: scene.turn_on, entity_id: scene.before}
  - {action: light.turn_on, entity_id: group.made, data: {brightness: 300, transition: 600}}
  - {action: light.turn_on, entity_id: all, data: {brightness_pct: "40", color_name: Dark Red}}
  - {action: homeassistant.turn_on, entity_id: light.bed_light, data: {brightness: 1}}
  - {action: homeassistant.turn_off, entity_id: "light.bed_light, switch.ac"}
  - {action: light.turn_on, target: {area_id: none}, data: "{{ {'brightness': max + 1} }}"}
  - {action: input_number.set_value, entity_id: input_number.level, data: {value: 400}}
  - {action: script.turn_on, entity_id: script.greet, data: {variables: {who: me}}}
  - action: media_player.play_media
    entity_id: media_player.living_room
    data: {media_content_id: a, media_content_type: music}
  - action: weather.get_forecasts
    entity_id: weather.demo_weather_south
    data: {type: daily}
    response_variable: range
  - repeat: {count: 1, sequence: [{delay: "{{ repeat.index - 1 + range | length * 0 }}"}]}
  - {wait_template: "{{ true }}"}
  - {action: script.greet, data: {who: "{{ wait.completed }} {{ trigger.platform }}"}}
  - {action: persistent_notification.create, data: {message: "Done \\ud83d\\ude00"}}
"""
CARDS = [
    {"type": "vertical-stack", "cards": [{"type": "tilee", "entity": "light.bed_light"}]},
    {"type": "entities", "entities": ["light.bed_light", {"entity": "light.nope"}]},
    {"type": "custom:auto-entities", "card": {}, "filter": {"include": [{"entity": "this.id"}]}},
]
# An integration that tells each action's keys, and whether each is required.
SCHEMAS = """\
import probatio

def keys(schema):
    if isinstance(getattr(schema, "schema", None), dict):
        return {str(key): isinstance(key, probatio.Required) for key in schema.schema}
    inner = [schema.schema] if hasattr(schema, "schema") else getattr(schema, "validators", ())
    return next(filter(None, map(keys, inner)), None)

async def async_setup(hass, config):
    def list_(call):
        domains = hass.services.async_services().items()
        found = {f"{a}.{b}": keys(one.schema) for a, own in domains for b, one in own.items()}
        return {name: taken for name, taken in found.items() if taken}
    hass.services.async_register("schemas", "list", list_, supports_response="optional")
    return True
"""


def automation(name, trigger):
    head = f"automation:\n- id: {name}\n  alias: {name}\n"
    return head + f"  triggers:\n  - {{{trigger}}}\n  actions: []\n"


def files():
    steps = (RAISING | SILENT).items()
    found = {
        name: f"script:\n  {name}:\n    sequence:\n    - {{{step}}}\n" for name, (step, _) in steps
    }
    found |= {name: automation(name, trigger) for name, (trigger, _) in DEAF.items()}
    found |= {name: f"\n{text}\n" for name, (text, _) in ABSENT.items()}
    found["mqtt"] = "mqtt:\n  sensor:\n  - name: a\n    stat_topic: b\n"
    found["witness"] = automation("witness", f"trigger: state, {DOOR}, to: 'on'")
    found["attribute"] = automation("attribute", LIKELY_DEAF)
    return found | {"trigger_id": TRIGGER_ID, "sound": SOUND}


@pytest.fixture(scope="module")
def tried(tmp_path_factory):
    """The verdict on all the files, given before Core was restarted on them."""
    folder = tmp_path_factory.mktemp("mistakes")
    manifest = {"domain": "schemas", "name": "Schemas", "version": "1"}
    base = {
        "packages/base.yaml": "group:\ninput_select:\ninput_number:\ntimer:\nschemas:\n",
        "custom_components/schemas/manifest.json": json.dumps(manifest),
        "custom_components/schemas/__init__.py": SCHEMAS,
    }
    with RealCore(folder / "config", base) as real, pytest.MonkeyPatch.context() as patch:
        paths = Paths(real.config, folder / "data")
        for name, value in real.environment().items():
            patch.setenv(name, value)
        with real.client() as core:
            core.post("/api/states/sensor.resting", {"state": "unavailable"})
            core.call("light.turn_off", {"entity_id": "light.bed_light"})
            core.ws("lovelace/config/save", config={"views": [{"sections": [{"cards": CARDS}]}]})
            checkpoint(paths, "")
            for name, text in files().items():
                (real.config / f"packages/{name}.yaml").write_text(text)
            core.ws("subscribe_events", event_type="call_service")
            issues = check(paths).issues
            calls = [
                event["data"]["service"]
                for event in iter(lambda: core.socket().next_event(0.2), None)
            ]
        real.stop()
        real.start()
        yield SimpleNamespace(real=real, issues=issues, calls=calls)


@pytest.fixture
def core(tried):
    with tried.real.client() as client:
        yield client


def said(tried, name, words, line, severity="error"):
    issues = [issue for issue in tried.issues if issue.file == f"packages/{name}.yaml"]
    assert {(issue.line, issue.severity, issue.is_new) for issue in issues} == {
        (line, severity, True)
    }
    assert any(words in issue.message for issue in issues), issues


def run(core, script):
    core.ws("call_service", domain="script", service=script)


def switched(core):
    states = core.states()
    return {one["entity_id"]: one["state"] for one in states if one["state"] in ("on", "off")}


def last_run(core, name):
    return core.get(f"/api/states/automation.{name}")["attributes"]["last_triggered"]


@pytest.mark.parametrize("name", RAISING)
def test_a_step_that_raises(tried, core, name):
    said(tried, name, RAISING[name][1], 4)
    with pytest.raises(RefusedError):
        run(core, name)
    assert core.get(f"/api/states/script.{name}")["attributes"]["last_triggered"]


@pytest.mark.parametrize("name", SILENT)
def test_a_step_that_does_nothing(tried, core, name):
    said(tried, name, SILENT[name][1], 4)
    core.call(
        "homeassistant.turn_on", {"entity_id": ["light.bed_light", "switch.decorative_lights"]}
    )
    before = switched(core)
    run(core, name)
    assert switched(core) == before


def test_triggers_that_never_fire(tried, core):
    for name, (_, words) in DEAF.items():
        said(tried, name, words, 5)
    said(tried, "attribute", "did you mean brightness?", 5, "warning")
    said(tried, "trigger_id", "no trigger has the id 'light'; did you mean lit?", 5)
    core.ws("fire_event", event_type="lit")
    for action in ("cover.close_cover", "cover.open_cover"):
        core.call(action, {"entity_id": "cover.garage_door"})
    for action in ("light.turn_off", "light.turn_on"):
        core.call(action, {"entity_id": "light.bed_light"})
    door = DOOR.split()[1]
    for entity_id, state in (("person.owner", "home"), (door, "off"), (door, "on")):
        core.post(f"/api/states/{entity_id}", {"state": state})
    until(lambda: last_run(core, "witness"))
    assert not any(last_run(core, name) for name in (*DEAF, "attribute", "trigger_id"))


@pytest.mark.parametrize("name", ABSENT)
def test_an_entity_that_does_not_come(tried, core, name):
    said(tried, name, ABSENT[name][1], 2)
    states = {one["entity_id"]: one["state"] for one in core.states()}
    assert "sensor.own" in states
    assert states.get(f"sensor.{name}", "unknown") in ("unknown", "unavailable")


def test_an_mqtt_item_and_cards(tried):
    """Core needs a broker and a browser to fail on these. test_tables asks its own lists."""
    said(tried, "mqtt", "did you mean state_topic?", 4)
    on_dashboard = [str(issue) for issue in tried.issues if issue.file.startswith("dashboard")]
    assert len(on_dashboard) == 2
    assert "unknown card type tilee; did you mean tile?" in on_dashboard[0]
    assert (
        "views/0/sections/0/cards/1/entities/1/entity: unknown entity light.nope" in on_dashboard[1]
    )


def test_sound_yaml_passes_and_runs_to_its_end(tried, core):
    assert [str(issue) for issue in tried.issues if "sound" in issue.file] == []
    trigger = {"entity_id": "automation.sound"}
    core.ws("call_service", domain="automation", service="trigger", service_data=trigger)
    (ours,) = core.ws("trace/list", domain="automation", item_id="sound")
    assert (ours["script_execution"], ours.get("error")) == ("finished", None)


def test_the_check_calls_no_action_but_to_dismiss_its_own_notification(tried):
    assert tried.calls == ["dismiss"]


def test_the_descriptions_that_we_trust_agree_with_cores_schemas(tried, core):
    schemas = core.ws("call_service", domain="schemas", service="list", return_response=True)
    home = LiveHome(core)
    exact = {*entity_domains(home), "persistent_notification"} - {"script"}
    compared = [name for name in schemas["response"] if name.partition(".")[0] in exact]
    assert len(compared) > 150
    for name in compared:
        taken, fields = schemas["response"][name], fields_of(home.actions[name])
        assert taken.keys() <= {*fields, *TARGET_KEYS, *table("actions", "undescribed_fields")}, (
            name
        )
        needed = {
            key for key, one in fields.items() if one.get("required") and "default" not in one
        }
        assert all(taken.get(key) for key in needed - table("actions", "not_required")), name
