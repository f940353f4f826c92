"""Installs an agent's native program from its maker's npm package, and finds it again."""

import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

from helpers.agents.adapter import Cli
from helpers.base.errors import UserError
from helpers.base.files import locked
from helpers.base.paths import Paths
from helpers.base.stored import write_record

AGENTS_DIR_VARIABLE = "AGENT_TERMINAL_AGENTS_DIR"
# An installer gets what it needs to reach a registry, and none of our tokens.
INSTALLER_VARIABLES = ("PATH", "HOME", "LANG", "NODE_EXTRA_CA_", "SSL_CERT_", "NPM_CONFIG_", "PIP_")
VERSION = re.compile(r"(\d+)\.(\d+)\.(\d+)(-[\w.-]+)?")
FORMAT = 1
BUNDLED = Path("/opt/agents")  # in our image


def installed_link(paths: Paths, adapter: Cli) -> Path:
    """Return the symlink to the program that we installed."""
    agents = Path(os.environ.get(AGENTS_DIR_VARIABLE) or paths.data / "agents")
    return agents / adapter.name / adapter.name


def find_program(paths: Paths, adapter: Cli) -> str | None:
    """Return our own copy, else one that the image or the user has installed."""
    return shutil.which(str(installed_link(paths, adapter))) or shutil.which(adapter.name)


def installer_environment() -> dict[str, str]:
    return {
        name: value
        for name, value in os.environ.items()
        if name.upper().startswith(INSTALLER_VARIABLES) or name.upper().endswith("_PROXY")
    }


def install(
    paths: Paths,
    adapter: Cli,
    version: str | None = None,
    vet: Callable[[Path], None] = lambda program: None,
) -> None:
    """Switch to a version, by default the wanted one, once `vet` has raised nothing against it.

    A run that fails or is interrupted changes nothing.
    """
    link, chosen = installed_link(paths, adapter), version or wanted_version(paths, adapter)
    folder = link.with_name(chosen)
    with locked(link.with_name(".lock")):
        former = link.readlink().parts[0] if link.is_symlink() else None
        try:
            if not folder.exists():
                _download(adapter, folder)
            program = next(folder.glob(adapter.binary_glob), None)
            if program is None:
                raise UserError(f"{adapter.package} brought no program for {os.uname().machine}.")
            vet(program)
            draft = link.with_name(".link")
            draft.unlink(missing_ok=True)
            draft.symlink_to(program.relative_to(link.parent))
            draft.replace(link)
        finally:
            current = link.readlink().parts[0] if link.is_symlink() else None
            for other in link.parent.iterdir():  # the former version may still be running
                if other.is_dir() and other.name not in (current, former):
                    shutil.rmtree(other)
        if version or not os.environ.get(AGENTS_DIR_VARIABLE):
            record = {"format": FORMAT, "version": chosen, "tested": adapter.version}
            write_record(_record(paths, adapter), record)


def wanted_version(paths: Paths, adapter: Cli) -> str:
    """Return the user's choice, until an update of ours brings a tested version that is newer."""
    try:
        record = json.loads(_record(paths, adapter).read_bytes())
        version: str = record["version"]
        is_newer = _order(version) > _order(adapter.version)
        return version if is_newer or record["tested"] == adapter.version else adapter.version
    except (OSError, ValueError, KeyError, TypeError):
        return adapter.version


def bring_back(paths: Paths, adapter: Cli) -> None:
    """Install an agent again after a restore: a backup holds its record but not its program."""
    if not _record(paths, adapter).exists():
        return
    link = installed_link(paths, adapter)
    if wanted_version(paths, adapter) != adapter.version or not (BUNDLED / adapter.name).exists():
        install(paths, adapter)
    elif link.is_symlink():
        link.unlink()  # its files may be in use, so they go at the next start
    else:
        shutil.rmtree(link.parent, ignore_errors=True)
        _record(paths, adapter).unlink()


def resolve_version(adapter: Cli, wanted: str) -> str:
    """Return the version behind a number, `tested`, or a tag such as `latest`."""
    version = adapter.version if wanted == "tested" else wanted
    if re.fullmatch("[a-z]+", version):
        with tempfile.TemporaryDirectory() as scratch:
            version = _npm(Path(scratch), "view", f"{adapter.package}@{version}", "version").strip()
    if not VERSION.fullmatch(version):
        raise UserError(f"{wanted!r} is no version of {adapter.label}. Give one like 1.2.3.")
    return version


def _record(paths: Paths, adapter: Cli) -> Path:
    return paths.data / "versions" / f"{adapter.name}.json"


def _order(version: str) -> list[int]:
    if not (parts := VERSION.fullmatch(version)):
        raise ValueError(version)
    return [int(number) for number in parts.groups()[:3]]


def _download(adapter: Cli, folder: Path) -> None:
    print(f"Installing {adapter.label} {folder.name}…", file=sys.stderr)
    with tempfile.TemporaryDirectory(dir=folder.parent, prefix=".") as scratch:
        package = f"{adapter.package}@{folder.name}"
        _npm(Path(scratch), "install", package, "--ignore-scripts", "--no-audit")
        Path(scratch, "node_modules").rename(folder)


def _npm(scratch: Path, verb: str, package: str, *arguments: str) -> str:
    npm = [str(Path(sys.executable).with_name("npm")), verb, package, *arguments]
    result = subprocess.run(
        [*npm, "--prefix", scratch, "--cache", scratch / "cache"],
        env=installer_environment(),
        cwd=scratch,
        capture_output=True,
        text=True,
    )
    if result.returncode:
        reason = " ".join(result.stderr.replace("npm error", "").split())[:300]
        raise UserError(f"{package} could not be fetched: {reason}")
    return result.stdout
