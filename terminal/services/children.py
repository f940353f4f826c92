"""Runs one of our modules in a child process, and reads its output or its error."""

import asyncio
import logging
import threading
from collections.abc import Callable, Mapping
from concurrent.futures import Future
from subprocess import PIPE, Popen
from typing import TypeVar

from helpers.base.errors import UserError
from helpers.base.paths import own_module

log = logging.getLogger(__name__)
T = TypeVar("T")


class ChildKilledError(UserError):
    """The child ended without saying why."""


async def run_child(
    module: str,
    *arguments: str,
    env: Mapping[str, str],
    stdin: bytes = b"",
    stop_if_cancelled: bool = False,
) -> bytes:
    """Return the child's output. If it fails, raise its last line as a `UserError`.

    By default it outlives the server, since an undo must not stop half way.
    """
    child = await start_child(module, *arguments, env=env)
    try:
        output, errors = await in_daemon_thread(lambda: child.communicate(stdin))
    finally:
        if stop_if_cancelled:
            child.terminate()
    if not child.returncode:
        return output
    if b"Traceback" in errors:
        log.error("%s failed:\n%s", module, errors.decode(errors="replace"))
    if said := (output or errors).decode(errors="replace").strip():
        raise UserError(said.rpartition("\n")[2])
    raise ChildKilledError("The work was stopped, most likely because memory ran out.")


async def start_child(
    module: str, *arguments: str, env: Mapping[str, str], stderr: int | None = PIPE
) -> Popen[bytes]:
    """Start the child from a thread. On the event loop, typing would wait for it."""
    command = [*own_module(module), *arguments]
    return await asyncio.to_thread(
        lambda: Popen(command, bufsize=0, stdin=PIPE, stdout=PIPE, stderr=stderr, env=env)
    )


def in_daemon_thread(wait: Callable[[], T]) -> asyncio.Future[T]:
    """Run a wait of any length. Unlike `asyncio.to_thread`, it cannot delay the server's exit."""
    result = Future[T]()
    result.set_running_or_notify_cancel()

    def run() -> None:
        try:
            result.set_result(wait())
        except Exception as error:
            result.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return asyncio.wrap_future(result)
