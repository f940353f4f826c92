"""Starts a bare Core, then replays each automation in a fork of it, so that none sees another."""

import gc
import os
import resource
from contextlib import suppress
from pathlib import Path

from . import clock, link

MAX_MEMORY_BYTES = 1 << 30


def main() -> None:
    os.nice(10)
    resource.setrlimit(resource.RLIMIT_DATA, (MAX_MEMORY_BYTES, MAX_MEMORY_BYTES))
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    with suppress(OSError):  # if memory runs out, this process is the one to end
        Path("/proc/self/oom_score_adj").write_text("1000")
    job = link.receive()
    os.chdir(job["folder"])
    clock.now = job["start"]
    gc.disable()  # importing Core makes little garbage, and collecting it takes long
    from .bare_core import start_core  # after the above, and so that its failure is reported
    from .forks import replay_in_forks

    loop = clock.Loop()
    hass = loop.run_until_complete(start_core(job))
    for text in job["automations"]:
        replay_in_forks(hass, job, text)


try:
    main()
except Exception as error:
    link.send(repr(error))
os._exit(0)
