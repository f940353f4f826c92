"""What the Settings panel says about notifications and tasks."""

import re
from pathlib import Path
from typing import Annotated, Literal

from msgspec import UNSET, Meta, Struct, UnsetType

from helpers.base.errors import UserError
from helpers.base.files import locked
from helpers.base.paths import Paths
from helpers.base.stored import read_record, updated, write_record

Phone = Annotated[str, Meta(pattern=r"\A(mobile_app_\w{1,200})?\Z")]  # a notify action
Seconds = Annotated[int, Meta(ge=1, le=3_600)]
Effort = Annotated[str, Meta(pattern=r"\A[a-z]{0,20}\Z")]
MODEL = r"\A(\w[\w.:/@\[\]-]{0,99})?\Z"


class ModelChoice(Struct, forbid_unknown_fields=True):
    """Empty means the agent's own default."""

    model: Annotated[str, Meta(pattern=MODEL)] = ""
    effort: Effort = ""


class TaskSettings(Struct, forbid_unknown_fields=True):
    format: Literal[1] = 1
    phone: Phone = ""
    approval_seconds: Seconds = 600
    agents: dict[str, ModelChoice] = {}


class TaskSettingsChange(Struct, forbid_unknown_fields=True):
    """Only what is given changes, so a page that has long been open undoes nothing."""

    phone: Phone | UnsetType = UNSET
    approval_seconds: Seconds | UnsetType = UNSET
    agent: str = ""  # whom the fields below are for
    model: str | UnsetType = UNSET
    effort: Effort | UnsetType = UNSET


def load_settings(paths: Paths) -> TaskSettings:
    return read_record(_file(paths), TaskSettings) or TaskSettings()


def save_settings(paths: Paths, settings: TaskSettings) -> None:
    write_record(_file(paths), settings)


def change_settings(paths: Paths, change: TaskSettingsChange) -> None:
    if change.model and not re.match(MODEL, change.model):
        raise UserError(f"{change.model[:40]!r} is not a model's id, which has no spaces.")
    with locked(_file(paths).with_suffix(".lock")):
        settings = updated(load_settings(paths), change)
        if agent := change.agent:
            settings.agents[agent] = updated(settings.agents.get(agent, ModelChoice()), change)
        save_settings(paths, settings)


def _file(paths: Paths) -> Path:
    return paths.data / "tasks" / "settings.json"
