"""Times the Home Assistant commands against a real Core: script/isolated python -m bench.house"""

import argparse
import json
import os
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

from tests.fakes.core import RealCore

ROOMS = ("Küche", "Living room", "Bedroom", "Garage", "Office", "Garden", "Bath", "Hall")
THINGS = ("lamp", "door", "window", "power", "energy", "battery", "motion", "humidity")
ENTITIES_PER_DEVICE = 5
RUNS = 15
AUTOMATION = """\
  - id: file{file}_{n}  # a comment
    alias: Automation {file} {n}
    triggers:
      - trigger: state
        entity_id: binary_sensor.movement_backyard
        to: "on"
    conditions:
      - condition: template
        value_template: "{{{{ states('sensor.outside_temperature') | float(0) > {n} }}}}"
    actions:
      - action: light.turn_on
        target:
          entity_id: [light.bed_light, light.kitchen_lights]
        data:
          brightness_pct: 40
      - action: lock.lock
        entity_id: lock.front_door
        data:
          code: !secret door_code
"""
# An integration, so that the entities are in the registries, with devices and areas.
INTEGRATION = """\
from homeassistant.config_entries import ConfigFlow
class Flow(ConfigFlow, domain="crowd"):
    async def async_step_user(self, user_input=None):
        return self.async_create_entry(title="Crowd", data={})
"""
SETUP = """\
async def async_setup_entry(hass, entry):
    await hass.config_entries.async_forward_entry_setups(entry, ["sensor"])
    return True
"""
SENSORS = """\
from homeassistant.components.sensor import SensorEntity
async def async_setup_entry(hass, entry, add):
    add(Sensor(n) for n in range({count}))
class Sensor(SensorEntity):
    _attr_has_entity_name, _attr_should_poll, _attr_native_value = True, False, 1
    def __init__(self, n):
        device = n // {per_device}
        room = {rooms}[device % 8]
        self._attr_unique_id, self._attr_name = str(n), {things}[n % 8]
        self._attr_device_info = dict(
            identifiers={{("crowd", str(device))}}, name=f"{{room}} node{{device}}",
            manufacturer=f"Maker{{device % 40}}", suggested_area=f"{{room}} {{device % 10}}")
"""


def crowd(count: int) -> dict[str, str]:
    sensors = SENSORS.format(
        count=count, per_device=ENTITIES_PER_DEVICE, rooms=ROOMS, things=THINGS
    )
    manifest = {"domain": "crowd", "name": "Crowd", "version": "1", "config_flow": True}
    files = {
        "manifest.json": json.dumps(manifest),
        "__init__.py": SETUP,
        "config_flow.py": INTEGRATION,
        "sensor.py": sensors,
    }
    return {f"custom_components/crowd/{name}": text for name, text in files.items()}


def write_packages(folder: Path, count: int) -> Path:
    (folder / "packages").mkdir(parents=True)
    (folder / "secrets.yaml").write_text("door_code: made-up-code\n")
    main = "homeassistant:\n  packages: !include_dir_named packages\n"
    (folder / "configuration.yaml").write_text(main)
    for file in range(count):
        automations = "".join(AUTOMATION.format(file=file, n=n) for n in range(3))
        (folder / f"packages/p{file}.yaml").write_text(f"automation:\n{automations}")
    return folder


def time_ms(command: list[str], environment: dict[str, str]) -> float:
    start = time.perf_counter()
    subprocess.run(command, env=environment, stdout=subprocess.DEVNULL, check=True)
    return (time.perf_counter() - start) * 1_000


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--entities", type=int, default=10_000)
    parser.add_argument("--files", type=int, default=500)
    size = parser.parse_args()
    with (
        tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch,
        RealCore(Path(scratch, "config"), crowd(size.entities)) as core,
    ):
        client = core.client()
        client.post("/api/config/config_entries/flow", {"handler": "crowd"}, slow=True)
        while len(client.states()) < size.entities:
            time.sleep(1)
        time.sleep(15)  # Core saves its registries ten seconds after a change
        folders = {
            "AGENT_TERMINAL_CONFIG_DIR": str(core.config),
            "AGENT_TERMINAL_DATA_DIR": f"{scratch}/data",
        }
        environment = {**os.environ, **core.environment(), **folders}
        audit = ["ha-toolbox", "audit-config", "--config"]
        usual = str(write_packages(Path(scratch, "usual"), size.files))
        large = str(write_packages(Path(scratch, "large"), size.files * 10))
        rows = [
            ("Python alone", ["python", "-c", ""], None),
            *(
                (f"`{name} --help`", [name, "--help"], 100)
                for name in ("ha-api", "ha-ws", "ha-toolbox", "ha-cli", "ha-site-memory")
            ),
            ("`ha-api state`", ["ha-api", "state", "light.bed_light"], 250),
            ("`ha-site-memory refresh`", ["ha-site-memory", "refresh"], 3_000),
            ("`ha-site-memory find küche lampe`", ["ha-site-memory", "find", "küche lampe"], 200),
            ("The same, one broad word", ["ha-site-memory", "find", "sensor"], 200),
            ("The same, with a typo", ["ha-site-memory", "find", "garage batery"], 200),
            (f"Audit of {size.files:,} files, with Core", [*audit, usual], 2_000),
            (f"Audit of {size.files * 10:,} files, with Core", [*audit, large], None),
        ]
        times: dict[str, list[float]] = {label: [] for label, _, _ in rows}
        for turn in range(RUNS):  # in turns, so that a busy moment hits every row alike
            for label, command, _ in rows:
                if large not in command or turn % 5 == 0:
                    times[label].append(time_ms(command, environment))
        print(f"| With {len(client.states()):,} entities, in ms | Median | Best | Target |")
        print("|---|---|---|---|")
        for label, _, target in rows:
            median, best = statistics.median(times[label]), min(times[label])
            print(f"| {label} | {median:,.0f} | {best:,.0f} | {f'{target:,}' if target else ''} |")


if __name__ == "__main__":
    main()
