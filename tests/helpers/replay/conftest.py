import json

import pytest
from click.testing import CliRunner

from helpers.cli.ha_replay import main


@pytest.fixture
def ha_replay(recorded_home):
    """Runs the command. With --json, returns what it printed, parsed."""

    def run(*arguments, draft=None, exit_code=0):
        file = ["--file", "-"] if draft else []
        done = CliRunner().invoke(main, [*arguments, *file], input=draft, catch_exceptions=False)
        assert done.exit_code == exit_code, done.output
        return json.loads(done.output) if "--json" in arguments else done.output

    return run
