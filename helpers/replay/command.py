"""What `ha-replay` does once it has read its arguments."""

from typing import Any

import msgspec

from helpers.base.paths import Paths
from helpers.ha.core import Core, Json
from helpers.house.report import masking_errors
from helpers.replay.request import scenario
from helpers.replay.summary import summary, warnings
from helpers.replay.tool import replay_one
from helpers.secrets.redactor import Redactor


def report(name: str, draft: str | None, *period_and_what_ifs: Any) -> Json:
    """Replay an automation, and return the result with its `summary` and `warnings`."""
    paths = Paths.find()
    with masking_errors(Redactor.for_home(paths)), Core.from_environment() as core:
        found = replay_one(core, paths, name, draft, scenario(*period_and_what_ifs))
    return {"summary": summary(found), "warnings": warnings(found)} | msgspec.structs.asdict(found)
