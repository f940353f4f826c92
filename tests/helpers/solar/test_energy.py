import json

from tests.waiting import until

GOOD = {"unit_of_measurement": "kWh", "device_class": "energy", "state_class": "total_increasing"}
SENSORS = {
    "sensor.audit_good": GOOD,
    "sensor.audit_watts": {
        "unit_of_measurement": "W",
        "device_class": "power",
        "state_class": "measurement",
    },
    "sensor.audit_classless": {**GOOD, "state_class": None},
    "sensor.audit_helper": {**GOOD, "source": "sensor.audit_good"},
}


def findings(report):
    return {
        (row["statistic"].removeprefix("sensor.audit_"), row["kind"]) for row in report["items"]
    }


def store(paths, name, data):
    (paths.config / ".storage").mkdir(exist_ok=True)
    (paths.config / ".storage" / name).write_text(json.dumps({"version": 1, "data": data}))


def test_against_a_real_core_with_the_flat_grid_format(run, real_core, core, monkeypatch):
    for name, value in real_core.environment().items():
        monkeypatch.setenv(name, value)
    for entity, attributes in SENSORS.items():
        core.post(f"/api/states/{entity}", {"state": "5", "attributes": attributes})
    grid = {"type": "grid", "stat_energy_from": "sensor.audit_good", "cost_adjustment_day": 0}
    try:
        core.ws("energy/save_prefs", energy_sources=[grid], device_consumption=[])
        until(lambda: core.ws("recorder/list_statistic_ids"))
        healthy = run("solar-toolbox audit-ha --json")
        assert (healthy["items"], healthy["sensors_checked"], healthy["source"]) == (
            [],
            1,
            "Home Assistant",
        )
        sources = [
            {**grid, "stat_energy_to": "sensor.audit_gone"},
            {"type": "solar", "stat_energy_from": "sensor.audit_watts"},
            {
                "type": "battery",
                "stat_energy_from": "sensor.audit_classless",
                "stat_energy_to": "sensor.audit_good",
            },
        ]
        core.ws(
            "energy/save_prefs",
            energy_sources=sources,
            device_consumption=[{"stat_consumption": "sensor.audit_helper"}],
        )
        assert findings(run("solar-toolbox audit-ha --json", 1)) == {
            ("gone", "missing_entity"),
            *(("watts", kind) for kind in ("unit", "device_class", "state_class")),
            *(("classless", kind) for kind in ("state_class", "missing_statistics")),
            ("good", "counted_twice"),
            ("helper", "counted_twice"),
        }
    finally:
        core.ws("energy/save_prefs", energy_sources=[], device_consumption=[])
        for entity in SENSORS:
            core.delete(f"/api/states/{entity}")


def test_from_files_with_the_older_grid_format(run, paths, real_core, core):
    assert "no .storage" in run("solar-toolbox audit-ha", 1)
    grid = {
        "type": "grid",
        "flow_from": [
            {"stat_energy_from": "sensor.audit_good"},
            {"stat_energy_from": "sensor.audit_yaml"},
        ],
        "flow_to": [
            {"stat_energy_to": "sensor.audit_good"},
            {"stat_energy_to": "sensor.audit_typo"},
        ],
    }
    imported = {"type": "solar", "stat_energy_from": "demo:energy_consumption_kwh"}
    store(paths, "energy", {"energy_sources": [grid, imported]})
    entry = {"original_device_class": "energy", "capabilities": {"state_class": "total"}}
    entities = [
        {**entry, "entity_id": "sensor.audit_good", "unit_of_measurement": "kWh"},
        {**entry, "entity_id": "sensor.audit_typo", "unit_of_measurement": "kwh"},
    ]
    store(paths, "core.entity_registry", {"entities": entities})
    audit = f"solar-toolbox audit-ha --config {paths.config} --json"
    always = {("good", "counted_twice"), ("typo", "unit")}
    unverified = {("yaml", "unverified"), ("demo:energy_consumption_kwh", "unverified")}
    assert findings(run(audit, 1)) == always | unverified

    names = {"name": None, "source": "demo", "statistic_id": imported["stat_energy_from"]}
    kind = {"has_sum": True, "mean_type": 0, "unit_class": "energy", "unit_of_measurement": "kWh"}
    hour = {"start": "2026-01-01T00:00:00+00:00", "sum": 1}
    core.ws("recorder/import_statistics", metadata=names | kind, stats=[hour])
    (paths.config / "home-assistant_v2.db").symlink_to(real_core.config / "home-assistant_v2.db")
    missing = {(name, "missing_statistics") for name in ("good", "yaml", "typo")}
    until(lambda: findings(run(audit, 1)) - missing == always, explain=lambda: run(audit, 1))
    assert ("yaml", "missing_statistics") in findings(run(audit, 1))
    (paths.config / ".storage/energy").write_text('{"data": {"energy_')
    assert "is damaged" in run("solar-toolbox audit-ha", 1)
