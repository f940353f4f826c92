"""Keeps a worker on the task queue, and passes on what the tasks ask for and come to."""

import asyncio
import logging
from functools import partial

from helpers.base.errors import UserError
from helpers.base.paths import Paths
from helpers.tasks import integration
from helpers.tasks.records import Status, database_file, news_folder
from terminal import operations  # loads lazily: a home with no tasks is spared SQLite
from terminal.protocol import TaskRequest
from terminal.publisher import Publisher
from terminal.services.change_signal import ChangeSignal
from terminal.services.phone_notifier import Notification, PhoneNotifier
from terminal.session.hub import Hub
from terminal.session.waiting import wait_at_most
from terminal.session.watch import FolderWatch

log = logging.getLogger(__name__)

RECHECK_S = 3  # a worker may die with no news of it
DISCOVERY_S = 20


class QueueSupervisor:
    def __init__(
        self,
        paths: Paths,
        hub: Hub,
        publisher: Publisher,
        phone: PhoneNotifier,
        sensors: ChangeSignal,
    ) -> None:
        self._paths, self._hub, self._publisher = paths, hub, publisher
        self._phone, self._sensors = phone, sensors
        self._wake = asyncio.Event()
        self._queue: list[tuple[int, Status]] = []

    async def run(self) -> None:
        folder, logged = news_folder(self._paths), ""
        await asyncio.to_thread(folder.mkdir, mode=0o700, exist_ok=True)
        with FolderWatch(self._on_change) as watch:
            await asyncio.to_thread(watch.follow, {folder})
            while True:
                self._wake.clear()
                try:
                    if await asyncio.to_thread(database_file(self._paths).exists):
                        await self._check()
                    logged = ""
                except (UserError, OSError) as error:
                    if str(error) != logged:
                        log.warning("A task or its event has to wait: %s", error)
                    logged = str(error)
                await wait_at_most(self._wake, RECHECK_S if self._queue or logged else None)

    def _on_change(self) -> None:
        self._publisher.publish("tasks")
        self._wake.set()

    async def _check(self) -> None:
        state = await asyncio.to_thread(lambda: operations.tasks.supervise(self._paths))
        if self._queue != (queue := [(one.number, one.status) for one in state.active]):
            self._queue = queue
            self._sensors.notify()
        shown = None
        if state.asking:
            task, request = state.asking
            shown = TaskRequest(task.task_id, task.title, request.id, request.content)
        self._show_request(shown)
        if state.owes_events:
            await asyncio.to_thread(operations.tasks.announce_results, self._paths)

    def _show_request(self, request: TaskRequest | None) -> None:
        if self._hub.task_request == request:
            return
        self._hub.task_request, notification = request, None
        self._hub.refresh()
        if request:
            answer = partial(self._answer, request.id)
            notification = Notification(
                request.id, "A task asks for approval", request.request.as_text(), answer
            )
        self._phone.set("task", notification)

    def _answer(self, request_id: str, *, approve: bool) -> None:
        operations.tasks.answer(self._paths, operations.tasks.TaskAnswer(request_id, approve))


async def offer_discovery(paths: Paths, port: int) -> None:
    """Tell the integration where we are, once it is installed. Core logs an error before that."""
    while True:
        try:
            if await asyncio.to_thread(integration.is_present, paths):
                return await asyncio.to_thread(integration.announce, paths, port)
        except UserError as error:
            log.warning("The integration cannot find the add-on yet: %s", error)
        await asyncio.sleep(DISCOVERY_S)
