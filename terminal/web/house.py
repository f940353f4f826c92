"""The server's part in briefing the agent: the AGENTS.md editor, and the map made at start."""

import asyncio
from subprocess import DEVNULL

import msgspec
from tornado.process import Subprocess

from helpers.base.paths import Paths, own_module
from helpers.ha.core import is_configured
from helpers.house.agents_file import read_instructions, save_instructions
from terminal.web.base import Handler


class Edit(msgspec.Struct):
    text: str
    revision: str


class BriefingHandler(Handler):
    async def get(self) -> None:
        opened = await asyncio.to_thread(read_instructions, self.site.paths)
        await self.reply(opened._asdict())

    async def post(self) -> None:
        edit = self.body(Edit)
        saved = await asyncio.to_thread(
            save_instructions, self.site.paths, edit.text, edit.revision
        )
        await self.reply(saved._asdict())


async def map_house(paths: Paths) -> None:
    """In a process of its own: a large house takes more memory than the whole server."""
    if not is_configured():
        return
    process = Subprocess(
        own_module("helpers.house.first_look"),
        env=paths.child_environment(),
        stdin=DEVNULL,
        stdout=DEVNULL,
    )
    try:
        await process.wait_for_exit(raise_error=False)
    finally:
        process.proc.terminate()  # it may still be waiting for Core when the server stops
