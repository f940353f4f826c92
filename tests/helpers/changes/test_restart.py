"""Restarts of a real Core, by the stand-in Supervisor."""

import pytest

from helpers.base.errors import UserError
from helpers.base.paths import Paths
from helpers.changes import apply, restart
from helpers.changes.check import check
from helpers.changes.overview import overview
from tests.fakes.core import RealCore
from tests.fakes.supervisor import StandInSupervisor
from tests.helpers.changes.folder import Folder

pytestmark = pytest.mark.xdist_group("restart")

SLIP = """\
homeassistant:
  auth_providers:
    - type: trusted_networks
      trusted_networks: [192.168.1.0/24]
      trusted_users: {192.168.1.5: owner}
"""
SENSORS = """\
template:
  - sensor:
      - {name: Works, state: "1"}
      - {name: Stays away, unique_id: away, state: "1", availability: "{{ false }}"}
"""


@pytest.fixture(scope="module")
def own_core(tmp_path_factory):
    files = {"configuration.yaml": "homeassistant:\n  packages: !include_dir_named packages\n"}
    files["configuration.yaml"] += "api:\nconfig:\n"
    with RealCore(tmp_path_factory.mktemp("restart") / "config", files) as core:
        yield core


@pytest.fixture
def supervisor(own_core, monkeypatch):
    stand_in = StandInSupervisor(own_core)
    stand_in.on_restart = lambda: (own_core.stop(), own_core.start())
    for name, value in stand_in.environment().items():
        monkeypatch.setenv(name, value)
    yield stand_in
    stand_in.close()


@pytest.fixture
def home(own_core, supervisor, tmp_path):
    folder = Folder(Paths(own_core.config, tmp_path / "data"))
    assert check(folder.paths).status == "passed"
    return folder


def restarts(supervisor):
    return [path for _, path, _ in supervisor.requests].count("/core/restart")


def test_a_sign_in_slip_is_refused_and_if_it_gets_through_is_put_back(home, own_core, supervisor):
    sound = home.read("configuration.yaml")
    home.write("esphome/node.yaml", "other: work")
    home.write("configuration.yaml", sound.replace("homeassistant:\n", SLIP))
    assert own_core.client().check_config()["result"] == "valid"
    with pytest.raises(UserError, match=r"configuration\.yaml:5: .*recovery mode.*a user's id"):
        apply.restart(home.paths)
    assert not restarts(supervisor)

    with pytest.raises(UserError, match=r"in recovery mode.*put back.*is running") as told:
        restart.restart_or_recover(home.paths, is_checked=True)
    assert (home.read("configuration.yaml"), home.read("esphome/node.yaml")) == (
        sound,
        "other: work",
    )
    assert restarts(supervisor) == 2
    with own_core.client() as core:
        assert not core.config()["recovery_mode"]
        assert str(told.value) in [one["message"] for one in core.ws("persistent_notification/get")]
    assert overview(home.paths, 1).notice == str(told.value)
    home.undo()
    assert "trusted_users" in home.read("configuration.yaml")
    home.undo()


def test_a_core_that_stays_away_gets_its_last_configuration(
    home, own_core, supervisor, monkeypatch
):
    monkeypatch.setattr(restart, "MAX_SILENCE_S", 1)
    home.write("packages/fatal.yaml", "logger:\n")
    steps = iter([own_core.stop, own_core.start])
    supervisor.on_restart = lambda: next(steps)()
    with pytest.raises(UserError, match=r"did not come back.*put back.*is running"):
        apply.restart(home.paths)
    assert not (home.root / "packages/fatal.yaml").exists()


def test_a_restart_is_confirmed_and_one_made_elsewhere_is_noticed(home, supervisor):
    home.write("packages/a.yaml", SENSORS)
    assert apply.restart(home.paths).not_working == ["sensor.stays_away is unavailable"]
    assert apply.offer(home.paths).restart_for == []

    home.write("packages/b.yaml", "counter: {a: }\n")
    check(home.paths)
    assert apply.offer(home.paths).restart_for == ["counter"]
    supervisor.on_restart()
    home.write("packages/a.yaml", SENSORS.replace("Works", "Still works"))
    check(home.paths)
    offer = apply.offer(home.paths)
    assert (offer.reloads, offer.restart_for) == (["template.reload"], [])
    assert apply.reload(home.paths) == apply.Applied(["template.reload"], [])
