import pytest

from helpers.monitor import triage
from helpers.monitor.sources import VARYING


@pytest.mark.parametrize(
    ("message", "category", "risk"),
    [
        ("pymodbus.logging No response received after 3 retries", "connectivity", "low"),
        ("WiFi signal lost on plug", "connectivity", "low"),
        ("Timeout fetching shelly data", "connectivity", "low"),
        ("Socket closed by the clock in block 2", "connectivity", "low"),
        ("Timed out reaching lock.front_door", "connectivity", "critical"),
        ("Connection failed: invalid password", "auth", "review"),
        ("Login attempt or request with invalid authentication", "auth", "review"),
        ("Invalid config for 'modbus': timeout is not a number", "configuration", "review"),
        ("Error in database connectivity during commit", "system", "review"),
        ("ZeroDivisionError: division by zero", "other", "review"),
    ],
)
def test_messages(message, category, risk):
    assert triage.classify_message(message) == (category, risk)


@pytest.mark.parametrize(
    ("entity_id", "state", "attributes", "risk"),
    [
        ("light.hall", "off", {}, None),
        ("light.hall", "unavailable", {}, "low"),
        ("sensor.power", "unknown", {}, "low"),
        ("button.restart", "unknown", {}, None),
        ("scene.alarm", "unknown", {}, None),
        ("lock.tuer", "unavailable", {}, "critical"),
        ("binary_sensor.keller", "unavailable", {"device_class": "moisture"}, "critical"),
        ("sensor.fern", "unavailable", {"device_class": "moisture"}, "low"),
        ("sensor.a1", "unknown", {"friendly_name": "Smoke detector"}, "critical"),
        ("switch.plug_child_lock", "unavailable", {}, "low"),
        ("sensor.wall_clock", "unavailable", {}, "low"),
        ("automation.porch", "unavailable", {}, "review"),
    ],
)
def test_entities(entity_id, state, attributes, risk):
    verdict = triage.classify_entity(
        {"entity_id": entity_id, "state": state, "attributes": attributes}
    )
    assert (verdict and verdict[1]) == risk


def test_a_fingerprint_ignores_numbers_and_addresses_but_not_names():
    one = VARYING.sub("#", "plug (aa:bb:cc:01:02:0f) at 10.0.0.5 took 3.1 s")
    assert one == VARYING.sub("#", "plug (0a:1b:2c:ff:ee:dd) at 10.0.0.77 took 12.25 s")
    assert one != VARYING.sub("#", "lock (aa:bb:cc:01:02:0f) at 10.0.0.5 took 3.1 s")
