import json
import shlex
from importlib.metadata import distribution

import pytest
from click.testing import CliRunner

from tests.fakes.field import device, tapped

SCRIPTS = distribution("agent-terminal").entry_points.select(group="console_scripts")


@pytest.fixture
def run(paths, monkeypatch):
    for name, value in paths.environment().items():
        monkeypatch.setenv(name, value)
    monkeypatch.chdir(paths.config)

    def run(command, code=0):
        """The parsed answer to a command with --json; else what it printed."""
        name, *arguments = shlex.split(command)
        result = CliRunner().invoke(SCRIPTS[name].load(), arguments, catch_exceptions=False)
        assert result.exit_code == code, result.output
        return json.loads(result.stdout) if "--json" in arguments else result.output

    return run


@pytest.fixture
def inverter():
    """The options that name a real server. Its wire is watched for anything but reads."""
    with tapped(device()) as (port, _):
        yield f"--host 127.0.0.1 --port {port}"
