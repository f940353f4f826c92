"""How far one page's numbered input has got, kept where it outlives a killed server."""

import os
import struct
from contextlib import suppress
from pathlib import Path

RECORD = struct.Struct(">IId")
PAGES_KEPT = 200


class Ledger:
    def __init__(self, folder: Path, page: str) -> None:
        self.written = self.settled = 0
        self.typed_at = 0.0
        self._fd: int | None = None
        with suppress(OSError, struct.error):  # a new page has no record; a full disk, no room
            folder.mkdir(exist_ok=True)
            for old in sorted(folder.iterdir(), key=os.path.getmtime)[:-PAGES_KEPT]:
                old.unlink()
            self._fd = os.open(folder / page, os.O_RDWR | os.O_CREAT, 0o600)
            self.written, self.settled, self.typed_at = RECORD.unpack(
                os.read(self._fd, RECORD.size)
            )

    def save(self) -> None:
        if self._fd is not None:
            with suppress(OSError):
                os.pwrite(self._fd, RECORD.pack(self.written, self.settled, self.typed_at), 0)

    def close(self) -> None:
        if self._fd is not None:
            os.close(self._fd)
            self._fd = None
