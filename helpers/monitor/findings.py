"""What the monitor finds, and how it is kept: `monitor/latest.json` and `monitor/passes.json`."""

from pathlib import Path
from typing import Literal

from msgspec import Struct

from helpers.base.paths import Paths
from helpers.base.stored import read_replaceable, write_record

MAX_PASSES = 288  # a day of them, at the default interval

Source = Literal["api", "logs", "repairs", "entities", "mcp", "supervisor"]
Category = Literal["connectivity", "configuration", "auth", "system", "other"]
Risk = Literal["critical", "review", "low"]
RISKS: tuple[Risk, ...] = ("critical", "review", "low")


class Cause(Struct):
    """The last change before a finding appeared. It need not be to blame."""

    id: int
    title: str


class Finding(Struct):
    key: str  # the same for as long as it is the same trouble
    source: Source
    title: str
    detail: str
    category: Category
    risk: Risk
    since: float
    count: int = 1
    status: Literal["new", "persistent", "resolved"] = "new"
    resolved_at: float | None = None
    after_change: Cause | None = None


class Observation(Struct):
    time: float
    findings: list[Finding]  # the worst first, and resolved ones last
    unlisted: list[str]  # the keys of the findings that there was no room for
    facts: dict[str, str]  # a line each on Core, entities and MCP
    unread: dict[str, str]  # the sources that failed, and why; their findings stay as they were
    format: Literal[1] = 1

    @property
    def problems(self) -> list[Finding]:
        """The open findings above low risk."""
        return [one for one in self.findings if one.status != "resolved" and one.risk != "low"]


class Passes(Struct):
    counts: list[dict[str, int]]  # the time, and how many findings there were of each risk
    format: Literal[1] = 1


def folder_of(paths: Paths) -> Path:
    return paths.data / "monitor"


def latest(paths: Paths) -> Observation | None:
    return read_replaceable(folder_of(paths) / "latest.json", Observation)


def save(paths: Paths, observation: Observation) -> None:
    folder = folder_of(paths)
    write_record(folder / "latest.json", observation)
    risks = [one.risk for one in observation.findings if one.status != "resolved"]
    counts = {"time": int(observation.time)} | {str(risk): risks.count(risk) for risk in RISKS}
    earlier = read_replaceable(folder / "passes.json", Passes) or Passes([])
    passes = Passes([*earlier.counts, counts][-MAX_PASSES:])
    write_record(folder / "passes.json", passes, durable=False)
