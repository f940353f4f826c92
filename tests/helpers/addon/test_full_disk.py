"""The add-on starts on a full disk. In a real home, its /etc, /data and /config share that disk."""

import subprocess
from contextlib import closing

import pytest

from terminal.protocol import Opcode
from tests.attach.test_helper import Ssh
from tests.client import Client
from tests.fakes.container import Container
from tests.fakes.disk import fill, mounted
from tests.waiting import until


@pytest.fixture
def addon(tmp_path, model):
    (disk := tmp_path / "disk").mkdir()
    with mounted(disk, "size=200m"), closing(Container(disk, model.url)) as container:
        container.log = tmp_path / "log"
        container.env["TMPDIR"] = str(disk)
        yield container
        assert "Traceback" not in container.said(), container.said()


@pytest.mark.parametrize("agent", ["codex", "claude"])
def test_there_is_a_shell_to_free_space_from_and_then_the_agent_works(addon, agent, tmp_path):
    ssh = Ssh(tmp_path / "ssh", addon.run_agent(agent).config, "busybox")
    ssh.pair(addon)
    addon.kill()
    (addon.data / "token").unlink()  # as at a first start
    with ssh.helper.open("a") as helper:
        helper.write("# as before an update\n")
    addon.set_options(agent=agent, permission_mode="full", git_name="Zoe")
    filler = fill(addon.data)
    addon.start()
    assert "the strictest permissions apply" in addon.said()
    assert " ask masked" in (addon.etc / "codex/config.toml").read_text()
    until(lambda: b"The disk is full" in addon.request("/")[2])
    assert b"No space left" in addon.request("/api/settings/install-integration", "POST", "{}")[2]
    assert "Viewers: 0" in ssh.run("status")[1]

    shell = Client(addon, query="cols=80&rows=24&view=shell")
    shell.frame(Opcode.KEYS, 1, f"rm {filler}; echo freed$?\r".encode())
    shell.wait_for(b"freed0")
    assert addon.cli("restart").returncode == 0
    addon.wait_for_state("idle")
    addon.cli("send", "SAY back")
    addon.wait_for("kcab")
    until(lambda: "before an update" not in ssh.helper.read_text())


def test_no_agent_starts_with_laxer_guards_than_were_chosen(addon):
    addon.set_options(auto_launch=False, permission_mode="full")
    addon.start().kill()
    addon.set_options(auto_launch=False)
    fill(addon.data)
    command = [*addon.launcher, *addon.program, "start-container"]
    said = subprocess.run(command, env=addon.env, capture_output=True, text=True).stderr
    assert "No space left on device. Codex would be unguarded" in said
