"""Listing tasks, and what tasks cost the server: `script/isolated python -m bench.tasks`."""

import statistics
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

import psutil

from helpers.tasks.records import Activity, Exchange, Task
from helpers.tasks.store import open_store
from tests.app import App
from tests.fakes.model import MockModel
from tests.tasks import Tasks

PAGE_BUDGET_MS, BUDGETED_TASKS = 100, 10_000
ROUNDS = 15
IDLE_S = 10


def fill(tasks: Tasks, numbers: range) -> None:
    """Each has a 1 kB answer and ten steps."""
    steps = [Activity("command", "ha-api state light.kitchen_lights")] * 10
    with open_store(tasks.paths, write=True) as store:
        for number in numbers:
            key, status = f"{number:012x}", "completed" if number % 10 else "failed"
            store.add_task(Task(key, "codex", "Why is the hall light off?", status, number, 0))
            exchange = Exchange(task_id=key, prompt="Why?", created=number, status=status)
            exchange.summary, exchange.details, exchange.activity = "Fine.", "word " * 200, steps
            store.add_exchange(exchange, "")
            store.mark_announced(exchange)


def median_ms(work, rounds: int = ROUNDS) -> float:
    times = []
    for _ in range(rounds):
        began = time.perf_counter()
        work()
        times.append((time.perf_counter() - began) * 1000)
    return statistics.median(times)


def measure(tasks: Tasks) -> bool:
    server, within, stored = psutil.Process(tasks.app.process.pid), True, 0
    print("| Measure | Result | Budget |\n|---|---|---|")
    print(f"| Server's memory before any task | {server.memory_info().rss / 1e6:.1f} MB | |")
    for agent in ("codex", "claude"):
        spent = median_ms(lambda: tasks.ended(tasks.start("Hello", agent)), 3)
        print(f"| A whole {agent} task, with an instant model | {spent / 1000:.1f} s | |")
    print(f"| Server's memory after them | {server.memory_info().rss / 1e6:.1f} MB | |")
    for size in (BUDGETED_TASKS, BUDGETED_TASKS * 10):
        fill(tasks, range(stored, size))
        stored, budget = size, f"{PAGE_BUDGET_MS} ms" if size == BUDGETED_TASKS else ""
        for name, page in {
            "first 50": {},
            "last 500": {"limit": 500, "offset": size - 500},
            "500 by status, oldest first": {
                "limit": 500,
                "status": "failed",
                "order": "created_asc",
            },
        }.items():
            spent = median_ms(partial(tasks.call, "list", **page))
            within &= not budget or spent < PAGE_BUDGET_MS
            print(f"| List of {size:,} tasks: {name} | {spent:.0f} ms | {budget} |")
    print(f"| Server's memory after those lists | {server.memory_info().rss / 1e6:.1f} MB | |")
    server.cpu_percent()
    time.sleep(IDLE_S)
    print(f"| Server's idle load afterwards | {server.cpu_percent():.1f}% of a core | |")
    return within


def main() -> int:
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        model = MockModel()
        app = App(Path(folder), model.url)
        try:
            return 0 if measure(Tasks(app.run())) else 1
        finally:
            app.close()
            model.close()


if __name__ == "__main__":
    sys.exit(main())
