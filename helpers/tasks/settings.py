"""What the Settings panel says about notifications and tasks."""

import re
from pathlib import Path
from typing import Annotated, Literal

import msgspec
from msgspec import Meta, Struct

from helpers.base.files import write_atomic
from helpers.base.paths import Paths
from helpers.base.stored import read_record


class Choice(Struct, forbid_unknown_fields=True):
    """Empty means the agent's own default."""

    model: str = ""
    effort: Annotated[str, Meta(pattern=r"\A[a-z]{0,20}\Z")] = ""

    def __post_init__(self) -> None:
        if not re.fullmatch(r"(\w[\w.:/@\[\]-]{0,99})?", self.model):
            raise ValueError(f"{self.model[:40]!r} is not a model's id, which has no spaces")


class Settings(Struct, forbid_unknown_fields=True):
    format: Literal[1] = 1
    phone: Annotated[str, Meta(pattern=r"\A(mobile_app_\w{1,200})?\Z")] = ""  # a notify action
    approval_seconds: Annotated[int, Meta(ge=1, le=3_600)] = 600
    agents: dict[str, Choice] = {}


def load_settings(paths: Paths) -> Settings:
    return read_record(_file(paths), Settings) or Settings()


def save_settings(paths: Paths, settings: Settings) -> None:
    write_atomic(_file(paths), msgspec.json.encode(settings))


def _file(paths: Paths) -> Path:
    return paths.data / "tasks" / "settings.json"
