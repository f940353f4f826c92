"""Waits for something to happen to the covered files, or to our own records of them."""

import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from watchdog import events
from watchdog.observers import Observer

from helpers.base.paths import Paths
from helpers.changes.coverage import is_left_out

WRITES: list[type[events.FileSystemEvent]] = [  # mere reads raise events too
    *(events.FileCreatedEvent, events.FileModifiedEvent, events.FileDeletedEvent),
    *(events.FileMovedEvent, events.DirCreatedEvent, events.DirDeletedEvent, events.DirMovedEvent),
]


class _Notice(events.FileSystemEventHandler):
    def __init__(self, stirred: threading.Event, paths: Paths | None) -> None:
        self._stirred, self._paths = stirred, paths

    def on_any_event(self, event: events.FileSystemEvent) -> None:
        files = [Path(os.fsdecode(path)) for path in (event.src_path, event.dest_path) if path]
        if not self._paths or any(_is_covered(self._paths, file) for file in files):
            self._stirred.set()


@contextmanager
def watching(paths: Paths, own_folders: list[Path]) -> Iterator[threading.Event]:
    """Raises OSError where the system allows no more watches."""
    stirred, observer = threading.Event(), Observer()
    observer.schedule(
        _Notice(stirred, paths), str(paths.config), recursive=True, event_filter=WRITES
    )
    for folder in own_folders:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        observer.schedule(_Notice(stirred, None), str(folder), event_filter=WRITES)
    try:
        observer.start()
        yield stirred
    finally:
        observer.stop()


def _is_covered(paths: Paths, file: Path) -> bool:
    return not file.is_relative_to(paths.data) and not is_left_out(
        os.path.relpath(file, paths.config)
    )
