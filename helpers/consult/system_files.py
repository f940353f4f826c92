"""The few files of this machine that a consultant gets: its program, and what that needs."""

import hashlib
import os
import re
import shutil
import ssl
import subprocess
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

TOOL_PATH = "/usr/bin:/bin"
NETWORK_FILES = ("/etc/resolv.conf", "/etc/hosts", "/etc/localtime")
TRUST_VARIABLES = ("SSL_CERT_FILE", "NODE_EXTRA_CA_CERTS")
PROXY_VARIABLES = ("HTTPS_PROXY", "HTTP_PROXY", "NO_PROXY", "https_proxy", "http_proxy", "no_proxy")


def network_variables() -> dict[str, str]:
    names = (*TRUST_VARIABLES, *PROXY_VARIABLES)
    found = {name: os.environ[name] for name in names if os.environ.get(name)}
    authorities = ssl.get_default_verify_paths().cafile
    return {"SSL_CERT_FILE": authorities, **found} if authorities else found


def network_files() -> list[Path]:
    variables = network_variables()
    names = (*NETWORK_FILES, *(variables[name] for name in TRUST_VARIABLES if name in variables))
    return [Path(os.path.abspath(name)) for name in names if os.path.isfile(name)]


def with_libraries(programs: Iterable[Path], tools: Iterable[str]) -> list[Path]:
    """Return those of the programs and tools that exist, and the libraries that they load."""
    files = [*programs, *(Path(f, tool) for f in TOOL_PATH.split(":") for tool in tools)]
    files = [file for file in files if file.is_file()]
    listed = subprocess.run(
        ["ldd", *files], env={"PATH": TOOL_PATH}, capture_output=True, text=True
    ).stdout
    return [*files, *map(Path, set(re.findall(r"(/\S+) \(0x", listed)))]


def copy_network_files(root: Path) -> None:
    for file in network_files():
        shutil.copyfile(file, _make_parents(root, file))


def populate_chroot(root: Path, programs: list[Path], cache: Path) -> None:
    """Hard-link each file to its own path below `root`, since an add-on may not mount."""
    for file in programs:
        inside = _make_parents(root, file)
        with suppress(FileExistsError):  # another consultant needs it too
            if not _link(file.resolve(), inside):
                os.link(_cached_copy(file, cache), inside)
    for stale in set(cache.glob("*")) - {cache / _key(file) for file in programs}:
        stale.unlink()


def _make_parents(root: Path, file: Path) -> Path:
    inside = root / file.relative_to("/")
    inside.parent.mkdir(parents=True, exist_ok=True)
    return inside


def _link(file: Path, inside: Path) -> bool:
    """Try a hard link, unless the file's mode keeps others from reading or lets them write."""
    if file.stat().st_mode & 0o006 != 0o004:
        return False
    try:
        os.link(file, inside)
    except FileExistsError:
        raise
    except OSError:  # it is on another disk, as all of the image is
        return False
    return True


def _cached_copy(file: Path, cache: Path) -> Path:
    copy = cache / _key(file)
    if not copy.exists():
        cache.mkdir(mode=0o700, parents=True, exist_ok=True)
        temporary = cache / "draft"
        with file.open("rb") as source, temporary.open("wb") as target:
            shutil.copyfileobj(source, target, 1 << 20)
            target.flush()
            os.fsync(target.fileno())
        temporary.chmod(0o755)
        temporary.replace(copy)
    return copy


def _key(file: Path) -> str:
    stat = file.stat()
    return hashlib.sha1(os.fsencode(f"{file}:{stat.st_size}:{stat.st_mtime_ns}")).hexdigest()
