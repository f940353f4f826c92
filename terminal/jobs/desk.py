"""The jobs of Change Desk and the monitor. Their work is done in other processes."""

import asyncio
import logging
import time

import msgspec

from helpers.base.errors import UserError
from helpers.base.options import Options
from helpers.base.paths import Paths
from helpers.ha.core import Json, is_configured
from terminal.operations.runner import OperationRunner
from terminal.protocol import IN_A_TURN, Agent, State
from terminal.publisher import Publisher
from terminal.services.children import in_daemon_thread, start_child
from terminal.services.core_events import CoreEvents
from terminal.session import saved
from terminal.session.hub import Hub

log = logging.getLogger(__name__)

FIRST_PASS_S = 30  # the agent is starting, and often Core is too
AT_REST_S = 2  # an agent may call itself idle just before its Stop hook has run
RESTART_WATCHER_S = 5


async def map_house(operations: OperationRunner) -> None:
    if is_configured():
        await _run_or_log(operations, "house/map")


async def monitor(options: Options, operations: OperationRunner) -> None:
    if not options.monitor or not is_configured():
        return
    await asyncio.sleep(FIRST_PASS_S)
    while True:
        await _run_or_log(operations, "house/observe")
        await asyncio.sleep(options.monitor_interval_minutes * 60)


async def follow_loads(paths: Paths, events: CoreEvents, operations: OperationRunner) -> None:
    """Tell Change Desk of each reload and start of Core, whoever made it."""
    loads = asyncio.Queue[tuple[str, float]]()  # an action, or none for a start, and its time

    def on_call(event: Json) -> None:
        if event["data"]["service"].startswith("reload"):
            loads.put_nowait(("{domain}.{service}".format(**event["data"]), time.time()))

    def on_start(_: object = None) -> None:
        loads.put_nowait(("", time.time()))

    events.listeners |= {"call_service": on_call, "homeassistant_started": on_start}
    events.connect_listeners.append(on_start)
    if not is_configured() or not await asyncio.to_thread(paths.has_configuration):
        return
    await events.wait_connected()
    while True:
        first = await loads.get()
        await asyncio.sleep(AT_REST_S)  # for the reload itself, and for those that come with it
        times = dict([first, *(loads.get_nowait() for _ in range(loads.qsize()))])
        await _run_or_log(operations, "desk/loaded", times=times)


async def publish_changes(paths: Paths, publisher: Publisher) -> None:
    """Publish each change to the files, for as long as a page has Change Desk open."""

    async def watch() -> None:
        while True:
            watcher = await start_child("helpers.monitor.watch", env=paths.child_environment())
            assert watcher.stdout
            try:
                while await in_daemon_thread(watcher.stdout.readline):
                    publisher.publish("desk")
            finally:
                watcher.kill()
                await in_daemon_thread(watcher.wait)
            await asyncio.sleep(RESTART_WATCHER_S)

    while True:
        await publisher.wait_until_wanted("desk", True)
        async with asyncio.TaskGroup() as group:
            watching = group.create_task(watch())
            await publisher.wait_until_wanted("desk", False)
            watching.cancel()


async def close_interrupted_turns(paths: Paths, hub: Hub, operations: OperationRunner) -> None:
    """Close each turn that ends with no hook: by Esc, a crash or a reboot.

    Left open, it would claim the user's own edits.
    """
    stops = asyncio.Queue[tuple[str, float]]()
    busy: Agent | None = None

    def on_state(state: State) -> None:
        nonlocal busy
        is_busy = state.agent.state in IN_A_TURN
        if busy and not (is_busy and state.agent.launch == busy.launch):
            stops.put_nowait((busy.name, time.time()))
        busy = state.agent if is_busy else None

    if await asyncio.to_thread(paths.has_configuration):  # this takes the first checkpoint too
        stops.put_nowait((hub.state.agent.name, time.time()))
    hub.listeners.append(on_state)
    try:
        while True:
            agent, moment = await stops.get()
            await asyncio.sleep(AT_REST_S)
            last = None if busy else await asyncio.to_thread(saved.last_conversation, paths, agent)
            session = last.id if last else ""
            await _run_or_log(operations, "desk/close-turn", session=session, before=moment)
    finally:
        hub.listeners.remove(on_state)


async def _run_or_log(operations: OperationRunner, name: str, **request: object) -> None:
    try:
        await operations.run(name, msgspec.json.encode(request))
    except (UserError, OSError) as error:
        log.warning("The background job %s failed: %s", name, error)
