"""Says in the page that the disk is full. The agents themselves only behave oddly then."""

import asyncio
import shutil

from terminal.session.hub import Hub

LOOK_S = 10
FULL_BYTES = 1 << 20
FULL = (
    "The disk is full, so nothing can be saved and the agent's state may be wrong."
    " Free some space in a shell, then restart the agent."
)


async def report_full_disk(hub: Hub) -> None:
    while True:
        usage = await asyncio.to_thread(shutil.disk_usage, hub.tmux.paths.data)
        is_full = usage.free < FULL_BYTES
        if is_full != ("disk" in hub.problems):
            if is_full:
                hub.problems["disk"] = FULL
            else:
                del hub.problems["disk"]
            hub.refresh()
        await asyncio.sleep(LOOK_S)
