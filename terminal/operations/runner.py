"""Runs an operation in the place that the table gives it."""

import asyncio

import msgspec

from helpers.base.paths import Paths
from terminal.operations.table import OPERATIONS, RunsIn
from terminal.publisher import Publisher
from terminal.services.children import run_child

MAX_PROCESSES = 5  # each takes some 30 MB


class OperationRunner:
    """`objects` are what operations may ask for, by their types."""

    def __init__(self, paths: Paths, publisher: Publisher, *objects: object) -> None:
        self._paths, self._publisher = paths, publisher
        self._objects = {type(one): one for one in (paths, publisher, *objects)}
        self._processes = asyncio.Semaphore(MAX_PROCESSES)

    async def run(self, name: str, request: bytes = b"{}") -> bytes:
        """Return the reply as JSON. A refusal is a `UserError`, wherever it arose."""
        operation = OPERATIONS[name]
        try:
            if operation.runs_in in (RunsIn.PROCESS, RunsIn.DISPOSABLE_PROCESS):
                async with self._processes:
                    return await run_child(
                        "terminal.operations",  # its __main__.py
                        name,
                        env=self._paths.child_environment(),
                        stdin=request,
                        stop_if_cancelled=operation.runs_in is RunsIn.DISPOSABLE_PROCESS,
                    )
            if operation.runs_in is RunsIn.THREAD:
                reply = await asyncio.to_thread(lambda: operation.bind(self._objects, request)())
            else:  # binding may import, which reads files
                function = await asyncio.to_thread(operation.bind, self._objects, request)
                reply = await function()
            return msgspec.json.encode(reply)
        finally:
            if operation.changes:
                self._publisher.publish(operation.changes)
