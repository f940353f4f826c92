"""The websocket command. It starts the engine, answers its questions and passes on its results."""

import asyncio
import os
import re
import shutil
import signal
import sys
import tempfile
from collections.abc import AsyncIterator
from contextlib import aclosing, suppress
from pathlib import Path
from typing import Any

import voluptuous as vol
from homeassistant.components import websocket_api
from homeassistant.const import __version__
from homeassistant.core import HomeAssistant, callback
from homeassistant.exceptions import HomeAssistantError
from homeassistant.helpers.json import json_bytes

from .home import Home
from .period import period_of

FORMAT = 1
MAX_AUTOMATIONS = 200
MAX_QUEUED = 4
NEEDED_MB = 300
MAX_LINE_BYTES = 60 << 20  # the Supervisor's proxy passes 64 MiB
MAX_SILENCE_S = 300
QUESTION = b"?"  # starts a line of the engine's that is not a result

_turn = asyncio.Lock()
_queued: set[asyncio.Task[None]] = set()


@websocket_api.require_admin
@websocket_api.websocket_command(
    {
        vol.Required("type"): "agent_terminal/replay",
        vol.Required("format"): int,
        # As YAML, since JSON would turn a key such as 1 into text.
        vol.Required("automations"): vol.All([str], vol.Length(1, MAX_AUTOMATIONS)),
        vol.Optional("scripts", default={}): {str: str},
        vol.Optional("days"): vol.Coerce(float),
        vol.Optional("start"): str,
        vol.Optional("end"): str,
        vol.Optional("at"): str,
        vol.Optional("states", default=[]): [vol.ExactSequence([str, str, str])],
        vol.Optional("events", default=[]): [vol.ExactSequence([str, dict, str])],
    }
)
@callback
def replay(
    hass: HomeAssistant, connection: websocket_api.ActiveConnection, request: dict[str, Any]
) -> None:
    """Send one event for each automation, or one with `failure`. Unsubscribing ends the replay."""
    number = request["id"]
    if request["format"] != FORMAT:
        connection.send_error(number, "unknown_command", "The add-on is of another version.")
        return
    if len(_queued) >= MAX_QUEUED:
        connection.send_error(number, "busy", "Other replays are waiting. Try again in a minute.")
        return

    async def send_results() -> None:
        try:
            async with _turn, aclosing(_results(hass, request)) as results:
                async for result in results:  # not parsed here: it may be large
                    connection.send_message(
                        b'{"id":%d,"type":"event","event":%b}' % (number, result)
                    )
        except (HomeAssistantError, OSError) as error:
            connection.send_event(number, {"failure": str(error) or "The replay took too long."})
        except Exception as error:  # the replay relies on parts of Core that may change
            connection.send_event(number, {"failure": _broken(repr(error))})

    connection.send_result(number)
    task = hass.async_create_background_task(send_results(), "agent_terminal replay")
    _queued.add(task)
    task.add_done_callback(_queued.discard)
    connection.subscriptions[number] = task.cancel


async def _results(hass: HomeAssistant, request: dict[str, Any]) -> AsyncIterator[bytes]:
    period = period_of(hass, request)
    await hass.async_add_executor_job(_require_memory)
    home = Home(hass, period, request["scripts"])
    folder = await hass.async_add_executor_job(tempfile.mkdtemp, None, "agent-terminal-replay-")
    try:
        job = await home.prepare(Path(folder)) | {"automations": request["automations"]}
        engine = await asyncio.create_subprocess_exec(
            *(sys.executable, "-B", "-m", "engine"),
            cwd=Path(__file__).parent,
            env={},  # Core's holds the Supervisor's token
            stdin=asyncio.subprocess.PIPE,
            stdout=asyncio.subprocess.PIPE,
            stderr=asyncio.subprocess.DEVNULL,
            limit=MAX_LINE_BYTES,
            start_new_session=True,
        )
        try:
            engine.stdin.write(json_bytes(job) + b"\n")
            for _ in request["automations"]:
                yield await _next_result(engine, home)
        finally:
            with suppress(ProcessLookupError):
                os.killpg(engine.pid, signal.SIGKILL)
            await engine.communicate()
    finally:
        await hass.async_add_executor_job(shutil.rmtree, folder)


async def _next_result(engine: asyncio.subprocess.Process, home: Home) -> bytes:
    while True:
        line = await asyncio.wait_for(engine.stdout.readline(), MAX_SILENCE_S)
        if not line.endswith(b"\n"):
            raise HomeAssistantError("The replay's process was ended. Memory may be short.")
        if line.startswith(b"{"):
            return line
        if not line.startswith(QUESTION):
            raise HomeAssistantError(_broken(line.decode().strip()))
        engine.stdin.write(await home.answer(line.removeprefix(QUESTION)) + b"\n")


def _require_memory() -> None:
    found = re.search(r"MemAvailable:\s*(\d+)", Path("/proc/meminfo").read_text())
    if (free := int(found[1]) >> 10) < NEEDED_MB:
        raise HomeAssistantError(
            f"Memory is short: a replay needs {NEEDED_MB} MB, and {free} MB are free."
        )


def _broken(cause: str) -> str:
    return f"Replay failed in Home Assistant {__version__}; an update may mend it. {cause}"
