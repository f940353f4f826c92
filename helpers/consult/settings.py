"""Whom the user has allowed to be consulted, and how: `consult/settings.json`."""

import os
import re
from pathlib import Path
from typing import Annotated, Literal

from msgspec import Meta, Struct

from helpers.agents.consultant import Consultant
from helpers.agents.install import find_program
from helpers.agents.registry import consultants
from helpers.base.current_options import options_or_defaults
from helpers.base.errors import UserError
from helpers.base.paths import Paths
from helpers.base.stored import read_record, write_record

CONSULTANTS = consultants()


class ConsultantChoice(Struct, frozen=True, forbid_unknown_fields=True):
    enabled: bool = False
    model: Annotated[str, Meta(max_length=100)] = ""
    effort: str = ""


class ConsultSettings(Struct, frozen=True, forbid_unknown_fields=True):
    consultants: dict[str, ConsultantChoice] = {}
    reviewer: str = ""  # who writes Mall Cop's review; blank is the first that is ready
    daily_review: bool = False
    format: Literal[1] = 1

    def choice(self, name: str) -> ConsultantChoice:
        return self.consultants.get(name, ConsultantChoice())

    def enabled(self) -> list[str]:
        return [name for name in CONSULTANTS if self.choice(name).enabled]


def folder_of(paths: Paths) -> Path:
    return paths.data / "consult"


def load(paths: Paths) -> ConsultSettings:
    return read_record(folder_of(paths) / "settings.json", ConsultSettings) or ConsultSettings()


def save(paths: Paths, settings: ConsultSettings) -> None:
    for name in {*settings.consultants, settings.reviewer} - {"", *CONSULTANTS}:
        raise UserError(f"{name!r} is no consultant. There are: {', '.join(CONSULTANTS)}.")
    for name, choice in settings.consultants.items():
        if choice.effort not in ("", *(efforts := CONSULTANTS[name].efforts)):
            raise UserError(f"The effort of {name} is one of: {', '.join(efforts)}.")
        if not re.fullmatch(r"[\w.:/@\[\]-]{0,100}", choice.model):
            raise UserError(f"{choice.model[:40]!r} is not a model's id, which has no spaces.")
    write_record(folder_of(paths) / "settings.json", settings)


def program_of(paths: Paths, consultant: Consultant) -> Path | None:
    """Return the program if it is laid out as in its package: we must know the files it needs."""
    program = Path(find_program(paths, consultant.cli) or "/").resolve()
    return program if program.match(consultant.cli.binary_glob) else None


def sign_in_variables(paths: Paths, consultant: Consultant) -> dict[str, str]:
    """Return the variables that sign it in. A key, billed by use, counts only if chosen."""
    keys = consultant.cli.key_variables if options_or_defaults(paths).use_api_key else ()
    names = (*consultant.token_variables, *keys)
    return {name: os.environ[name] for name in names if os.environ.get(name)}


def obstacle(paths: Paths, settings: ConsultSettings, name: str) -> str:
    """Return why this one cannot be consulted, or nothing if it can."""
    consultant = CONSULTANTS[name]
    if not settings.choice(name).enabled:
        return "Not enabled. The user can enable it in Settings, under Consultants."
    if not program_of(paths, consultant):
        return f"Not installed. Install it in Settings, or: agent-terminal install-agent {name}"
    if not (consultant.cli.credentials().exists() or sign_in_variables(paths, consultant)):
        return f"Signed out. Sign in in Settings, or: agent-terminal login {name}"
    return ""
