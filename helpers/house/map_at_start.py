"""Maps the house when the server starts, in a process of its own."""

import time

from helpers.base.errors import UserError
from helpers.base.paths import Paths
from helpers.ha.core import Core
from helpers.ha.errors import BadTokenError
from helpers.house import site_memory

PAUSES = (2, 5, 15, 30, 60, 60, 120, 300)  # after a boot, Core may start minutes later than we do


def map_when_ready(paths: Paths) -> None:
    with Core.from_environment() as core:
        for pause in PAUSES:
            try:
                site_memory.refresh(core, paths)
                return
            except BadTokenError:
                raise
            except UserError:
                time.sleep(pause)
        site_memory.refresh(core, paths)
