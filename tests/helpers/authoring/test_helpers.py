import pytest

from helpers.changes.core.flows import CONFIG_FLOW, run_flow
from helpers.house.states import state_or_none
from tests.helpers.cli.test_ha_commands import answer
from tests.waiting import until

pytestmark = pytest.mark.xdist_group("authoring")
OUTSIDE = "sensor.outside_temperature"


def state(home, entity_id):
    return (state_or_none(home.core, entity_id) or {}).get("state")


@pytest.mark.parametrize(
    ("kind", "settings", "change"),
    [
        ("input_number", {"min": 0, "max": 5}, {"max": 9}),
        (
            "template/sensor",
            {"state": "{{ 1 }}", "availability": "{{ true }}"},
            {"state": "{{ 2 }}"},
        ),
        ("group/light", {"entities": ["light.bed_light"]}, {"entities": ["light.ceiling_lights"]}),
        (
            "statistics",
            {"entity_id": OUTSIDE, "state_characteristic": "mean", "sampling_size": 5},
            {"sampling_size": 7},
        ),
        (
            "generic_thermostat",
            {"heater": "switch.ac", "target_sensor": OUTSIDE, "ac_mode": False, "away_temp": 15},
            {"away_temp": 16},
        ),
    ],
)
def test_a_helper_is_made_and_changed_in_one_call_each_and_undone(home, kind, settings, change):
    [entity_id] = home.do(f"ha-cli helper {kind}", {"name": "Made", **settings})["entities"]
    made = home.last
    before = answer(f"ha-ws helpers {entity_id}")["settings"]
    assert all(str(value) in str(before) for value in settings.values())
    assert f"Change the helper {entity_id}\nHelper Made" in home.approval(
        f"ha-cli helper {entity_id}", change
    ).replace("Input number", "Helper")
    home.do(f"ha-cli helper {entity_id}", change)
    assert answer(f"ha-ws helpers {entity_id}")["settings"] == before | change
    home.take_back()
    assert answer(f"ha-ws helpers {entity_id}")["settings"] == before
    home.take_back(made)
    until(lambda: state(home, entity_id) is None)


def test_the_owners_helper_comes_back_with_its_entity_id_and_area(home):
    settings = {"next_step_id": "sensor", "name": "Owned", "state": "{{ 42 }}"}
    run_flow(home.core, CONFIG_FLOW, "template", settings)
    fields = {"entity_id": "sensor.owned", "new_entity_id": "sensor.answer", "area_id": "kitchen"}
    home.core.ws("config/entity_registry/update", **fields)
    stored = home.root / ".storage/core.config_entries"
    until(lambda: stored.exists() and "Owned" in stored.read_text())
    assert {"entity_id": "sensor.answer", "type": "template", "name": "Owned"} in answer(
        "ha-ws helpers"
    )["items"]
    home.do("ha-cli helper sensor.answer --delete")
    until(lambda: state(home, "sensor.answer") is None)
    home.take_back()
    until(lambda: state(home, "sensor.answer") == "42")
    assert (
        home.core.ws("config/entity_registry/get", entity_id="sensor.answer")["area_id"]
        == "kitchen"
    )


def test_a_wrong_helper_is_refused_with_what_it_takes(home):
    before = home.core.ws("config_entries/get", type_filter=["helper"])
    for name, settings, message in [
        ("tempalte", {}, "input_boolean"),
        ("template", {}, "template/binary_sensor"),
        ("template/sensor", {}, "It needs name (text), state (template)"),
        ("template/sensor", {"name": "A", "state": "1", "unit": "W"}, "unit_of_measurement"),
        ("template/sensor", {"name": "A", "state": "{{ 1 + }}"}, "the template is not valid"),
        ("statistics", {"entity_id": OUTSIDE}, "mean or"),
        ("derivative", {"name": "A", "source": "sensor.outside_temp", "time_window": {}}, OUTSIDE),
        ("input_number", {"name": "A"}, "required key"),
        ("input_boolean.in_yaml", {"name": "A"}, "edit it there"),
        ("light.bed_light", {"name": "A"}, "no helper"),
    ]:
        assert message in home.refusal(f"ha-cli helper {name}", settings)
    assert home.core.ws("config_entries/get", type_filter=["helper"]) == before
    assert home.core.ws("config_entries/flow/progress") == []
