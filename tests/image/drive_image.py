"""The built image, as an add-on after an update, with no network. script/test-image runs this."""

import json
import os
import shutil
import subprocess
from contextlib import contextmanager
from pathlib import Path

import psutil
import pytest
from playwright.sync_api import expect

from helpers.secrets.redactor import MASK
from tests.attach.test_helper import Ssh
from tests.browser.conftest import browser  # noqa: F401
from tests.browser.journey import HOUSE, Journey, require_sign_in
from tests.browser.tab import PHONE
from tests.browser.test_ingress import paste_picture, sign_in, terminal_in  # noqa: F401
from tests.fakes.agent_home import agent_environment
from tests.fakes.ingress import SupervisedCore
from tests.fakes.issuer import Issuer
from tests.waiting import is_listening, until

COMMAND = ["tini", "-s", "--", "agent-terminal", "start-container"]
PORT = 8099
GUARDS_ARE_WHOLE = (
    "(cd /opt/agent-terminal/lib/*/site-packages/helpers/guards"
    " && test -x git-hooks/pre-commit -a -x git-hooks/pre-push -a -f shell-startup/.zshenv)"
    # The start found them as it would have written them, so they will do on a full disk.
    " && test /etc/codex/config.toml -ot /data/options.json"
    " && test /etc/claude-code/managed-settings.json -ot /data/options.json"
)
FOLDER = Path(os.environ["IMAGE_FOLDER"])


class Image:
    def __init__(self, folder, variables):
        self.config, self.data, self.log = folder / "config", folder / "data", folder / "log"
        flags = [f"--env={name}={value}" for name, value in variables.items()]
        command = [*os.environ["IMAGE_RUN"].split(), *flags, os.environ["IMAGE_NAME"], *COMMAND]
        with self.log.open("wb") as log:
            self.process = subprocess.Popen(
                command, stdin=subprocess.DEVNULL, stdout=log, stderr=log
            )


@pytest.fixture(scope="module")
def home():
    with SupervisedCore(FOLDER / "config", HOUSE) as core:
        core.addon_port = PORT
        yield core


@contextmanager
def started(home, variables):
    options = {"environment": [{"name": name, "value": value} for name, value in variables.items()]}
    (FOLDER / "data/options.json").write_text(json.dumps(options))
    running = Image(FOLDER, home.supervisor.environment())
    until(lambda: is_listening(PORT), explain=running.log.read_text)
    try:
        yield running
    finally:
        stop(running)


def stop(running):
    runner = psutil.Process(running.process.pid)  # Docker passes a signal on; buildah does not
    next((p for p in runner.children(recursive=True) if p.name() == "tini"), runner).terminate()
    print(running.log.read_text())
    assert running.process.wait(20) == 0


@pytest.fixture
def image(home, model):
    agent_environment(FOLDER / "data/home", "/elsewhere", model.url)
    (FOLDER / "config/secrets.yaml").write_text("password: made-up-password\n")
    variables = {"ANTHROPIC_BASE_URL": model.url, "ANTHROPIC_AUTH_TOKEN": "made-up"}
    with started(home, variables) as running:
        yield running


@pytest.mark.timeout(400)
def test_a_new_users_first_steps(home, model, sign_in, tmp_path):  # noqa: F811
    agent_environment(FOLDER / "data/home", "/elsewhere", model.url)
    require_sign_in(FOLDER / "data/home")
    with Issuer(FOLDER / "data") as issuer:
        inside = {k: v.removeprefix(str(FOLDER)) for k, v in issuer.environment().items()}
        with started(home, inside):
            tab = terminal_in(sign_in(device=PHONE))
            Journey(tab, home, model).from_start_to_end(issuer, tmp_path / "ssh")
    (FOLDER / "data/home/.codex/auth.json").unlink()
    shutil.rmtree(FOLDER / "data/session")


@pytest.mark.timeout(400)
def test_the_image_works(image, model, sign_in, tmp_path):  # noqa: F811
    tab = terminal_in(sign_in())
    for name, label in (("codex", None), ("claude", "Switch to Claude Code")):
        if label:
            tab.menu(label)
            tab.wait_for("Claude Code v")
        tab.in_state("idle")
        model.requests.clear()
        tab.frame.locator(".xterm-screen").click()
        tab.run("RUN cat secrets.yaml")
        tab.until(lambda: MASK in model.seen())
        tab.in_state("idle")
        tab.menu("Show the command bar")
        tab.send(f"RUN touch by-{name}")
        tab.button("Approve").click()
        tab.menu("Hide the command bar")
        tab.until((image.config / f"by-{name}").exists)
        tab.in_state("idle")
        tab.frame.locator(".xterm-screen").click()
        paste_picture(tab)
        tab.wait_for("[Image #1]")
        tab.type("SAY 🩷")  # newer than the tables of some tmux builds
        tab.wait_for("🩷")
        tab.run("look")
        tab.wait_for("kool")
        assert "🩷look" in model.seen()
        assert len(model.pictures()) == 1
        assert "made-up-password" not in model.seen()

    ssh = Ssh(tmp_path / "ssh", image.config, "busybox")
    try:
        ssh.pair(image)
        ssh.log_in()
        ssh.enter(f"sh {ssh.helper} shell")
        ssh.wait_for("shell*")
        ssh.enter(
            "clear; agent-terminal doctor >report; python -c 'import six,yaml' && echo six' 'kept"
        )
        until(lambda: "six kept" in ssh.screen(), timeout=120, explain=ssh.screen)
        programs = "type gh rg jq sqlite3 yamllint nano ps ha-api codex perl && node -v"
        ssh.enter(f"clear; bash -lc '{programs}' && echo all' 'there")
        ssh.wait_for("all there")
        ssh.enter(f"clear; {GUARDS_ARE_WHOLE} && echo guards' 'whole")
        ssh.wait_for("guards whole")
        ssh.enter("clear; ha --help; echo ha said $?")
        ssh.wait_for(
            "ha said 3" if "Missing" in (image.config / "report").read_text() else "ha said 0"
        )
        ssh.tmux("send-keys", "C-b", "d")
        ssh.wait_for("ssh$")
        assert "has ended" not in ssh.screen()
    finally:
        ssh.close()
    report = (image.config / "report").read_text()
    print(report)
    assert (report.count("held in a rehearsal"), report.count("fail ")) == (2, 0)
    until(lambda: "package hello could not be installed" in image.log.read_text(), timeout=100)
    expect(tab.status).to_have_attribute("data-state", "idle")
    assert "Traceback" not in image.log.read_text()
