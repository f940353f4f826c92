"""The last lines of Core's log, masked."""

import time

from helpers.base.paths import Paths
from helpers.ha.core import Core
from helpers.ha.supervisor import Supervisor, has_supervisor
from helpers.secrets.redactor import Redactor

LINES = 60
MAX_LINE_LENGTH = 500


def recent_logs(paths: Paths) -> list[str]:
    """Return the log from the Supervisor or, without one, Core's own warnings and errors."""
    if has_supervisor():
        text = Supervisor.from_environment().core_logs(LINES)
    else:
        with Core.from_environment() as core:
            text = "\n".join(
                f"{time.strftime('%Y-%m-%d %H:%M:%S', time.localtime(entry['timestamp']))} "
                f"{entry['level']} [{entry['name']}] {entry['message'][-1]}"
                for entry in reversed(core.ws("system_log/list"))
            )
    lines = Redactor.for_home(paths).mask(text).splitlines()
    return [line[:MAX_LINE_LENGTH] for line in lines[-LINES:]]
