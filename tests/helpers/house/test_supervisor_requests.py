import json
from pathlib import Path

import pytest

from helpers.base.errors import UnreachableError, UserError
from helpers.house.actions import call_action
from helpers.house.supervisor_requests import classify, ha_request, run_ha, supervisor_request
from helpers.secrets.redactor import MASK
from tests.fakes.disk import fill, mounted


@pytest.fixture
def addon(supervisor, house, monkeypatch, tmp_path):
    """The real `ha` is a download; this one only leaves its arguments behind."""
    binary = tmp_path / "ha"
    binary.write_text('#!/bin/sh\necho "$@" >"$0.ran"\nexit 7\n')
    binary.chmod(0o755)
    for name, value in {**supervisor.environment(), "AGENT_TERMINAL_HA_BINARY": binary}.items():
        monkeypatch.setenv(name, str(value))
    return house


def log_of(paths):
    return [json.loads(line) for line in (paths.logs / "actions.jsonl").read_text().splitlines()]


@pytest.mark.parametrize(
    ("method", "path", "risk"),
    [
        ("GET", "/core/logs?lines=5", "read"),
        ("POST", "/core/check", "read"),
        ("POST", "/backups/new/partial", "change"),
        ("POST", "/addons/core_ssh/restart", "change"),
        ("POST", "/v2/homeassistant/restart/?x", "dangerous"),
        ("POST", "/backups/a1/restore/full", "dangerous"),
        ("POST", "/apps/core_ssh/uninstall", "dangerous"),
        ("POST", "/os/datadisk/wipe", "dangerous"),
        ("DELETE", "/backups/a1", "dangerous"),
    ],
)
def test_requests_are_classified(method, path, risk):
    assert classify(method, path) == risk


@pytest.mark.parametrize(
    ("command", "risk"),
    [
        ("", "read"),
        ("info", "read"),
        ("core restart --help", "read"),
        ("--log-level debug apps logs core_ssh", "read"),
        ("ha chk", "read"),
        ("refresh-updates", "change"),
        ("apps restart info", "change"),
        ("backups new --name -h", "change"),
        ("--raw-json home-assistant reboot", "dangerous"),
        ("ho sh", "dangerous"),
        ("bk rm a1", "dangerous"),
    ],
)
def test_ha_commands_are_classified(command, risk):
    assert classify(*ha_request(command.split())) == risk


@pytest.mark.parametrize(
    "path",
    ["core/info", "//core/info", "/x/../core/restart", "/core/%72estart", "/core/logs/follow"],
)
def test_a_path_that_is_not_plain_is_never_sent(addon, supervisor, path):
    with pytest.raises(UserError, match=r"not a plain API path|is a stream"):
        supervisor_request(addon, "POST", path)
    assert supervisor.requests == []


def test_a_restart_on_a_failing_check_is_refused_unless_forced(addon, supervisor, tmp_path):
    (addon.config / "scripts.yaml").write_text("a: [\n")
    with pytest.raises(UserError, match=r"Not restarted.*scripts\.yaml"):
        supervisor_request(addon, "POST", "/homeassistant/restart")
    with pytest.raises(UserError, match="Not restarted"):
        run_ha(addon, ["core", "reboot"])
    assert not (tmp_path / "ha.ran").exists()
    supervisor_request(addon, "POST", "/core/restart", force=True)
    assert run_ha(addon, ["core", "restart", "--force"]) == 7
    assert [path for _, path, _ in supervisor.requests] == ["/core/restart"]


@pytest.mark.parametrize("core_is_down", [False, True])
def test_a_folder_under_media_does_not_stop_a_restart(addon, supervisor, core_is_down):
    supervisor.core_is_down = core_is_down
    main = addon.config / "configuration.yaml"
    folders = "homeassistant:\n  allowlist_external_dirs: [/media/a]\n  media_dirs: {a: /media/a}\n"
    with mounted("/media", "size=64k"):
        Path("/media/a").mkdir()
        main.write_text(folders)
        supervisor_request(addon, "POST", "/core/restart")
        main.write_text(f"{folders}  latitude: north\n")
        with pytest.raises(UserError, match=r"check fails.*latitude"):
            supervisor_request(addon, "POST", "/core/restart")
    checks = ["/core/check"] * core_is_down
    assert [path for _, path, _ in supervisor.requests] == [*checks, "/core/restart", *checks]


def test_the_supervisors_own_failure_is_not_blamed_on_the_configuration(addon, supervisor):
    supervisor.core_is_down = True
    supervisor.check_error = "System is not ready with state: setup"
    with pytest.raises(UnreachableError, match=r"Not restarted.*could not be run.*not ready"):
        supervisor_request(addon, "POST", "/core/restart")


def test_on_a_full_disk_requests_go_through_and_the_log_stays_whole(addon, supervisor, caplog):
    addon.data.mkdir(exist_ok=True)
    with mounted(addon.data, "size=256k"):
        supervisor_request(addon, "GET", "/info")
        filler = fill(addon.data)
        for _ in range(30):  # past the end of the log's last block
            assert supervisor_request(addon, "DELETE", "/backups/a1") == {}
        assert len(supervisor.requests) == 31
        assert "missing from the action log: No space left" in caplog.text
        filler.unlink()
        supervisor_request(addon, "GET", "/addons")
        assert log_of(addon)[-1]["request"]["path"] == "/addons"


def test_the_log_has_every_request_and_no_secret(addon, tmp_path):
    body = {"name": "with made-up-door-code-4711", "password": "hunter2"}
    assert supervisor_request(addon, "POST", "/backups/new/full", body) == {"slug": "a1b2c3d4"}
    run_ha(addon, ["backups", "restore", "a1", "--password", "hunter2", "--psk=hunter2"])
    assert (tmp_path / "ha.ran").read_text().count("hunter2") == 2
    supervisor_request(addon, "GET", "/info")
    assert [(entry["tool"], entry["risk"], entry["outcome"]) for entry in log_of(addon)] == [
        ("supervisor-api", "change", "started"),
        ("supervisor-api", "change", "done"),
        ("ha", "dangerous", "started"),
        ("ha", "dangerous", "failed: exit code 7"),
        ("supervisor-api", "read", "done"),
    ]
    assert not any(secret in str(log_of(addon)) for secret in ("hunter2", "4711"))


def test_what_ha_prints_is_masked_and_stays_json(addon, tmp_path, capsys):
    (tmp_path / "ha").write_text("""#!/bin/sh
        [ "$3" = --raw-json ] && exec echo '{"options": {"password": "hunter2", "port": 1883}}'
        printf 'options:\\n  password: hunter2\\n  port: 1883\\n'
    """)
    assert run_ha(addon, ["addons", "info"]) == 0
    assert capsys.readouterr().out == f"options:\n  password: {MASK}\n  port: 1883\n"
    run_ha(addon, ["addons", "info", "--json"])
    assert json.loads(capsys.readouterr().out) == {"options": {"password": MASK, "port": 1883}}


def test_the_log_is_bounded(addon):
    addon.logs.mkdir(parents=True)
    (addon.logs / "actions.jsonl").write_text("{}\n" * 400_000)
    supervisor_request(addon, "GET", "/info")
    assert len(log_of(addon)) == 1


def test_ha_cannot_be_pointed_elsewhere(addon):
    with pytest.raises(UserError, match="--endpoint is not allowed"):
        run_ha(addon, ["info", "--endpoint=127.0.0.1"])


def posts(supervisor):
    sent = [(path, body) for method, path, body in supervisor.requests if method == "POST"]
    supervisor.requests.clear()
    return sent


def test_an_update_is_checked_and_backed_up_first(addon, supervisor, core, tmp_path):
    (addon.config / "scripts.yaml").write_text("a: [\n")
    for path in ("/core/update", "/os/update"):
        with pytest.raises(UserError, match=r"Not updated.*scripts\.yaml"):
            supervisor_request(addon, "POST", path)
    with pytest.raises(UserError, match="Not updated"):
        run_ha(addon, ["core", "upgrade", "--version", "2027.1.0"])
    (addon.config / "scripts.yaml").write_text("")
    with pytest.raises(UserError, match="skip the backup"):
        supervisor_request(addon, "POST", "/core/update", {"backup": False})
    with pytest.raises(UserError, match="skip the backup"):
        run_ha(addon, ["apps", "update", "core_ssh", "--backup=false"])
    assert (posts(supervisor), (tmp_path / "ha.ran").exists()) == ([], False)

    core.ws("backup/config/update", create_backup={"agent_ids": [], "password": None})
    supervisor_request(addon, "POST", "/core/update")
    [(_, backup), update] = posts(supervisor)
    assert (backup["homeassistant"], update) == (True, ("/core/update", None))
    run_ha(addon, ["core", "update", "--force", "--backup=false"])
    assert (posts(supervisor), (tmp_path / "ha.ran").read_text()) == (
        [],
        "core update --backup=false\n",
    )

    supervisor.core.set_up_backups()
    before = core.ws("backup/info")["last_completed_automatic_backup"]
    supervisor_request(addon, "POST", "/core/update")
    assert core.ws("backup/info")["last_completed_automatic_backup"] != before
    supervisor_request(addon, "POST", "/store/addons/core_ssh/update")
    [_, (_, backup), _] = posts(supervisor)
    assert (backup["addons"], backup["password"]) == (["core_ssh"], "made-up-backup-key")


def test_so_is_one_through_an_update_entity(house, core, real_core):
    about = {"title": "Home Assistant Core", "supported_features": 9}
    core.post("/api/states/update.made_up_core", {"state": "on", "attributes": about})
    (house.config / "scripts.yaml").write_text("a: [\n")
    with pytest.raises(UserError, match=r"Not updated.*scripts\.yaml"):
        call_action(core, "update.install", {}, ["update.made_up_core"])
    (house.config / "scripts.yaml").write_text("")
    with (
        real_core.client() as other,
        other.subscription("subscribe_events", event_type="call_service") as calls,
    ):
        call_action(core, "update.install", {}, ["update.made_up_core"])
        assert next(calls)["data"]["service_data"]["backup"] is True
    core.delete("/api/states/update.made_up_core")
