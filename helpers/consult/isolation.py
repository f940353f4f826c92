"""The ways to isolate a consultant. They are applied in its own process, just before it starts."""

import ctypes
import os
import resource
import stat
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from py_landlock import AccessFs, Landlock, LandlockError, get_abi_version

from helpers.base.errors import UserError

FIRST_USER = 64_200  # Debian hands out none of these, so they need no entry in /etc/passwd
DEVICES = {"null": 3, "urandom": 9}  # minor numbers
MIN_ABI_WITHOUT_CHROOT = (
    6  # Linux 6.12. Before it, Landlock lets a process signal others of its user
)
MAX_FILE_BYTES = 128 << 20
MAX_THREADS = 512
CAPABILITIES_VERSION = 0x20080522
READ = AccessFs.READ_FILE | AccessFs.READ_DIR
WRITE = (
    AccessFs.WRITE_FILE
    | AccessFs.TRUNCATE
    | AccessFs.REFER
    | AccessFs.MAKE_REG
    | AccessFs.MAKE_DIR
    | AccessFs.MAKE_SYM
    | AccessFs.REMOVE_FILE
    | AccessFs.REMOVE_DIR
)


class Isolation(NamedTuple):
    chroot: bool  # with a user of its own
    landlock: bool

    def __str__(self) -> str:
        chroot = ["own user", "chroot"] * self.chroot
        return ", ".join([*chroot, *["Landlock"] * self.landlock, "system call filter"])


def landlock_version() -> int:
    try:
        return int(get_abi_version())
    except LandlockError:
        return 0


def detect_isolation(root: Path) -> Isolation:
    """Return the isolation that works for a chroot at `root`. Refuse if it is not enough."""
    version = landlock_version()
    if not (child := os.fork()):
        try:
            _try_chroot(root)
            os._exit(0)
        finally:
            os._exit(1)
    chroot = os.waitpid(child, 0)[1] == 0
    if not chroot and version < MIN_ABI_WITHOUT_CHROOT:
        raise UserError(
            "No consultant can be isolated here, so none is run. That takes root with the right to "
            "chroot, make devices and change user, as in the add-on, or Landlock on Linux 6.12."
        )
    return Isolation(chroot, version > 0)


def enter_chroot(root: Path, user: int) -> None:
    os.chroot(root)
    os.chdir("/")
    os.setgroups([])
    os.setresgid(user, user, user)
    os.setresuid(user, user, user)
    resource.setrlimit(resource.RLIMIT_NPROC, (MAX_THREADS, MAX_THREADS))


def apply_landlock(programs: list[Path], readable: Iterable[Path], scratch: Path) -> None:
    """Limit this process to these files. An old Landlock will do only inside a chroot."""
    rules = Landlock(strict=False).allow_all_network()
    rules.add_path_rule(*programs, access=AccessFs.READ_FILE | AccessFs.EXECUTE)
    for path in (*readable, Path("/dev/urandom")):
        rules.add_path_rule(path, access=READ if path.is_dir() else AccessFs.READ_FILE)
    rules.add_path_rule("/dev/null", access=AccessFs.READ_FILE | AccessFs.WRITE_FILE)
    rules.add_path_rule(scratch, access=READ | WRITE)
    rules.apply()


def lower_priority() -> None:
    """Put Home Assistant first for the processor, the memory and the disk."""
    os.umask(0o077)
    os.nice(5)
    resource.setrlimit(resource.RLIMIT_FSIZE, (MAX_FILE_BYTES, MAX_FILE_BYTES))
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    with suppress(OSError):
        Path("/proc/self/oom_score_adj").write_text("1000")


def drop_capabilities() -> None:
    header, nothing = (ctypes.c_uint32 * 2)(CAPABILITIES_VERSION, 0), (ctypes.c_uint32 * 6)()
    if ctypes.CDLL(None, use_errno=True).capset(header, nothing):
        raise OSError(ctypes.get_errno(), "Capabilities could not be dropped")


def _try_chroot(root: Path) -> None:
    (root / "dev").mkdir()
    for name, minor in DEVICES.items():
        os.mknod(root / "dev" / name, stat.S_IFCHR, os.makedev(1, minor))
        (root / "dev" / name).chmod(0o666)
    enter_chroot(root, FIRST_USER)
    os.open("/dev/null", os.O_RDWR)  # fails on a disk that is mounted with nodev
