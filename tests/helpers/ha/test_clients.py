import socket

import pytest

from helpers.base.errors import UnreachableError, UserError
from helpers.ha.core import Core
from helpers.ha.errors import BadTokenError, RefusedError
from helpers.ha.supervisor import Supervisor
from tests.waiting import free_port

BOTH_APIS = pytest.mark.parametrize(
    "ask", [Core.config, lambda core: core.ws("get_config")], ids=["rest", "websocket"]
)


@pytest.fixture
def addon(supervisor, monkeypatch):
    for name, value in supervisor.environment().items():
        monkeypatch.setenv(name, value)
    return supervisor


@BOTH_APIS
def test_core_answers_directly_and_through_the_supervisor(ask, core, addon, monkeypatch):
    monkeypatch.setenv("http_proxy", f"http://127.0.0.1:{free_port()}")
    with Core.from_environment() as proxied:
        assert proxied.endpoint.url == f"{addon.url}/core"
        assert ask(proxied)["location_name"] == ask(core)["location_name"] == "Test house"


@BOTH_APIS
def test_a_bad_token_is_named(ask, real_core, addon):
    with pytest.raises(BadTokenError, match="HA_TOKEN"):
        ask(Core(real_core.url, "wrong"))
    addon.token = "renewed"
    with pytest.raises(BadTokenError, match="SUPERVISOR_TOKEN"):
        ask(Core.from_environment())


@BOTH_APIS
def test_core_down(ask, addon):
    with pytest.raises(UnreachableError, match="Connection refused"):
        ask(Core(f"http://127.0.0.1:{free_port()}", "token"))
    addon.core_is_down = True
    with pytest.raises(UnreachableError, match="down or starting"):
        ask(Core.from_environment())


@BOTH_APIS
def test_a_silent_server_times_out(ask, monkeypatch):
    monkeypatch.setenv("HA_TIMEOUT", "0.05")
    with socket.create_server(("127.0.0.1", 0)) as silent:
        core = Core(f"http://127.0.0.1:{silent.getsockname()[1]}", "token")
        with pytest.raises(UnreachableError, match=r"did not answer within 0\.05 s"):
            ask(core)


def test_a_refusal_carries_its_code_and_leaves_the_socket_usable(core):
    with pytest.raises(RefusedError) as refusal:
        core.ws("no/such/command")
    assert refusal.value.code == "unknown_command"
    *texts, refused = core.socket().commands(
        [*({"type": "slugify", "text": f"A {n}"} for n in range(120)), {"type": "no_such"}]
    )
    assert (texts, refused.code) == ([{"slug": f"a_{n}"} for n in range(120)], "unknown_command")
    with pytest.raises(RefusedError, match="Entity not found") as refusal:
        core.get("/api/states/light.küche oben")
    assert refusal.value.code == 404


def test_the_supervisors_token_never_goes_to_ha_url(monkeypatch):
    monkeypatch.setenv("SUPERVISOR_TOKEN", "made-up")
    monkeypatch.setenv("HA_URL", "http://127.0.0.1:1")
    with pytest.raises(BadTokenError, match="HA_TOKEN is empty"):
        Core.from_environment()


@pytest.mark.parametrize("url", ["localhost:8123", "ftp://localhost", "http://localhost:x"])
def test_a_bad_address_is_explained(url):
    with pytest.raises(UserError, match="address of Home Assistant is not valid"):
        Core(url, "token")


def test_the_supervisor_gives_data_logs_and_cores_own_check(addon, real_core):
    client = Supervisor.from_environment()
    assert client.get("/core/info")["version"] == "2026.11.0"
    assert client.get("/core/logs?lines=1").count("\n") == 1
    assert client.check_core() is None
    (real_core.config / "scripts.yaml").write_text("a: [\n")
    assert "scripts.yaml" in client.check_core()
