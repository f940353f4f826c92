import json
import shlex

import pytest

from helpers.approvals.build import build_request
from helpers.base.paths import Paths
from tests.fakes.core import RealCore
from tests.helpers.changes.folder import Folder
from tests.helpers.cli.test_ha_commands import answer, run

FILES = {
    "packages/boards.yaml": (
        "lovelace:\n  dashboards:\n    in-yaml: {mode: yaml, title: Files, filename: board.yaml}\n"
    ),
    "board.yaml": "views: []\n",
    "packages/kept.yaml": "input_boolean:\n  in_yaml:\ngroup:\ntemplate:\n",
}


class Home(Folder):
    def do(self, command, body=None):
        """Run a command in a turn of its own, which becomes `last`, and return its answer."""
        with self.turn() as self.last:
            return answer(with_body(command, body))

    def refusal(self, command, body=None):
        result = run(with_body(command, body))
        assert (result.exit_code, result.stdout) == (1, ""), result.output
        return result.stderr

    def approval(self, command, body=None):
        return build_request(self.paths, self.call("shell", with_body(command, body))).as_text()

    def take_back(self, entry=None):
        undone = self.undo(entry or self.last)
        assert (undone.refused, undone.irreversible) == ({}, [])
        return undone.id


def with_body(command, body):
    return command if body is None else f"{command} {shlex.quote(json.dumps(body))}"


@pytest.fixture(scope="session")
def authoring_core(tmp_path_factory):
    """Not the shared one, whose registries other tests count on."""
    with RealCore(tmp_path_factory.mktemp("authoring") / "config", FILES) as running:
        yield running


@pytest.fixture
def home(authoring_core, tmp_path, monkeypatch):
    paths = Paths(authoring_core.config, tmp_path / "data")
    for name, value in (authoring_core.environment() | paths.environment()).items():
        monkeypatch.setenv(name, value)
    monkeypatch.setenv("AGENT_TERMINAL_PYTHON", "as in the agent's commands")
    home = Home(paths)
    with authoring_core.client() as home.core:
        yield home
    authoring_core.reset()
