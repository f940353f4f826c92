"""Times the check and a save against a real Core: script/isolated python -m bench.check"""

import os
import statistics
import subprocess
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import yaml

from bench.house import AUTOMATION, crowd
from helpers.base.paths import Paths
from helpers.house.items import set_item
from tests.fakes.core import RealCore
from tests.waiting import until

SIZES = ((150, 1_000), (200, 1_000), (2_000, 10_000))  # automations and entities
RUNS = 5
# Every real home has some, so the check must compare two states.
OLD_PROBLEM = "- {id: old, triggers: [{trigger: state, entity_id: light.gone}], actions: []}\n"


def automations(count: int) -> str:
    text = "".join(AUTOMATION.format(file=0, n=n) for n in range(count))
    lines = text.replace("!secret door_code", "'1'").splitlines(keepends=True)
    return OLD_PROBLEM + "".join(line[2:] for line in lines)


def measure(scratch: Path, count: int, entities: int) -> Iterator[float]:
    files = crowd(entities) | {"automations.yaml": automations(count)}
    with RealCore(scratch / "config", files) as real, real.client() as core:
        core.post("/api/config/config_entries/flow", {"handler": "crowd"}, slow=True)
        until(lambda: len(core.states()) > entities, timeout=300)
        time.sleep(15)  # Core saves its registries ten seconds after a change
        paths, file = Paths(real.config, scratch / "data"), real.config / "automations.yaml"
        environment = os.environ | real.environment() | paths.environment()

        def run(*command: str) -> float:
            start = time.perf_counter()
            subprocess.run(command, env=environment, stdout=subprocess.DEVNULL, check=False)
            return time.perf_counter() - start

        def check(number: int) -> float:
            file.write_text(automations(count).replace(": 40", f": {number}", 1))
            return run("agent-terminal", "changes", "check")

        def save(number: int) -> float:
            (item,) = yaml.safe_load(AUTOMATION.format(file=0, n=7).replace("!secret ", ""))
            start = time.perf_counter()
            set_item(core, paths, "automation", item["id"], item | {"alias": f"Saved {number}"})
            return time.perf_counter() - start

        def reload(_: int) -> float:
            start = time.perf_counter()
            core.call("automation.reload", {"id": "file0_7"}, slow=True)
            return time.perf_counter() - start

        yield run("agent-terminal", "changes", "check")
        for step in (check, lambda _: run("ha-toolbox", "audit-config"), save, reload):
            yield statistics.median(map(step, range(RUNS)))


def main() -> None:
    print("| Automations, entities | First check | Check | Audit | Save | Of that, Core's reload |")
    print("|---|---|---|---|---|---|")
    for count, entities in SIZES:
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
            times = " | ".join(f"{one:.2f} s" for one in measure(Path(scratch), count, entities))
            print(f"| {count:,}, {entities:,} | {times} |", flush=True)


if __name__ == "__main__":
    main()
