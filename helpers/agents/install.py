"""Installs an agent's native program from its maker's npm package, and finds it again."""

import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from helpers.agents.adapter import Cli
from helpers.agents.node import ensure_node
from helpers.base.errors import UserError
from helpers.base.files import locked
from helpers.base.paths import Paths
from helpers.base.stored import write_record

AGENTS_DIR_VARIABLE = "AGENT_TERMINAL_AGENTS_DIR"
# An installer gets what it needs to reach a registry, and none of our tokens.
INSTALLER_VARIABLES = ("PATH", "HOME", "LANG", "NODE_EXTRA_CA_", "SSL_CERT_", "NPM_CONFIG_", "PIP_")
VERSION = re.compile(r"(\d+)\.(\d+)\.(\d+)(-[\w.-]+)?")
FORMAT = 1
RETRY_S = (5, 10, 20, 30, 60)


def installed_link(paths: Paths, adapter: Cli) -> Path:
    """Return the symlink to the program that we installed."""
    agents = Path(os.environ.get(AGENTS_DIR_VARIABLE) or paths.data / "agents")
    return agents / adapter.name / adapter.name


def find_program(paths: Paths, adapter: Cli) -> str | None:
    """Return our own copy, else one that the user has installed."""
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
            if not any(folder.glob(adapter.binary_glob)):
                shutil.rmtree(folder, ignore_errors=True)
                _download(adapter, folder)
            program = next(folder.glob(adapter.binary_glob))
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


def install_patiently(paths: Paths, adapter: Cli) -> None:
    """Install an agent, however long that is impossible, and say what it waits for."""
    pauses = iter(RETRY_S)
    while True:
        try:
            return install(paths, adapter)
        except (UserError, OSError) as error:
            pause = next(pauses, RETRY_S[-1])
            needs = f"{adapter.label} needs an internet connection and 1 GB of free space"
            print(f"{error}\n{needs}. Trying again in {pause} seconds.", file=sys.stderr)
            time.sleep(pause)


def bring_back(paths: Paths, adapter: Cli, *, is_chosen: bool = False) -> None:
    """Install an agent that is in use. A backup holds its record and sign-in, not its program."""
    is_wanted = is_chosen or adapter.credentials().exists()
    if _record(paths, adapter).exists() or (is_wanted and not find_program(paths, adapter)):
        install(paths, adapter)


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
        # npm passes over a failed download of the program itself, which is an optional package.
        if not any(Path(scratch, "node_modules").glob(adapter.binary_glob)):
            raise UserError(f"{package} brought no program for {os.uname().machine}.")
        os.sync()  # else a power cut could leave it in place, but empty
        Path(scratch, "node_modules").rename(folder)


def _npm(scratch: Path, verb: str, package: str, *arguments: str) -> str:
    ensure_node(installer_environment())
    npm = [str(Path(sys.executable).with_name("npm")), verb, package, *arguments]
    result = subprocess.run(
        [*npm, "--fetch-retries=0", "--prefix", scratch, "--cache", scratch / "cache"],
        env=installer_environment(),
        cwd=scratch,
        capture_output=True,
        text=True,
    )
    if result.returncode:
        reason = " ".join(result.stderr.replace("npm error", "").split())[:300]
        raise UserError(f"{package} could not be fetched: {reason}")
    return result.stdout
