"""Times checkpoints and the monitor: script/isolated python -m bench.changes"""

import json
import os
import random
import shlex
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path

from helpers.agents.permissions import command_variables, guard_command
from helpers.base.paths import Paths, own_module
from helpers.changes.working_tree import COARSEST_CLOCK_NS
from tests.fakes.core import RealCore

Row = tuple[str, float, int | None]  # what, milliseconds, target
FILES, ENTITIES = 5_000, 10_000
FILES_PER_FOLDER = 20
DATABASE_BYTES = 2 << 30
# Quicker than an integration with real entities, and the same to whoever reads /api/states.
CROWD = """\
from homeassistant.helpers import entity_registry


async def async_setup(hass, config):
    async def register(call):
        registry = entity_registry.async_get(hass)
        for n in range(call.data["count"]):
            registry.async_get_or_create("sensor", "crowd", str(n))
    hass.services.async_register("crowd", "register", register)

    async def grow(call):
        for n in range(call.data["count"]):
            state = "unavailable" if n % 10 == 0 else "21.5"
            attributes = {"friendly_name": f"Room {n} temperature", "unit_of_measurement": "°C",
                          "device_class": "temperature", "state_class": "measurement"}
            hass.states.async_set(f"sensor.room_{n}_temperature", state, attributes)
    hass.services.async_register("crowd", "grow", grow)
    return True
"""
CROWDED_HOME = {
    "custom_components/crowd/__init__.py": CROWD,
    "custom_components/crowd/manifest.json": '{"domain": "crowd", "name": "C", "version": "1"}',
    "packages/crowd.yaml": "crowd:\n",
    "configuration.yaml": "homeassistant:\n  packages: !include_dir_named packages\n"
    "api:\nwebsocket_api:\nconfig:\nsystem_log:\ndemo:\n",
}


def timed(paths: Paths, command: list[str], stdin: object = None, **variables: str) -> float:
    environment = {**os.environ, **paths.environment(), **variables}
    content, start = json.dumps(stdin).encode(), time.perf_counter()
    subprocess.run(command, env=environment, input=content, stdout=subprocess.DEVNULL, check=True)
    return (time.perf_counter() - start) * 1_000


def tool_hook(paths: Paths, name: str, command: str) -> float:
    event = {"hook_event_name": name, "session_id": "bench", "cwd": str(paths.config)}
    event |= {"tool_name": "Bash", "tool_input": {"command": command}, "tool_response": ""}
    return timed(paths, shlex.split(guard_command(paths, "codex")), event)


def median(measure: Callable[[], float], runs: int) -> float:
    return statistics.median(measure() for _ in range(runs))


def fill(config: Path, count: int) -> None:
    """Source files of 4 kB, as custom components make up most of a large config folder."""
    noise = random.Random(1)
    files = [config / f"custom_components/c{n // FILES_PER_FOLDER}/f{n}.py" for n in range(count)]
    for file in files:
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(noise.randbytes(2_000).hex())
    with (config / "home-assistant_v2.db").open("wb") as database:
        os.posix_fallocate(database.fileno(), 0, DATABASE_BYTES)
    (config / "configuration.yaml").write_text("default_config:\n")
    os.sync()
    time.sleep(COARSEST_CLOCK_NS / 1e9)  # younger files are read again at each checkpoint


def checkpoints(scratch: Path, count: int) -> Iterator[Row]:
    paths = Paths(scratch / "config", scratch / "data")
    fill(paths.config, count)
    target = 150 if count == FILES else None

    def hook(name: str) -> float:
        event = {"hook_event_name": name, "session_id": "bench", "prompt": "Edit three files"}
        return timed(paths, [*own_module("terminal.hook"), "codex"], event)

    def changes(*arguments: str) -> float:
        return timed(paths, ["agent-terminal", "changes", *arguments])

    yield f"{count:,} files: the first checkpoint", changes("checkpoint"), None
    turns = []
    for turn in range(21 if target else 5):
        before, bare = hook("UserPromptSubmit"), hook("SessionStart")
        added = tool_hook(paths, "PreToolUse", "./edit") - tool_hook(paths, "PreToolUse", "ls")
        for number in range(3):
            (paths.config / f"note{number}.md").write_text(f"turn {turn}\n" * 100)
        added += tool_hook(paths, "PostToolUse", "./edit") - tool_hook(paths, "PostToolUse", "ls")
        turns.append((bare, before - bare, added, hook("Stop") - bare))
    bare, before, call, after = map(statistics.median, zip(*turns, strict=True))
    yield f"{count:,} files: a hook with no checkpoint", bare, None
    yield f"{count:,} files: added by the checkpoint before a turn", before, target
    yield f"{count:,} files: added by those round a command that changes 3 files", call, None
    yield f"{count:,} files: added by the one after the turn", after, target
    yield f"{count:,} files: `changes list`", median(lambda: changes("list"), 5), None
    yield f"{count:,} files: `changes undo`", median(lambda: changes("undo", "--yes"), 5), None


def with_core(scratch: Path) -> Iterator[Row]:
    with RealCore(scratch / "config", CROWDED_HOME) as core:
        paths = Paths(core.config, scratch / "data")

        def run(*command: str) -> float:
            return median(lambda: timed(paths, [*command], **core.environment()), 3)

        for count in (ENTITIES, ENTITIES * 10):
            core.client().post("/api/services/crowd/grow", {"count": count}, slow=True)
            label = f"`ha-monitor once`, {count:,} entities, a tenth unavailable"
            yield label, run("ha-monitor", "once"), 2_000 if count == ENTITIES else None


def through_core(scratch: Path) -> Iterator[Row]:
    """What recording adds to an approved `ha-cli ws`, against a command that records nothing."""
    with RealCore(scratch / "config", CROWDED_HOME) as core:
        paths, client = Paths(core.config, scratch / "data"), core.client()
        client.post("/api/services/crowd/register", {"count": ENTITIES}, slow=True)
        variables = core.environment() | command_variables()
        prompt = {"hook_event_name": "UserPromptSubmit", "session_id": "bench", "prompt": "Go"}
        timed(paths, [*own_module("terminal.hook"), "codex"], prompt)

        def turn(command: str, **message: object) -> float:
            taken = sum(
                tool_hook(paths, name, command) for name in ("PreToolUse", "PermissionRequest")
            )
            if command != "ls":
                taken += timed(paths, [*own_module("helpers.changes.tool_calls"), command])
            taken += timed(paths, ["ha-cli", "ws", json.dumps(message)], **variables)
            return taken + tool_hook(paths, "PostToolUse", command)

        def rename() -> float:
            name, entity = str(random.random()), {"entity_id": "sensor.crowd_7"}
            recorded = turn("./rename", type="config/entity_registry/update", name=name, **entity)
            return recorded - turn("ls", type="config/entity_registry/get", **entity)

        def remove_area() -> float:
            client.ws("config/area_registry/create", name="a")
            recorded = turn("./remove", type="config/area_registry/delete", area_id="a")
            return recorded - turn("ls", type="config/area_registry/list")

        yield f"{ENTITIES:,} entities: added to a turn that renames one", median(rename, 9), 300
        yield (
            f"{ENTITIES:,} entities: added to one that removes an area",
            median(remove_area, 9),
            300,
        )


def main() -> None:
    print("| What | Median, ms | Target, ms |\n|---|---|---|")
    parts: list[Callable[[Path], Iterator[Row]]] = [
        lambda scratch: checkpoints(scratch, FILES),
        lambda scratch: checkpoints(scratch, FILES * 10),
        with_core,
        through_core,
    ]
    for part in parts:
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
            for label, taken, target in part(Path(scratch)):
                print(f"| {label} | {taken:,.0f} | {f'{target:,}' if target else ''} |", flush=True)


if __name__ == "__main__":
    main()
