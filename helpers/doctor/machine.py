"""The checks that need no agent."""

import os
import platform
import re
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Literal, NamedTuple

from helpers.agents.permissions import in_our_image
from helpers.agents.processor import NO_AVX, lacks_avx
from helpers.base.errors import UserError
from helpers.base.options import read_options
from helpers.base.paths import Paths
from helpers.changes.checkpoints import recording, take_step
from helpers.changes.repair import current_notice
from helpers.changes.signals import current_problem
from helpers.ha.core import Core, is_configured
from helpers.ha.supervisor import Supervisor, has_supervisor
from helpers.house.supervisor_requests import DEFAULT_HA_BINARY, HA_BINARY_VARIABLE

NEEDED = ("tmux", "bash", "git", "timeout")
USEFUL = ("rg", "jq", "yamllint", "gh", "curl", "ps")
AGENT_MIB = 500  # an agent at work, with its MCP server
DISK_MIB = 1_000  # an agent's update, while it unpacks


class CheckResult(NamedTuple):
    level: Literal["ok", "warn", "fail"]
    subject: str
    text: str


def programs(paths: Paths) -> Iterator[CheckResult]:
    wanted = [*NEEDED, *USEFUL]
    if has_supervisor():
        wanted.append(os.environ.get(HA_BINARY_VARIABLE) or DEFAULT_HA_BINARY)
    if missing := [name for name in wanted if not shutil.which(name)]:
        level: Literal["fail", "warn"] = "fail" if set(missing) & set(NEEDED) else "warn"
        yield CheckResult(level, "Programs", f"Missing: {', '.join(missing)}.")
    else:
        yield CheckResult("ok", "Programs", ", ".join(wanted))


def processor(paths: Paths) -> Iterator[CheckResult]:
    machine = platform.machine()
    if machine not in ("x86_64", "aarch64"):
        yield CheckResult("fail", "Processor", f"The agents are not built for {machine}.")
    elif lacks_avx():
        yield CheckResult("warn", "Processor", f"{NO_AVX} Claude Code may hang without it.")
    else:
        yield CheckResult("ok", "Processor", f"{machine}, {os.cpu_count()} cores")


def memory(paths: Paths) -> Iterator[CheckResult]:
    sizes = dict(re.findall(r"(\w+):\s+(\d+)", Path("/proc/meminfo").read_text()))
    free, total = (int(sizes[name]) >> 10 for name in ("MemAvailable", "MemTotal"))
    text = f"{free:,} of {total:,} MiB available"
    if free < AGENT_MIB:
        yield CheckResult("warn", "Memory", f"{text}. An agent may be killed below {AGENT_MIB}.")
    else:
        yield CheckResult("ok", "Memory", text)


def folders(paths: Paths) -> Iterator[CheckResult]:
    paths.data.mkdir(mode=0o700, parents=True, exist_ok=True)
    for subject, folder in {"Config folder": paths.config, "Data folder": paths.data}.items():
        try:
            tempfile.TemporaryFile(dir=folder).close()
        except OSError as error:
            yield CheckResult("fail", subject, f"{folder} cannot be written: {error.strerror}.")
        else:
            free = shutil.disk_usage(folder).free >> 20
            yield CheckResult(
                "warn" if free < DISK_MIB else "ok", subject, f"{folder}, {free:,} MiB free"
            )


def options(paths: Paths) -> Iterator[CheckResult]:
    chosen, problem = read_options(paths)
    if problem:
        yield CheckResult("fail", "Options", problem)
    if chosen.permission_mode == "full":
        yield CheckResult("warn", "Permissions", "full: nothing asks before it runs.")
    else:
        yield CheckResult("ok", "Permissions", chosen.permission_mode)
    if not chosen.mask_secrets:
        yield CheckResult("warn", "Masking", "Off: the model sees the secrets that it reads.")
    if not in_our_image():
        text = "Outside the add-on, an agent that you start by hand has no guard and no masking."
        yield CheckResult("warn", "Guard", text)


def checkpoints(paths: Paths) -> Iterator[CheckResult]:
    """Take a checkpoint, which also mends the history if it is damaged."""
    if not paths.has_configuration():
        return
    with suppress(UserError, OSError), recording(paths) as history:
        take_step(history)
        if notice := current_notice(history):
            yield CheckResult("warn", "History", notice)
    problem = current_problem(paths)
    yield CheckResult("fail" if problem else "ok", "Checkpoints", problem or "They are taken.")


def home_assistant(paths: Paths) -> Iterator[CheckResult]:
    try:
        with Core.from_environment() as core:
            yield CheckResult("ok", "Home Assistant", core.config()["version"])
    except UserError as error:
        yield CheckResult("fail" if is_configured() else "warn", "Home Assistant", str(error))


def supervisor(paths: Paths) -> Iterator[CheckResult]:
    if has_supervisor():
        yield CheckResult(
            "ok", "Supervisor", Supervisor.from_environment().get("/info")["supervisor"]
        )
