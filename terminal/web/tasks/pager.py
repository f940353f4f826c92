"""Keeps one notification for each need, and turns a tap on it into that need's answer."""

import asyncio
import logging
import os
import time
from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

from helpers.base.errors import UserError
from helpers.base.paths import Paths
from helpers.ha.errors import RefusedError
from helpers.secrets.redactor import Redactor
from helpers.tasks import phone
from helpers.tasks.settings import Settings, load_settings
from terminal.session import saved
from terminal.web.access.admins import Admins

log = logging.getLogger(__name__)


class Need(NamedTuple):
    """Something that the user should hear of."""

    id: str
    title: str
    text: str
    answer: Callable[..., None] | None = None  # takes `approve`, and refuses if it is too late


class Sent(NamedTuple):
    phone: str  # as it was chosen then
    need: Need | None = None  # None if we cannot know what it shows
    ticket: str = ""  # empty if a tap counts for nothing
    expires: float = 0
    to_everyone: bool = False  # since the phone has gone from Home Assistant


class Pager:
    """`admins` is ingress's link to Core. Without one, we open ours at the first approval."""

    def __init__(self, paths: Paths, admins: Admins | None) -> None:
        self._paths, self._is_linked = paths, admins is not None
        self._admins = admins or Admins(lambda: None)
        self._admins.on_action = self._tapped
        self._jobs: set[asyncio.Task[None]] = set()
        left_behind = saved.recall(paths, "notified")  # by the last server
        self._sent = {tag: Sent(to) for tag, to in left_behind.items()}

    def showing(self, tag: str) -> Need | None:
        return self._sent[tag].need if tag in self._sent else None

    @property
    def has_buttons_out(self) -> bool:
        return any(sent.ticket for sent in self._sent.values())

    async def show(self, tag: str, need: Need | None) -> None:
        """Safe to repeat. None takes the notification away."""
        sent = self._sent.get(tag)
        if not sent and not need:
            return
        settings = await asyncio.to_thread(load_settings, self._paths)
        if sent and sent.need and need and (sent.need.id, sent.phone) == (need.id, settings.phone):
            if sent.ticket and time.time() >= sent.expires:  # its buttons must go
                await self._post(
                    sent.phone, phone.Notice(tag, need.title, "Answer it in the page.")
                )
                self._sent[tag] = sent._replace(ticket="")
            return
        if sent and (not need or sent.phone != settings.phone or sent.to_everyone):
            self._sent[tag] = sent._replace(need=None, ticket="")
            with suppress(RefusedError):  # the phone has gone
                await asyncio.to_thread(phone.clear, "" if sent.to_everyone else sent.phone, tag)
            del self._sent[tag]
        if need:
            await self._send(tag, need, settings)
        where = {tag: "" if one.to_everyone else one.phone for tag, one in self._sent.items()}
        await asyncio.to_thread(saved.remember, self._paths, "notified", **where)

    async def _send(self, tag: str, need: Need, settings: Settings) -> None:
        to = settings.phone
        ticket = os.urandom(16).hex() if need.answer and to else ""
        if ticket:
            if not self._is_linked:
                self._is_linked = True
                self._jobs.add(asyncio.create_task(self._admins.run()))
            await self._admins.listening()  # or the tap would go unheard
        text = await asyncio.to_thread(lambda: Redactor.for_home(self._paths).mask(need.text))
        need, notice = need._replace(text=text), phone.Notice(tag, need.title, text, ticket)
        # Noted first, since the tap may come before the call returns.
        self._sent[tag] = Sent(to, need, ticket, time.time() + settings.approval_seconds)
        try:
            try:
                await self._post(to, notice)
            except RefusedError as error:
                log.warning("The phone could not be notified: %s", error)
                self._sent[tag] = Sent(to, need, to_everyone=True)
                await self._post("", notice)
        except UserError:
            self._sent[tag] = Sent(to)
            raise

    async def _post(self, to: str, notice: phone.Notice) -> None:
        await asyncio.to_thread(phone.show, to, notice)

    def _tapped(self, action: str, user: str) -> None:
        for tag, sent in self._sent.items():
            if not (sent.need and sent.ticket and time.time() < sent.expires):
                continue
            approves = action == phone.APPROVE + sent.ticket and phone.fits(sent.need.text)
            if not approves and action != phone.DENY + sent.ticket:
                continue
            if user not in self._admins:
                log.warning("An answer from a phone was ignored: its user is not an administrator.")
                continue
            self._sent[tag] = sent._replace(ticket="")
            self._jobs.add(job := asyncio.create_task(_answer(sent.need, approves)))
            job.add_done_callback(self._jobs.discard)


async def _answer(need: Need, approve: bool) -> None:
    assert need.answer
    try:
        await asyncio.to_thread(need.answer, approve=approve)
    except UserError as error:
        log.info("An answer from a phone came too late: %s", error)
