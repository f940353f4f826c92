"""An overview for `ha-toolbox`: the house, the folders, and the installed programs."""

import shutil
from importlib.metadata import distribution

from helpers.base.errors import UserError
from helpers.base.paths import Paths
from helpers.ha.core import Core, Json
from helpers.house.report import Report
from helpers.house.status import ha_status

OTHER_PROGRAMS = ("git", "gh", "rg", "jq", "yamllint", "curl", "python3", "sqlite3", "tmux")


def orientation(paths: Paths) -> Json:
    """Return Core's status and the folder's contents. An unreachable Core is stated, not raised."""
    status: Json | str
    try:
        with Core.from_environment() as core:
            status = ha_status(core)
    except UserError as error:
        status = str(error)
    visible = [path for path in sorted(paths.config.iterdir()) if not path.name.startswith(".")]
    return {
        "home_assistant": status,
        "config_folder": str(paths.config),
        "yaml_files": ", ".join(path.name for path in visible if path.suffix == ".yaml"),
        "folders": ", ".join(path.name for path in visible if path.is_dir()),
        "next": "agent-terminal briefing",
    }


def installed_tools() -> Report:
    ours = distribution("agent-terminal").entry_points.select(group="console_scripts")
    rows = [
        {"tool": entry.name, "about": entry.load().get_short_help_str(100)}
        for entry in sorted(ours, key=lambda entry: entry.name)
    ]
    rows += [{"tool": name, "about": shutil.which(name) or "missing"} for name in OTHER_PROGRAMS]
    return Report(rows)
