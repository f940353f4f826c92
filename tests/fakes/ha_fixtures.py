"""Fixtures for Home Assistant. A test that uses one joins the xdist group that shares the Core."""

import pytest

from helpers.base.paths import Paths
from tests.fakes.core import RealCore
from tests.fakes.recorded_home import RecordedHome
from tests.fakes.supervisor import StandInSupervisor


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if "running_core" in item.fixturenames and not item.get_closest_marker("xdist_group"):
            item.add_marker(pytest.mark.xdist_group("core"))
        if "recorded_home" in item.fixturenames:
            item.add_marker(pytest.mark.xdist_group("recorded"))


@pytest.fixture(scope="session")
def running_core(tmp_path_factory):
    with RealCore(tmp_path_factory.mktemp("core") / "config") as core:
        yield core


@pytest.fixture
def real_core(running_core):
    """The shared Core. Its YAML is put back afterwards; states and registries are not."""
    yield running_core
    running_core.reset()


@pytest.fixture
def core(real_core):
    """A client of the shared Core."""
    with real_core.client() as client:
        yield client


@pytest.fixture
def supervisor(real_core):
    stand_in = StandInSupervisor(real_core)
    yield stand_in
    stand_in.close()


@pytest.fixture
def house(real_core, tmp_path, monkeypatch):
    """The folders of the shared Core. The environment points at it, for child processes too."""
    paths = Paths(real_core.config, tmp_path / "data")
    for name, value in (real_core.environment() | paths.environment()).items():
        monkeypatch.setenv(name, value)
    return paths


@pytest.fixture(scope="session")
def running_recorded_home(tmp_path_factory):
    with RecordedHome(tmp_path_factory.mktemp("recorded") / "config") as core:
        yield core


@pytest.fixture
def recorded_home(running_recorded_home, monkeypatch):
    """A second shared Core, with our integration and a past. The environment points at it."""
    home = running_recorded_home
    for name, value in (home.environment() | home.paths.environment()).items():
        monkeypatch.setenv(name, value)
    yield home
    home.reset()
