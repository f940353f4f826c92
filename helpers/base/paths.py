"""Where everything lives. Hooks import this on every tool call, so it stays light."""

import os
import sys
from pathlib import Path

CONFIG_DIR_VARIABLE = "AGENT_TERMINAL_CONFIG_DIR"
DATA_DIR_VARIABLE = "AGENT_TERMINAL_DATA_DIR"
OTHER_DIRS_VARIABLE = "AGENT_TERMINAL_OTHER_DIRS"  # other add-ons' folders, joined by colons
WAITING_MARK = "command-waits"  # in `run`, while a command waits for approval
SESSION_CONFIG_LINK = "run/config"  # in the data folder, for as long as there is a session
OWN_MODEL_FILE = "own-model.json"  # in the data folder
# In the config folder:
MAIN_FILE = "configuration.yaml"
STORAGE = ".storage/"
ATTACH_HELPER = "agent-terminal-attach"
STARTUP_SCRIPT = "agent-terminal-startup.sh"


class Paths:
    """The folder that the agent works on, and the folder that holds our own state."""

    def __init__(self, config: Path, data: Path) -> None:
        self.config = config.resolve()
        self.data = data.resolve()
        self.run = self.data / "run"  # state of running processes; worthless after a reboot
        self.cache = self.data / "cache"
        self.images = self.data / "images"
        self.logs = self.data / "logs"
        others = filter(os.path.isdir, os.environ.get(OTHER_DIRS_VARIABLE, "").split(":"))
        self.other_folders = [Path(name).resolve() for name in others]

    @classmethod
    def find(cls, config: Path | None = None, data: Path | None = None) -> "Paths":
        """Take the folders from the arguments, else the environment, else the running session."""
        default_data = Path.home() / ".local/share/agent-terminal"
        data = data or Path(os.environ.get(DATA_DIR_VARIABLE) or default_data)
        in_use = data / SESSION_CONFIG_LINK
        default_config = in_use if in_use.is_dir() else os.curdir
        return cls(config or Path(os.environ.get(CONFIG_DIR_VARIABLE) or default_config), data)

    def environment(self) -> dict[str, str]:
        """Return the variables that make a child process find the same folders."""
        return {CONFIG_DIR_VARIABLE: str(self.config), DATA_DIR_VARIABLE: str(self.data)}

    def child_environment(self) -> dict[str, str]:
        return {**os.environ, **self.environment()}

    def has_configuration(self) -> bool:
        """Return whether the folder is Home Assistant's: the server may be started in any."""
        return (self.config / MAIN_FILE).exists()


def own_module(name: str) -> list[str]:
    """Return the command that runs one of our modules. -I keeps /config/helpers.py out of it."""
    return [sys.executable, "-I", "-m", name]
