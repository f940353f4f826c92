"""Times replays through a real Core, history included, and measures their memory."""

import random
import sqlite3
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import closing, suppress
from pathlib import Path
from statistics import median

import psutil

from helpers.ha.yaml_text import parse
from helpers.replay.request import replay
from helpers.secrets.redactor import Redactor
from tests.fakes.recorded_home import RecordedHome
from tests.waiting import until

WEEK_S = 7 * 86_400
USUAL = 20_000  # state changes of one room in a week; one in twenty is motion
FIRST_ROW = """SELECT metadata_id, attributes_id FROM states JOIN states_meta USING (metadata_id)
WHERE states_meta.entity_id = ?"""
NEW_ROW = """INSERT INTO states (metadata_id, attributes_id, state, last_updated_ts, context_id_bin)
VALUES (?, ?, ?, ?, randomblob(16))"""
AUTOMATION = """\
alias: Motion light {number}
mode: restart
triggers:
  - {{trigger: state, entity_id: binary_sensor.{room}, to: "on"}}
  - {{trigger: numeric_state, entity_id: sensor.{room}, below: 0.1}}
conditions: "{{{{ states('sensor.{room}') | float < 30 }}}}"
actions:
  - {{action: light.turn_on, target: {{entity_id: light.bed_light}}}}
  - delay: {{minutes: 5}}
  - {{action: light.turn_off, target: {{entity_id: light.bed_light}}}}
"""


def record(home, room, changes):
    """Write a room's week straight into the database: through Core, it would take minutes."""
    chance, start = random.Random(room), time.time() - WEEK_S
    home.record(
        [(start - 60, f"binary_sensor.{room}", "off"), (start - 60, f"sensor.{room}", "50")]
    )
    with closing(sqlite3.connect(home.config / "home-assistant_v2.db", timeout=60)) as database:
        motion, lux = (
            until(lambda: database.execute(FIRST_ROW, [f"{domain}.{room}"]).fetchone())
            for domain in ("binary_sensor", "sensor")
        )
        for number in range(changes):
            what = (*lux, f"{chance.uniform(0, 60):.3f}")
            what = what if number % 20 else (*motion, "off" if number % 40 else "on")
            database.execute(NEW_ROW, (*what, start + WEEK_S * number / changes))
        database.commit()


def row(home, label, work, runs=3):
    """Memory is the proportional share of the replay's processes. Core is pinged meanwhile."""
    core_process, done = psutil.Process(home.process.pid), threading.Event()
    memory, pings, times = [0], [], []

    def watch():
        with home.client() as core:
            core.socket()
            while not done.wait(0.2):
                with suppress(psutil.Error):
                    children = core_process.children(recursive=True)
                    memory.append(sum(one.memory_full_info().pss for one in children))
                began = time.perf_counter()
                core.ws("auth/current_user")
                pings.append(time.perf_counter() - began)

    (watcher := threading.Thread(target=watch)).start()
    try:
        for _ in range(runs):
            began = time.perf_counter()
            work()
            times.append(time.perf_counter() - began)
    finally:
        done.set()
        watcher.join()
    print(f"| {label} | {median(times):.1f} | {max(memory) >> 20} | {max(pings) * 1e3:.0f} |")


def main():
    with tempfile.TemporaryDirectory() as folder, RecordedHome(Path(folder, "config")) as home:
        rooms = {"hall": USUAL, "busy": 10 * USUAL} | {f"room{n}": USUAL // 10 for n in range(10)}
        for room, changes in rooms.items():
            record(home, room, changes)

        def command(room):
            draft = AUTOMATION.format(number=0, room=room)
            environment = home.environment() | home.paths.environment()
            said = subprocess.check_output(
                [Path(sys.executable).with_name("ha-replay"), "--file", "-"],
                input=draft,
                env=environment,
                text=True,
            )
            assert "times." in said.splitlines()[0], said

        def many(rooms):
            texts = [AUTOMATION.format(number=n, room=one) for n, one in enumerate(rooms)]
            with home.client() as core:
                found = replay(core, Redactor.for_home(home.paths), list(map(parse, texts)), {}, {})
            assert all(one.ran and one.is_whole for one in found)

        print("| A week | Seconds | MB | Core's slowest answer, ms |\n|---|--:|--:|--:|")
        row(home, "`ha-replay`, 20,000 state changes", lambda: command("hall"))
        row(home, "The same, 200,000", lambda: command("busy"))
        spread = [f"room{number % 10}" for number in range(100)]
        row(home, "100 automations, each on 2,000 of 20,000", lambda: many(spread), 1)
        row(home, "100 automations, each on all 20,000", lambda: many(["hall"] * 100), 1)


if __name__ == "__main__":
    main()
