import pytest

from tests.helpers.cli.test_ha_commands import answer

pytestmark = pytest.mark.xdist_group("authoring")


def registries(home):
    return {
        (kind, row.get("id") or row[f"{kind}_id"]): row | {"created_at": 0, "modified_at": 0}
        for kind in ("floor", "area", "label", "device", "entity")
        for row in home.core.ws(f"config/{kind}_registry/list")
    }


def test_a_house_is_sorted_in_one_call_and_set_back(home):
    home.core.ws("config/entity_registry/update", entity_id="fan.ceiling_fan", area_id="bedroom")
    before = registries(home)
    changes = {
        "entities": {
            "light.bed_light, light.ceiling_lights": {
                "area": "Dachstübchen",
                "add_labels": ["Night"],
            },
            "light.bed_light": {"name": "Reading", "hidden": True},
            "input_boolean.in_yaml": {"enabled": False},  # to enable a demo one reloads them all
        },
        "devices": {"hall window": {"name": "Skylight", "area": "Dachstübchen"}},
        "areas": {"Dachstübchen": {"floor": "Upstairs"}, "Bedroom": None},
        "floors": {"Upstairs": {"level": 1}},
        "labels": {"Night": {"color": "blue"}},
    }
    asked = home.approval("ha-cli organize", changes)
    assert "light.bed_light hidden\n" in asked
    assert 'Device Hall Window: name is "Skylight"' in asked
    assert registries(home) == before
    home.do("ha-cli organize", changes)
    rows = answer("ha-ws entity-registry --pattern Dachstübchen")["items"]
    assert [(row["name"], row["labels"], row["hidden_by"]) for row in rows] == [
        ("Skylight", [], None),
        ("Reading", ["night"], "user"),
        ("Ceiling Lights", ["night"], None),
    ]
    areas = {row["name"]: row["floor"] for row in answer("ha-ws areas")["items"]}
    assert (areas["Dachstübchen"], "Bedroom" in areas) == ("Upstairs", False)
    assert answer("ha-ws labels")["items"][0]["entities"] == 2
    home.take_back()
    assert registries(home) == before


def test_one_wrong_change_stops_them_all(home):
    before, good = registries(home), {"labels": {"Fine": {}}}
    for changes, message in [
        ({"entities": {"light.bedlight": {"name": "A"}}}, "did you mean light.bed_light"),
        ({"entities": {"light.bed_light": {"area": "Kitchn"}}}, "Kitchen"),
        ({"entities": {"light.bed_light": {"hidden": "no"}}}, "must be true or false"),
        ({"entities": {"light.bed_light": {"area_id": "kitchen"}}}, "takes null, or some of"),
        ({"entities": {"light.bed_light": None}}, "not an orphan"),
        ({"entities": {"lock.front_door": {"name": "A"}}}, "no unique id"),
        ({"devices": {"Nothing": {}}}, "No device"),
        ({"rooms": {}}, "The sections are"),
        ({"areas": {"New": {}, "Kitchen": {"name": "Living Room"}}}, "Nothing was changed"),
    ]:
        assert message in home.refusal("ha-cli organize", good | changes)
    assert registries(home) == before
    assert not [entry for entry in home.entries() if entry.kind == "tool"]


def test_orphans_are_listed_and_removed(home):
    home.write("packages/old.yaml", "template:\n  sensor: {name: Old, unique_id: old, state: 1}\n")
    home.core.call("template.reload")
    (home.root / "packages/old.yaml").unlink()
    home.core.call("template.reload")
    assert [row["entity_id"] for row in answer("ha-ws entity-registry --orphans")["items"]] == [
        "sensor.old"
    ]
    changes = {"entities": {"sensor.old": None}}
    assert "cannot be undone" in home.approval("ha-cli organize", changes)
    home.do("ha-cli organize", changes)
    assert answer("ha-ws entity-registry --pattern sensor.old")["items"] == []
