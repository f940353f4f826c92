import os
import sys

import pytest
from hypothesis import settings

from helpers.base.paths import Paths
from tests.app import App
from tests.fakes.agent_home import ROOT
from tests.fakes.container import Container
from tests.fakes.model import MockModel
from tests.tasks import Tasks

pytest_plugins = ["tests.fakes.ha_fixtures"]

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


def pytest_configure():
    if not os.environ.get("AGENT_TERMINAL_ISOLATED"):
        raise pytest.UsageError("Run the tests with script/test, or script/isolated pytest.")
    App.program = (sys.executable, "-P", str(ROOT / "tests/strict_server.py"))


@pytest.fixture
def paths(tmp_path):
    (tmp_path / "config").mkdir()
    return Paths(tmp_path / "config", tmp_path / "data")


@pytest.fixture
def model():
    mock = MockModel()
    yield mock
    mock.close()


@pytest.fixture
def app(tmp_path, model):
    """Not yet started. A traceback in its log fails the test."""
    instance = App(tmp_path, model.url)
    yield instance
    instance.close()
    Tasks(instance).kill_worker()  # it outlives the server
    assert not instance.log.exists() or "Traceback" not in instance.log.read_text(), (
        instance.log.read_text()
    )


@pytest.fixture
def container(tmp_path, model):
    """The add-on's own start-up, not yet started."""
    instance = Container(tmp_path, model.url)
    yield instance
    instance.close()
    assert "Traceback" not in instance.said(), instance.said()


@pytest.fixture(params=["codex", "claude"])
def agent(request, app):
    """Each real agent in turn, at its prompt."""
    app.run_agent(request.param)
    return request.param
