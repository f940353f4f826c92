"""Receives a file as a stream, and hands it to a worker process, one at a time."""

import asyncio
import os
from pathlib import Path
from typing import BinaryIO
from urllib.parse import unquote

import msgspec
from tornado.http1connection import HTTP1Connection
from tornado.web import HTTPError, stream_request_body

from helpers.base.errors import UserError
from helpers.uploads.store import IMAGE_TYPES, MAX_UPLOAD_BYTES, find_upload, is_image, prune
from terminal.protocol import Id
from terminal.services.children import ChildKilledError, run_child
from terminal.web.base import Handler

TOO_LARGE = f"The file is larger than the limit of {MAX_UPLOAD_BYTES >> 20} MB."
_one_at_a_time = asyncio.Lock()


class UploadQuery(msgspec.Struct):
    id: Id | None = None  # a retry with the same id replaces the file rather than adding one


class Discard(msgspec.Struct):
    name: str


@stream_request_body
class UploadHandler(Handler):
    _file: BinaryIO | None = None
    _received = 0

    async def prepare(self) -> None:
        await super().prepare()
        self._query = self.query(UploadQuery)
        if int(self.request.headers.get("Content-Length", 0)) > MAX_UPLOAD_BYTES:
            raise HTTPError(413, TOO_LARGE)
        assert isinstance(self.request.connection, HTTP1Connection)
        self.request.connection.set_max_body_size(2 * MAX_UPLOAD_BYTES)  # ours has a message
        self.site.paths.images.mkdir(mode=0o700, exist_ok=True)
        self._file = (self.site.paths.images / f".{os.urandom(8).hex()}.part").open("wb", 0)

    async def data_received(self, chunk: bytes) -> None:
        if not self._file:
            return
        self._received += len(chunk)
        try:
            if self._received > MAX_UPLOAD_BYTES:  # ingress sends no Content-Length
                raise HTTPError(413, TOO_LARGE)
            while chunk:
                chunk = chunk[await asyncio.to_thread(self._file.write, chunk) :]
        except (HTTPError, OSError) as error:
            self.send_error(getattr(error, "status_code", 507), exc_info=(type(error), error, None))

    async def post(self) -> None:
        if not self._file:
            return
        received, stem = Path(self._file.name), self._query.id or os.urandom(6).hex()
        original_name = unquote(self.request.headers.get("X-File-Name", ""))
        async with _one_at_a_time:
            name = await _store(received, stem, original_name.replace("\0", "")[-200:])
            await asyncio.to_thread(prune, self.site.paths, self.site.hub.options)
        path = self.site.paths.images / name
        await self.reply({"name": name, "path": str(path), "image": is_image(path)})

    def on_finish(self) -> None:
        if file := self._file:
            self._file = None
            file.close()
            Path(file.name).unlink(missing_ok=True)

    def on_connection_close(self) -> None:
        super().on_connection_close()
        self.on_finish()


class StoredUploadHandler(Handler):
    async def get(self, name: str) -> None:
        """Serve a picture that we encoded ourselves, and no other file."""
        file = find_upload(self.site.paths, name)
        if not is_image(file):
            raise HTTPError(404)
        self.set_header("Content-Type", IMAGE_TYPES[file.suffix])
        self.finish(await asyncio.to_thread(file.read_bytes))


class DiscardHandler(Handler):
    async def post(self) -> None:
        name = self.body(Discard).name
        await asyncio.to_thread(lambda: find_upload(self.site.paths, name).unlink())
        await self.reply({})


async def _store(received: Path, stem: str, original_name: str) -> str:
    try:
        name = await run_child("helpers.uploads.worker", str(received), stem, original_name, env={})
    except ChildKilledError as error:
        raise UserError("Reading the picture took too much memory or time.") from error
    return name.decode().strip()
