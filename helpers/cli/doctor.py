"""`agent-terminal doctor`."""

import sys

import click

from helpers.base.paths import Paths
from helpers.cli.common import echo_json, json_option

COLOURS = {"ok": "green", "warn": "yellow", "fail": "red"}


@click.command()
@json_option
def doctor(as_json: bool) -> None:
    """Check the machine, the agents and their protection. Exits with 1 on a failure."""
    from helpers.doctor.checks import examine

    findings = []
    for finding in examine(Paths.find()):
        findings.append(finding)
        if not as_json:
            level = click.style(f"{finding.level:4}", fg=COLOURS[finding.level])
            click.echo(f"{level}  {finding.subject:19}  {finding.text}")
    if as_json:
        echo_json([finding._asdict() for finding in findings])
    sys.exit(any(finding.level == "fail" for finding in findings))
