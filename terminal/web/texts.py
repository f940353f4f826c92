"""Long texts that the page fetches: a window's history, and the transcript."""

import asyncio
from typing import Annotated

import msgspec

from terminal.session.history import EVERYTHING, styled_history
from terminal.session.tmux import SESSION
from terminal.session.transcript.log import read_all
from terminal.web.base import Handler

PLAIN_TEXT = "text/plain; charset=utf-8"


class HistoryQuery(msgspec.Struct):
    window: Annotated[str, msgspec.Meta(pattern=r"\A@[0-9]{1,9}\Z")]
    rows: Annotated[int, msgspec.Meta(ge=0, le=EVERYTHING)] = EVERYTHING


class HistoryHandler(Handler):
    async def get(self) -> None:
        query = self.query(HistoryQuery)
        target = f"={SESSION}:{query.window}"
        history = await asyncio.to_thread(styled_history, self.site.hub.tmux, target, query.rows)
        await self.reply_bytes(history, PLAIN_TEXT)


class TranscriptHandler(Handler):
    async def get(self) -> None:
        self.set_header("Content-Disposition", 'attachment; filename="terminal.log"')
        await self.reply_bytes(await asyncio.to_thread(read_all, self.site.paths), PLAIN_TEXT)
