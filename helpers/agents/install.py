"""Installs an agent's native program from its maker's npm package, and finds it again."""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from helpers.agents.adapter import Adapter
from helpers.base.errors import UserError
from helpers.base.files import locked
from helpers.base.paths import Paths

AGENTS_DIR_VARIABLE = "AGENT_TERMINAL_AGENTS_DIR"
# An installer gets what it needs to reach a registry, and none of our tokens.
INSTALLER_VARIABLES = ("PATH", "HOME", "NODE_EXTRA_CA_CERTS", "SSL_CERT_", "NPM_CONFIG_")


def installed_link(paths: Paths, adapter: Adapter) -> Path:
    """A symlink to the program that we installed."""
    agents = Path(os.environ.get(AGENTS_DIR_VARIABLE) or paths.data / "agents")
    return agents / adapter.name / adapter.name


def find_program(paths: Paths, adapter: Adapter) -> str | None:
    """Our own copy, else one that the user has installed."""
    return shutil.which(str(installed_link(paths, adapter))) or shutil.which(adapter.name)


def install(paths: Paths, adapter: Adapter) -> None:
    """Installs the pinned version, unless it is there. An interrupted run changes nothing."""
    link = installed_link(paths, adapter)
    folder = link.with_name(adapter.version)
    with locked(link.with_name(".lock")):
        if not folder.exists():
            print(f"Installing {adapter.label} {adapter.version}…", file=sys.stderr)
            with tempfile.TemporaryDirectory(dir=link.parent, prefix=".") as scratch:
                _npm_install(f"{adapter.package}@{adapter.version}", Path(scratch))
                Path(scratch, "node_modules").rename(folder)
        program = next(folder.glob(adapter.binary_glob), None)
        if program is None:
            shutil.rmtree(folder)
            raise UserError(f"{adapter.package} brought no program for {os.uname().machine}.")
        draft = link.with_name(".link")
        draft.unlink(missing_ok=True)
        draft.symlink_to(program.relative_to(link.parent))
        draft.replace(link)


def _npm_install(package: str, prefix: Path) -> None:
    environment = {
        name: value
        for name, value in os.environ.items()
        if name.upper().startswith(INSTALLER_VARIABLES) or name.upper().endswith("_PROXY")
    }
    npm = [Path(sys.executable).with_name("npm"), "install", "--ignore-scripts", "--no-audit"]
    result = subprocess.run(
        [*npm, "--prefix", prefix, "--cache", prefix / "cache", package],
        env=environment,
        cwd=prefix,
        capture_output=True,
        text=True,
    )
    if result.returncode:
        reason = " ".join(result.stderr.replace("npm error", "").split())[:300]
        raise UserError(f"{package} could not be installed: {reason}")
