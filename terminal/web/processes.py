"""Runs a panel's operation in another process. `helpers.cli.operation` is the other end."""

import asyncio
import logging
from contextlib import closing, suppress

from tornado.iostream import StreamClosedError
from tornado.process import Subprocess

from helpers.base.errors import UserError
from helpers.base.paths import Paths, own_module

log = logging.getLogger(__name__)

# Each process takes some 30 MB. Waiting ones must not keep working ones out.
_waiting, _working = asyncio.Semaphore(6), asyncio.Semaphore(4)


async def operate(paths: Paths, module: str, operation: str, arguments: bytes = b"") -> bytes:
    async with _waiting if operation == "wait" else _working:
        # Not asyncio's own: at the server's end that would kill an undo half way.
        process = Subprocess(
            [*own_module(module), operation],
            stdin=Subprocess.STREAM,
            stdout=Subprocess.STREAM,
            stderr=Subprocess.STREAM,
            env=paths.child_environment(),
        )
        ended = process.wait_for_exit(raise_error=False)
        try:
            with closing(process.stdin), suppress(StreamClosedError):  # its last words say why
                await process.stdin.write(arguments)
            output, errors, code = await asyncio.gather(
                process.stdout.read_until_close(), process.stderr.read_until_close(), ended
            )
        except asyncio.CancelledError:
            if operation == "wait":
                process.proc.kill()
            raise
    if code:
        said = errors.decode(errors="replace").strip()
        if "Traceback" in said:
            log.error("The operation %s failed:\n%s", operation, said)
        raise UserError(said.rpartition("\n")[2] or f"The operation {operation} was killed.")
    return output
