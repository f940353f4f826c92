"""Writing files so that a crash or a planted symlink cannot do harm."""

import fcntl
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from helpers.base.errors import UserError


def write_atomic(
    path: Path,
    content: bytes,
    mode: int = 0o600,
    *,
    durable: bool = True,
    owner: tuple[int, int] | None = None,
) -> None:
    """Replace `path` in one step. A symlink there is replaced, never followed.

    `durable=False` skips the wait for the disk, for files that need not outlive a power cut.
    """
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    temporary = temporary_beside(path)
    try:
        with open(os.open(temporary, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "wb") as file:
            file.write(content)
            file.flush()
            if owner:
                with suppress(PermissionError):  # only root can give a file away
                    os.fchown(file.fileno(), *owner)
            os.fchmod(file.fileno(), mode)
            if durable:
                os.fsync(file.fileno())
        temporary.replace(path)
    except BaseException:
        temporary.unlink(missing_ok=True)
        raise


def temporary_beside(path: Path) -> Path:
    """Return an unused name for a temporary file in the same folder."""
    return path.with_name(f".{os.urandom(6).hex()}.tmp")


def write_in_config(config: Path, path: Path, content: bytes, mode: int | None = None) -> None:
    """Write one of the user's files, keeping its mode and owner. Refuses any symlink on the way."""
    if not path.is_relative_to(config) or path.resolve() != path:
        raise UserError(f"{path} is a symlink, behind one or outside {config}; it was not written.")
    path.parent.mkdir(parents=True, exist_ok=True)
    model = (path if path.exists() else path.parent).stat()  # a new file gets its folder's owner
    if mode is None:
        mode = model.st_mode & 0o7777 if path.exists() else 0o644
    write_atomic(path, content, mode, owner=(model.st_uid, model.st_gid))


@contextmanager
def locked(path: Path) -> Iterator[None]:
    """Exclude other threads and processes. The lock dies with its holder."""
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with path.open("ab") as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        yield
