"""A real Core that knows of the stand-in Supervisor, has our integration and takes phones."""

import socket

import pytest

from helpers.base.paths import Paths
from helpers.tasks import integration
from tests.fakes.agent_home import ROOT
from tests.fakes.container import SLUG
from tests.fakes.ingress import SupervisedCore
from tests.fakes.phone import Phone
from tests.tasks import Tasks
from tests.waiting import until

CONFIGURATION = """\
frontend:
config:
api:
mobile_app:
diagnostics:
system_log:
script: !include scripts.yaml
automation:
  - triggers: {trigger: event, event_type: go}
    actions:
      - action: agent_terminal.start_task
        data: "{{ trigger.event.data }}"
template:
  - triggers: {trigger: event, event_type: agent_terminal_task_result}
    sensor:
      - name: Result
        state: "{{ trigger.event.data.summary }}"
        attributes:
          event: "{{ trigger.event.data }}"
lovelace:
  resource_mode: yaml
  resources:
    - {url: /local/gone.js, type: module}
  dashboards:
    test-board: {mode: yaml, title: Test, filename: board.yaml}
"""
BOARD = """\
views:
  - path: broken
    cards:
      - {type: markdown, content: Hello}
      - {type: "custom:no-such-card"}
      - {type: entities, entities: [light.no_such_lamp]}
"""


@pytest.fixture(scope="package")
def home(tmp_path_factory):
    folder = tmp_path_factory.mktemp("driven")
    core = SupervisedCore(folder / "config")
    script = (ROOT / "docs/assist-script.yaml").read_text()
    core.files |= {"configuration.yaml": CONFIGURATION, "board.yaml": BOARD, "scripts.yaml": script}
    for name, text in core.files.items():
        (core.config / name).write_text(text)
    integration.install(Paths(core.config, folder / "data"))
    hosts = folder / "hosts"  # for Core alone, in place of the Supervisor's DNS
    hosts.write_text(f"127.0.0.1 localhost {socket.gethostname()} {SLUG.replace('_', '-')}\n")
    mount = 'mount --bind "$0" /etc/hosts && exec "$@"'
    core.launcher = ["/usr/bin/unshare", "--mount", "/bin/sh", "-c", mount, hosts]
    core.supervisor.answers["/core/info"] = {"ip_address": "127.0.0.1", "port": core.port, "ssl": 0}
    with core:
        yield core


@pytest.fixture
def ha(home):
    with home.client() as client:
        yield client


@pytest.fixture
def addon(container, home):
    """Not yet started."""
    container.env |= home.supervisor.environment()
    container.use_mock_account()
    container.set_options(codex_mcp=False, claude_mcp=False, auto_launch=False)
    yield container
    home.supervisor.core_is_down = False
    Tasks(container).kill_worker()


@pytest.fixture
def phone(home, addon):
    with Phone(home, home.token) as device:
        Tasks(addon).set(phone=device.action)
        yield device


@pytest.fixture
def connect(home, ha, addon):
    """Starts the add-on, and clicks to confirm what Home Assistant has discovered."""

    def start():
        home.supervisor.requests.clear()
        integration.install(Paths(addon.config, addon.data))
        addon.start()
        (flow,) = until(lambda: ha.ws("config_entries/flow/progress"), explain=home.log.read_text)
        made = ha.post(f"/api/config/config_entries/flow/{flow['flow_id']}", {})
        assert made["type"] == "create_entry", made
        entries.append(made["result"]["entry_id"])
        return Tasks(addon)

    entries = start.entries = []
    yield start
    home.forget_discovery()
    for entry in entries:
        ha.delete(f"/api/config/config_entries/entry/{entry}")
    ours = [one for one in ha.ws("system_log/list") if "agent_terminal" in one["exception"]]
    assert not [one for one in ours if "services.py" not in one["exception"]]
