"""The slow part of a start, in a process of its own: packages, agents and the user's script."""

import logging
import subprocess
import time
from collections.abc import Callable
from functools import partial

from helpers.addon import packages
from helpers.agents.install import bring_back, installer_environment
from helpers.agents.node import ensure_node
from helpers.agents.registry import CLIS
from helpers.base.current_options import options_or_defaults
from helpers.base.errors import UserError
from helpers.base.files import locked
from helpers.base.paths import STARTUP_SCRIPT, Paths

log = logging.getLogger(__name__)

RETRY_S = (60, 300, 1_800)  # after a power cut the router is often slower than we are
Steps = dict[str, Callable[[], object]]


def main(paths: Paths) -> None:
    failed = _attempt(_steps(paths))
    start_script(paths)  # after the packages, which it may need
    for pause in RETRY_S:
        if failed:
            time.sleep(pause)
            failed = _attempt(failed)


def start_script(paths: Paths) -> None:
    script = paths.config / STARTUP_SCRIPT
    if not script.is_file():
        return
    log.info("Running %s", script)
    # As saved on Windows, too.
    text = script.read_text(encoding="utf-8-sig", errors="surrogateescape")
    report = f'bash -c "$1" "$0" || echo "{STARTUP_SCRIPT} failed with exit code $?."'
    subprocess.Popen(["sh", "-c", report, script, text], cwd=paths.config, stdin=subprocess.DEVNULL)


def _steps(paths: Paths) -> Steps:
    """Return a step for each package, so that a wrong name costs no other."""
    options = options_or_defaults(paths)
    try:
        kept = packages.load_list(paths)
    except UserError as error:
        log.warning("%s", error)
        kept = packages.PackageList()
    steps: Steps = {"The Python environment": partial(_make_python, paths)}
    for name in (*options.apt_packages, *kept.apt):
        steps[f"The apt package {name}"] = partial(packages.install, paths, "apt", [name])
    for name in (*options.pip_packages, *kept.pip):
        steps[f"The pip package {name}"] = partial(packages.install, paths, "pip", [name])
    steps["Node"] = partial(ensure_node, installer_environment())
    for agent in CLIS.values():
        steps[agent.label] = partial(
            bring_back, paths, agent, is_chosen=agent.name == options.agent
        )
    return steps


def _make_python(paths: Paths) -> None:
    with locked(paths.run / "packages.lock"):
        packages.make_python(paths)


def _attempt(steps: Steps) -> Steps:
    """Run the steps, and return those that failed."""
    failed = {}
    for name, step in steps.items():
        try:
            step()
        except (UserError, OSError) as error:
            log.warning("%s could not be installed: %s", name, error)
            failed[name] = step
    return failed


if __name__ == "__main__":
    logging.basicConfig(level=logging.INFO, format="%(asctime)s %(levelname)s %(message)s")
    main(Paths.find())
