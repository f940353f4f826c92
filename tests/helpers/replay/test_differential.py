"""Automations run in a live Core. A replay of that recording must make the same calls."""

import time
from collections import defaultdict
from datetime import UTC, datetime
from pathlib import Path

from helpers.ha.yaml_text import dump, parse
from helpers.replay.request import replay, scenario
from helpers.secrets.redactor import Redactor
from tests.fakes.phone import Phone

AUTOMATIONS = parse(Path(__file__).with_name("automations.yaml").read_text())
SCRIPTS = """\
double:
  sequence:
    - {action: past.note, data: {doubling: "{{ number }}"}}
    - variables: {result: {value: "{{ number * 2 }}"}}
    - {stop: Done, response_variable: result}
later:
  mode: parallel
  sequence: [{delay: 1}, {action: script.double, data: {number: "{{ word | length }}"}}]
"""
MOTION, DOOR, LUX, MOOD = "binary_sensor.motion", "binary_sensor.door", "sensor.lux", "sensor.mood"
ANNA, LIGHT = "device_tracker.anna", "light.kitchen_lights"
HOME = {"latitude": 52.52, "longitude": 13.405, "gps_accuracy": 5, "in_zones": ["zone.home"]}
AWAY = {**HOME, "latitude": 48.0, "in_zones": []}
PASSED_ON = "homeassistant.turn_on", "input_boolean.turn_on"  # the second call is Core's own
# A tuple is a state or an event, a list is several from one message, and a dict is a person's call.
REST = {"past.rest": None}
BEFORE = [(MOTION, "off"), (DOOR, "off"), (LUX, "20"), (MOOD, "glad"), (ANNA, "home", HOME)]
STORY = [
    *[(MOTION, "on"), (MOTION, "off"), (LUX, "40"), (MOTION, "on"), (LUX, "50"), (LUX, "60")],
    *[("bell", {"side": "front", "rings": 1}), ("bell", {"side": "back", "rings": 2}), REST],
    *[[(LUX, "10"), (DOOR, "on"), (MOOD, "sad")], (MOTION, "off"), (ANNA, "not_home", AWAY), REST],
    *[("beat", {}), {"input_boolean.turn_off": "input_boolean.greeted"}, (MOTION, "on")],
    *[(MOOD, "sad", {"level": 3}), {"input_boolean.toggle": "input_boolean.guest"}, ("beat", {})],
    *[{"timer.start": "timer.egg"}, {"light.turn_off": LIGHT}, {"light.turn_on": LIGHT}, REST],
    *[(LUX, "unavailable"), (MOOD, "cross"), (MOTION, "off"), (DOOR, "off"), ("beat", {})],
    *[{"counter.reset": "counter.visits"}, (MOTION, "on"), (LUX, "25"), (DOOR, "on")],
    *[(DOOR, "off"), (MOOD, "glad"), (LUX, "35"), (MOTION, "off"), (DOOR, "unavailable"), REST],
]


def act(core, action, entity_id=None):
    domain, name = action.split(".")
    data = {"entity_id": entity_id} if entity_id else {}
    core.ws("call_service", domain=domain, service=name, service_data=data)


def device_automation(core):
    """One made of a device's trigger, condition and action, as the editor writes them."""
    entry = core.ws("config/entity_registry/get", entity_id=LIGHT)
    core.ws("config/device_registry/update", device_id=entry["device_id"], area_id="kitchen")
    light = {"device_id": entry["device_id"], "entity_id": entry["id"], "domain": "light"}
    other = core.ws("config/entity_registry/get", entity_id="switch.ac")
    switch = {"device_id": other["device_id"], "entity_id": other["id"], "domain": "switch"}
    return {
        "id": "device",
        "triggers": [{"trigger": "device", "type": "changed_states", **light}],
        "conditions": [{"condition": "device", "type": "is_on", **light}],
        "actions": [{"type": "toggle", **switch}],
    }


def with_a_phone(core, phone):
    """Return an automation from Core's other blueprint, which notifies a phone."""
    devices = core.ws("config/device_registry/list")
    device = next(one["id"] for one in devices if one["name"].endswith(phone.action[-6:]))
    inputs = {"notify_device": device, "person_entity": ANNA, "zone_entity": "zone.home"}
    blueprint = {"path": "homeassistant/notify_leaving_zone.yaml", "input": inputs}
    return {"id": "leaving_zone_blueprint", "use_blueprint": blueprint}


def live_runs(core):
    """Return the calls of each run, and all calls in order, by the automation's id."""
    ids = {one["entity_id"]: one["attributes"].get("id") for one in core.states()}
    runs, in_order, contexts = defaultdict(list), defaultdict(list), {}
    while event := core.socket().next_event(0):
        data, context = event["data"], event["context"]["id"]
        if event["event_type"] == "automation_triggered":
            contexts[context] = ids[data["entity_id"]], []
            runs[ids[data["entity_id"]]].append(contexts[context][1])
        elif context in contexts:
            name, calls = contexts[context]
            action = f"{data['domain']}.{data['service']}"
            data["service_data"].pop("target", None)  # the phone's secret address
            if not calls or (calls[-1][0], action) != PASSED_ON:
                calls.append((action, data["service_data"]))
                in_order[name].append(calls[-1])
    return runs, in_order


def test_a_replay_makes_the_calls_that_the_live_automations_made(recorded_home):
    home = recorded_home
    with home.client() as core, Phone(home, home.token) as phone:
        automations = [*AUTOMATIONS, device_automation(core), with_a_phone(core, phone)]
        home.record([(None, *row) for row in BEFORE])
        (home.config / "automations.yaml").write_text(dump(automations))
        (home.config / "scripts.yaml").write_text(SCRIPTS)
        act(core, "script.reload")
        act(core, "automation.reload")
        for kind in ("automation_triggered", "call_service"):
            core.ws("subscribe_events", event_type=kind)
        start = time.time()
        for step in STORY:
            if isinstance(step, dict):
                act(core, *next(iter(step.items())))
            else:
                home.record([(None, *row) for row in (step if isinstance(step, list) else [step])])
        period = [datetime.fromtimestamp(one, UTC).isoformat() for one in (start, time.time())]
        core.ws("get_config")  # its answer follows every event so far
        runs, in_order = live_runs(core)
        when = scenario(None, *period)
        replays = replay(core, Redactor.for_home(home.paths), automations, {}, when)

    assert len(automations) >= 40
    found = {one["id"]: result for one, result in zip(automations, replays, strict=True)}
    assert {name: one.error or one.gaps for name, one in found.items() if not one.is_whole} == {}
    assert [name for name in found if not in_order[name]] == []
    for name, result in found.items():
        replayed = [[(call.action, call.data) for call in run.calls] for run in result.ran]
        assert (name, replayed) == (name, runs[name])
        assert result.really_ran == len(replayed)
        calls = sorted((call for run in result.runs for call in run.calls), key=lambda c: c.time)
        assert (name, [(call.action, call.data) for call in calls]) == (name, in_order[name])
