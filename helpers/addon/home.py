"""Prepares the container for the agents. It is quick, since the server starts only after it."""

import logging
import os
import subprocess
from pathlib import Path

from helpers.agents.registry import ADAPTERS
from helpers.base.errors import UserError
from helpers.base.files import write_atomic
from helpers.base.options import Options
from helpers.base.paths import Paths

log = logging.getLogger(__name__)

# Changing these would move the sign-ins out of /data, or cut the agents off from their guard.
RESERVED = ("HOME", "PATH", "SUPERVISOR_TOKEN", *(a.home_variable for a in ADAPTERS.values()))
BASHRC = r"""PS1='\[\e[1;34m\]\w\[\e[0m\] \$ '
HISTSIZE=10000
HISTCONTROL=ignoreboth
shopt -s histappend
PROMPT_COMMAND='history -a' # a stopping container gives the shell no time to save it
alias ls='ls --color=auto'
"""


def prepare(paths: Paths, options: Options) -> None:
    install_guards(paths)  # first: no agent may start without them
    _set_variables(options)
    try:
        _populate_home(paths, options)
    except (OSError, ValueError, subprocess.SubprocessError) as error:
        log.warning("The home folder could not be prepared: %s", error)  # a shell can mend it


def install_guards(paths: Paths) -> None:
    """Write the agents' system settings.

    The image is built with those for the default options, which are the strictest. On a full disk
    they stay.
    """
    defaults = Paths(paths.config, Path("/nonexistent"))
    for adapter in ADAPTERS.values():
        for file, text in adapter.system_files(paths).items():
            present = file.read_text(errors="replace") if file.exists() else None
            try:
                if present != text:
                    write_atomic(file, text.encode(), 0o644, durable=False)
            except OSError as error:
                problem = f"{file} could not be written: {error.strerror}."
                if present != adapter.system_files(defaults)[file]:
                    raise UserError(f"{problem} {adapter.label} would be unguarded.") from error
                log.warning("%s Until a restart, the strictest permissions apply.", problem)


def _set_variables(options: Options) -> None:
    for variable in options.environment:
        if variable.name in RESERVED or variable.name.startswith("AGENT_TERMINAL_"):
            log.warning("The variable %s cannot be changed, and was left out.", variable.name)
        else:
            os.environ[variable.name] = variable.value
    for adapter in () if options.use_api_key else ADAPTERS.values():
        for name in adapter.key_variables:
            if os.environ.pop(name, None):
                log.warning("%s is billed by use, so it needs the option use_api_key.", name)


def _populate_home(paths: Paths, options: Options) -> None:
    Path.home().mkdir(mode=0o700, parents=True, exist_ok=True)
    if not (bashrc := Path.home() / ".bashrc").exists():
        write_atomic(bashrc, BASHRC.encode(), durable=False)
    for key, value in {"user.name": options.git_name, "user.email": options.git_email}.items():
        if value:
            subprocess.run(["git", "config", "--system", "--", key, value], check=True, cwd="/")
    for adapter in ADAPTERS.values():
        adapter.home().mkdir(mode=0o700, exist_ok=True)
        adapter.skip_first_run(paths)


if __name__ == "__main__":
    install_guards(Paths.find())
