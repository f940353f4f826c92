"""Puts the helper and its socket into the config folder."""

import os
import socket
from pathlib import Path

from helpers.base.files import write_atomic
from helpers.base.paths import ATTACH_HELPER, Paths
from helpers.ha.supervisor import addon_slug

SOCKET = ".agent-terminal.sock"


def write_helper(paths: Paths) -> None:
    script = Path(__file__).with_name(ATTACH_HELPER).read_text(encoding="utf-8")
    script = script.replace("\nslug=\n", f"\nslug={addon_slug()}\n")
    target = paths.config / ATTACH_HELPER
    if (
        target.is_symlink()
        or not os.access(target, os.X_OK)
        or target.read_bytes() != script.encode()
    ):
        write_atomic(target, script.encode(), 0o755, durable=False)


def listen(paths: Paths) -> socket.socket:
    """Anyone who sees the folder may connect: it is the key that admits."""
    listener = socket.socket(socket.AF_UNIX)
    folder = os.open(paths.config, os.O_PATH)
    try:
        path = Path(f"/proc/self/fd/{folder}", SOCKET)  # an address holds only 108 bytes
        path.unlink(missing_ok=True)
        mask = os.umask(0o111)  # a chmod afterwards could be led through a symlink
        try:
            listener.bind(str(path))
        finally:
            os.umask(mask)
    finally:
        os.close(folder)
    listener.setblocking(False)
    listener.listen()
    return listener
