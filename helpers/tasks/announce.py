"""Fires the event for each result. One that Core missed is fired when Core is back."""

import time

from helpers.base.files import locked
from helpers.base.paths import Paths
from helpers.ha.core import Core, is_configured
from helpers.tasks.store import open_store
from helpers.tasks.views import result_of

EVENT = "agent_terminal_task_result"
BATCH = 100
STALE_S = 86_400  # an automation would no longer expect it
MAX_DETAILS_BYTES = 12_000  # the recorder warns of an event over 32 kB


def announce_results(paths: Paths) -> None:
    with locked(paths.run / "task-events.lock"):
        with open_store(paths) as store:
            owed = store.unannounced(BATCH)
        for exchange in owed:
            if is_configured() and time.time() - (exchange.finished or 0) < STALE_S:
                details = exchange.details.encode()[:MAX_DETAILS_BYTES].decode(errors="ignore")
                with Core.from_environment() as core:
                    core.require_running()
                    core.post(f"/api/events/{EVENT}", {**result_of(exchange), "details": details})
            with open_store(paths, write=True) as store:
                store.mark_announced(exchange)
