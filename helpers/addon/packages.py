"""Extra apt and pip packages, and the list that brings them back after an update."""

import subprocess
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Literal

import msgspec

from helpers.agents.install import installer_environment
from helpers.base.errors import UserError
from helpers.base.files import locked, write_atomic
from helpers.base.options import AptPackage, PipPackage
from helpers.base.paths import Paths
from helpers.base.stored import read_record, write_record

Manager = Literal["apt", "pip"]
NAME_TYPES = {"apt": AptPackage, "pip": PipPackage}
ISOLATED = "include-system-site-packages = false"


class PackageList(msgspec.Struct):
    format: Literal[1] = 1
    apt: list[AptPackage] = []
    pip: list[PipPackage] = []


def load_list(paths: Paths) -> PackageList:
    return read_record(_list_file(paths), PackageList) or PackageList()


def keep(paths: Paths, manager: Manager, names: Sequence[str]) -> None:
    """Install the packages, and only then put them on the list."""
    for name in names:
        try:
            msgspec.convert(name, NAME_TYPES[manager])
        except msgspec.ValidationError as error:
            raise UserError(f"{name!r} is not the name of a package for {manager}.") from error
    install(paths, manager, names)
    _change_list(paths, manager, add=names)


def forget(paths: Paths, manager: Manager, names: Sequence[str]) -> None:
    if unknown := set(names) - set(getattr(load_list(paths), manager)):
        raise UserError(f"Not on the {manager} list: {', '.join(sorted(unknown))}.")
    _change_list(paths, manager, drop=names)


def install(paths: Paths, manager: Manager, names: Sequence[str]) -> None:
    with locked(paths.run / "packages.lock"):
        if manager == "pip":
            _run(make_python(paths), "-I", "-m", "pip", "install", "--no-cache-dir", "-q", *names)
        elif missing := [name for name in names if not _has_apt_package(name)]:
            _run("apt-get", "update", "-qq")
            _run("apt-get", "install", "-qq", "--no-install-recommends", "--no-remove", *missing)


def make_python(paths: Paths) -> Path:
    """Return the user's own Python, apart from ours. Make it anew for a new Python version.

    It sees Debian's packages, PyYAML among them.
    """
    folder = paths.data / "python"
    made = folder / f".made-for-{sys.version_info.major}.{sys.version_info.minor}"
    if not made.exists():
        _run(sys.executable, "-I", "-m", "venv", "--clear", folder)
        made.touch()
    if (settings := folder / "pyvenv.cfg").exists() and ISOLATED in (text := settings.read_text()):
        shared = text.replace(ISOLATED, ISOLATED.replace("false", "true"))
        write_atomic(settings, shared.encode(), 0o644)
    return folder / "bin/python"


def _list_file(paths: Paths) -> Path:
    return paths.data / "packages.json"


def _change_list(
    paths: Paths, manager: Manager, add: Iterable[str] = (), drop: Iterable[str] = ()
) -> None:
    with locked(paths.run / "package-list.lock"):
        packages = load_list(paths)
        setattr(packages, manager, sorted({*getattr(packages, manager), *add} - {*drop}))
        write_record(_list_file(paths), packages)


def _has_apt_package(name: str) -> bool:
    query = ["dpkg-query", "--show", "--showformat=${db:Status-Status}", name]
    return subprocess.run(query, capture_output=True).stdout == b"installed"


def _run(*command: str | Path) -> None:
    environment = {**installer_environment(), "DEBIAN_FRONTEND": "noninteractive"}
    done = subprocess.run(
        command, env=environment, cwd="/", input="", capture_output=True, errors="replace"
    )
    if done.returncode:
        raise UserError(" ".join((done.stderr or done.stdout).split())[-400:])
