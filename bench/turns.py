"""A turn of ten plain reads with an instant model: each agent alone, and in the add-on.

Then the memory of all our processes, just after those turns and at rest.
"""

import argparse
import sys
import tempfile
import time
from contextlib import closing, suppress
from pathlib import Path
from statistics import median

import psutil

from helpers.agents.registry import ADAPTERS
from terminal.hook_server import IDLE_S
from tests.app import App
from tests.fakes.agent_home import ROOT
from tests.fakes.container import Container
from tests.fakes.model import MockModel, is_side_request
from tests.waiting import until

RUNS, READS = 9, 10
UNGUARDED = {
    "codex": "--no-daemon --no-alt-screen --dangerously-bypass-approvals-and-sandbox",
    "claude": "--permission-mode manual --allowedTools Bash",
}


def plant(config):
    (config / "configuration.yaml").write_text("automation: !include automations.yaml\n")
    (config / "secrets.yaml").write_text("".join(f"key_{n}: made-up-{n:08}\n" for n in range(50)))
    (config / "automations.yaml").write_text("- alias: Hall\n  actions: []\n" * 100)


def turn(app, model, name):
    """Return the seconds from Enter until the model has had the last result."""
    orders = [("SAY", name), *(("RUN", f"head -n {n + 40} automations.yaml") for n in range(READS))]
    model.steer = lambda request: ("", "") if is_side_request(request) else orders.pop()
    app.paste("go")
    time.sleep(0.5)
    began = time.perf_counter()
    app.keys("Enter")
    while orders:
        assert time.perf_counter() < began + 60, app.screen()
        time.sleep(0.002)
    took = time.perf_counter() - began
    app.wait_for(name[::-1])
    time.sleep(0.5)
    return took


def our_memory(addon):
    """Return the PSS of all in the container but the agent's own programs."""
    total = 0
    for process in addon.processes():
        with suppress(psutil.NoSuchProcess):
            if not process.exe().startswith(str((ROOT / ".tools/agents").resolve())):
                total += process.memory_full_info().pss
    return f"{total / 1e6:.0f} MB"


def compare(agent, folder, rests):
    with (
        closing(MockModel()) as model,
        closing(App(folder / "bare", model.url)) as bare,
        closing(Container(folder / "ours", model.url)) as ours,
    ):
        ours.program = (sys.executable, "-I", "-m", "terminal")
        for app in (bare, ours):
            plant(app.config)
        variables = " ".join(map("=".join, ADAPTERS[agent].environment.items()))
        bare.run(f"env {variables} {ROOT}/.tools/agents/{agent}/{agent} {UNGUARDED[agent]}")
        ours.run_agent(agent)
        until(lambda: "shortcuts" in bare.screen() or "mock" in bare.screen(), explain=bare.screen)
        time.sleep(3)
        times = [[turn(app, model, f"run{n}") for app in (bare, ours)] for n in range(RUNS)]
        theirs, ours_s = map(median, zip(*times, strict=True))
        label = ADAPTERS[agent].label
        print(f"| {label} | {theirs:.2f} s | {ours_s:.2f} s | {ours_s / theirs:.1f} |")
        print(f"| The same, the first turn | {times[0][0]:.2f} s | {times[0][1]:.2f} s | |")
        print(f"| Our memory just after that | | {our_memory(ours)} | |", flush=True)
        if rests:
            time.sleep(IDLE_S + 15)
            print(f"| Our memory at rest | | {our_memory(ours)} | |")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--agents", nargs="+", choices=ADAPTERS, default=list(ADAPTERS))
    parser.add_argument("--quick", action="store_true", help="do not wait for the memory at rest")
    args = parser.parse_args()
    print("| Ten reads | Alone | With us | Times slower |\n|---|--:|--:|--:|")
    for agent in args.agents:
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
            compare(agent, Path(folder), not args.quick)


if __name__ == "__main__":
    main()
