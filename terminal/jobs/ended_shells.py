"""Closes the windows of shells that have ended."""

import asyncio
from contextlib import suppress

from helpers.base.errors import UserError
from terminal.session.hub import Hub
from terminal.session.transcript.recorder import Recorder
from terminal.session.windows import is_shell


async def close_ended_shells(hub: Hub, recorder: Recorder) -> None:
    """Close each shell that has ended, once the transcript has its last line."""
    changed = asyncio.Event()
    hub.listeners.append(lambda _: changed.set())
    while await changed.wait():
        changed.clear()
        ended = [pane.id for pane in hub.layout.panes if pane.dead and is_shell(pane)]
        if ended and hub.options.transcript and not await recorder.record():
            hub.refresh_soon()
            continue
        for pane_id in ended:
            with suppress(UserError):  # it has been closed meanwhile
                await asyncio.to_thread(hub.tmux.run, ["kill-pane", "-t", pane_id])
