"""Follows the live agent and the tasks, and works out what the user should hear of."""

import asyncio
import logging
import time
from functools import partial

from helpers.base.errors import UserError
from helpers.ha.core import is_configured
from helpers.tasks import integration
from helpers.tasks.records import Exchange, Status, database_file, news_folder
from terminal.protocol import State, TaskRequest
from terminal.session import gate
from terminal.session.waiting import wait_at_most
from terminal.session.watch import FolderWatch
from terminal.web.access.admins import Admins
from terminal.web.accounts import signing_in
from terminal.web.base import Site
from terminal.web.tasks.handlers import integration_token
from terminal.web.tasks.news import News
from terminal.web.tasks.pager import Need, Pager

log = logging.getLogger(__name__)

SETTLE_S = 1.5  # an agent is idle for a moment between steps, and a page away while it reloads
AGAIN_S = 3
OFFER_S = 20
ENDINGS = {"idle": "has finished", "question": "has a question", "exited": "has stopped"}


class Notifier:
    def __init__(self, site: Site, admins: Admins | None) -> None:
        self.site, self.paths, self.problem = site, site.paths, ""
        self.task_news, self.sensor_news = News(), News()
        self._pager = Pager(site.paths, admins)
        self._stirred = asyncio.Event()
        self._queue: list[tuple[int, Status]] = []
        self._live: tuple[object, ...] = ()
        self._live_since, self._was_busy, self._has_finished = 0.0, False, False

    async def run(self) -> None:
        news_folder(self.paths).mkdir(mode=0o700, exist_ok=True)
        self.site.hub.listeners.append(self._agent_changed)
        try:
            with FolderWatch(self._tasks_changed) as watch:
                watch.follow({news_folder(self.paths)})
                while True:
                    self._stirred.clear()
                    try:
                        pause, self.problem = await self._round(), ""
                    except (UserError, OSError) as error:
                        if str(error) != self.problem:
                            log.warning("A notification or an event has to wait: %s", error)
                        pause, self.problem = AGAIN_S, str(error)
                    await wait_at_most(self._stirred, pause)
        finally:
            self.site.hub.listeners.remove(self._agent_changed)

    async def offer_to_integration(self, port: int) -> None:
        """Waits until it is installed: Core logs an error for a discovery that nothing takes."""
        while True:
            try:
                if integration.is_present(self.paths):
                    token = await asyncio.to_thread(integration_token, self.paths)
                    return await asyncio.to_thread(integration.announce, port, token)
            except UserError as error:
                log.warning("The integration cannot find the add-on yet: %s", error)
            await asyncio.sleep(OFFER_S)

    def _tasks_changed(self) -> None:
        self.task_news.tell()
        self.site.publisher.publish("tasks")
        self._stirred.set()

    def _agent_changed(self, state: State) -> None:
        agent, is_watched = state.agent, self.site.hub.is_watched()
        live = (agent.launch, agent.state, agent.dialog, is_watched, signing_in())
        if live == self._live:
            return
        goes_unseen = agent.state in ENDINGS and self._live[:1] == live[:1] and not is_watched
        self._has_finished = goes_unseen and (self._was_busy or self._has_finished)
        self._was_busy = agent.state in ("working", "approval")
        self._live, self._live_since = live, time.monotonic()
        self.sensor_news.tell()
        self._stirred.set()

    async def _round(self) -> float | None:
        """Returns how soon to look again unprompted."""
        active, owes_events = await asyncio.to_thread(self._look_at_tasks)
        task_need = await self._task_need(active)
        unsettled = 0.0
        if is_configured():
            await self._pager.show("task", task_need)
            need, showing = self._live_need(), self._pager.showing("terminal")
            if need and not (showing and showing.id == need.id):
                unsettled = max(0, self._live_since + SETTLE_S - time.monotonic())
            await self._pager.show("terminal", None if unsettled else need)
        if owes_events:
            await asyncio.to_thread(self._announce)
        # A worker may die, and a button may expire, with no news of it.
        return unsettled or (AGAIN_S if active or self._pager.has_buttons_out else None)

    def _look_at_tasks(self) -> tuple[list[Exchange], bool]:
        if not database_file(self.paths).exists():
            return [], False
        from helpers.tasks.queue import overview  # a home with no tasks is spared SQLite

        return overview(self.paths)

    def _announce(self) -> None:
        from helpers.tasks.announce import announce_results

        announce_results(self.paths)

    async def _task_need(self, active: list[Exchange]) -> Need | None:
        if self._queue != (queue := [(one.number, one.status) for one in active]):
            self._queue = queue
            self.sensor_news.tell()
        asking = (one for one in active if one.request and one.request.approved is None)
        exchange, hub = next(asking, None), self.site.hub
        request = exchange.request if exchange else None
        shown = None
        if exchange and request:
            from helpers.tasks.views import get_task

            task = await asyncio.to_thread(get_task, self.paths, exchange.task_id)
            shown = TaskRequest(exchange.task_id, task["title"], request.id, request.text)
        if hub.task_request != shown:
            hub.task_request = shown
            hub.refresh()
        if not request:
            return None
        from helpers.tasks.queue import answer

        answering = partial(answer, self.paths, request.id)
        return Need(request.id, "A task asks for approval", request.text, answering)

    def _live_need(self) -> Need | None:
        hub, showing = self.site.hub, self._pager.showing("terminal")
        agent = hub.state.agent
        if agent.state == "approval":
            # Once sent it stays until it is answered, so looking away twice does not send it twice.
            if showing and showing.answer and (not agent.dialog or agent.dialog.id == showing.id):
                return showing
            if not agent.dialog or hub.is_watched():
                return None
            text = agent.dialog.text.rpartition("\n")[0]  # without the choice that approves
            answering = partial(gate.answer, hub.tmux, agent.dialog.id)
            return Need(agent.dialog.id, f"{agent.label} asks for approval", text, answering)
        if not self._has_finished or agent.state not in ENDINGS:
            return None
        title = f"{agent.label} {ENDINGS[agent.state]}"
        return Need(title, title, "Open Agent Terminal to see it.")
