"""Prints a line whenever Change Desk may have something new to show, until stdin closes."""

import os
import sys
import threading
import time
from pathlib import Path

from watchdog import events
from watchdog.observers import Observer

from helpers.base.errors import UserError
from helpers.base.paths import Paths
from helpers.changes import history
from helpers.changes.coverage import is_left_out
from helpers.changes.overview import overview
from helpers.monitor import findings

SETTLE_S = 0.1  # one edit is often several writes
POLL_S = 5  # where the system allows no more watches
WRITES: list[type[events.FileSystemEvent]] = [  # mere reads raise events too
    *(events.FileCreatedEvent, events.FileModifiedEvent, events.FileDeletedEvent),
    *(events.FileMovedEvent, events.DirCreatedEvent, events.DirDeletedEvent, events.DirMovedEvent),
]


class ChangeWatcher(events.FileSystemEventHandler):
    """Watches the covered files, and our own records of changes and findings."""

    def __init__(self, paths: Paths) -> None:
        self._paths, self._changed = paths, threading.Event()
        self._records = (history.folder_of(paths), findings.folder_of(paths))

    def run(self) -> None:
        poll = None
        try:
            self._start()
        except OSError:
            poll = POLL_S
        while True:
            print(flush=True)  # at first too: something may have changed before the watch began
            self._changed.wait(poll)
            time.sleep(SETTLE_S)
            self._changed.clear()

    def on_any_event(self, event: events.FileSystemEvent) -> None:
        files = [Path(os.fsdecode(path)) for path in (event.src_path, event.dest_path) if path]
        if any(map(self._matters, files)):
            self._changed.set()

    def _start(self) -> None:
        observer = Observer()
        for folder in self._records:
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            observer.schedule(self, str(folder), event_filter=WRITES)
        try:
            overview(self._paths, 1)
        except UserError:  # a folder that is too large to scan is too large to watch
            pass
        else:
            observer.schedule(self, str(self._paths.config), recursive=True, event_filter=WRITES)
        observer.start()

    def _matters(self, file: Path) -> bool:
        if file.is_relative_to(self._paths.data):
            return file.parent in self._records
        return not is_left_out(os.path.relpath(file, self._paths.config))


if __name__ == "__main__":
    threading.Thread(target=ChangeWatcher(Paths.find()).run, daemon=True).start()
    sys.stdin.read()
