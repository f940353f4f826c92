import subprocess

import pytest
from hypothesis import given
from hypothesis import strategies as st

from helpers.authoring.rewriting import Rewriter
from helpers.base.paths import Paths
from helpers.changes import apply
from helpers.changes.check import check
from helpers.house.states import state_or_none
from tests.helpers.cli.test_ha_commands import answer, run
from tests.waiting import until

pytestmark = pytest.mark.xdist_group("authoring")
OLD, NEW = "sensor.outside_temperature", "sensor.garden"
# <> marks each place that a rename must change.
PACKAGE = """\ufeff# Frost warning, on <>.\r
homeassistant:\r
  customize:\r
    <>: {icon: "mdi:cat"}\r
template:\r
  - sensor:\r
      - name: Doubled   # twice\r
        unique_id: sensor.outside_temperature\r
        state: >-\r
          {{ states.<>.state | float(0)\r
             + states('<>') | float(0) }}\r
        attributes:\r
          cell: "{{ states('sensor.outside_temperature_battery') }}"\r
          built: "{{ states('sensor.outside_' ~ 'temperature') }}"\r
group:\r
  weather: {entities: [<>, sensor.outside_humidity]}\r
automation:\r
  - id: frost\r
    alias: Frost\r
    triggers: [{trigger: numeric_state, entity_id: <>, below: 0, id: <>}]\r
    actions:\r
      - {enabled: false, action: homeassistant.update_entity, entity_id: '<>'}\r
"""


def dashboard(name):
    cards = [
        {"type": "tile", "entity": name},
        {"type": "markdown", "content": f"{{{{ states('{name}') }}}}"},
    ]
    return {"title": "Frost", "views": [{"cards": cards}]}


def state(home, entity_id):
    return state_or_none(home.core, entity_id) or {"state": None}


def places(name):
    return [row["place"] for row in answer(f"ha-toolbox refs {name}")["items"]]


@pytest.fixture
def used(home, tmp_path, monkeypatch):
    """A house that uses the outside temperature in every way."""
    home.write("packages/frost.yaml", PACKAGE.replace("<>", OLD))
    home.write("board.yaml", f"views: [{{cards: [{{type: tile, entity: {OLD}}}]}}]\n")
    (tmp_path / "addons/nodered").mkdir(parents=True)
    (tmp_path / "addons/nodered/flows.json").write_text(f'[\n{{"entity": "{OLD}"}}]')
    monkeypatch.setenv("AGENT_TERMINAL_OTHER_DIRS", str(tmp_path / "addons"))
    home.paths = Paths.find()
    home.core.call("homeassistant.reload_all")
    home.do("ha-cli dashboard my-frost", dashboard(OLD))
    made = [home.last]
    for kind, settings in {
        "template/sensor": {"name": "Copy", "state": f"{{{{ states('{OLD}') }}}}"},
        "group/sensor": {"name": "Both", "entities": [OLD], "type": "max"},
        "threshold": {"name": "Warm", "entity_id": OLD, "upper": 1},
    }.items():
        home.do(f"ha-cli helper {kind}", settings)
        made.append(home.last)
    home.core.ws("config/area_registry/update", area_id="kitchen", temperature_entity_id=OLD)
    yield home
    home.core.ws("config/area_registry/update", area_id="kitchen", temperature_entity_id=None)
    for entry in made:
        home.take_back(entry)
    (home.root / "packages/frost.yaml").unlink()
    home.core.call("homeassistant.reload_all")


def test_an_entity_is_renamed_everywhere_and_back(used, tmp_path):
    home, before = used, places(OLD)
    assert before == [
        *(f"packages/frost.yaml:{line}" for line in (4, 8, 10, 11, 16, 20, 22)),
        "board.yaml:1",
        "dashboard my-frost, views/0/cards/0/entity",
        "dashboard my-frost, views/0/cards/1/content",
        "template helper 'Copy', state",
        "group helper 'Both', entities/0",
        "threshold helper 'Warm', entity_id",
        "area 'Kitchen', temperature_entity_id",
        f"{tmp_path}/addons/nodered/flows.json:2",
        "packages/frost.yaml:14",
    ]
    asked = home.approval(f"ha-cli rename {OLD} {NEW}")
    assert run(f"ha-cli rename {OLD} {NEW} --dry-run").stdout == f"Would do: {asked}\n"
    assert places(OLD) == before

    check(home.paths)  # as the end of any earlier turn does
    done = home.do(f"ha-cli rename {OLD} {NEW}")
    assert (home.root / "packages/frost.yaml").read_bytes() == PACKAGE.replace("<>", NEW).encode()
    assert home.core.ws("lovelace/config", url_path="my-frost") == dashboard(NEW)
    assert done["warnings"] == [
        "Not followed: packages/frost.yaml:14, which computes sensor.outside_…",
        f"Not followed: {tmp_path}/addons/nodered/flows.json:2, which has {OLD}",
    ]
    for entity_id in ("sensor.copy", "sensor.both"):
        until(lambda: state(home, entity_id)["state"] == "15.6")
    until(lambda: state(home, "sensor.doubled")["state"] == "31.2")
    assert state(home, "group.weather")["attributes"]["entity_id"][0] == NEW
    assert NEW in str(home.core.ws("automation/config", entity_id="automation.frost"))
    kept = [before[1], *before[-2:]]  # the unique id, the flow, and the computed name
    assert (places(NEW), places(OLD)) == ([one for one in before if one not in kept], kept)
    assert answer("ha-toolbox dead")["items"] == []
    assert (check(home.paths).new_errors, apply.offer(home.paths).reloads) == ([], [])

    home.take_back()
    assert {"automation.reload", "template.reload"} <= {*apply.reload(home.paths).reloads}
    assert (home.root / "packages/frost.yaml").read_bytes() == PACKAGE.replace("<>", OLD).encode()
    assert (places(OLD), places(NEW)) == (before, [])
    until(lambda: state(home, "sensor.doubled")["state"] == "31.2")


def test_a_rename_that_fails_at_its_end_leaves_nothing_changed(used):
    home, before = used, places(OLD)
    home.write("packages/bad.yaml", "automation: [{triggers: 1, actions: []}]\n")  # fails to reload
    assert "Nothing was changed" in home.refusal(f"ha-cli rename {OLD} {NEW}")
    (home.root / "packages/bad.yaml").unlink()
    assert (home.root / "packages/frost.yaml").read_bytes() == PACKAGE.replace("<>", OLD).encode()
    assert (places(OLD), places(NEW), state(home, NEW)["state"]) == (before, [], None)


def test_many_pairs_typed_by_a_person_are_one_entry(home, monkeypatch):
    monkeypatch.delenv("AGENT_TERMINAL_PYTHON")
    scripts = "go:\n  sequence: [{action: script.other}, {action: script.turn_on, entity_id: <>}]\n"
    scripts += "other:\n  sequence: []\n"
    home.write("scripts.yaml", scripts.replace("<>", "script.other"))
    home.core.call("script.reload")
    meter = {"device_consumption": [{"stat_consumption": "sensor.total_energy_kwh"}]}
    energy = home.core.ws("energy/save_prefs", **meter)
    home.core.ws("person/create", name="Ann", device_trackers=["device_tracker.gone"])
    home.core.post("/api/states/device_tracker.phone", {"state": "home"})
    pairs = "script.other script.second sensor.total_energy_kwh sensor.meter"
    answer(f"ha-cli rename {pairs} device_tracker.gone device_tracker.phone")
    assert home.read("scripts.yaml") == scripts.replace("<>", "script.second")
    assert "sensor.meter" in str(home.core.ws("energy/get_prefs"))
    assert "device_tracker.phone" in str(home.core.ws("person/list"))
    assert [row["as"] for row in answer("ha-toolbox refs script.second")["items"]] == [
        "script.other",
        None,
    ]
    entry = home.entries()[0]
    assert entry.title == "ha-cli rename"
    home.take_back(entry.id)
    assert home.read("scripts.yaml") == scripts.replace("<>", "script.other")
    assert home.core.ws("energy/get_prefs") == energy
    assert places("device_tracker.gone") == ["person 'Ann', device_trackers/0"]
    home.core.ws("person/delete", person_id="ann")


def test_a_rename_that_is_killed_while_it_reloads_can_be_undone(home):
    script = "go: {sequence: [{action: fan.turn_on, entity_id: fan.ceiling_fan}]}\n"
    home.write("scripts.yaml", script)
    with (
        home.turn() as turn,
        home.core.subscription("subscribe_events", event_type="call_service") as calls,
    ):
        command = subprocess.Popen(["ha-cli", "rename", "fan.ceiling_fan", "fan.top"])
        assert next(calls)["data"]["service"] == "reload"
        command.kill()
        command.wait()
    assert "fan.top" in home.read("scripts.yaml")
    home.take_back(turn)
    assert (home.read("scripts.yaml"), places("fan.ceiling_fan")) == (script, ["scripts.yaml:1"])
    until(lambda: state(home, "fan.ceiling_fan")["state"])


def test_a_wrong_rename_is_refused(home):
    home.write(
        "packages/a.yaml",
        "template:\n  sensor: {name: A, state: '{{ states.light.bed_light.state }}'}\n",
    )
    for pairs, message in [
        ("light.bedlight light.b", "did you mean light.bed_light"),
        ("light.bedlight light.ceiling_lights", "did you mean light.bed_light"),
        ("light.bed_light light.ceiling_lights", "already in use"),
        ("light.bed_light light.b light.ceiling_lights light.b", "already in use"),
        ("light.bed_light light.b light.bed_light light.c", "twice"),
        ("light.bed_light light.b light.ceiling_lights light.bed_light", "two steps"),
        ("light.bed_light switch.b", "keep the domain"),
        ("light.bed_light light.b__c", "not an entity id"),
        ("light.bed_light light.2nd", "cannot take"),
        ("light.bed_light", "pairs"),
        ("lock.front_door lock.door", "no unique id"),
    ]:
        assert message in home.refusal(f"ha-cli rename {pairs}")


def test_dead_and_unused(home):
    device = home.core.ws("config/entity_registry/get", entity_id="light.bed_light")["device_id"]
    home.write(
        "packages/tidy.yaml",
        f"""\
input_boolean: {{named: , labelled: , idle: , room_1: }}
script:
  called: {{sequence: [{{action: light.turn_on, target: {{device_id: {device}}}}}]}}
  lonely: {{sequence: [{{action: script.lonely, data: {{entity_id: light.bed_light}}}}]}}
automation:
  - alias: Tidy
    triggers: [{{trigger: state, entity_id: [input_boolean.named, light.gone]}}]
    conditions: "{{{{ is_state('input_boolean.room_' ~ 1, 'on') }}}}"
    actions:
      - action: script.called
      - {{action: notify.nobody, target: {{area_id: cellar}}}}
      - {{action: homeassistant.turn_off, target: {{label_id: tidy, area_id: kitchen}}}}
""",
    )
    home.core.call("homeassistant.reload_all")
    home.do(
        "ha-cli organize",
        {"labels": {"Tidy": {}}, "entities": {"input_boolean.labelled": {"labels": ["Tidy"]}}},
    )
    dead = [
        (row["place"][-2:], *row["problem"].split(";")[0].split()[1:])
        for row in answer("ha-toolbox dead")["items"]
        if "tidy" in row["place"]
    ]
    assert dead == [
        (":7", "entity", "light.gone"),
        ("11", "action", "notify.nobody"),
        ("11", "area", "cellar"),
    ]
    assert places("light.gone") == ["packages/tidy.yaml:7"]
    assert places("Kitchen") == places("tidy") == ["packages/tidy.yaml:12"]
    assert places("'Bed Light'")[:2] == ["packages/tidy.yaml:3", "packages/tidy.yaml:4"]
    report = answer("ha-toolbox unused")
    left = {row["entity_id"]: row["may_be_used_by"] for row in report["items"]}
    assert left.keys() >= {"input_boolean.idle", "script.lonely"}
    assert not left.keys() & {"input_boolean.named", "input_boolean.labelled", "script.called"}
    assert (left["input_boolean.room_1"], "voice" in report["cannot_know"]) == (
        ["packages/tidy.yaml:8"],
        True,
    )
    home.take_back()
    (home.root / "packages/tidy.yaml").unlink()
    home.core.call("homeassistant.reload_all")


CHANGED = [
    "<>",
    "states.<>.state",
    "'<>'",
    "[<>,",
    "/api/camera_proxy/<>?a",
    "?entity_id=<>&",
    "see <>.",
]
KEPT = [
    "<>_2",
    "binary_<>",
    "<>*",
    "'<>' ~ a",
    "<>{{ a }}",
    "a/<>/b",
    "<>.jpg",
    "topic: <>",
    "<>-b",
    "é",
]


@given(st.lists(st.tuples(st.sampled_from(CHANGED + KEPT), st.sampled_from([" ", "\n", "\r\n# "]))))
def test_only_whole_ids_are_rewritten(pieces):
    def text(changed):
        return "".join(
            piece.replace("<>", changed if piece in CHANGED else "sensor.a") + gap
            for piece, gap in pieces
        )

    rewritten, count = Rewriter({"sensor.a": "sensor.b"}, ()).text(text("sensor.a"), None)
    assert (rewritten, count) == (text("sensor.b"), sum(piece in CHANGED for piece, _ in pieces))
