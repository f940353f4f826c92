"""Runs a panel's operation in another process. `helpers.cli.operation` is the other end."""

import asyncio
import logging
from contextlib import suppress

from helpers.base.errors import UserError
from helpers.base.paths import Paths, own_module

log = logging.getLogger(__name__)

# Each process takes some 30 MB. Waiting ones must not keep working ones out.
_waiting, _working = asyncio.Semaphore(6), asyncio.Semaphore(4)


async def operate(paths: Paths, module: str, operation: str, arguments: bytes = b"") -> bytes:
    async with _waiting if operation == "wait" else _working:
        process = await asyncio.create_subprocess_exec(
            *own_module(module),
            operation,
            stdin=asyncio.subprocess.PIPE,
            stdout=asyncio.subprocess.PIPE,
            stderr=asyncio.subprocess.PIPE,
            env=paths.child_environment(),
        )
        try:
            output, errors = await process.communicate(arguments)
        except asyncio.CancelledError:
            if operation == "wait":
                with suppress(ProcessLookupError):
                    process.kill()
                await process.wait()
            raise
    if process.returncode:
        said = errors.decode(errors="replace").strip()
        if "Traceback" in said:
            log.error("The operation %s failed:\n%s", operation, said)
        raise UserError(said.rpartition("\n")[2] or f"The operation {operation} was killed.")
    return output
