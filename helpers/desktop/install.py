"""Installs Claude Desktop from Anthropic's repository, with what it takes to show it.

A restart empties the container, so the downloads are kept in the cache and installed again.
"""

import os
import re
import shutil
import subprocess
import tempfile
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from http.client import HTTPException
from pathlib import Path
from urllib.request import urlopen

from helpers.agents.install import installer_environment
from helpers.base.errors import UserError
from helpers.base.files import locked, write_atomic
from helpers.base.paths import Paths

APP = "claude-desktop"
SOURCE = "https://downloads.claude.ai/claude-desktop 31DDDE24DDFAB679F42D7BD2BAA929FF1A7ECACE"
SOURCE_VARIABLE = "AGENT_TERMINAL_DESKTOP_SOURCE"  # another address and fingerprint, for tests
# As Anthropic's instructions name them: apt refuses one repository with two keyrings.
KEYRING = Path(f"/usr/share/keyrings/{APP}-archive-keyring.asc")
SOURCE_LIST = Path(f"/etc/apt/sources.list.d/{APP}.list")
SUPPORT = (
    *("tigervnc-standalone-server", "openbox", "fonts-dejavu-core", "acl", "socat", "jq"),
    *("chromium", "xdg-utils", "dbus-daemon", "gnome-keyring"),  # to sign in, and stay so
)
MEMORY_MIB, DISK_MIB, DOWNLOADS_MIB = 1_500, 2_000, 1_000
KEY_S, MAX_KEY_BYTES = 30, 1 << 20
Report = Callable[[str, float], None]  # what is being done, and the percentage of it


def check_room(paths: Paths) -> None:
    """Raise unless there is memory to run the app, and disk to install it."""
    found = re.findall(r"MemAvailable:\s+(\d+)", Path("/proc/meminfo").read_text())
    needs = [("memory", MEMORY_MIB, int(found[0]) >> 10)]
    if not shutil.which(APP):
        disk = DISK_MIB + (0 if any(_downloads(paths).glob(f"{APP}_*")) else DOWNLOADS_MIB)
        free = min(shutil.disk_usage(folder).free for folder in ("/usr", paths.data))
        needs.append(("disk space", disk, free >> 20))
    for what, needed, free in needs:
        if free < needed:
            raise UserError(f"Claude Desktop needs {needed:,} MB of free {what}, and has {free:,}.")


def install(paths: Paths, report: Report) -> None:
    """Install whatever is missing."""
    address, fingerprint = os.environ.get(SOURCE_VARIABLE, SOURCE).split()
    with locked(paths.run / "packages.lock"):
        if shutil.which(APP) and _is_installed():
            return
        report("Checking Anthropic's key", 0)
        kept_key = _downloads(paths) / "key.asc"
        key = kept_key.read_bytes() if kept_key.exists() else _fetch(f"{address}/key.asc")
        if not shutil.which("gpg"):
            _apt_install(paths, report, "gpg")
        if _fingerprints(key) != [fingerprint]:
            kept_key.unlink(missing_ok=True)
            raise UserError("The repository's key is not Anthropic's. The app was not installed.")
        write_atomic(kept_key, key)
        write_atomic(KEYRING, key, 0o644)
        source = f"deb [signed-by={KEYRING}] {address}/apt/stable stable main\n"
        write_atomic(SOURCE_LIST, source.encode(), 0o644)
        _apt_install(paths, report, APP, *SUPPORT)
        _apt(paths, lambda *_: None, "autoclean")


def _is_installed() -> bool:
    query = ["dpkg-query", "--show", "--showformat=${db:Status-Status} ", APP, *SUPPORT]
    done = subprocess.run(query, capture_output=True)
    return not done.returncode and set(done.stdout.split()) == {b"installed"}


def _downloads(paths: Paths) -> Path:
    return paths.cache / "desktop"


def _fetch(address: str) -> bytes:
    try:
        with urlopen(address, timeout=KEY_S) as reply:
            return bytes(reply.read(MAX_KEY_BYTES))
    except (OSError, HTTPException) as error:
        reason = getattr(error, "reason", error)
        raise UserError(f"{address} could not be fetched: {reason}") from error


def _fingerprints(keys: bytes) -> list[str]:
    """Return that of each primary key: apt would trust them all."""
    with tempfile.TemporaryDirectory() as home:
        command = ["gpg", f"--homedir={home}", "--show-keys", "--with-colons"]
        listing = subprocess.run(command, input=keys, capture_output=True).stdout.decode("latin-1")
    return re.findall(r"(?m)^pub:.*\n(?:(?!fpr:).*\n)*fpr:+(\w+):", listing)


def _apt_install(paths: Paths, report: Report, *names: str) -> None:
    try:
        _apt(paths, lambda *_: report("Looking for the latest version", 0), "update")
    except UserError as error:  # the lists and downloads that were kept may do
        with suppress(UserError):
            return _apt(paths, report, "install", *names)
        raise error
    return _apt(paths, report, "install", *names)


def _apt(paths: Paths, report: Report, *arguments: str) -> None:
    folder, said = _downloads(paths), deque[str](maxlen=3)
    for partial in (folder / "partial", folder / "lists/partial"):
        partial.mkdir(parents=True, exist_ok=True)
    settings = (
        *(
            f"Dir::Cache::Archives={folder}",
            f"Dir::State::Lists={folder}/lists",
            "APT::Status-Fd=1",
        ),
        *("APT::Install-Recommends=false", "APT::Get::Remove=false", "APT::Update::Error-Mode=any"),
    )
    with subprocess.Popen(
        ["nice", "apt-get", "-qq", *(f"--option={one}" for one in settings), *arguments],
        env={**installer_environment(), "DEBIAN_FRONTEND": "noninteractive"},
        cwd="/",
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        errors="replace",
    ) as apt:
        for line in apt.stdout or ():
            if status := re.match(r"(dl|pm)status:.*?:(\d+\.\d+):", line):
                report("Downloading" if status[1] == "dl" else "Installing", float(status[2]))
            else:
                said.append(line.strip())
    if apt.returncode:
        raise UserError(f"The installation failed: {' '.join(said)[-400:]}")
