"""What the add-on adds: its start, its footprint, the guard on a tool call, and echo over SSH."""

import json
import os
import shlex
import subprocess
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path
from statistics import median

import psutil
from ptyprocess import PtyProcess

from helpers.agents.permissions import guard_command
from helpers.base.paths import Paths
from tests.attach.test_helper import Ssh
from tests.fakes.container import Container
from tests.fakes.ingress import SupervisedCore
from tests.waiting import is_listening

RUNS = 7
IDLE_S = 40


def milliseconds(job, runs):
    waits = []
    for _ in range(runs):
        began = time.perf_counter()
        job()
        waits.append(time.perf_counter() - began)
    return f"{median(waits) * 1000:.1f} ms"


def start(addon):
    waits = []
    for _ in range(RUNS):
        with ThreadPoolExecutor() as pool:
            began, started = time.perf_counter(), pool.submit(addon.start)
            while not is_listening(addon.port):
                time.sleep(0.005)
            waits.append(time.perf_counter() - began)
            started.result()
        addon.wait_for("Codex")
        addon.kill()
    yield "From the command until it listens", f"{median(waits) * 1000:.0f} ms"


def footprint(addon):
    server = psutil.Process(addon.start().process.pid)
    time.sleep(10)
    before = sum(server.cpu_times()[:4])
    time.sleep(IDLE_S)
    share = (sum(server.cpu_times()[:4]) - before) / IDLE_S
    yield "Processor, idle and following Core's admins", f"{share:.2%} of a core"
    yield "Resident", f"{server.memory_info().rss / 1e6:.1f} MB"


def guard(addon):
    secrets = "".join(f"password_{n}: made-up-{n}-secret\n" for n in range(50))
    (addon.config / "secrets.yaml").write_text(secrets)
    command = shlex.split(guard_command(Paths(addon.config, addon.data), "codex"))
    call = {"tool_name": "Bash", "tool_input": {"command": "rg -n light *.yaml | head -50"}}
    call |= {"cwd": str(addon.config), "tool_response": "light.kitchen\n" * 500}
    for name in ("PreToolUse", "PostToolUse"):
        event = json.dumps(call | {"hook_event_name": name}).encode()
        yield (
            f"The guard on {name}",
            milliseconds(
                lambda event=event: subprocess.check_output(command, input=event, env=addon.env), 21
            ),
        )


def echo(addon):
    ssh = Ssh(addon.config.with_name("ssh"), addon.config, "busybox")
    ssh.pair(addon)
    helper = PtyProcess.spawn([*ssh.start.split()[:5], "sh", str(ssh.helper), "shell"])
    helper.delayafterclose = 0.5
    time.sleep(2)
    os.read(helper.fd, 1 << 16)

    def press():
        os.write(helper.fd, b"x")
        while b"x" not in os.read(helper.fd, 1 << 16):
            pass

    yield "Echo through the attach helper", milliseconds(press, 50)
    helper.close()


def main():
    with (
        tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder,
        SupervisedCore(Path(folder, "core")) as core,
        closing(Container(Path(folder, "addon"))) as addon,
    ):
        addon.env |= core.supervisor.environment()
        for measure in (start, footprint, guard, echo):
            for label, value in measure(addon):
                print(f"| {label} | {value} |", flush=True)


if __name__ == "__main__":
    main()
