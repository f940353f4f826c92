"""Calls back on the event loop when files in some folders change."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Self

from watchdog import events
from watchdog.observers import Observer
from watchdog.observers.api import ObservedWatch

WRITES: list[type[events.FileSystemEvent]] = [  # mere reads raise events too
    events.FileCreatedEvent,
    events.FileModifiedEvent,
    events.FileMovedEvent,
]


class FolderWatch(events.FileSystemEventHandler):
    def __init__(self, callback: Callable[[], None]) -> None:
        self._callback = callback
        self._loop = asyncio.get_running_loop()
        self._observer = Observer()
        self._watches: dict[Path, ObservedWatch] = {}

    def __enter__(self) -> Self:
        self._observer.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._observer.stop()

    def follow(self, folders: set[Path]) -> bool:
        """Watch those of the folders that exist, and no others. Return whether one is new."""
        for folder in self._watches.keys() - folders:
            self._observer.unschedule(self._watches.pop(folder))
        new = [folder for folder in folders - self._watches.keys() if folder.is_dir()]
        for folder in new:
            self._watches[folder] = self._observer.schedule(self, str(folder), event_filter=WRITES)
        return bool(new)

    def on_any_event(self, event: events.FileSystemEvent) -> None:
        with suppress(RuntimeError):  # the loop has closed
            self._loop.call_soon_threadsafe(self._callback)
