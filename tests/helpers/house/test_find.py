import json

import pytest

from helpers.base.errors import UserError
from helpers.house import map_at_start, site_memory
from helpers.house.find import find


@pytest.fixture(scope="module", autouse=True)
def furnished(running_core):
    with running_core.client() as core:
        floor = core.ws("config/floor_registry/create", name="Erdgeschoss", aliases=["downstairs"])
        area = core.ws("config/area_registry/create", name="Küche", floor_id=floor["floor_id"])

        def update(entity_id, **changes):
            return core.ws("config/entity_registry/update", entity_id=entity_id, **changes)

        light = update("light.ceiling_lights", aliases=[None, "Großer Kronleuchter"])
        device = light["entity_entry"]["device_id"]
        core.ws("config/device_registry/update", device_id=device, area_id=area["area_id"])
        update("switch.ac", name="Plug 2", area_id=area["area_id"])
        for entity_id in ("light.ring_porch", "sensor.ring_battery", "light.string_lights"):
            core.post(f"/api/states/{entity_id}", {"state": "on"})
        core.post(
            "/api/states/light.x1", {"state": "on", "attributes": {"friendly_name": "Flurlampe"}}
        )


def found(house, phrase):
    return [row["entity_id"] for row in find(house, phrase).rows]


@pytest.mark.parametrize(
    ("phrase", "entity_id"),
    [
        ("Ring lights", "light.ring_porch"),
        ("küche lampe", "light.ceiling_lights"),
        ("KUECHE Licht", "light.ceiling_lights"),
        ("ku\u0308che steckdose", "switch.ac"),
        ("the lamps downstairs", "light.ceiling_lights"),
        ("grosser kronleuchter", "light.ceiling_lights"),
        ("flur lampe", "light.x1"),
        ("garage dor", "cover.garage_door"),
        ("light.bed_light", "light.bed_light"),
    ],
)
def test_a_phrase_finds_its_entity_alone(house, phrase, entity_id):
    assert found(house, phrase) == [entity_id]


def test_the_main_entity_ranks_above_its_diagnostics(house):
    ranked = found(house, "outside temperature")
    assert ranked[0] == "sensor.outside_temperature"
    assert "sensor.outside_temperature_battery" in ranked


def test_a_partial_match_says_so_and_no_match_fails(house):
    assert "these match 1" in find(house, "zeppelin garage").facts["partial"]
    assert find(house, "zeppelin").failed
    with pytest.raises(UserError, match="Give a phrase"):
        find(house, "?!")


def test_the_users_notes_name_entities_without_a_refresh(core, paths):
    site_memory.refresh(core, paths)
    notes = "# Notes\r\n- Omas Lampe is `switch.decorative_lights`.\r\n"
    (paths.config / "HA_SITE_NOTES.md").write_bytes(notes.encode("utf-8-sig"))
    report = find(paths, "oma lampe")
    assert [row["entity_id"] for row in report.rows] == ["switch.decorative_lights"]
    assert report.facts["notes"] == ["- Omas Lampe is `switch.decorative_lights`."]


def test_an_old_map_is_refreshed_or_else_marked_stale(house, monkeypatch):
    map_at_start.map_when_ready(house)
    assert site_memory.status(house)["areas"]["Erdgeschoss"] == "Küche"
    old = json.dumps({**site_memory.load(house), "refreshed": 0})
    for content in (old, "{damaged", '{"version": 99}'):
        (house.cache / "site-memory.json").write_text(content)
        assert find(house, "garage").facts == {}
        assert site_memory.load(house)["refreshed"] > 0
    (house.cache / "site-memory.json").write_text(old)
    monkeypatch.setenv("HA_TOKEN", "wrong")
    assert "as of 1970-01-01" in find(house, "garage").facts["stale"]
