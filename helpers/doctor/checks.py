"""Runs every check. One that raises an error counts as failed, and stops no other."""

import subprocess
from collections.abc import Callable, Iterator
from functools import partial

from helpers.agents.registry import ADAPTERS
from helpers.base.errors import UserError
from helpers.base.paths import Paths
from helpers.doctor import machine
from helpers.doctor.agents import agent
from helpers.doctor.machine import CheckResult
from helpers.secrets.redactor import Redactor

CHECKS: dict[str, Callable[[Paths], Iterator[CheckResult]]] = {
    "Programs": machine.programs,
    "Processor": machine.processor,
    "Memory": machine.memory,
    "Data folder": machine.folders,
    "Options": machine.options,
    "Checkpoints": machine.checkpoints,
    "Home Assistant": machine.home_assistant,
    "Supervisor": machine.supervisor,
    **{adapter.label: partial(agent, adapter) for adapter in ADAPTERS.values()},
}


def examine(paths: Paths) -> Iterator[CheckResult]:
    """Yield the results of every check, masked."""
    redactor = Redactor.for_home(paths)
    for subject, check in CHECKS.items():
        try:
            for result in check(paths):
                yield result._replace(text=redactor.mask(result.text))
        except (UserError, OSError, subprocess.SubprocessError) as error:
            yield CheckResult("fail", subject, redactor.mask(str(error)))
