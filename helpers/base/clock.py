"""Says what is old enough to delete, whatever the wall clock does. A Pi has no clock battery.

Age is counted in the machine's running time. A log pairs that with the wall clock, so that the
wall times on stored things can be judged.
"""

import json
import math
from contextlib import suppress
from pathlib import Path
from time import time

from helpers.base.files import locked, write_atomic
from helpers.base.paths import Paths

FORMAT = 1
DAY_S = 86_400
JUMP_S = 600
MAX_READINGS = 4_000  # more than ten years, at one a day


def uptime() -> float:
    return float(Path("/proc/uptime").read_text().split()[0])


def running_time(paths: Paths) -> float:
    """Return the seconds that the machine has run in all, and log a reading if one is due."""
    return _readings(paths)[-1][0]


def expiry_time(paths: Paths, days: float) -> float:
    """Return a wall time such that whatever is stamped earlier is at least `days` old."""
    readings, earliest = _readings(paths), math.inf
    for running, wall in reversed(readings):
        earliest = min(earliest, wall)
        if readings[-1][0] - running >= days * DAY_S:
            return min(earliest - JUMP_S, time() - days * DAY_S)
    return -math.inf


def _readings(paths: Paths) -> list[list[float]]:
    """Return pairs of running time and wall time, oldest first. The last is of this moment."""
    file, up = paths.data / "clock.json", uptime()
    boot = Path("/proc/sys/kernel/random/boot_id").read_text().strip()
    with locked(paths.data / "clock.lock"):
        try:
            log = json.loads(file.read_bytes())
            readings: list[list[float]] = log["readings"]
            running, wall = readings[-1]
            passed = max(0, up - log["uptime"]) if log["boot"] == boot else up
        except (OSError, ValueError, LookupError, TypeError):
            readings, running, wall, passed = [], 0, math.inf, 0
        readings = [*readings[-MAX_READINGS:], [running + passed, time()]]
        if passed > DAY_S / 2 or abs(time() - wall - passed) > JUMP_S:
            log = {"format": FORMAT, "boot": boot, "uptime": up, "readings": readings}
            with suppress(OSError):
                write_atomic(file, json.dumps(log).encode(), durable=False)
    return readings
