"""Times references and renames in a large house: script/isolated python -m bench.jobs"""

import argparse
import json
import os
import statistics
import tempfile
import time
from pathlib import Path

from bench.house import AUTOMATION, crowd, time_ms
from helpers.base.paths import Paths
from tests.fakes.core import RealCore

RUNS = 5
RARE, COMMON = "light.ceiling_lights", "light.kitchen_lights"  # in one automation, and in all


def automations(count: int) -> str:
    items = "".join(AUTOMATION.format(file=0, n=n) for n in range(count))
    return items.replace("!secret door_code", "'1'").replace("light.bed_light", RARE, 1)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--entities", type=int, default=10_000)
    parser.add_argument("--automations", type=int, default=2_000)
    size = parser.parse_args()
    files = crowd(size.entities) | {"automations.yaml": automations(size.automations)}
    with (
        tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch,
        RealCore(Path(scratch, "config"), files) as core,
    ):
        client = core.client()
        client.post("/api/config/config_entries/flow", {"handler": "crowd"}, slow=True)
        while len(client.states()) < size.entities + size.automations:
            time.sleep(1)
        time.sleep(15)  # Core saves its registries ten seconds after a change
        folders = Paths(core.config, Path(scratch, "data")).environment()
        environment = {**os.environ, **core.environment(), **folders}
        with core.client() as fresh:
            devices = [one["id"] for one in fresh.ws("config/device_registry/list")][-100:]
        times: dict[str, list[float]] = {}
        for turn in range(RUNS):
            old, new = ("_2", "") if turn % 2 else ("", "_2")
            named = {"devices": {device: {"name": f"Device {turn}"} for device in devices}}
            rows = {
                "`ha-toolbox refs`": ["ha-toolbox", "refs", RARE + old],
                "`ha-toolbox dead`": ["ha-toolbox", "dead"],
                "`ha-toolbox unused`": ["ha-toolbox", "unused"],
                "`ha-cli rename --dry-run`": [
                    "ha-cli",
                    "rename",
                    "--dry-run",
                    RARE + old,
                    RARE + new,
                ],
                "`ha-cli rename`, used once": ["ha-cli", "rename", RARE + old, RARE + new],
                "The same, used by all": ["ha-cli", "rename", COMMON + old, COMMON + new],
                "Core's own `automation.reload`": ["ha-cli", "call", "automation.reload"],
                "`ha-cli organize`, 100 devices": ["ha-cli", "organize", json.dumps(named)],
            }
            for label, command in rows.items():
                times.setdefault(label, []).append(time_ms(command, environment))
        house = f"{size.entities:,} entities and {size.automations:,} automations"
        print(f"| With {house}, in ms | Median | Best |")
        print("|---|--:|--:|")
        for label, taken in times.items():
            print(f"| {label} | {statistics.median(taken):,.0f} | {min(taken):,.0f} |")


if __name__ == "__main__":
    main()
