"""`ha-monitor`."""

import sys
import time
from typing import TYPE_CHECKING

import click

from helpers import monitor
from helpers.base.paths import Paths
from helpers.cli.common import Group, echo_json, json_option

if TYPE_CHECKING:
    from helpers.monitor.findings import Finding, Observation

MAX_PRINTED = 40


@click.group(cls=Group)
def main() -> None:
    """Logs, repairs, unavailable entities and MCP: what is new, persistent or resolved.

    It only reads, and calls no model.
    """


@main.command()
@json_option
def status(as_json: bool) -> None:
    """Show the latest observation, without asking Home Assistant."""
    observation = monitor.findings.latest(Paths.find())
    if as_json:
        echo_json(observation)
    else:
        click.echo(_text(observation) if observation else "Nothing yet: run `ha-monitor once`.")


@main.command()
@click.option("--fail-on-problems", is_flag=True, help="Exit 1 on a finding above low risk.")
@json_option
def once(fail_on_problems: bool, as_json: bool) -> None:
    """Observe now. Exits 0 when the observation was saved, whatever it found."""
    observation = monitor.observe.observe(Paths.find())
    echo_json(observation) if as_json else click.echo(_text(observation))
    sys.exit(fail_on_problems and bool(observation.problems))


def _text(observation: "Observation") -> str:
    findings = observation.findings
    lines = [f"Observed at {time.strftime('%Y-%m-%d %H:%M:%S', time.localtime(observation.time))}"]
    lines += [f"{name}: {fact}" for name, fact in observation.facts.items()]
    lines += [f"Not read, {source}: {why}" for source, why in observation.unread.items()]
    lines += ["", *(map(_finding, findings[:MAX_PRINTED]) if findings else ["No findings."])]
    if more := len(findings[MAX_PRINTED:]) + len(observation.unlisted):
        lines.append(f"… and {more:,} more, of no higher risk.")
    return "\n".join(lines)


def _finding(finding: "Finding") -> str:
    times = f" ({finding.count:,} times)" if finding.count > 1 else ""
    lines = [f"[{finding.risk}, {finding.status}, {finding.category}] {finding.title}{times}"]
    if finding.detail:
        lines.append(finding.detail)
    if cause := finding.after_change:
        lines.append(f"First seen after change {cause.id}: {cause.title}")
    return "\n    ".join(lines)
