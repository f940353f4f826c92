"""Stands in for weeks of running time."""

import json
import time

from helpers.base import clock


def run_for_days(paths, days):
    """Makes the clock's log say that the machine has been on for so long."""
    file, seconds = paths.data / "clock.json", days * 86_400
    log = json.loads(file.read_text())
    log["readings"] = [[0, time.time() - seconds], [seconds, time.time()]]
    file.write_text(json.dumps(log | {"uptime": clock.uptime()}))
