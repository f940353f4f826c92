"""Run by script/test-install, on a copy that is installed outside the checkout."""

import os
import re
from pathlib import Path

import psutil

from tests.client import Client
from tests.fakes.agent_home import ROOT


def test_an_installed_copy_serves_the_terminal(app):
    folder = os.environ["INSTALLED_BIN"]
    app.env["PATH"] = f"{folder}:/usr/bin:/bin"
    app.launcher, app.program = ("env", "--chdir", app.config), ("agent-terminal",)
    app.run()
    assert folder in " ".join(psutil.Process(app.process.pid).cmdline())
    scripts = re.findall(r'(?:src|href)="(assets/[^"]+)"', app.request("/")[2].decode())
    assert {app.request(f"/{script}")[0] for script in scripts} == {200}
    client = Client(app)
    client.deliver("echo $((6*7))")
    client.wait_for(b"42")
    assert "Solar field guide" in app.cli("send", ",,solar-toolbox brief | head -1").stdout
    assert app.cli("briefing").returncode == 0


def test_the_guards_scripts_are_installed_and_can_run():
    """Git passes over a hook that is missing or not executable."""
    (guards,) = Path(os.environ["INSTALLED_BIN"]).parent.glob("lib/*/site-packages/helpers/guards")
    hooks = {hook.name for hook in (guards / "git-hooks").iterdir() if os.access(hook, os.X_OK)}
    assert hooks == {hook.name for hook in (ROOT / "helpers/guards/git-hooks").iterdir()}
    assert (guards / "shell-startup/.zshenv").is_file()
