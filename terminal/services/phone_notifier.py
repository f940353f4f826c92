"""Keeps the phone's notifications as they should be, and turns a tap on one into its answer."""

import asyncio
import logging
import os
import time
from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

from helpers.base.errors import UserError
from helpers.base.paths import Paths
from helpers.ha.core import Json, is_configured
from helpers.ha.errors import RefusedError
from helpers.secrets.redactor import Redactor
from helpers.tasks import phone
from helpers.tasks.settings import TaskSettings, load_settings
from terminal.services.admins import Admins
from terminal.services.core_events import CoreEvents
from terminal.session import saved
from terminal.session.waiting import wait_at_most

log = logging.getLogger(__name__)

RECHECK_S = 3  # after a failure, and while buttons may expire


class Notification(NamedTuple):
    id: str
    title: str
    text: str
    answer: Callable[..., None] | None = None  # takes `approve`, and refuses if it is too late


class Sent(NamedTuple):
    """A notification that is on a phone."""

    phone: str  # as it was chosen then
    notification: Notification | None = None  # None if we cannot know what it shows
    ticket: str = ""  # empty if a tap counts for nothing
    expires: float = 0
    to_everyone: bool = False  # since the phone has gone from Home Assistant


class PhoneNotifier:
    """There is at most one notification for each tag."""

    def __init__(self, paths: Paths, events: CoreEvents, admins: Admins) -> None:
        self.problem = ""  # why the last attempt failed
        self._paths, self._events, self._admins = paths, events, admins
        self._wanted: dict[str, Notification | None] = {}
        self._wake = asyncio.Event()
        self._answers: set[asyncio.Task[None]] = set()
        left_behind = saved.recall(paths, "notified")  # by the last server
        self._sent = {tag: Sent(to) for tag, to in left_behind.items()}
        events.listeners[phone.ACTION_EVENT] = self._on_tap

    def set(self, tag: str, notification: Notification | None) -> None:
        """Show this notification in place of the tag's last one. None takes that away."""
        self._wanted[tag] = notification
        self.refresh()

    def refresh(self) -> None:
        self._wake.set()

    def showing(self, tag: str) -> Notification | None:
        return self._sent[tag].notification if tag in self._sent else None

    async def run(self) -> None:
        while is_configured():
            self._wake.clear()
            try:
                for tag in self._sent.keys() | self._wanted.keys():
                    await self._update(tag, self._wanted.get(tag))
                self.problem = ""
            except (UserError, OSError) as error:
                if str(error) != self.problem:
                    log.warning("A notification has to wait: %s", error)
                self.problem = str(error)
            has_buttons = any(sent.ticket for sent in self._sent.values())
            await wait_at_most(self._wake, RECHECK_S if self.problem or has_buttons else None)

    async def _update(self, tag: str, wanted: Notification | None) -> None:
        sent, showing = self._sent.get(tag), self.showing(tag)
        if not sent and not wanted:
            return
        settings = await asyncio.to_thread(load_settings, self._paths)
        if sent and showing and wanted and (showing.id, sent.phone) == (wanted.id, settings.phone):
            if sent.ticket and time.time() >= sent.expires:  # its buttons must go
                notice = phone.Notice(tag, wanted.title, "Answer it in the page.")
                await asyncio.to_thread(phone.show, sent.phone, notice)
                self._sent[tag] = sent._replace(ticket="")
            return
        if sent and (not wanted or sent.phone != settings.phone or sent.to_everyone):
            self._sent[tag] = sent._replace(notification=None, ticket="")
            with suppress(RefusedError):  # the phone has gone
                await asyncio.to_thread(phone.clear, "" if sent.to_everyone else sent.phone, tag)
            del self._sent[tag]
        if wanted:
            await self._send(tag, wanted, settings)
        await self._remember()

    async def _remember(self) -> None:
        """Save where each notification is, so that the next server can take it away."""
        where = {tag: "" if one.to_everyone else one.phone for tag, one in self._sent.items()}
        await asyncio.to_thread(saved.remember, self._paths, "notified", **where)

    async def _send(self, tag: str, wanted: Notification, settings: TaskSettings) -> None:
        to = settings.phone
        ticket = os.urandom(16).hex() if wanted.answer and to else ""
        if ticket:
            await self._events.wait_connected()  # or the tap would go unheard
        text = await asyncio.to_thread(lambda: Redactor.for_home(self._paths).mask(wanted.text))
        masked, notice = wanted._replace(text=text), phone.Notice(tag, wanted.title, text, ticket)
        # Noted first, since the tap may come before the call returns.
        self._sent[tag] = Sent(to, masked, ticket, time.time() + settings.approval_seconds)
        try:
            try:
                await self._show(to, notice)
            except RefusedError as error:
                log.warning("The phone could not be notified: %s", error)
                self._sent[tag] = Sent(to, masked, to_everyone=True)
                await self._show("", notice)
        except UserError:
            self._sent[tag] = Sent(to)
            raise

    async def _show(self, to: str, notice: phone.Notice) -> None:
        await self._remember()  # first, since we may be killed once it shows
        await asyncio.to_thread(phone.show, to, notice)

    def _on_tap(self, event: Json) -> None:
        action = event["data"].get("action")
        for tag, sent in self._sent.items():
            if not (sent.notification and sent.ticket and time.time() < sent.expires):
                continue
            approves = action == phone.APPROVE + sent.ticket and phone.fits(sent.notification.text)
            if not approves and action != phone.DENY + sent.ticket:
                continue
            if event["context"]["user_id"] not in self._admins:
                log.warning("An answer from a phone was ignored: its user is not an administrator.")
                continue
            self._sent[tag] = sent._replace(ticket="")
            self._answers.add(job := asyncio.create_task(_answer(sent.notification, approves)))
            job.add_done_callback(self._answers.discard)


async def _answer(notification: Notification, approve: bool) -> None:
    assert notification.answer
    try:
        await asyncio.to_thread(notification.answer, approve=approve)
    except UserError as error:
        log.info("An answer from a phone came too late: %s", error)
