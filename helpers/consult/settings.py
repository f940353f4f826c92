"""Whom the user has allowed to be consulted, and how: `consult/settings.json`."""

import os
from pathlib import Path
from typing import Annotated, Literal

import msgspec
from msgspec import Meta, Struct

from helpers.agents.consultant import Consultant
from helpers.agents.install import find_program
from helpers.agents.registry import consultants
from helpers.base.current_options import options_or_defaults
from helpers.base.errors import UserError
from helpers.base.files import write_atomic
from helpers.base.paths import Paths
from helpers.base.stored import read_record

CONSULTANTS = consultants()


class Choice(Struct, frozen=True, forbid_unknown_fields=True):
    enabled: bool = False
    model: Annotated[str, Meta(max_length=100)] = ""
    effort: str = ""


class Settings(Struct, frozen=True, forbid_unknown_fields=True):
    consultants: dict[str, Choice] = {}
    reviewer: str = ""  # who writes Mall Cop's review; blank is the first that is ready
    daily_review: bool = False
    format: Literal[1] = 1

    def choice(self, name: str) -> Choice:
        return self.consultants.get(name, Choice())

    def enabled(self) -> list[str]:
        return [name for name in CONSULTANTS if self.choice(name).enabled]


def folder_of(paths: Paths) -> Path:
    return paths.data / "consult"


def load(paths: Paths) -> Settings:
    return read_record(folder_of(paths) / "settings.json", Settings) or Settings()


def save(paths: Paths, settings: Settings) -> None:
    for name in {*settings.consultants, settings.reviewer} - {"", *CONSULTANTS}:
        raise UserError(f"{name!r} is no consultant. There are: {', '.join(CONSULTANTS)}.")
    for name, choice in settings.consultants.items():
        if choice.effort not in ("", *(efforts := CONSULTANTS[name].efforts)):
            raise UserError(f"The effort of {name} is one of: {', '.join(efforts)}.")
        if not all(sign.isalnum() or sign in "._-/:@[]" for sign in choice.model):
            raise UserError(f"{choice.model!r} is no name of a model.")
    write_atomic(folder_of(paths) / "settings.json", msgspec.json.encode(settings))


def program_of(paths: Paths, consultant: Consultant) -> Path | None:
    """Only a program laid out as its maker's package is: we must know which files it needs."""
    program = Path(find_program(paths, consultant.cli) or "/").resolve()
    return program if program.match(consultant.cli.binary_glob) else None


def sign_in_variables(paths: Paths, consultant: Consultant) -> dict[str, str]:
    """A key is billed by use, so it counts only if the user has chosen that."""
    keys = consultant.cli.key_variables if options_or_defaults(paths).use_api_key else ()
    names = (*consultant.token_variables, *keys)
    return {name: os.environ[name] for name in names if os.environ.get(name)}


def obstacle(paths: Paths, settings: Settings, name: str) -> str:
    """Why this one cannot be consulted. Blank if it can."""
    consultant = CONSULTANTS[name]
    if not settings.choice(name).enabled:
        return "Not enabled. The user can enable it in Settings, under Consultants."
    if not program_of(paths, consultant):
        return f"Not installed. Install it in Settings, or: agent-terminal install-agent {name}"
    if not (consultant.cli.credentials().exists() or sign_in_variables(paths, consultant)):
        return f"Signed out. Sign in in Settings, or: agent-terminal login {name}"
    return ""
